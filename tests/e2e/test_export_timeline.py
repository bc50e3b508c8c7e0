"""The timeline and the database hold what ran, and link each task to the call that launched it."""

from collections import Counter

import pytest

from reports import NO_CONTEXT, NO_MODEL, ns
from synthetic import CHIPS, Capture
from synthetic.capture import MEMCPY, US
from synthetic.workloads import model, wrapping

on_each_chip = pytest.mark.parametrize("chip", CHIPS, ids=str)


def context(task):
    return 0 if task.kind.is_mixed else NO_CONTEXT


@on_each_chip
def test_each_task_is_on_the_lane_of_its_device_and_stream(export, prof, chip):
    capture = model(Capture(chip, devices=(0, 3)))
    result = export(capture.write(prof))
    labels, threads = result.metadata("process_labels", "labels"), result.metadata("thread_name", "name")
    events = [
        (labels[e["pid"], 0], threads[e["pid"], e["tid"]], ns(e["ts"]), ns(e["dur"]), e["name"])
        + tuple(e["args"][key] for key in ("Task Id", "Subtask Id", "Model Id"))
        for e in result.lane("Ascend Hardware")
    ]
    assert sorted(events) == sorted(
        (f"NPU {t.device}", f"Stream {t.stream}", t.start, t.duration, t.name or t.kind.name)
        + (t.id, context(t), NO_MODEL)
        for t in capture.tasks
    )
    types = {event["name"]: event["args"]["Task Type"] for event in result.lane("Ascend Hardware")}
    assert {task.name: task.kind.name for task in capture.kernels}.items() <= types.items()


@on_each_chip
def test_each_call_is_on_the_lane_of_its_thread(export, prof, chip):
    capture = model(Capture(chip))
    capture.call("aclrtMalloc", 3 * US, thread=77)
    events = export(capture.write(prof)).lane("CANN")
    assert all(isinstance(event["ts"], str) and event["pid"] >> 10 == capture.pid for event in events)
    prefix = {"acl": "AscendCL", "node": "Node"}
    assert sorted((e["name"], e["tid"], ns(e["ts"]), ns(e["dur"])) for e in events) == sorted(
        (f"{prefix[level]}@{name}", thread, begin, end - begin)
        for level, name, thread, begin, end in capture.calls
    )


@on_each_chip
def test_a_flow_leads_from_each_launch_to_its_task(export, prof, chip):
    capture = model(Capture(chip))
    capture.kernel("from_another_thread", stream=9, thread=77)
    result = export(capture.write(prof))
    starts = {event["id"]: event for event in result.lane("CANN", "s")}
    ends = result.lane("Ascend Hardware", "f")
    assert {(end["cat"], end["bp"]) for end in ends} == {("HostToDevice", "e")}
    flows = {(starts[e["id"]]["tid"], ns(starts[e["id"]]["ts"]), e["tid"], ns(e["ts"])) for e in ends}
    possible = {task: (task.thread, task.launch, task.stream, task.start) for task in capture.tasks}
    if chip.flows_leave_at_enqueue:
        possible |= {task: (task.thread, task.enqueued, task.stream, task.start) for task in capture.kernels}
    assert {possible[task] for task in capture.kernels} <= flows <= set(possible.values())


@on_each_chip
def test_overlap_lanes_merge_streams_and_count_a_copy_as_free(export, prof, chip):
    capture = Capture(chip)
    first = capture.kernel("a", duration=30 * US, start=2000 * US)
    capture.kernel("b", duration=40 * US, start=2010 * US, stream=3)
    capture.enqueue(MEMCPY, 10 * US, start=2060 * US)
    capture.kernel("c", duration=5 * US, start=2100 * US)
    result = export(capture.write(prof))
    spans = sorted(
        (ns(e["ts"]) - first.start, ns(e["dur"]), e["name"]) for e in result.lane("Overlap Analysis")
    )
    assert spans == [(0, 50 * US, "Computing"), (50 * US, 50 * US, "Free"), (100 * US, 5 * US, "Computing")]
    assert result.sql(
        """SELECT startNs - ?, endNs - startNs FROM OVERLAP_ANALYSIS o
           JOIN ENUM_OVERLAP_ANALYSIS_TYPE t ON t.id = o.type WHERE t.name = 'COMPUTE' ORDER BY 1""",
        first.start,
    ) == [(0, 50 * US), (100 * US, 5 * US)]


def test_the_timeline_gives_the_batch_of_a_wrapped_id(export, prof):
    capture = wrapping(Capture())
    events = export(capture.write(prof)).lane("Ascend Hardware")
    assert {e["name"]: (e["args"]["Batch Id"], e["args"]["Task Id"]) for e in events} == {
        task.name: (task.batch, task.id) for task in capture.tasks
    }


@on_each_chip
def test_the_database_joins_task_operator_and_call(export, prof, chip):
    capture = wrapping(Capture(chip, devices=(0, 3)), device=3)
    model(capture)
    result = export(capture.write(prof))
    assert result.sql("PRAGMA integrity_check") == [("ok",)]
    rows = result.sql(
        """SELECT name.value, type.value, t.deviceId, t.streamId, t.taskId, t.contextId, t.startNs, t.endNs,
                  op.blockNum, op.mixBlockNum, api.startNs, api.globalTid
           FROM COMPUTE_TASK_INFO op JOIN TASK t USING (globalTaskId) JOIN CANN_API api USING (connectionId)
           JOIN STRING_IDS name ON name.id = op.name JOIN STRING_IDS type ON type.id = op.opType"""
    )
    assert sorted(rows) == sorted(
        (t.name, t.op_type, t.device, t.stream, t.id, context(t), t.start, t.end)
        + (t.blocks, t.mix_blocks, t.launch, capture.pid << 32 | t.thread)
        for t in capture.kernels
    )
    assert result.sql("SELECT count(*) FROM CANN_API") == [(len(capture.calls),)]
    assert result.sql("SELECT id, name FROM NPU_INFO ORDER BY 1") == [(d, f"Ascend{chip}") for d in (0, 3)]


def test_the_database_has_28_pmu_values_for_each_counted_task(export, prof):
    capture = model(Capture())
    rows = export(capture.write(prof)).sql(
        """SELECT name.value, metric.value, pmu.value
           FROM TASK_PMU_INFO pmu JOIN COMPUTE_TASK_INFO op USING (globalTaskId)
           JOIN STRING_IDS name ON name.id = op.name JOIN STRING_IDS metric ON metric.id = pmu.name"""
    )
    counted = [task for task in capture.kernels if task.pmu]
    assert Counter(name for name, _, _ in rows) == {task.name: 28 for task in counted}
    values = {(name, metric): value for name, metric, value in rows}
    for task in counted:
        for side, (cycles, events) in task.pmu.items():
            assert values[task.name, f"{side}_total_cycles"] == cycles
            assert values[task.name, f"{side}_scalar_ratio"] == pytest.approx(events[0x9] / cycles)
