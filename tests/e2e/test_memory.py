"""The memory reports and the sizes of copies."""

import shutil
from decimal import Decimal

import pytest

from profiled import captures, msprof
from reports import Export, assert_sound, ns
from synthetic import A2, ASCEND_310B, Capture, memory
from synthetic.capture import MEMCPY, US
from synthetic.chips import ASCEND_310, ASCEND_910
from synthetic.older import capture_of

MIB = 1 << 20
FLAGS = ("--msproftx=on", "--task-memory=on", "--runtime-api=on", "--sys-hardware-mem=on")
SIMULATED = ("a2", "310b", "310", "310p", "910", "950")
MEMORY_TABLES = ("*mem*", "*MEM*", "task_time", "timeline:Ascend Hardware:*")


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def with_memory(chip):
    capture = Capture(chip)
    capture.kernel("Add")
    memory.op_memory(capture, "Conv", 0x1000, 1536, 200 * US, 1536, 4096)
    memory.op_memory(capture, "Relu", 0x2000, 1024, 210 * US, 2560, 4096)
    memory.op_memory(capture, "Conv", 0x1000, -1536, 250 * US, 1024, 8192)
    memory.op_memory(capture, "Older", 0x3000, -512, 260 * US, 512, 8192)
    memory.planned_block(capture, "Conv", "resnet", 3, 1, 4, 2560)
    memory.planned_block(capture, None, None, 3, 0, 0xFFFFFFFE, 4096)
    memory.npu_memory(capture, 0, 500, 0, 1536)
    memory.npu_memory(capture, 1, 600, 2048, 4096)
    for module, time, size in ((33, 900, 3072), (7, 800, 1024), (33, 700, 2048), (200, 700, 0)):
        memory.module_memory(capture, module, time * US, size)
    memory.copy(capture, 6000, 1)
    memory.copy(capture, 2000, 9)
    capture.enqueue(MEMCPY)
    return capture


@pytest.fixture
def exported(export, prof):
    with_memory(A2).write(prof)
    result = export(prof)
    assert_sound(result)
    return result


def test_an_allocation_lasts_until_its_release(exported):
    names = "Name", "Size(KB)", "Duration(us)", "Release Total Reserved(KB)", "Device"
    assert columns(exported.csv("operator_memory"), *names) == [
        ("Conv", "1.5", "50.000", "8.0", "NPU:0"),
        ("Relu", "1.0", "0.000", "0.0", "NPU:0"),
    ]
    totals = [row["Total Allocated(KB)"] for row in exported.csv("memory_record")]
    assert totals == ["1.5", "2.5", "1.0", "0.5"]
    query = "SELECT value, size FROM NPU_OP_MEM JOIN STRING_IDS ON id = type ORDER BY timestampNs"
    assert exported.sql(query) == [
        ("allocate", 1536),
        ("allocate", 1024),
        ("release", 1536),
        ("release", 512),
    ]


def test_a_static_graph_lists_its_blocks_and_its_total(exported):
    assert columns(exported.csv("static_op_mem"), "Op Name", "Model Name", "Node Index End", "Size(KB)") == [
        ("Conv", "resnet", "4", "2.5"),
        ("TOTAL", "0", "4294967295", "4.0"),
    ]


def test_samples_of_the_device_and_its_modules(exported):
    rows = exported.csv("npu_mem")
    assert columns(rows, "event", "ddr(KB)", "hbm(KB)", "memory(KB)") == [
        ("APP", "0", "1", "1"),
        ("Device", "2", "4", "6"),
    ]
    assert ns(rows[1]["timestamp(us)"]) - ns(rows[0]["timestamp(us)"]) == 100 * US
    counters = {event["name"]: event["args"]["KB"] for event in exported.lane("NPU MEM", "C")}
    assert (counters["APP/HBM"], counters["Device/Memory"], len(counters)) == (Decimal("1.5"), 6, 6)
    assert columns(exported.csv("npu_module_mem"), "Component", "Total Reserved(KB)") == [
        ("RUNTIME", "1"),
        ("APP", "2"),
        ("APP", "3"),
        ("Unknown", "0"),
    ]


def test_a_copy_has_its_size_direction_and_bandwidth(exported):
    events = [event["args"] for event in exported.lane("Ascend Hardware") if "size(B)" in event["args"]]
    assert columns(events, "size(B)", "bandwidth(GB/s)", "operation") == [
        (6000, Decimal("1.5"), "host to device"),
        (2000, Decimal("0.5"), "other"),
        (0, 0, "other"),
    ]
    query = "SELECT size, memcpyOperation FROM MEMCPY_INFO JOIN TASK USING (globalTaskId) ORDER BY startNs"
    assert exported.sql(query) == [(6000, 1), (2000, 65535), (0, 65535)]


