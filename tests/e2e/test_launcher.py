"""The launcher's own flags: where captures go, the application's environment, and the vendor's others."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from profiled import captures, msprof
from reports import Export

KERNELS = 62
# LONG_OPTIONS in input_parser.h of hicann/oam-tools.
VENDOR_FLAGS = """help output storage-limit application environment dynamic pid delay duration aic-mode
aic-metrics aiv-mode aiv-metrics npu-events sys-devices llc-profiling python-path summary-format type reports
sys-mem-serviceflow optype rule ascendcl ai-core ai-vector-core model-execution runtime-api task-tsfw
task-time aicore-shape ge-api task-memory aicpu msproftx mstx-domain-include mstx-domain-exclude
sys-cpu-profiling sys-profiling sys-pid-profiling sys-hardware-mem sys-io-profiling
sys-interconnection-profiling dvpp-profiling task-block sys-lp hccl instr-profiling l2 parse query export
clear analyze aic-freq aiv-freq instr-profiling-freq sys-period sys-sampling-freq sys-pid-sampling-freq
sys-hardware-mem-freq sys-io-sampling-freq dvpp-freq sys-cpu-freq sys-interconnection-freq
host-sys-usage-freq sys-lp-freq iteration-id model-id host-sys host-sys-pid host-sys-usage nts-metrics"""


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def app(build, tmp_path):
    return script(tmp_path / "programs/app", f'exec "{build}/examples/transformer" --steps=1')


@pytest.mark.parametrize(
    ("arguments", "work_path", "place"),
    [
        (["programs/app"], "", "."),
        (["--application=programs/app"], "", "programs"),
        (["--application=~/programs/app"], "", "programs"),
        (["--application=app"], "", "programs"),
        (["app"], "", "."),
        (["--application=python3.11 train.py"], "", "."),
        (["--application=torchrun train.py"], "", "."),
        (["--application=other", "--environment=PATH=elsewhere"], "", "elsewhere"),
        (["--application=programs/python3.11 train.py"], "", "."),
        (["--application=/bin/sh programs/app"], "", "."),
        (["--application=programs/app"], "work", "work/profiling_data"),
        (["programs/app"], "work", "work/profiling_data"),
        (["--output=a b/目录", "--application=programs/app"], "work", "a b/目录"),
    ],
)
def test_where_the_reports_go(build, tmp_path, app, arguments, work_path, place):
    for name in ("programs/python3.11", "programs/torchrun", "elsewhere/other"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(app, tmp_path / name)
    env = {"ASCEND_WORK_PATH": work_path, "HOME": str(tmp_path), "PATH": f"{app.parent}:{os.defpath}"}
    process = msprof(build, "--simulate", *arguments, env=env, cwd=tmp_path)
    assert (process.returncode, process.stderr) == (0, "")
    [capture] = tmp_path.rglob("PROF_*")
    assert capture.parent == tmp_path / place
    assert len(Export(capture).csv("op_summary")) == KERNELS


def test_a_directory_on_the_path_that_cannot_be_written_gets_no_capture(build, tmp_path, app):
    app.parent.chmod(0o555)
    without_privilege = ["unshare", "--user"] if os.geteuid() == 0 else []
    if subprocess.run([*without_privilege, "true"], check=False).returncode:
        pytest.skip("root can write anywhere")
    command = [*without_privilege, build / "bin/msprof", "--simulate", "--no-db", "--application=app"]
    env = os.environ | {"ASCEND_WORK_PATH": "", "PATH": f"{app.parent}:{os.defpath}"}
    process = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert f"{app.parent}/ cannot be written" in process.stderr
    assert len(captures(tmp_path)) == 1


def test_a_missing_program_makes_no_directory(build, tmp_path):
    assert msprof(build, "--simulate", "--application=typo/app", cwd=tmp_path).returncode == 127
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("character", "\"'\\%><|&$;`\n\t\x1b\x7f")
def test_a_special_character_in_the_output_is_refused_by_name(build, tmp_path, character):
    process = msprof(build, "--simulate", f"--output=a{character}b", "touch", "ran", cwd=tmp_path)
    assert process.returncode == 2
    assert (
        f"character {character if character.isprintable() else f'0x{ord(character):02X}'};" in process.stderr
    )
    assert list(tmp_path.iterdir()) == []


def test_export_takes_any_path(build, export, tmp_path, app):
    msprof(build, "--simulate", "--type=db", app, cwd=tmp_path)
    moved = captures(tmp_path)[0].rename(tmp_path / "PROF_\"'\\%><|&$;`\t")
    assert len(export(moved).csv("op_summary")) == KERNELS


def test_the_environment_reaches_the_application_and_keeps_it_profiled(build, tmp_path, app):
    given = "LD_LIBRARY_PATH=/a;/b; MODE=x=1 y;EMPTY=;OLD=new;LD_PRELOAD=libm.so.6;"
    shown = 'printf "%s\\n" "$LD_LIBRARY_PATH" "$MODE" "${EMPTY-unset}" "$OLD" "$LD_PRELOAD"; exec "$0"'
    process = msprof(
        build,
        "--simulate",
        f"--environment={given}",
        "sh",
        "-c",
        shown,
        app,
        env={"OLD": "old"},
        cwd=tmp_path,
    )
    libraries, *values, preloads = process.stdout.splitlines()[:5]
    assert (libraries[-6:], values, preloads[-10:]) == (":/a:/b", ["x=1 y", "", "new"], ":libm.so.6")
    assert len(Export(captures(tmp_path)[0]).csv("op_summary")) == KERNELS


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--environment=/a;K=V", "true"], '"/a" where NAME=VALUE'),
        (["--environment=K=V;=W", "true"], '"=W" where NAME=VALUE'),
        (["--environment=export K=V", "true"], "NAME=VALUE"),
        (["--environment=K=V", "--export=on", "--output=."], "--environment does not go"),
        (["--environment=A=1", "--environment=B=2", "true"], "--environment is given twice; join"),
        (["--host-sys=cpu", "--host-sys=mem", "true"], "--host-sys is given twice"),
        (["--sys-devices=0", "--sys-devices=1", "true"], "--sys-devices is given twice"),
        (["--dynamic=on", "--pid=2147483646", "--pid=2147483647"], "--pid is given twice"),
        (["--type=csv", "true"], "text|db"),
        (["--aiv-mode=task-based", "true"], "--aiv-mode is not supported: the vendor too"),
        (["--aiv-metrics=Memory", "true"], "--aic-metrics covers"),
        (["--aiv-freq=10", "true"], "--aic-freq covers"),
        (["--ai-vector-core=on", "true"], "--ai-core covers"),
        (["--aicore-shape=on", "true"], "--task-time=l1"),
        (["--npu-events=0x1", "true"], "--l2=on"),
        (["--optype=Add", "true"], "OP Type"),
        (["--task-tsfw=on", "true"], "firmware"),
        (["--sys-mem-serviceflow=a", "true"], "QoS"),
        (["--nts-metrics=PipeUtilization", "true"], "NTS"),
    ],
)
def test_refusals(build, tmp_path, arguments, named):
    process = msprof(build, *arguments, cwd=tmp_path)
    assert (process.returncode, process.stdout) == (2, "")
    assert named in process.stderr


def test_every_flag_of_the_vendors_is_known_and_in_the_manual(build):
    manual = (Path(__file__).resolve().parents[2] / "docs/msprof.md").read_text(encoding="utf-8")
    flags = VENDOR_FLAGS.split()
    assert [flag for flag in flags if not re.search(rf"`--{flag}[=`]", manual)] == []
    assert [flag for flag in flags if "unknown" in msprof(build, f"--{flag}=on", "--help").stderr] == []


def test_type_and_python_path(build, tmp_path, app):
    flags = ["--type=db", "--python-path=/no/python", "--task-tsfw=off"]
    process = msprof(build, "--simulate", *flags, app, cwd=tmp_path)
    assert (process.returncode, "no Python is needed" in process.stderr) == (0, True)
    export = Export(captures(tmp_path)[0])
    assert export.sql("SELECT COUNT(*) FROM COMPUTE_TASK_INFO") == [(KERNELS,)]
    assert list(tmp_path.rglob("*.csv")) == []


def test_a_bare_name_on_the_path_comes_before_the_current_directory(build, tmp_path):
    script(tmp_path / "bin/job", "exit 3")
    script(tmp_path / "job", "exit 4")
    assert msprof(build, "--simulate", "job", env={"PATH": f"{tmp_path}/bin"}, cwd=tmp_path).returncode == 3
    assert msprof(build, "--simulate", "job", env={"PATH": "/nowhere"}, cwd=tmp_path).returncode == 4


@pytest.mark.skipif(os.geteuid() != 0, reason="only root is warned")
@pytest.mark.parametrize("command", [["programs/app"], ["app"], ["sh", "-e", "programs/app"]])
@pytest.mark.parametrize("exposure", ["mode", "owner", "directory"])
def test_root_is_warned_of_a_program_that_others_can_write(build, tmp_path, app, command, exposure):
    exposed = app.parent if exposure == "directory" else app
    if exposure == "owner":
        os.chown(exposed, 1000, 0)
    else:
        exposed.chmod(0o757)
    process = msprof(build, "--simulate", *command, env={"PATH": f"{app.parent}:{os.defpath}"}, cwd=tmp_path)
    assert (process.returncode, len(captures(tmp_path))) == (0, 1)
    assert f"another user can write {exposed}." in process.stderr


def test_op_is_handed_to_msopprof_without_our_preloads(build, tmp_path):
    script(tmp_path / "tools/msopprof/bin/msopprof", 'printf "[%s]" "$@"; echo; env; exit 6')
    process = msprof(build, "op", "--output=a;b", "x y", env={"ASCEND_TOOLKIT_HOME": str(tmp_path)})
    arguments, *variables = process.stdout.splitlines()
    assert (process.returncode, arguments) == (6, "[--output=a;b][x y]")
    added = {line.split("=")[0] for line in variables} - set(os.environ)
    assert not [name for name in added if name.startswith(("LD_", "CAIRN_", "PROFILER_", "MSTX_"))]


def test_op_without_msopprof_and_programs_that_only_begin_so(build, tmp_path):
    env = {"ASCEND_TOOLKIT_HOME": "", "PATH": str(tmp_path)}
    process = msprof(build, "op", "app", env=env)
    assert (process.returncode, "set_env.sh" in process.stderr) == (127, True)
    script(tmp_path / "optimize", "exit 5")
    assert "msopprof" not in msprof(build, "optimize", env=env, cwd=tmp_path).stderr
