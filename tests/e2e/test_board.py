"""Ascend RC: host and device are one small board."""

import os
import resource
import shutil
import subprocess

import pytest

from profiled import captures, ledger, msprof, slices
from reports import Export

BOARD = {"CAIRN_SIM_BOARD": "1"}
TASKS = int(os.environ.get("CAIRN_BOARD_TASKS", "50000"))


@pytest.mark.parametrize("is_link", [False, True])
def test_it_runs_from_var(build, tmp_path, is_link):
    var = tmp_path / "var"
    var.mkdir()
    if is_link:
        (var / "msprof").symlink_to(build / "bin/msprof")
    else:
        shutil.copy(build / "bin/msprof", var)
        shutil.copytree(build / "lib/cairn", var / "lib/cairn")
    device = BOARD | {"CAIRN_SIM_CHIP": "310b", "LD_LIBRARY_PATH": str(build / "sim/lib64")}
    command = ["./msprof", "--collector=cairn", f"--output={tmp_path}", build / "examples/transformer"]
    subprocess.run([*command, "--steps=1"], cwd=var, env=os.environ | device, check=True, timeout=60)
    assert len(Export(*captures(tmp_path)).csv("op_summary")) == 62


def sample(build, directory, *flags):
    process = msprof(build, "--simulate=310b", f"--output={directory}", *flags, env=BOARD)
    assert process.returncode == 0, process.stderr
    (capture,) = captures(directory)
    return capture


def test_the_devices_memory_and_processes_are_this_machines(build, tmp_path):
    flags = ("--sys-devices=0", "--sys-period=1", "--sys-profiling=on", "--sys-pid-profiling=on")
    capture = sample(build, tmp_path, *flags, "--sys-sampling-freq=5", "--host-sys-usage=mem")
    export = Export(capture)
    memory = export.csv("sys_mem")
    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 1024
    assert {int(row["Memory Total(kB)"]) for row in memory} == {total}
    assert 2 <= len(memory) <= 6
    assert export.csv("cpu_usage")
    assert str(os.getpid()) in {row["PID"] for row in export.csv("process_mem")}
    assert (capture / f"device_0/data/{os.getpid()}-CpuUsage.data.0.slice_0.done").exists()
    assert slices(capture, "host_sys_mem.data")
    assert ledger(capture)["notes"] == []


def test_each_switch_gives_its_own_files_beside_an_application(build, tmp_path):
    capture = sample(
        build, tmp_path, "--sys-profiling=on", "--sys-cpu-profiling=on", build / "examples/marks"
    )
    assert slices(capture, "SystemCpuUsage.data.0")
    assert slices(capture, "Memory.data.0")
    assert not list(capture.glob("*/data/*-CpuUsage*"))
    assert any("use perf" in note for note in ledger(capture)["notes"])


def test_a_run_and_its_export_fit_one_core_and_a_gigabyte(build, sanitized, tmp_path):
    if sanitized:
        pytest.skip("a sanitizer reserves more address space than that")

    def confine():
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    flags = ("--simulate=310b", "--strict", f"--output={tmp_path}")
    process = msprof(
        build, *flags, build / "examples/burst", f"--tasks={TASKS}", env=BOARD, preexec_fn=confine
    )
    assert process.returncode == 0, process.stderr
    assert sum(int(row["Count"]) for row in Export(*captures(tmp_path)).csv("op_statistic")) == TASKS
