"""Random workloads keep the right operator on every task. CAIRN_SEEDS=N tries more of them."""

import os
from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from reports import assert_operators, assert_sound, assert_survivors
from synthetic import A2, CHIPS
from synthetic.capture import TASK_TRACK
from synthetic.chips import A2_OLD_DRIVER, OLDER_CHIPS
from synthetic.files import tasks_of
from synthetic.older import capture_of
from synthetic.records import ID_ENCODINGS
from synthetic.workloads import at_random

TASK_LOGS = {"stars": ["stars_soc"], "hwts": ["hwts", "ts_track"], "timeline": ["ts_track"]}
FAMILIES = {
    "stars": lambda random: [*CHIPS, replace(A2, ids=random.choice(list(ID_ENCODINGS)))],
    "older": lambda _: [*OLDER_CHIPS, *OLDER_CHIPS, A2_OLD_DRIVER],
}
for_each_family = pytest.mark.parametrize("family", FAMILIES)
for_each_seed = pytest.mark.parametrize("seed", range(int(os.environ.get("CAIRN_SEEDS", "25"))))


def random_capture(random, path, family):
    chip = random.choice(FAMILIES[family](random))
    capture = capture_of(
        chip,
        level=random.randint(0, 1),
        metrics=random.choice([None, *chip.groups]),
        devices=random.choice([(0,), (0,), (1, 4)]),
        flip_delay=random.choice((0, 0, 2)),
    )
    at_random(capture, random, random.randint(20, 150))
    return capture, capture.write(
        path,
        slice_bytes=lambda: random.choice((random.randint(1, 600), random.randint(600, 6000))),
        disorder=random.choice((None, random)),
    )


@for_each_family
@for_each_seed
def test_under_any_slicing(export, prof, seed, family):
    capture, files = random_capture(Random(seed), prof, family)
    result = export(files)
    assert_operators(capture, result)
    assert_sound(result)


def undecidable(capture, lost):
    """Kernels whose run may be in one gap, and a launch of their id on a new stream in another."""
    gone = {id(record) for record in lost}

    def lost_from(device, name):
        return [record for record in capture.logs[device, name] if id(record) in gone]

    lost_launches = lost_from(None, TASK_TRACK)
    launched = [r for r in capture.logs[None, TASK_TRACK] if id(r) not in gone]
    tasks = set()
    for task in capture.kernels:
        flips = f"ts_track.data.{task.device}"
        if capture.chip.logs_flips and capture.logs[task.device, flips] and not lost_from(task.device, flips):
            continue
        start = task.start - capture.clocks[task.device].epoch
        lap = task.device, task.stream, task.batch
        last = max(
            (r.time for r in launched if r.task and (r.task.device, r.task.stream, r.task.batch) == lap),
            default=start,
        )
        # A gap is known to begin only after the last record before it.
        until = min((r.time for r in launched if r.time >= start), default=capture.end)
        if any(last < r.time <= until for r in lost_launches) and any(
            r.time <= start
            for log in TASK_LOGS[capture.chip.dialect]
            for r in lost_from(task.device, f"{log}.data.{task.device}")
        ):
            tasks.add(task)
    return tasks


def may_lack_counters(capture, lost):
    """Counters without a time find their run by its id, if no other run can have had it."""
    if capture.chip.dialect == "stars":
        return set()
    damaged = {name for (_, name), log in capture.logs.items() if any(record in log for record in lost)}
    damaged = {name.split(".data")[0] for name in damaged}
    if {TASK_TRACK, "aicore"} < damaged:
        return set(capture.kernels)
    uses = Counter((task.device, task.stream, task.id) for task in capture.tasks)
    return {task for task in capture.kernels if uses[task.device, task.stream, task.id] > 1}


@for_each_family
@for_each_seed
def test_under_any_loss(export, prof, seed, family):
    random = Random(seed)
    capture, files = random_capture(random, prof, family)
    # Without expand_stream_spec, nothing says how to read the ids: that loses every task.
    slices = [piece for piece in files.slices if "expand_stream_spec" not in piece.path.name]
    lost, is_visible = [], False
    for piece in random.sample(slices, random.randint(1, 4)):
        if random.random() < 0.3:
            lost += piece.remove()
        else:
            lost += piece.cut(random.choice((piece.size, random.randint(1, piece.size))))
            is_visible = True
    result = export(files, status=None if tasks_of(lost) == set(capture.tasks) else 0)
    assert_survivors(
        capture, result, tasks_of(lost) | undecidable(capture, lost), may_lack_counters(capture, lost)
    )
    if is_visible:
        assert (result.process.returncode, result.report["status"]) in ((0, "partial"), (1, "failed"))
        assert result.process.stderr


@for_each_family
@for_each_seed
def test_junk_bytes_give_whole_reports_or_a_named_cause(export, prof, seed, family):
    random = Random(seed)
    random_capture(random, prof, family)
    paths = sorted(path for path in prof.rglob("*") if path.is_file())
    for path in random.sample(paths, len(paths) // 4):
        data = bytearray(path.read_bytes())
        for _ in range(1 + len(data) // 200 if "slice" in path.name else random.random() < 0.2):
            at = random.randrange(len(data))
            data[at : at + 8] = random.choice((random.randbytes(8), b"\xff" * 8, bytes(8)))
        path.write_bytes(data)
    result = export(prof, status=None)
    if result.process.returncode == 0:
        assert isinstance(result.timeline, list)
        assert result.sql("PRAGMA integrity_check") == [("ok",)]
        for file in result.report["files"]:
            if file["name"].endswith(".csv"):
                assert len(result.csv(file["name"].split("/")[-1].rpartition("_")[0])) == file["rows"]
    else:
        assert result.process.returncode == 1, result.process.stderr
        assert result.process.stderr
