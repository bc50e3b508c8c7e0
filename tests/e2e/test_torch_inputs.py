"""Archives, runs without a device, and the reports that a run's switches ask for."""

import json
import resource
import shutil
import sqlite3
import tarfile
from contextlib import closing

import pytest

from asking import cairn, query
from profiled import captures, msprof
from reports import read_csv
from synthetic.samplers import Samplers
from torch_jobs import torch_job
from torch_runs import OUTPUT, convert, table

SWITCHES = {
    "_l2_cache": ("l2_cache", "soc_pmu"),
    "_sys_io": ("nic", "roce"),
    "_sys_interconnection": ("pcie", "hccs"),
}


@pytest.fixture
def job(build, tmp_path):
    return torch_job(build, tmp_path / "job", "--memory")


def archive(path, directory, name):
    with tarfile.open(path, "w") as file:
        file.add(directory, name)
    return path


def test_a_pack_of_two_ranks_converts_as_they_do(build, tmp_path):
    ranks = [torch_job(build, tmp_path / "job", "--ranks=2", f"--rank={rank}") for rank in range(2)]
    pack = tmp_path / "slow.tar.gz"
    cairn(build, "pack", tmp_path / "job", f"--output={pack}")
    convert(build, *ranks)
    accounts = convert(build, pack, pack)
    assert sorted(account["rank"] for account in accounts) == [0, 1]
    for account in accounts:
        name = account["directory"].removeprefix(f"{pack}/")
        made = tmp_path / "slow" / name
        assert account["output"] == str(made / OUTPUT)
        assert (made / f"profiler_info_{account['rank']}.json").exists()
        for report in ("kernel_details", "operator_details", "step_trace_time"):
            assert table(made, report) == table(ranks[account["rank"]], report)
    assert not list(tmp_path.rglob(".cairn*"))


@pytest.mark.parametrize(("inside", "name"), [(".", "run"), ("a/b_ascend_pt", "b_ascend_pt")])
def test_a_users_archive_goes_to_dest(build, job, tmp_path, inside, name):
    convert(build, archive(tmp_path / "run.tar", job, inside), f"--dest={tmp_path}/out")
    assert [path.name for path in (tmp_path / "out").iterdir()] == [name]
    assert table(tmp_path / "out" / name, "operator_details")


def test_a_cut_archive_is_a_loss(build, job, tmp_path):
    path = archive(tmp_path / "run.tar", job, job.name)
    with tarfile.open(path) as file:
        last = file.getmembers()[-1]
    path.write_bytes(path.read_bytes()[: last.offset_data + 1])
    (account,) = convert(build, path)
    assert account["status"] == "partial"
    assert any("run.tar, which is damaged" in loss["cause"] for loss in account["losses"])


def test_other_files_are_refused_and_leave_nothing(build, job, tmp_path):
    bare = archive(tmp_path / "bare.tar", next(job.glob("PROF_*")), "PROF_1")
    (tmp_path / "notes.txt").write_text("words")
    before = set(tmp_path.iterdir())
    assert "use msprof --export=on" in cairn(build, "torch", bare, status=1).stderr
    assert "nor a readable tar" in cairn(build, "torch", tmp_path / "notes.txt", status=1).stderr
    assert set(tmp_path.iterdir()) == before


def test_commands_read_a_run_without_a_device(build, job, tmp_path):
    count = "SELECT count(*) FROM operator_details"
    expected = query(build, job, count)
    shutil.rmtree(next(job.glob("PROF_*")))
    for path in (job, job.parent, archive(tmp_path / "run.tar", job, job.name)):
        assert query(build, path, count) == expected
    process = cairn(build, "stats", job)
    assert "no device task" in process.stdout
    assert "PROF_* is missing, although the NPU was profiled" in process.stderr
    assert json.loads(cairn(build, "trace", "--json", job, cwd=tmp_path).stdout)["slices"] > expected[0][0]
    cairn(build, "report", job, cwd=tmp_path)
    shutil.rmtree(job / "FRAMEWORK")
    assert "no capture is in or below" in cairn(build, "stats", job, status=1).stderr


@pytest.mark.parametrize("switch", SWITCHES)
def test_a_switch_passes_on_its_reports(build, export, tmp_path, switch):
    directory = tmp_path / "node_ascend_pt"
    if switch == "_l2_cache":
        msprof(build, "--simulate=a2", "--l2=on", f"--output={directory}", build / "examples/transformer")
    else:
        Samplers("a2", seed=1).write(directory / "PROF_1", ["nic", "roce", "pcie", "hccs"])
    exported = export(captures(directory)[0], dest=tmp_path / "msprof")
    for is_on in (True, False):
        config = {"experimental_config": {"_profiler_level": "Level0", switch: is_on}}
        (directory / "profiler_info.json").write_text(json.dumps({"config": config}))
        convert(build, directory)
        copies = {
            name: read_csv(path)
            for names in SWITCHES.values()
            for name in names
            if (path := directory / OUTPUT / f"{name}.csv").exists()
        }
        assert copies == {name: exported.csv(name) for name in SWITCHES[switch] if is_on}


@pytest.mark.parametrize("kib", [4, 20, 100, 300])
def test_a_database_that_cannot_grow_names_the_cause(build, tmp_path, kib):
    job = torch_job(build, tmp_path, "--operators=5000")
    limit = (kib << 10,) * 2
    process = cairn(
        build,
        "torch",
        "--type=db",
        job,
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
    )
    assert "File too large" in process.stderr
    assert not list(job.rglob("*.db"))


def test_long_tables_take_later_writes(build, tmp_path):
    """MindStudio Insight adds columns to the file that it opens."""
    job = torch_job(build, tmp_path, "--all", "--operators=5000")
    convert(build, job, "--type=db")
    with closing(sqlite3.connect(job / OUTPUT / "ascend_pytorch_profiler.db")) as db:
        db.execute("PRAGMA synchronous=OFF")
        for name in ("TASK", "CANN_API", "PYTORCH_API"):
            (rows,) = db.execute(f"SELECT count(*) FROM {name}").fetchone()
            assert rows > 500
            db.execute(f"ALTER TABLE {name} ADD COLUMN depth INTEGER")
            db.execute(f"UPDATE {name} SET depth = 1 << 40")
            db.execute(f"CREATE INDEX {name}_depth ON {name} (depth)")
            gone = db.execute(f"DELETE FROM {name} WHERE rowid % 3 = 0").rowcount
            db.commit()
            assert db.execute(f"SELECT sum(depth >> 40) FROM {name}").fetchone() == (rows - gone,)
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
