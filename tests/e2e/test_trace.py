"""cairn trace holds what the JSON timeline holds.

Perfetto's trace processor reads the files too if TRACE_PROCESSOR is a command that takes a trace and SQL
queries, and prints a line for each query: its rows as a JSON array of arrays.
"""

import json
import os
import shlex
import subprocess
from collections import Counter
from random import Random

import pytest

import traces
from profiled import captures, msprof
from reports import snapshot
from synthetic import CHIPS, Capture, records
from synthetic.capture import PID, US
from synthetic.workloads import at_random, model

PROCESSOR = shlex.split(os.environ.get("TRACE_PROCESSOR", ""))


@pytest.fixture
def trace(build, tmp_path):
    def run(*arguments, status=0, **popen):
        command = [build / "bin/cairn", "trace", *arguments]
        process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False, **popen)
        assert process.returncode == status, process.stderr
        return process

    return run


def assert_same(actual, expected):
    for part, ours, theirs in zip(traces.Reading._fields, actual, expected):
        extra, missing = list(ours - theirs)[:3], list(theirs - ours)[:3]
        assert (part, extra, missing) == (part, [], [])


@pytest.fixture
def compare(trace, export, tmp_path):
    """A function that checks a capture's trace against its export, and returns its reading and tracks."""

    def run(capture, label=None):
        result, path = export(capture, dest=tmp_path / "export", status=None), tmp_path / "out.pftrace"
        counts = json.loads(trace(capture, "--json", "-o", path).stdout)
        expected = traces.of_json(result, label)
        # Perfetto's arrows lead from the earlier slice to the later one.
        backward = Counter(flow for flow in expected.flows.elements() if flow[1][2] < flow[0][2])
        expected.flows.subtract(backward)
        expected.flows.update(flow[::-1] for flow in backward.elements())
        assert counts["backward_flows"] == sum(backward.values())
        reading, tracks = traces.of_bytes(path)
        assert_same(reading, expected)
        for part in ("slices", "flows", "samples"):
            assert counts[part] == sum(getattr(expected, part).values())
        assert (counts["bytes"], counts["simulated"]) == (path.stat().st_size, bool(label))
        if counts["slices"] >= 100:
            assert counts["bytes"] * 5 <= result.path("msprof", "json").stat().st_size
        if PROCESSOR:
            assert_same(traces.of_processor(PROCESSOR, path), expected)
        return reading, tracks

    return run


def host_calls(spans):
    """A capture with these calls on one thread, in microseconds."""
    capture = Capture(CHIPS[0])
    capture.kernel("first")
    for number, (start, end) in enumerate(spans):
        capture._span(records.ACL, f"call{number % 50}", PID, (9000 + start) * US, (9000 + end) * US)
    return capture


def layers(tracks):
    return tracks.count(("CANN (CPU)", f"Thread {PID}"))


@pytest.mark.parametrize("chip", CHIPS, ids=str)
def test_each_task_has_its_slice_and_each_launch_its_arrow(compare, prof, chip):
    capture = at_random(Capture(chip, devices=(0, 3)), Random(1), 60)
    reading, _ = compare(capture.write(prof))
    assert Counter(one[:4] for one in reading.slices.elements() if one[0].startswith("Ascend")) == Counter(
        (f"Ascend Hardware (NPU {t.device})", f"Stream {t.stream}", t.start, t.duration)
        for t in capture.tasks
    )
    launched = {start for level, _, _, start, _ in capture.calls if level == "node"}
    assert launched and launched <= {start[2] for start, _ in reading.flows}


def test_only_slices_that_overlap_in_part_take_another_track(compare, prof):
    _, tracks = compare(host_calls([(0, 5), (0, 10), (5, 10), (10, 10), (10, 20), (15, 25)]).write(prof))
    assert layers(tracks) == 2


def test_slices_that_overlap_and_touch_at_random_in_several_chunks(compare, prof):
    random = Random(2)
    starts = [random.randrange(1500) for _ in range(9000)]
    compare(host_calls((start, start + random.choice((0, 1, 1, 2, 3, 40))) for start in starts).write(prof))


def test_slices_nested_deeper_than_perfetto_allows(compare, prof):
    _, tracks = compare(host_calls((depth, 600 - depth) for depth in range(300)).write(prof))
    assert layers(tracks) == 2


