"""msprof <app>: the command line, the application's process and the example's reports."""

import json
import re
import shutil
import signal
import subprocess
from collections import Counter

import pytest

from profiled import captures, ledger, msprof, raw, ring_files, slices
from reports import Export, ns

CHIPS = ["a2", "310b", "310", "310p", "910"]
SHOW_ARGUMENTS = ["printf", "[%s]"]


def profile_example(build, directory, chip, *flags):
    """Gives the capture, and each kernel's duration in ns by (stream, task) as the simulator knows it."""
    truth = directory / "truth"
    example = [build / "examples/transformer", "--steps", "2"]
    flags = [f"--simulate={chip}", f"--output={directory}", *flags]
    process = msprof(build, *flags, *example, env={"CAIRN_SIM_LEDGER": str(truth)})
    assert (process.returncode, process.stderr) == (0, "")
    [capture] = captures(directory)
    rows = [line.split() for line in truth.read_text().splitlines()]
    return capture, {(int(row[1]), int(row[2])): int(row[5]) for row in rows}


def assert_kernels(export, truth):
    rows = export.csv("op_summary")
    assert sorted((int(row["Stream ID"]), int(row["Task ID"])) for row in rows) == sorted(truth)
    for row in rows:
        assert abs(ns(row["Task Duration(us)"]) - truth[int(row["Stream ID"]), int(row["Task ID"])]) <= 2
        assert row["Input Shapes"] not in ("", "N/A")
    assert {"AI_CORE", "AI_VECTOR_CORE", "AI_CPU"} <= {row["Task Type"] for row in rows}
    assert all(float(row["aicore_time(us)"]) > 0 for row in rows if row["Task Type"] == "AI_CORE")


@pytest.mark.parametrize("chip", CHIPS)
def test_the_reports_hold_every_kernel_that_ran(build, tmp_path, chip):
    capture, truth = profile_example(build, tmp_path, chip)
    assert re.fullmatch(r"PROF_000001_\d{17}_\d{8}[A-Z]{8}", capture.name)
    assert ledger(capture) == {
        "version": 1,
        "name": capture.name,
        "simulated": True,
        "dropped": [],
        "notes": [],
    }
    assert ring_files(capture) == []
    assert_kernels(Export(capture), truth)


@pytest.mark.parametrize("chip", CHIPS)
def test_no_kernel_starts_before_its_launch(build, tmp_path, chip):
    export = Export(profile_example(build, tmp_path, chip)[0])
    flows = [event for event in export.timeline if event.get("cat") == "HostToDevice"]
    launched = {event["id"]: ns(event["ts"]) for event in flows if event["ph"] == "s"}
    delays = [ns(event["ts"]) - launched[event["id"]] for event in flows if event["ph"] == "f"]
    assert 0 <= min(delays) < 10**9


@pytest.mark.parametrize("chip", CHIPS)
def test_the_vendors_parser_reads_our_capture_and_agrees(
    build, vendor_export, assert_same_export, tmp_path, chip
):
    capture, truth = profile_example(build, tmp_path, chip, f"--dest={tmp_path / 'ours'}")
    vendor_export(capture)
    assert_kernels(Export(capture), truth)
    assert_same_export(capture, tmp_path / "ours" / capture.name)


def test_many_threads_and_devices_lose_nothing(build, tmp_path):
    burst = [build / "examples/burst", "--tasks=60000", "--threads=40", "--devices=2"]
    process = msprof(build, "--simulate", "--no-db", f"--output={tmp_path}", *burst)
    assert (process.returncode, process.stderr) == (0, "")
    [capture] = captures(tmp_path)
    assert Counter(row["Device_id"] for row in Export(capture).csv("op_summary")) == {"0": 30000, "1": 30000}
    pmu = slices(capture, "ffts_profile.data.1")
    assert len(pmu) > 1
    assert len(raw(capture, "ffts_profile.data.1")) == 30000 * 128
    for path in pmu:
        assert path.stat().st_size % 128 == 0
        done = path.with_name(path.name + ".done").read_text()
        assert done == f"filesize:{path.stat().st_size}\nstarttime:0\nendtime  :0\n"


def test_each_process_of_a_run_is_exported_and_older_captures_are_not(build, tmp_path):
    old, _ = profile_example(build, tmp_path, "a2")
    twice = ["sh", "-c", '"$0" --steps 1 & "$0" --steps 1; wait', build / "examples/transformer"]
    assert msprof(build, "--simulate", *twice, cwd=tmp_path).returncode == 0
    assert old in captures(tmp_path)
    assert [len(list(capture.rglob("op_summary_*"))) for capture in captures(tmp_path)] == [1, 1, 1]


