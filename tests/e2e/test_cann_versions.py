"""Which collector runs on which CANN, and handing over to the vendor's."""

import json
import os
import platform
import shutil
import sys

import pytest

from mock_cann import MockCann, write
from profiled import captures, msprof
from reports import Export

KERNELS = 62  # In a step of the example.


@pytest.fixture
def run(build, tmp_path):
    def profile(cann, *flags, env=None, application=None):
        application = application or (build / "examples/transformer", "--steps", "1")
        return msprof(build, f"--output={tmp_path / 'out'}", *flags, *application, env=cann.env | (env or {}))

    return profile


def kernels(directory, process):
    (capture,) = captures(directory)
    return len(Export(capture, process).csv("op_summary"))


@pytest.mark.parametrize(
    ("version", "is_ours"),
    [
        ("8.5.0", True),
        ("8.5.0.alpha001", True),
        ("9.0.1", True),
        ("9.1.0-beta.3", True),
        ("7.5.0.1.129", False),
        ("8.3.RC1", False),
        ("9.2.0", False),
        ("9.10.0", False),
        ("10.0.0", False),
        (None, False),
    ],
)
def test_the_version_chooses_the_collector(build, tmp_path, run, version, is_ours):
    cann = MockCann(build, tmp_path / "cann", version)
    process = run(cann)
    assert process.returncode == 0, process.stderr
    assert (cann.seen("arguments") is None) == is_ours
    assert (f"the vendor's {cann.msprof} collects" in process.stderr) != is_ours
    assert is_ours or (version or "unknown") in process.stderr
    assert kernels(tmp_path / "out", process) == KERNELS
    assert not (cann.home / "exported").exists()


@pytest.mark.parametrize(
    ("file", "text", "runtime"),
    [
        (f"{platform.machine()}-linux/ascend_toolkit_install.info", "package=x\nversion=9.2.0\n", "9.1.0"),
        ("runtime/version.info", "\ufeffVersion=9.2.0\r\n", None),
    ],
)
def test_other_places_of_the_version(build, tmp_path, run, file, text, runtime):
    cann = MockCann(build, tmp_path / "cann", runtime)
    write(cann.home / file, text)
    assert "is 9.2.0, so the vendor's" in run(cann).stderr


def test_our_capture_names_the_version(build, tmp_path, run):
    assert run(MockCann(build, tmp_path / "cann", "9.1.0")).returncode == 0
    (capture,) = captures(tmp_path / "out")
    for file in ("host/info.json", "device_0/info.json.0"):
        assert json.loads((capture / file).read_text())["cannVersion"] == "9.1.0"


def test_the_runtime_that_will_be_loaded_decides(build, tmp_path, run):
    named, loaded = MockCann(build, tmp_path / "a", "9.0.0"), MockCann(build, tmp_path / "b", "8.2.RC1")
    assert f"{loaded.msprof} collects" in run(loaded, env={"ASCEND_HOME_PATH": str(named.home)}).stderr


def test_flags_and_arguments_are_passed_on(build, tmp_path, run):
    cann = MockCann(build, tmp_path / "cann", "9.0.0")
    script = write(
        tmp_path / "app.sh", f'#!/bin/sh\n[ "$1" = "a b" ] && {build}/examples/transformer\n', 0o755
    )
    flags = (
        "--collector=Vendor",
        "--aic-metrics",
        "memory",
        "--runtime-api=ON",
        f"--dest={tmp_path / 'dest'}",
    )
    process = run(cann, *flags, application=[f"--application={script} 'a b'"])
    assert process.returncode == 0, process.stderr
    assert {"--aic-metrics=Memory", "--runtime-api=on"} < set(cann.seen("arguments"))
    assert not {"LD_PRELOAD", "PROFILER_SAMPLECONFIG", "CAIRN_OUTPUT"} & set(cann.seen("environment"))
    assert "aic_main_mem_read_bw(GB/s)" in Export(*captures(tmp_path / "dest")).csv("op_summary")[0]


def test_values_reach_the_vendor_as_it_spells_them(build, tmp_path, run):
    cann = MockCann(build, tmp_path / "cann", "8.0.0")
    flags = ("--storage-limit=300MB", "--msproftx=on", "--mstx-domain-include=my model,b", "--duration=60")
    assert run(cann, *flags, "--environment=K=a;b").returncode == 0
    assert set(flags) < set(cann.seen("arguments"))
    assert cann.seen("environment")["K"] == "a:b"