def test_names_stay_as_they_are(compare, prof):
    capture, names = Capture(CHIPS[0]), ['a"b\\c', "<b>矩阵</b>", "\x1b[31m", "x" * 20000]
    for name in names:
        capture.kernel(name)
    reading, _ = compare(capture.write(prof))
    assert {one[4] for one in reading.slices} >= set(names)


SAMPLERS = "--sys-hardware-mem=on --sys-io-profiling=on --sys-interconnection-profiling=on --host-sys=cpu,mem"


@pytest.mark.parametrize(
    ("chip", "flags", "program", "shown"),
    [
        ("a2", "--task-time=l1", "transformer --steps=3 --graph=static", "Iteration"),
        ("a2", "--task-time=l1", "transformer --steps=3 --graph=acl", "MatMul"),
        ("910", "--task-time=l1", "transformer --steps=3 --graph=static", "Iteration"),
        ("a2", "--task-time=l1", "transformer --steps=1 --devices=2", "Plane"),
        ("310p", "--task-time=l1", "transformer --steps=1 --devices=2", "Plane"),
        ("a2", SAMPLERS, "transformer --steps=3", "HBM"),
        ("950", SAMPLERS + " --aic-mode=sample-based", "transformer --steps=3", "HBM"),
        ("a2", "--msproftx=on", "marks", "marks"),
    ],
)
def test_simulated_runs(build, compare, tmp_path, chip, flags, program, shown):
    name, *arguments = program.split()
    command = *flags.split(), build / "examples" / name, *arguments
    run = msprof(build, f"--simulate={chip}", f"--output={tmp_path}", *command)
    assert run.returncode == 0, run.stderr
    reading, tracks = compare(captures(tmp_path)[0], "simulated")
    assert reading.flows and shown in repr((tracks, reading.slices))


REAL = ["a2-small", "a2-contexts", "a2-level1-2025", "310b-level1", "310b-no-metrics", "310b-crashed"]


@pytest.mark.parametrize("name", REAL + ["a2-matmul", "a2-pytorch"] * bool(PROCESSOR))
def test_real_captures(compare, shared, name):
    (capture,) = (path.parent for path in (shared / "captures" / name).rglob("host"))
    reading, _ = compare(capture)
    assert reading.slices


def test_the_file_is_named_after_the_capture_and_is_the_same_on_one_core(trace, prof, tmp_path):
    before = snapshot(model(Capture(CHIPS[0]), 20).write(prof))
    assert f"Wrote {prof.name}.pftrace" in trace(prof).stdout
    path = tmp_path / f"{prof.name}.pftrace"
    first = list(traces.packets(path))
    trace(prof, preexec_fn=lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]))
    assert list(traces.packets(path)) == first
    assert (snapshot(prof), sorted(tmp_path.iterdir())) == (before, [prof, path])


def test_it_replaces_nothing_but_a_trace(trace, prof, tmp_path):
    before = snapshot(model(Capture(CHIPS[0])).write(prof))
    os.mkfifo(tmp_path / "pipe")
    for target in (prof / "host/info.json", prof, tmp_path / "pipe"):
        assert "exists and is not a trace" in trace(prof, f"--output={target}", status=1).stderr
    assert "cannot write" in trace(prof, f"--output={prof}/host/info.json/x", status=1).stderr
    assert snapshot(prof) == before


def test_a_selection_keeps_its_tasks_and_their_arrows(trace, prof, tmp_path):
    capture = model(Capture(CHIPS[0], devices=(0, 3)), 3)
    tasks = sorted((task for task in capture.tasks if task.device == 3), key=lambda task: task.start)
    chosen = tasks[len(tasks) // 2 :]
    start = chosen[0].start
    trace(capture.write(prof), "--device=3", f"--from={start // 1000}.{start % 1000:03}", "-o", "part")
    reading, _ = traces.of_bytes(tmp_path / "part")
    assert sorted((one[0], one[2]) for one in reading.slices if one[0].startswith("Ascend")) == [
        ("Ascend Hardware (NPU 3)", task.start) for task in chosen
    ]
    assert {end[4] for _, end in reading.flows} >= {task.name for task in chosen if task.name}


def test_a_csv_file_is_refused(trace, export, prof):
    path = export(model(Capture(CHIPS[0])).write(prof)).path("op_summary")
    assert "needs a capture" in trace(path, status=1).stderr


def test_usage(trace, prof):
    assert "Examples:" in trace("--help").stdout
    assert "name a capture" in trace(status=2).stderr
    assert "--output" in trace(prof, "out.pftrace", status=2).stderr
    assert "binary" in trace(prof, "--output=-", status=2).stderr