def test_any_output_path_gives_valid_metadata(build, tmp_path):
    output = tmp_path / 'new 目录/"quoted"\\\udcff'
    output.mkdir(parents=True)
    process = msprof(build, "--simulate", build / "examples/transformer", "--steps=1", cwd=output)
    assert process.returncode == 0, process.stderr
    settings = json.loads((captures(output)[0] / "host/sample.json").read_text(encoding="utf-8"))
    assert settings["result_dir"] == str(output).replace("\udcff", "?")


def test_it_works_from_a_path_with_spaces(build, tmp_path):
    moved = tmp_path / "my tools"
    for part in ("bin", "lib", "sim/lib64"):
        shutil.copytree(build / part, moved / part)
    process = msprof(moved, "--simulate", build / "examples/transformer", "--steps=1", cwd=tmp_path)
    assert (process.returncode, process.stderr, len(captures(tmp_path))) == (0, "", 1)


def test_arguments_reach_the_application_untouched(build, tmp_path):
    process = msprof(build, "--simulate", *SHOW_ARGUMENTS, "--output=x", "a 'b'", "", cwd=tmp_path)
    assert (process.returncode, process.stdout) == (0, "[--output=x][a 'b'][]")
    assert "nothing was captured" in process.stderr
    assert list(tmp_path.iterdir()) == []


def test_application_is_split_without_a_shell(build, tmp_path):
    process = msprof(build, "--simulate", "--application=printf [%s] 'a b' $HOME > x", cwd=tmp_path)
    assert process.stdout == "[a b][$HOME][>][x]"


@pytest.mark.parametrize(
    ("command", "status", "said"),
    [
        (["sh", "-c", "exit 7"], 7, "status 7"),
        (["sh", "-c", "kill -KILL $$"], 137, "signal 9"),
        (["no-such-program"], 127, "no-such-program"),
        (["/"], 126, "Permission denied"),
    ],
)
def test_the_exit_status_is_the_applications(build, tmp_path, command, status, said):
    process = msprof(build, "--simulate", *command, cwd=tmp_path)
    assert process.returncode == status
    assert said in process.stderr


def test_a_bare_name_is_also_looked_for_in_the_current_directory(build, tmp_path):
    (tmp_path / "local-app").write_text("#!/bin/sh\nexit 5\n")
    (tmp_path / "local-app").chmod(0o700)
    assert msprof(build, "--simulate", "local-app", cwd=tmp_path).returncode == 5


def test_a_request_to_end_goes_to_the_application(build, tmp_path):
    script = "trap 'exit 9' TERM; echo ready; while :; do sleep 0.05; done"
    command = [build / "bin/msprof", "--simulate", "sh", "-c", script]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        assert process.wait(timeout=60) == 9


def test_without_a_card_it_names_the_simulator_and_runs_nothing(build, tmp_path):
    if shutil.which("npu-smi"):
        pytest.skip("this machine has a card")
    process = msprof(build, "--output=new", "touch", "ran", cwd=tmp_path)
    assert process.returncode == 1
    assert "--simulate" in process.stderr
    assert list(tmp_path.iterdir()) == []


def test_an_unusable_output_is_refused_before_the_application_runs(build, tmp_path):
    (tmp_path / "file").touch()
    process = msprof(build, "--simulate", "--output=file", "touch", "ran", cwd=tmp_path)
    assert process.returncode == 1
    assert "file: Not a directory" in process.stderr
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ([], "name an application"),
        (["--simulate=920", "true"], "310|310p|910|310b|a2|a3|950"),
        (["--output=", "true"], "--output needs a value"),
        (["--output"], "--output needs a value"),
        (["--strict=on", "true"], "--strict takes no value"),
        (["-x", "true"], "-x"),
        (["--application=a 'b"], "quote"),
        (["--application= "], "name an application"),
        (["--application=a", "b"], "both"),
        (["--export=on", "--output=.", "app"], "app"),
        (["--export=on", "--output=.", "--simulate"], "--simulate"),
    ],
)
def test_wrong_usage_exits_2(build, tmp_path, arguments, named):
    process = msprof(build, *arguments, cwd=tmp_path)
    assert (process.returncode, process.stdout) == (2, "")
    assert named in process.stderr


def test_the_help_has_what_torch_npu_looks_for(build):
    process = msprof(build, "--help")
    assert (process.returncode, process.stderr) == (0, "")
    assert "--type" in process.stdout
    assert "text(which will also export the database)" in process.stdout
    assert "include text, db, all" not in process.stdout
