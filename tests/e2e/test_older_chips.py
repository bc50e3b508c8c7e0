"""The 310, the 310P, the 910 and their kin: task logs, counters without times, and their own columns."""

import lzma
from collections import Counter
from struct import iter_unpack

import pytest

from reports import Export, assert_operators, assert_sound, assert_survivors, ns
from synthetic import A2
from synthetic.capture import AI_CPU, CUBE, MEMCPY, US, VECTOR, Kind, Record
from synthetic.chips import (
    A2_OLD_DRIVER,
    ASCEND_310,
    ASCEND_310P,
    ASCEND_910,
    LIKE_310B,
    OLDER_CHIPS,
    PLATFORM_2,
    PLATFORM_3,
)
from synthetic.files import tasks_of
from synthetic.older import ENDED, RECEIVED, STARTED, OlderCapture, block_count, capture_of, firmware_state
from synthetic.workloads import model, operator, wrapping

KIN = (PLATFORM_2, PLATFORM_3, *LIKE_310B)
GROUPS = [(chip, group) for chip in OLDER_CHIPS for group in chip.groups]
GROUPS += [(chip, "ArithmeticUtilization") for chip in KIN]
for_each_chip = pytest.mark.parametrize("chip", OLDER_CHIPS, ids=str)


def assert_whole(export, capture, prof):
    result = export(capture.write(prof))
    assert_operators(capture, result)
    assert_sound(result)
    return result


@pytest.mark.parametrize(("chip", "group"), [*GROUPS, (A2_OLD_DRIVER, "Memory")], ids=str)
def test_each_group_has_the_chips_formulas(export, prof, chip, group):
    assert_whole(export, model(capture_of(chip, metrics=group)), prof)


@pytest.mark.parametrize("chip", [*OLDER_CHIPS, *KIN, A2_OLD_DRIVER], ids=str)
def test_wrapped_ids_keep_their_names_and_counters(export, prof, chip):
    assert_whole(export, wrapping(capture_of(chip)), prof)


@for_each_chip
def test_op_summary_has_no_columns_for_contexts(export, prof, chip):
    columns = assert_whole(export, model(OlderCapture(chip, level=0)), prof).csv("op_summary")[0].keys()
    assert not {"Mix Block Num", "Context ID"} & columns


def test_a_310_may_have_its_counters_in_ts_track(export, prof):
    assert_whole(export, model(OlderCapture(ASCEND_310, counter_log="ts_track")), prof)


def test_vector_cores_may_have_their_own_files(export, prof):
    capture = OlderCapture(PLATFORM_2, vector_logs=True)
    for kind in (CUBE, VECTOR, VECTOR, CUBE):
        operator(capture, kind, 20 * US, blocks=4)
    assert_whole(export, capture, prof)


def test_a_310s_task_time_sums_each_state(export, prof):
    capture = OlderCapture(ASCEND_310)
    capture.replay(capture.kernel("TopK", AI_CPU, 40 * US, blocks=0))
    capture.enqueue(MEMCPY, 20 * US)
    assert [",".join(row.values()) for row in export(capture.write(prof)).csv("task_time")] == [
        "0,80.0,80.0,2,40.0,40.000,40.000,3.000,80.0,79.000,kernel AI cpu task,,0,TopK,2",
        "0,20.0,20.0,1,20.0,20.000,20.000,1.500,20.0,0.000,memory copy task,,1,N/A,2",
    ]


def graph(chip, replays=40):
    capture = OlderCapture(chip)
    tasks = [operator(capture, kind, 20 * US, blocks=2) for kind in (CUBE, AI_CPU, VECTOR, CUBE)]
    for task in tasks * replays:
        capture.replay(task)
    return capture


@for_each_chip
def test_each_replay_has_its_own_counters(export, prof, chip):
    assert_whole(export, graph(chip), prof)


@for_each_chip
def test_ageing_leaves_each_replay_its_own_counters(export, prof, chip):
    """The two files lose different amounts, so that counting from the front goes wrong."""
    capture = graph(chip)
    files = capture.write(prof, slice_bytes=1000)
    aged = files.slices_of("aicore")[:5] + files.slices_of("ts_track" if chip is ASCEND_310 else "hwts")[:2]
    lost = tasks_of([record for piece in aged for record in piece.remove()])
    assert_survivors(capture, export(files), lost)


@for_each_chip
def test_counters_between_two_gaps_go_to_no_replay(export, prof, chip):
    capture = graph(chip)
    files = capture.write(prof, slice_bytes=1000)
    pieces = files.slices_of("aicore")
    first, second = (tasks_of(pieces[at].remove()) for at in (3, 8))
    between = {
        t for t in capture.kernels if min(t.start for t in first) < t.start < max(t.start for t in second)
    }
    result = export(files)
    assert_survivors(capture, result, first | second, between)
    blank = sum(row["total_cycles"] == "N/A" for row in result.csv("op_summary"))
    assert blank == len(first | second | between | {task for task in capture.kernels if not task.pmu})
    assert any("cannot be told apart" in loss["cause"] for loss in result.losses("aicore"))