def test_devices_keep_their_own_allocations(export, prof):
    capture = Capture(A2, devices=(0, 3))
    memory.op_memory(capture, "Conv", 0x1000, 1024, 200 * US, 1024, 1024)
    memory.op_memory(capture, "Conv", 0x1000, 2048, 210 * US, 2048, 2048, device=3)
    memory.op_memory(capture, "Conv", 0x1000, -1024, 220 * US, 0, 1024)
    capture.write(prof)
    rows = export(prof).csv("operator_memory")
    assert columns(rows, "Device_id", "Duration(us)") == [("0", "20.000"), ("3", "0.000")]


def test_a_module_count_below_zero_and_an_unknown_sample_are_not_guessed(export, prof):
    capture = Capture(A2)
    memory.module_memory(capture, 33, 700 * US, 2**64 - 4096)
    memory.npu_memory(capture, 2, 500, 0, 1024)
    capture.write(prof)
    result = export(prof)
    assert result.csv("npu_module_mem")[0]["Total Reserved(KB)"] == "N/A"
    assert [loss["records"] for loss in result.losses("npu_mem")] == [1]


def with_scheduled_copies(chip):
    capture = capture_of(chip)
    capture.kernel("Add", duration=30 * US)
    for state, time in ((0, 300), (1, 304), (1, 305), (2, 314), (1, 400), (2, 410)):
        memory.copy_state(capture, state, time * US)
    return capture


@pytest.mark.parametrize(
    ("chip", "expected"),
    [
        (ASCEND_910, {"kernel_name": "MemcopyAsync", "task_id": "700", "task_time(us)": "10.000"}),
        (ASCEND_310, {"API": "MemcpyAsync", "Time(%)": "25.0", "Waiting(us)": "4.000", "Count": "1"}),
    ],
    ids=("910", "310"),
)
def test_a_scheduled_copy_needs_all_its_states(export, prof, chip, expected):
    result = export(with_scheduled_copies(chip).write(prof))
    assert [row.items() >= expected.items() for row in result.csv("task_time")] == [False, True]
    assert [event["dur"] for event in result.lane("Ascend Hardware") if event["name"] == "MemcopyAsync"] == [
        10
    ]
    assert any(note.endswith("in no report: 1.") for note in result.report["notes"])


@pytest.mark.parametrize("chip", [ASCEND_910, ASCEND_310], ids=str)
def test_the_vendor_agrees_on_scheduled_copies(
    export, vendor_export, assert_same_export, prof, tmp_path, chip
):
    vendor_export(with_scheduled_copies(chip).write(prof))
    assert_same_export(prof, export(prof, dest=tmp_path / "ours").root)


def simulate(build, directory, chip):
    run = msprof(build, f"--simulate={chip}", f"--output={directory}", *FLAGS, build / "examples/marks")
    assert (run.returncode, run.stderr) == (0, "")
    return captures(directory)[0]


@pytest.mark.parametrize("chip", SIMULATED)
def test_the_example_shows_its_real_allocations_and_copies(build, tmp_path, chip):
    result = Export(simulate(build, tmp_path, chip))
    names = "Name", "Size(KB)", "Allocation Total Reserved(KB)"
    assert (
        columns(result.csv("operator_memory"), *names) == [("aclnnAdd_AddAiCore_Add", "1024.0", "2048.0")] * 3
    )
    assert result.sql("SELECT size, memcpyOperation FROM MEMCPY_INFO") == [(MIB, 1), (MIB // 2, 2)] * 3
    sampled = {size for (size,) in result.sql("SELECT totalReserved FROM NPU_MODULE_MEM WHERE moduleId = 33")}
    assert sampled
    assert sampled <= {0, MIB, 2 * MIB}


@pytest.mark.parametrize("chip", [A2, ASCEND_310B], ids=str)
def test_the_vendor_agrees_on_synthetic_memory(
    export, vendor_export, assert_same_export, prof, tmp_path, chip
):
    with_memory(chip).write(prof)
    vendor_export(prof)
    assert_same_export(prof, export(prof, dest=tmp_path / "ours").root, *MEMORY_TABLES)


@pytest.mark.parametrize("chip", SIMULATED)
def test_the_vendor_agrees_on_the_example(build, vendor_export, assert_same_export, prof, tmp_path, chip):
    ours = simulate(build, tmp_path / "ours", chip)
    shutil.copytree(ours, prof, ignore=shutil.ignore_patterns("mindstudio_*", "*.db"))
    vendor_export(prof)
    marks = "msprof_tx", "db:MSTX_EVENTS", "db:TASK", "timeline:marks:*", "timeline:flow:MsTx"
    assert_same_export(prof, ours, *MEMORY_TABLES, *marks)
