"""The CSV reports hold what ran."""

import struct
from dataclasses import replace

import pytest

from reports import assert_operators, assert_sound, ns
from synthetic import A2, AI_CPU, ASCEND_310B, CHIPS, CUBE, VECTOR, Capture, Tensor
from synthetic.capture import US
from synthetic.chips import CHIP_GROUPS
from synthetic.metrics import pmu_columns
from synthetic.workloads import model

on_each_chip = pytest.mark.parametrize("chip", CHIPS, ids=str)

OP_SUMMARY_COLUMNS = (
    "Device_id,Model ID,Task ID,Stream ID,Op Name,OP Type,OP State,Task Type,Task Start Time(us),"
    "Task Duration(us),Task Wait Time(us),Block Num,Mix Block Num,HF32 Eligible,Input Shapes,"
    "Input Data Types,Input Formats,Output Shapes,Output Data Types,Output Formats,Context ID"
)


def header(export, kind):
    return export.path(kind).read_text().splitlines()[0]


def numbers(rows, *keys):
    """The rows by their key columns, with the columns after those as numbers."""
    return {
        tuple(row[key] for key in keys): [float(cell) for cell in list(row.values())[1 + len(keys) :]]
        for row in rows
    }


@pytest.mark.parametrize(("chip", "group"), CHIP_GROUPS, ids=str)
def test_every_metric_group_has_the_vendors_columns_and_formulas(export, prof, chip, group):
    capture = model(Capture(chip, metrics=group))
    result = export(capture.write(prof))
    assert header(result, "op_summary") == ",".join(
        [OP_SUMMARY_COLUMNS, *pmu_columns(capture, capture.kernels[0])]
    )
    assert_operators(capture, result)
    assert_sound(result)


@on_each_chip
def test_without_metrics_there_are_no_pmu_columns(export, prof, chip):
    capture = model(Capture(chip, metrics=None))
    result = export(capture.write(prof))
    assert header(result, "op_summary") == OP_SUMMARY_COLUMNS
    assert_operators(capture, result)
    assert_sound(result)


@on_each_chip
def test_level_0_names_operators_and_says_why_op_statistic_is_absent(export, prof, chip):
    capture = model(Capture(chip, level=0))
    result = export(capture.write(prof))
    assert_operators(capture, result)
    assert_sound(result)
    assert not result.path("op_statistic")
    (reason,) = [entry["reason"] for entry in result.report["absent"] if entry["report"] == "op_statistic"]
    assert "level" in reason.lower()
    assert reason in result.process.stdout


@pytest.mark.parametrize("level", [0, 1])
def test_a_kernel_outside_any_operator_goes_by_its_own_name(export, prof, level):
    capture = Capture(level=level)
    capture.kernel("add_custom", VECTOR, in_node=False)
    capture.kernel("matmul_custom", CUBE, in_node=False)
    assert_operators(capture, export(capture.write(prof)))


def test_tensors_continue_over_several_records(export, prof):
    inputs = [Tensor((n + 1, 2)) for n in range(9)] + [Tensor((1, 2, 3, 4, 5, 6, 7, 8), "INT64", "NCHW")]
    outputs = [Tensor((7,), "FLOAT", "FRACTAL_NZ"), Tensor((4000000000,), "DT_BF16")]
    capture = Capture()
    capture.kernel("Concat", inputs=inputs, outputs=outputs, hf32=True)
    result = export(capture.write(prof))
    assert_operators(capture, result)
    (row,) = result.csv("op_summary")
    assert (row["Input Data Types"], row["Input Formats"]) == ("FLOAT16;" * 9 + "INT64", "ND;" * 9 + "NCHW")
    assert (row["Output Data Types"], row["Output Formats"]) == ("FLOAT;DT_BF16", "FRACTAL_NZ;ND")
    assert (row["HF32 Eligible"], row["OP State"], row["Model ID"]) == ("YES", "dynamic", "4294967295")


def test_rows_go_by_device_and_start_and_a_wait_is_the_gap_on_that_device(export, prof):
    capture = Capture(devices=(0, 1))
    capture.kernel("late", device=1, start=9000 * US)
    capture.kernel("first", duration=20 * US, start=2000 * US)
    capture.kernel("after_a_gap", duration=50 * US, start=2100 * US + 20)
    capture.kernel("overlapping", stream=3, start=2110 * US)
    rows = export(capture.write(prof)).csv("op_summary")
    waits = [(row["Op Name"], ns(row["Task Wait Time(us)"])) for row in rows]
    assert waits == [("first", 0), ("after_a_gap", 80_020), ("overlapping", 0), ("late", 0)]


@pytest.mark.parametrize("level", [0, 1])
@on_each_chip
def test_task_time_lists_every_task_once(export, prof, chip, level):
    capture = model(Capture(chip, level=level))
    result = export(capture.write(prof))
    assert header(result, "task_time") == (
        "Device_id,kernel_name,kernel_type,stream_id,task_id,task_time(us),task_start(us),task_stop(us)"
    )
    rows = [[*list(row.values())[:5], *map(ns, list(row.values())[5:])] for row in result.csv("task_time")]
    assert rows == [
        ["0", t.kernel_name or "N/A", t.kind.name if level else t.kind.runtime_name, str(t.stream), str(t.id)]
        + [t.duration, t.start, t.end]
        for t in sorted(capture.tasks, key=lambda task: task.start)
    ]


def test_absolute_times_end_in_a_tab_so_that_spreadsheets_keep_their_digits(export, prof):
    capture = Capture()
    capture.kernel("MatMul", start=2000 * US + 20)
    result = export(capture.write(prof))
    assert result.csv("op_summary")[0]["Task Start Time(us)"] == "1767225600002002.020\t"
    assert result.csv("task_time")[0]["task_stop(us)"] == "1767225600002022.020\t"