def test_the_rolling_count_shows_counters_that_the_device_dropped(export, prof):
    capture = graph(ASCEND_910)
    files = capture.write(prof)
    [piece] = files.slices_of("aicore")
    data = piece.path.read_bytes()
    piece.path.write_bytes(data[: 30 * 128] + data[33 * 128 :])  # Those of one whole replay.
    piece.path.with_name(piece.path.name + ".done").unlink()
    result = export(files)
    assert_survivors(capture, result, tasks_of(piece.log[30:33]))
    assert [loss["records"] for loss in result.losses("aicore")] == [3]


def tiled_on_the_device(chip):
    capture = capture_of(chip)
    for count in (3, None, 70):
        task = operator(capture, CUBE, 20 * US, blocks=65535 if count else 8, cycles=500_000)
        if count:
            task.blocks, time = count, task.start - capture.clocks[0].epoch - US
            record = block_count(capture.clocks[0](time), task.stream, task.id, count)
            capture.logs[0, "ts_track.data.0"].append(Record(time, record, task))
    return capture


@pytest.mark.parametrize("chip", [ASCEND_310P, ASCEND_910, A2], ids=str)
def test_the_devices_block_count_replaces_the_hosts(export, prof, chip):
    result = assert_whole(export, tiled_on_the_device(chip), prof)
    assert [row["Block Num"] for row in result.csv("op_summary")] == ["3", "8", "70"]


def with_a_scheduling_task():
    capture = model(OlderCapture(ASCEND_310P))
    task = capture.enqueue(Kind("MODEL_EXECUTE", "MODEL_EXECUTE", 13, sqe=3), 30 * US, stream=9)
    clock, log = capture.clocks[0], capture.logs[0, "hwts.data.0"]
    log[:] = [record for record in log if record.task is not task]
    for state, time in ((RECEIVED, task.start), (STARTED, task.start + US), (ENDED, task.end)):
        record = firmware_state(clock(time - clock.epoch), task.stream, task.id, 13, state)
        capture.logs[0, "ts_track.data.0"].append(Record(time - clock.epoch, record, task))
    return capture


def test_a_310ps_firmware_times_its_scheduling_tasks(export, prof):
    rows = assert_whole(export, with_a_scheduling_task(), prof).csv("task_time")
    assert [(r["kernel_type"], r["task_time(us)"]) for r in rows if r["stream_id"] == "9"] == [
        ("MODEL_EXECUTE", "30.000")
    ]


def test_a_real_910s_log_is_read_whole(export, shared, prof):
    [path] = (shared / "captures/910-hwts").glob("hwts.*.xz")
    data = lzma.decompress(path.read_bytes())
    started, expected = {}, Counter()
    for head, task, time, stream in iter_unpack("<B5xHQI44x", data):
        if head & 7 == 0:
            started[stream, task] = time
        elif (stream, task) in started:
            expected[stream, task, 10 * (time - started.pop((stream, task)))] += 1
    capture = OlderCapture(ASCEND_910, metrics=None)
    capture.clocks[0].count = int.from_bytes(data[8:16], "little") - 10**6
    capture.call("aclInit", US)
    capture.write(prof)
    (prof / "device_0/data/hwts.data.0.slice_0").write_bytes(data)
    result = export(prof)
    rows = result.csv("task_time")
    assert len(rows) > 31000
    assert Counter((int(r["stream_id"]), int(r["task_id"]), ns(r["task_time(us)"])) for r in rows) == expected
    assert {row["kernel_type"] for row in rows} == {"Other"}
    assert [loss["records"] for loss in result.losses("hwts")] == [len(data) // 64 - 2 * len(rows)]

    # The job's step points are in a format that is no longer written, but on the same streams and clock.
    [path] = path.parent.glob("training_trace.*.xz")
    points = list(iter_unpack("<10xHQ", lzma.decompress(path.read_bytes())))
    assert {stream for stream, _ in points} <= {int(row["stream_id"]) for row in rows}
    first_point = capture.clocks[0].epoch + 10 * (points[0][1] - capture.clocks[0].count)
    assert ns(rows[0]["task_start(us)"]) < first_point < ns(rows[-1]["task_stop(us)"])


CASES = {
    **{f"{chip}-{group}": lambda c=chip, g=group: model(capture_of(c, metrics=g)) for chip, group in GROUPS},
    **{f"{chip}-level-0": lambda c=chip: model(capture_of(c, level=0)) for chip in OLDER_CHIPS},
    **{f"{chip}-replays": lambda c=chip: graph(c, 3) for chip in OLDER_CHIPS},
    **{f"{chip}-wraps": lambda c=chip: wrapping(capture_of(c)) for chip in (ASCEND_310P, ASCEND_910)},
    "310-one-stream": lambda: model(OlderCapture(ASCEND_310, counter_log="ts_track")),
    "310P-scheduling": with_a_scheduling_task,
    "910B-old-driver": lambda: model(capture_of(A2_OLD_DRIVER, metrics=None)),
}


@pytest.mark.parametrize("case", CASES)
def test_both_parsers_agree(export, vendor_export, assert_same_export, prof, tmp_path, case):
    capture = CASES[case]()
    capture.write(prof)
    vendor_export(prof)
    assert_operators(capture, Export(prof))
    assert_same_export(prof, export(prof, dest=tmp_path / "ours").root)
