"""`cairn torch`: which directories it converts, where to, and what it leaves alone."""

import json
import resource
import shutil

import pytest

from asking import cairn
from reports import snapshot
from torch_runs import FREE, MALLOC, OUTPUT, Run, convert, table


def three_steps():
    run = Run()
    for step in (1, 2, 3):
        start = 1000 * step
        run.op(f"ProfilerStep#{step}", start, start + 900)
        run.op(f"aten::op{step}", start + 10, start + 100)
        run.queue(step, start + 20, start + 195, start + 220)
        run.memory(start + 15, MALLOC, 16, 512, 512)
        run.memory(start + 90, FREE, 16, -512, 0)
        run.launch_at(start + 200)
        run.capture.kernel(f"Kernel{step}")
    return run


@pytest.fixture
def directory(tmp_path):
    return three_steps().write(tmp_path / "job")


def test_it_adds_the_output_and_changes_nothing_else(build, directory):
    before = snapshot(directory)
    printed = cairn(build, "torch", directory).stdout
    assert "of 3 operators and 3 kernels" in printed
    after = snapshot(directory)
    added = {path.name for path in after if path.parts[0] == OUTPUT}
    assert {path: data for path, data in after.items() if path.parts[0] != OUTPUT} == before
    assert {"analyse.done", "trace_view.json", "ascend_pytorch_profiler_0.db"} <= added
    assert all(name in printed for name in added - {"analyse.done"})
    assert {path.name for path in (directory / OUTPUT).iterdir()} == added


def test_dest_gets_all_that_readers_need_and_the_input_nothing(build, directory, tmp_path):
    before = snapshot(directory)
    convert(build, directory, f"--dest={tmp_path}/out")
    assert snapshot(directory) == before
    copy = tmp_path / "out" / directory.name
    assert len(table(copy, "kernel_details")) == 3
    for name in ("profiler_info_0.json", "profiler_metadata.json"):
        assert json.loads((copy / name).read_text()) == json.loads((directory / name).read_text())


def test_two_of_one_name_do_not_overwrite_each_other(build, directory, tmp_path):
    shutil.copytree(directory, tmp_path / "other" / directory.name)
    accounts = convert(build, directory, tmp_path / "other", f"--dest={tmp_path}/out", status=1)
    assert ["the same name" in account["error"] for account in accounts] == [True, True]
    assert not (tmp_path / "out").exists()


def test_each_rank_is_done_once_and_a_bad_one_is_named(build, tmp_path):
    ranks = [three_steps().write(tmp_path, rank) for rank in range(9)]
    for part in ranks[4].glob("[FP]R*"):
        shutil.rmtree(part)
    accounts = convert(build, tmp_path, f"{ranks[0]}/../{ranks[0].name}", status=1)
    assert [(a["rank"], a["status"]) for a in accounts] == [
        (r, "failed" if r == 4 else "complete") for r in range(9)
    ]
    assert len({(rank / OUTPUT / "kernel_details.csv").read_bytes() for rank in ranks[:4] + ranks[5:]}) == 1
    assert not list(tmp_path.rglob(".cairn*"))
    process = cairn(build, "torch", tmp_path, status=1)
    assert "Converted 8 of 9 directories." in process.stdout
    assert f"{ranks[4]} was not converted: it holds no record" in process.stderr


def test_damage_is_reported_and_the_rest_converted(build, directory):
    records = directory / "FRAMEWORK/torch.op_range"
    records.write_bytes(records.read_bytes()[:-5])
    (account,) = convert(build, directory)
    assert (account["status"], account["kernels"], account["operators"]) == ("partial", 3, 2)
    assert "torch.op_range" in cairn(build, "torch", directory).stderr


def test_a_loss_in_the_capture_is_named_from_the_directory(build, directory):
    (log,) = directory.glob("PROF_*/device_0/data/stars_soc*slice_0")
    log.write_bytes(log.read_bytes()[:-5])
    assert f"{log} " in cairn(build, "torch", directory).stderr


