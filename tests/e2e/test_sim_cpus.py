"""The simulated device's CPUs, from the flags to the reports."""

import shutil

import pytest

from profiled import captures, msprof
from reports import Export, ns

CHIPS = ["310", "310p", "910", "310b", "a2", "a3", "950"]
FLAGS = ["--aicpu=on", "--sys-profiling=on", "--sys-pid-profiling=on", "--sys-cpu-profiling=on"]
FLAGS += ["--host-sys=cpu,mem,disk", "--host-sys-usage=cpu,mem"]
REPORTS = ["aicpu*", "*cpu_*", "*_mem", "host_*", "timeline:* Usage:*", "db:*_USAGE"]
STEPS = 3


def collect(build, directory, chip):
    steps = [build / "examples/transformer", "--steps", str(STEPS)]
    result = msprof(build, f"--simulate={chip}", f"--output={directory}", *FLAGS, *steps)
    assert result.returncode == 0, result.stdout + result.stderr
    [capture] = captures(directory)
    return capture


@pytest.mark.parametrize("chip", CHIPS)
def test_reports(build, tmp_path, chip):
    result = Export(collect(build, tmp_path, chip))
    operators = [row for row in result.csv("op_summary") if row["Task Type"] == "AI_CPU"]
    runs = result.csv("aicpu")
    assert len(operators) == len(runs) == len(result.csv("dp")) == len(result.csv("aicpu_mi")) == STEPS
    for run, operator in zip(runs, operators):
        assert [run["Node"], run["Stream ID"], run["Task ID"]] == [
            operator[column] for column in ("Op Name", "Stream ID", "Task ID")
        ]
        assert abs(ns(run["Total_time(us)"]) - ns(operator["Task Duration(us)"])) <= 1

    def of_device(kind, *columns):
        return [[row[column] for column in columns] for row in result.csv(kind) if row["Device_id"] == "0"]

    assert of_device("cpu_usage", "Cpu Type", "Idle(%)") == [["aicpu", "50.0"], ["ctrlcpu", "80.0"]]
    assert of_device("sys_mem", "Memory Total(kB)") == [["8388608"]]
    assert of_device("process_cpu_usage", "Name") == [["aicpu_scheduler"], ["slogd"], ["init"]]
    assert of_device("process_mem", "PID", "Resident(pages)")[0] == ["2101", "52000"]
    assert of_device("ai_cpu_pmu_events", "Name") == [["Cpu_cycles"], ["Inst_retired"]]


def test_the_ai_cpu_reports_only_when_asked(build, tmp_path):
    assert msprof(build, "--simulate", f"--output={tmp_path}", build / "examples/transformer").returncode == 0
    assert not list(tmp_path.rglob("aicpu*.csv"))


@pytest.mark.parametrize("chip", CHIPS)
def test_the_vendor_agrees(build, vendor_export, assert_same_export, tmp_path, chip):
    ours = collect(build, tmp_path / "ours", chip)
    theirs = tmp_path / ours.name
    shutil.copytree(ours, theirs, ignore=shutil.ignore_patterns("mindstudio_profiler_output", "*.db"))
    vendor_export(theirs)
    misread = ["!ai_cpu_*"] if chip == "910" else []  # Its CPUs' numbers have two digits.
    assert_same_export(theirs, ours, *REPORTS, *misread)
