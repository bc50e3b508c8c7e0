"""What a start, a stop or ageing cuts is no loss. The simulator logs a task when it is launched, so the
ragged edges that a card leaves are made here, by trimming the records of a whole run."""

import json
import struct

import pytest

from profiled import captures, msprof, slices

TASKS, CUT = 200, 20
# A stream, its record size, and how many to cut. An odd number in the log parts a start from its end.
STREAMS = [
    ("a2", "stars_soc.data.0", 64, 2 * CUT + 1),
    ("a2", "ffts_profile.data.0", 128, CUT),
    ("a2", "aging.compact.task_track", 64, CUT),
    ("910", "hwts.data.0", 64, 2 * CUT + 1),
    ("910", "aicore.data.0", 128, CUT),
    ("950", "stars_soc.data.0", 32, 2 * CUT + 1),
]


def rewrite(path, data):
    path.write_bytes(data)
    path.with_name(path.name + ".done").write_text(f"filesize:{len(data)}\n")


@pytest.fixture
def trimmed(build, tmp_path):
    def run(chip, stream, size, first, count, program=("burst", f"--tasks={TASKS}"), **window):
        command = [build / "examples" / program[0], *program[1:]]
        assert msprof(build, f"--simulate={chip}", "--dest=whole", *command, cwd=tmp_path).returncode == 0
        [capture] = captures(tmp_path)
        for path in capture.glob("*/sample.json"):
            path.write_text(json.dumps(json.loads(path.read_text()) | window))
        [path] = slices(capture, stream)
        data = path.read_bytes()
        at = first * size % len(data)
        rewrite(path, data[:at] + data[at + count * size :])
        return capture

    return run


@pytest.mark.parametrize(("chip", "stream", "size", "count"), STREAMS)
@pytest.mark.parametrize("edge", ["delayTime", "durationTime", "dynamic"])
def test_a_ragged_edge_is_no_loss(trimmed, export, chip, stream, size, count, edge):
    first = 0 if edge == "delayTime" else -count
    capture = trimmed(chip, stream, size, first, count, **{edge: "on" if edge == "dynamic" else "1"})
    report = export(capture, "--strict").report
    assert report["kernels"] >= TASKS - 2 * CUT
    assert not [note for note in report["notes"] if "hung" in note or "aclInit" in note]
    assert [note for note in report["notes"] if "in all" in note]


@pytest.mark.parametrize(("chip", "stream", "size", "count"), STREAMS)
def test_a_hole_inside_a_window_is_a_loss(trimmed, export, chip, stream, size, count):
    assert export(trimmed(chip, stream, size, 80, count, dynamic="on")).report["losses"]


@pytest.mark.parametrize(("first", "is_lost"), [(0, False), (30, True), (-1, False)])
def test_an_operator_whose_record_an_edge_cut(trimmed, export, first, is_lost):
    stream = "aging.compact.node_basic_info"
    capture = trimmed("a2", stream, 64, first, 1, ("transformer", "--steps=1"), dynamic="on")
    assert bool(export(capture).losses(stream)) == is_lost


@pytest.mark.parametrize(("first", "window"), [(0, "durationTime"), (-41, "delayTime")])
def test_the_programs_own_start_and_end_are_no_cut(trimmed, export, first, window):
    assert export(trimmed("a2", "stars_soc.data.0", 64, first, 41, **{window: "1"})).losses("stars_soc")


@pytest.mark.parametrize(("half", "is_lost"), [(0, False), (2, True), (-1, False)])
def test_a_model_run_that_an_edge_cut(trimmed, export, half, is_lost):
    stream = "aging.api_event.data"
    capture = trimmed("a2", stream, 64, 0, 0, ("transformer", "--steps=3", "--graph"), dynamic="on")
    [path] = slices(capture, stream)
    records = [record for (record,) in struct.iter_unpack("40s", path.read_bytes())]
    records.remove([record for record in records if record[24:32] == b"\xff" * 8][half])
    rewrite(path, b"".join(records))
    assert bool(export(capture).losses(stream)) == is_lost


def test_counters_that_aged_a_moment_before_their_tasks_are_no_loss(trimmed, export):
    capture = trimmed("a2", "ffts_profile.data.0", 128, 0, CUT)
    began = int(json.loads((capture / "host/start_info").read_text())["collectionTimeBegin"]) * 1000
    note = {"slices": 1, "bytes": CUT * 128, "until_ns": began + 1000, "disk_was_full": False}
    (capture / "host/cairn_aged.json").write_text(json.dumps(note))
    assert f"no metrics ({CUT} in all)" in export(capture, "--strict").process.stdout