def test_kernels_without_operators_are_kept_and_explained(build, directory):
    shutil.rmtree(directory / "FRAMEWORK")
    (account,) = convert(build, directory)
    assert table(directory, "kernel_details", "Name") == [("Kernel1",), ("Kernel2",), ("Kernel3",)]
    assert table(directory, "step_trace_time", "Step", "Computing") == [("", "60.000")]
    assert [(u["kernels"], "ProfilerActivity.CPU" in u["reason"]) for u in account["unjoined"]] == [(3, True)]
    assert [absence["report"] for absence in account["absent"]] == ["operator_details.csv"]


def test_a_run_without_a_device_has_its_operators(build, directory):
    shutil.rmtree(next(directory.glob("PROF_*")))
    (account,) = convert(build, directory)
    assert (account["operators"], account["kernels"]) == (3, 0)
    assert len(table(directory, "operator_details")) == 3


@pytest.mark.parametrize("chosen", ["1", "2", "2-3"])
def test_chosen_steps_have_the_rows_of_the_whole_export(build, directory, tmp_path, chosen):
    convert(build, directory)
    convert(build, directory, f"--step={chosen}", f"--dest={tmp_path}/part")
    part, rows = tmp_path / "part" / directory.name, slice(int(chosen[0]) - 1, int(chosen[-1]))
    for name in ("operator_details", "step_trace_time", "operator_memory"):
        assert table(part, name) == table(directory, name)[rows]
    columns = "Step Id", "Name", "Start Time(us)"
    assert table(part, "kernel_details", *columns) == table(directory, "kernel_details", *columns)[rows]
    names = {event["name"] for event in json.loads((part / OUTPUT / "trace_view.json").read_text())}
    for prefix in ("Kernel", "aten::op", "ProfilerStep#"):
        assert [step for step in (1, 2, 3) if f"{prefix}{step}" in names] == [1, 2, 3][rows]


def test_a_step_that_is_not_there_is_refused(build, directory):
    assert "no step 7. Its steps are 1 to 3" in cairn(build, "torch", directory, "--step=7", status=1).stderr
    assert "--step=x is not valid" in cairn(build, "torch", directory, "--step=x", status=2).stderr
    assert not (directory / OUTPUT).exists()


@pytest.mark.parametrize(("kind", "suffixes"), [("db", {".db"}), ("TEXT", {".csv", ".json"})])
def test_type_chooses_the_files(build, directory, kind, suffixes):
    convert(build, directory, f"--type={kind}")
    assert {path.suffix for path in (directory / OUTPUT).iterdir()} == suffixes | {".done"}


def test_an_earlier_export_is_replaced_and_other_files_stay(build, directory):
    convert(build, directory)
    stale = [directory / OUTPUT / name for name in ("l2_cache.csv", "ascend_pytorch_profiler_0.db-wal")]
    for path in [*stale, directory / OUTPUT / "notes.csv"]:
        path.write_text("earlier")
    convert(build, directory)
    assert not any(path.exists() for path in stale)
    assert (directory / OUTPUT / "notes.csv").read_text() == "earlier"


@pytest.mark.parametrize("kind", ["text", "db"])
@pytest.mark.parametrize("gone", ["FRAMEWORK", "PROF_*"])
def test_an_export_whose_records_are_gone_is_kept(build, directory, gone, kind):
    convert(build, directory, f"--type={kind}")
    shutil.rmtree(next(directory.glob(gone)))
    before = snapshot(directory)
    assert f"records of {gone} that are gone" in cairn(build, "torch", directory, status=1).stderr
    assert snapshot(directory) == before


def test_a_failed_write_leaves_the_earlier_export(build, directory):
    convert(build, directory)
    before = snapshot(directory)
    process = cairn(
        build,
        "torch",
        directory,
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)),
    )
    assert "Choose another place with --dest" in process.stderr
    assert snapshot(directory) == before


def test_what_is_no_such_directory_is_named(build, directory, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "no *_ascend_pt directory" in cairn(build, "torch", tmp_path / "empty", status=1).stderr
    assert str(directory) in cairn(build, "torch", next(directory.glob("PROF_*")), status=1).stderr
    assert "name a *_ascend_pt" in cairn(build, "torch", status=2).stderr
    assert "No such file" in cairn(build, "torch", tmp_path / "absent", directory, status=1).stderr
    assert (directory / OUTPUT / "analyse.done").exists()
