"""What cairn's commands read, and --step, --from, --to and --device."""

import json
import os
import random
import shutil

import pytest

from asking import cairn, query
from reports import snapshot
from simulated import Run
from synthetic import Capture
from synthetic.graphs import NO_MODEL, STEP_END, STEP_START, Graphs
from synthetic.workloads import model

STARTS = "SELECT startNs FROM TASK"
NAMES = 'SELECT "Op Name" FROM op_summary'


def microseconds(ns):
    return f"{ns // 1000}.{ns % 1000:03}"


@pytest.fixture
def stepped(prof):
    capture = Graphs()
    for index in (5, 6, 7):
        task = capture.kernel(f"op{index}")
        capture.point(task.start - capture.epoch(500), STEP_START, model=NO_MODEL, index=index)
        capture.point(task.end - capture.epoch(-500), STEP_END, model=NO_MODEL, index=index)
    capture.write(prof)
    return prof


def test_a_folder_and_an_archive_are_read_and_left_alone(build, stepped, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("scratch")
    archive = shutil.make_archive(tmp_path_factory.mktemp("packed") / "run", "gztar", stepped.parent)
    before = snapshot(stepped.parent)
    for path in (stepped, stepped.parent, archive):
        process = cairn(build, "sql", "--csv", path, NAMES, env={**os.environ, "TMPDIR": str(scratch)})
        assert (process.stdout.split("\n")[1:], process.stderr) == (["op5", "op6", "op7", ""], "")
    assert snapshot(stepped.parent) == before
    assert not list(scratch.iterdir())


def test_several_captures_are_told_apart_by_device(build, tmp_path):
    for device in (0, 3):
        model(Capture(devices=(device,))).write(tmp_path / f"PROF_{device}")
    listed = cairn(build, "sql", tmp_path, NAMES, status=1).stderr
    assert "PROF_0\n" in listed
    assert "PROF_3\n" in listed
    assert query(build, tmp_path, "SELECT DISTINCT deviceId FROM TASK", "--device=3") == [(3,)]


def test_one_device_of_several(build, prof):
    model(Capture(devices=(0, 1, 2))).write(prof)
    sql = "SELECT * FROM op_summary"
    assert query(build, prof, sql, "--device=1") == query(build, prof, sql + " WHERE Device_id = 1") != []
    assert "Its devices are 0, 1, 2" in cairn(build, "sql", prof, "--device=4", status=1).stderr


def test_losses_are_told(build, stepped):
    log = next(stepped.glob("device_0/data/stars_soc.data*slice_0"))
    log.write_bytes(log.read_bytes()[:-7])
    assert log.name in cairn(build, "sql", stepped, NAMES).stderr


@pytest.mark.parametrize(("step", "kept"), [("6", [6]), ("5-6", [5, 6]), ("7-7", [7])])
def test_steps(build, stepped, step, kept):
    assert query(build, stepped, NAMES, f"--step={step}") == [(f"op{n}",) for n in kept]
    assert query(build, stepped, 'SELECT "Iteration ID" FROM step_trace', f"--step={step}") == [
        (n,) for n in kept
    ]


def test_adjoining_times_share_no_task_and_lose_none(build, prof):
    model(Capture(devices=(0, 1)), steps=5).write(prof)
    starts = sorted(query(build, prof, STARTS))
    ((origin,),) = query(build, prof, "SELECT min(startNs) FROM CANN_API")
    for (cut,) in random.Random(1).sample(starts[2:], 4):
        before = query(build, prof, STARTS, f"--to={microseconds(cut)}\t")
        after = query(build, prof, STARTS, f"--from={(cut - origin) / 1e6:.6f}ms")
        assert sorted(before) == [start for start in starts if start[0] < cut]
        assert sorted(before + after) == starts
    orphans = "SELECT count(*) FROM TASK WHERE connectionId NOT IN (SELECT connectionId FROM CANN_API)"
    assert query(build, prof, orphans, f"--from={cut}ns") == query(build, prof, orphans) == [(0,)]
    calls = "SELECT count(*) FROM CANN_API"
    assert query(build, prof, calls, f"--from={starts[-1][0]}ns") < query(build, prof, calls)


def test_samples_follow_the_time(build, tmp_path):
    run = Run(build, tmp_path, "a2", "--sys-hardware-mem=on")
    sql = "SELECT timestampNs FROM db.HBM"
    samples, ((last,),) = query(build, run.path, sql), query(build, run.path, "SELECT max(startNs) FROM TASK")
    before, after = (query(build, run.path, sql, f"--{edge}={last}ns") for edge in ("to", "from"))
    assert sorted(before + after) == sorted(samples) != []


def test_a_csv_file_is_narrowed_like_its_capture(build, export, prof):
    model(Capture(), steps=5).write(prof)
    exported = export(prof)
    flag = "--from=" + exported.csv("op_summary")[10]["Task Start Time(us)"]
    of_csv, of_capture, of_all = (
        json.loads(cairn(build, "stats", "--json", *words).stdout)["types"]
        for words in ([exported.path("op_summary"), flag], [prof, flag], [prof])
    )
    assert of_csv == of_capture != of_all
    assert "needs a capture" in cairn(build, "sql", exported.path("op_summary"), status=1).stderr


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        (["--step=9"], 1, "Its steps are 5 to 7"),
        (["--step=6-9"], 1, "no whole step 9"),
        (["--step=7-5"], 2, "as 3-5"),
        (["--step=5-"], 2, "as 3-5"),
        (["--step=5", "--step-range=none"], 1, "no mstx range named"),
        (["--from=5"], 2, "with its unit"),
        (["--from=1.2.3s"], 2, "with its unit"),
        (["--from=-1s"], 2, "with its unit"),
        (["--to=99999999999999999999s"], 2, "with its unit"),
        (["--from=2s", "--to=1s"], 2, "before --to"),
        (["--from=100s"], 1, "no task starts within --from=100s"),
        (["--device=x"], 2, "whole number"),
    ],
)
def test_refusals(build, stepped, flags, status, cause):
    assert cause in cairn(build, "sql", stepped, NAMES, *flags, status=status).stderr


def test_what_is_no_capture(build, stepped):
    assert "No such file" in cairn(build, "sql", stepped / "absent", status=1).stderr
    assert "only a part of a capture" in cairn(build, "sql", stepped / "host/data", status=1).stderr
    assert "name a capture" in cairn(build, "sql", status=2).stderr