@on_each_chip
def test_op_statistic_sums_by_type_and_core(export, prof, chip):
    capture = Capture(chip)
    for op_type, kind, microseconds in [
        ("Cast", VECTOR, 10),
        ("MatMul", CUBE, 30),
        ("Cast", AI_CPU, 25),
        ("MatMul", CUBE, 35),
    ]:
        capture.kernel(f"{op_type}_{microseconds}", kind, microseconds * US, op_type=op_type)
    result = export(capture.write(prof))
    assert header(result, "op_statistic") == (
        "Device_id,OP Type,Core Type,Count,Total Time(us),Min Time(us),Avg Time(us),Max Time(us),Ratio(%)"
    )
    assert list(numbers(result.csv("op_statistic"), "OP Type", "Core Type").items()) == [
        (("MatMul", "AI_CORE"), [2, 65, 30, 32.5, 35, 65]),
        (("Cast", "AI_CPU"), [1, 25, 25, 25, 25, 25]),
        (("Cast", "AI_VECTOR_CORE"), [1, 10, 10, 10, 10, 10]),
    ]


def test_op_statistic_keeps_devices_apart(export, prof):
    capture = Capture(devices=(0, 5))
    capture.kernel("a", duration=10 * US)
    capture.kernel("b", duration=30 * US, device=5)
    rows = export(capture.write(prof)).csv("op_statistic")
    totals = sorted((row["Device_id"], float(row["Total Time(us)"]), float(row["Ratio(%)"])) for row in rows)
    assert totals == [("0", 10, 100), ("5", 30, 100)]


@on_each_chip
def test_api_statistic_has_totals_extremes_and_the_population_variance(export, prof, chip):
    capture = Capture(chip)
    capture.kernel("MatMul")
    for thread, microseconds in [(1, 2), (2, 4), (1, 9)]:
        capture.call("aclrtMalloc", microseconds * US, thread)
    result = export(capture.write(prof))
    assert (
        header(result, "api_statistic")
        == "Device_id,Level,API Name,Time(us),Count,Avg(us),Min(us),Max(us),Variance"
    )
    assert numbers(result.csv("api_statistic"), "Level", "API Name") == {
        ("acl", "aclrtMalloc"): [15, 3, 5, 2, 9, 8.667],
        ("acl", "aclrtLaunchKernel"): [9, 1, 9, 9, 9, 0],
        ("node", "launch"): [7, 1, 7, 7, 7, 0],
    }


@pytest.mark.parametrize("log", ["lpmFreqConv", "lpmInfoConv"])
def test_core_time_follows_the_logged_clock(export, prof, log):
    capture = Capture()
    for name, start in (("fast", 2000), ("slow", 4000)):
        capture.kernel(name, duration=50 * US, start=start * US, blocks=1, cycles=36_000)
    capture.set_core_clock(3000 * US, 800, log=log)
    rows = export(capture.write(prof)).csv("op_summary")
    assert [float(row["aicore_time(us)"]) for row in rows] == [36_000 / 1800, 36_000 / 800]


def test_impossible_cycles_are_kept_and_nothing_is_derived_from_them(export, prof):
    capture = Capture()
    capture.kernel("junk", VECTOR, 218 * US, blocks=40, cycles=7_613_128_287_051)
    capture.kernel("sound", VECTOR, 218 * US, blocks=40, cycles=40 * 1800 * 200)
    result = export(capture.write(prof))
    junk, sound = result.csv("op_summary")
    assert junk["aiv_total_cycles"] == "7613128287051"
    assert [junk[name] for name in ("aiv_time(us)", "aiv_vec_time(us)", "aiv_vec_ratio")] == ["N/A"] * 3
    assert float(sound["aiv_time(us)"]) == 200
    assert "impossible" in result.process.stdout + result.process.stderr
    assert "impossible" in str(result.report["notes"] + result.report["losses"])


@pytest.mark.parametrize(
    "chip",
    [
        replace(A2, counter_mhz="49.999001"),
        replace(A2, host_mhz=""),
        replace(ASCEND_310B, host_mhz="47.999001"),
    ],
    ids=["fractional device counter", "no host counter", "fractional host counter"],
)
def test_times_are_right_to_a_tick_an_hour_into_the_run(export, prof, chip):
    capture = Capture(chip)
    capture.call("aclrtSynchronizeDevice", 3600 * 10**9)
    task = capture.kernel("MatMul")
    lanes = prof.parent / "lanes.json"  # The older timeline has the clock for each millisecond.
    lanes.write_text('{"json_process": {"cann": true}}')
    result = export(capture.write(prof), f"--reports={lanes}")
    (row,) = result.csv("op_summary")
    (launch,) = [event for event in result.lane("CANN") if event["name"] == "Node@launch"]
    assert abs(ns(row["Task Start Time(us)"]) - task.start) <= 21
    assert abs(ns(launch["ts"]) - task.launch) <= 21


def test_the_older_exporters_sums_keep_fractions_of_a_nanosecond(export, prof):
    capture = Capture(replace(ASCEND_310B, host_mhz="2500.000000"))
    for _ in range(100):
        capture.call("aclrtMalloc", 2 * US)
    capture.write(prof)
    (path,) = (path for path in prof.glob("host/data/*api_event*") if path.suffix != ".done")
    calls = [list(call) for call in struct.iter_unpack("<16sQQ8s", path.read_bytes())]
    path.write_bytes(b"".join(struct.pack("<16sQQ8s", a, begin, end + 1, b) for a, begin, end, b in calls))
    assert export(prof).csv("api_statistic")[0]["Time(us)"] == "200.04"  # A count is 0.4 ns.