def test_a_plain_application_keeps_the_form_that_old_releases_need(build, tmp_path, run):
    cann = MockCann(build, tmp_path / "cann", "7.0.0")
    flag = f"--application={build}/examples/transformer --steps 1"
    assert kernels(tmp_path / "out", run(cann, application=[flag])) == KERNELS
    assert cann.seen("arguments")[-1] == flag


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_only_this_runs_captures_are_exported(build, tmp_path, run, is_wrapped):
    cann = MockCann(build, tmp_path / "cann", "8.0.0")
    if is_wrapped:
        real = cann.msprof.rename(cann.msprof.with_name("real"))
        write(cann.msprof, f'#!/bin/sh\n{real} "$@"\nexit $?\n', 0o755)
    assert run(cann, f"--dest={tmp_path / 'first'}").returncode == 0
    process = run(cann, f"--dest={tmp_path / 'second'}", env={"MOCK_NEIGHBOUR": str(os.getpid())})
    assert (process.returncode, len(captures(tmp_path / "out"))) == (0, 3)
    ((first,), (second,)) = captures(tmp_path / "first"), captures(tmp_path / "second")
    assert second.name not in (first.name, "PROF_NEIGHBOUR")


def test_the_vendors_failure_is_passed_on_after_the_export(build, tmp_path, run):
    process = run(MockCann(build, tmp_path / "cann", "8.0.0"), env={"MOCK_STATUS": "255"})
    assert (process.returncode, kernels(tmp_path / "out", process)) == (255, KERNELS)


def test_a_request_to_end_reaches_the_vendor_as_the_signal_that_it_handles(build, tmp_path, run):
    cann = MockCann(build, tmp_path / "cann", "8.0.0")
    script = f"""#!{sys.executable}
import os, signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
ours = os.getppid()
if os.fork() == 0:  # A signal from its own child is not passed back.
    os.kill(ours, signal.SIGTERM)
    os._exit(0)
print(signal.Signals(signal.sigtimedwait([signal.SIGINT], 60).si_signo).name)
"""
    write(cann.msprof, script, 0o755)
    process = run(cann)
    assert (process.returncode, process.stdout) == (0, "SIGINT\n")
    assert "left no capture" in process.stderr


def test_our_own_copies_on_the_path_are_passed_over(build, tmp_path, run):
    cann = MockCann(build, tmp_path / "cann", "8.0.0")
    (tmp_path / "bin").mkdir()
    vendors = cann.msprof.rename(tmp_path / "bin/msprof")
    shutil.copy(build / "bin/msprof", cann.msprof)
    process = run(cann, env={"PATH": f"{build / 'bin'}:{vendors.parent}"})
    assert f"{vendors} collects" in process.stderr
    assert kernels(tmp_path / "out", process) == KERNELS


def test_a_script_that_leads_back_to_us_is_no_loop(build, tmp_path, run):
    cann = MockCann(build, tmp_path / "cann", "8.0.0")
    write(cann.msprof, f'#!/bin/sh\nexec {build}/bin/msprof "$2" true\n', 0o755)
    process = run(cann, "--l2=on")
    assert process.returncode == 1
    assert "leads back to Cairn's" in process.stderr


def test_an_unread_version_without_the_vendors_msprof(build, tmp_path, run):
    cann = MockCann(build, tmp_path / "cann", "8.0.0", has_msprof=False)
    process = run(cann, env={"PATH": str(build / "bin")})
    assert (process.returncode, process.stdout) == (1, "")
    assert "is 8.0.0" in process.stderr
    assert "--collector=cairn" in process.stderr
    assert kernels(tmp_path / "out", run(cann, "--collector=cairn")) == KERNELS


def test_the_simulator_is_always_ours(build, tmp_path, run):
    cann = MockCann(build, tmp_path / "cann", "8.0.0")
    assert run(cann, "--simulate", "--collector=vendor").returncode == 2
    assert kernels(tmp_path / "out", run(cann, "--simulate")) == KERNELS
    assert cann.seen("arguments") is None


def test_on_a_board_the_vendor_gets_no_interpreter(build, tmp_path, run):
    cann = MockCann(build, tmp_path / "cann", "8.0.0")
    process = run(cann, env={"CAIRN_SIM_BOARD": "1"})
    assert (process.returncode, kernels(tmp_path / "out", process)) == (0, KERNELS)
