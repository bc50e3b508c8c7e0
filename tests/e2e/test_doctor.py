"""cairn doctor on schedules, logs, captures and the machine."""

import gzip
import json
import os
import random
import shlex
import subprocess

import pytest

from profiled import msprof
from synthetic import A2
from synthetic.capture import Capture
from synthetic.workloads import model
from test_ageing import NAMESPACE
from test_graphs import training

STOP = "[WARNING] [7] profiler.py: Incorrect schedule: Stop profiler while current state is "
NO_TEMPORARY = "FileNotFoundError: [Errno 2] No usable temporary directory found in "


@pytest.fixture
def doctor(build, tmp_path):
    """Returns the diagnoses by id, each with all its words in `text`."""

    def run(*words, text=None, env=None, before=()):
        command = [*before, build / "bin/cairn", "doctor", "--json", *words]
        process = subprocess.run(
            command, input=text, env=os.environ | (env or {}), cwd=tmp_path, capture_output=True, check=False
        )
        found = json.loads(process.stdout)["diagnoses"]
        assert process.returncode == any(d["severity"] == "problem" for d in found), process.stderr
        return {d["id"]: d | {"text": " ".join([d["title"], *d["evidence"]])} for d in found}

    return run


def plog(pid, message):
    return f"[INFO] ASCENDCL({pid},main):2026-01-05-10:00:00.123.456 [acl.cpp:56]{pid} {message}\n"


def init(pid):
    return plog(pid, "aclInitImpl: start to execute aclInit")


def set_device(pid):
    return plog(pid, "aclrtSetDeviceImpl: start to execute aclrtSetDevice, deviceId = 0.")


def test_the_published_schedule_needs_three_steps(doctor):
    found = doctor("--schedule", "skip_first=1,wait=0,warmup=0,active=2", "--steps", "1")
    assert "needs 3 steps" in found["schedule-too-long"]["text"]
    assert "stops in RECORD, with a warning, and saves 0 of the 2" in found["schedule-too-long"]["text"]
    call = "torch_npu.profiler.schedule(wait=0, warmup=0, active=2, repeat=1, skip_first = 1)"
    assert list(doctor("--schedule", call, "--steps=3")) == ["schedule"]


def test_schedules_agree_with_their_states_written_out(doctor):
    chance = random.Random(7)
    for _ in range(40):
        names = "skip_first", "wait", "warmup", "repeat", "skip_first_wait"
        s = {name: chance.randrange(3) for name in names} | {"active": chance.randint(1, 3)}
        cycle = ["NONE"] * s["wait"] + ["WARMUP"] * s["warmup"] + ["RECORD"] * (s["active"] - 1)
        cycles = [*cycle, "RECORD_AND_SAVE"] * (s["repeat"] or 20)
        states = (
            ["NONE"] * s["skip_first"] + cycles[s["wait"] if s["skip_first_wait"] else 0 :] + ["NONE"] * 20
        )
        steps = chance.randrange(12)
        (found,) = doctor(
            "--schedule=" + ",".join(f"{k}={v}" for k, v in s.items()), f"--steps={steps}"
        ).values()
        assert f"needs {states.index('RECORD_AND_SAVE') + 1} step" in found["text"]
        assert (f"stops in {states[steps]}," in found["text"]) == (states[steps] != "NONE")
        assert (found["severity"] == "problem") == (
            states[:steps].count("RECORD_AND_SAVE") < (s["repeat"] or 1)
        )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--schedule=actve=2"], "actve"),
        (["--schedule=wait=1"], "active must be given"),
        (["--schedule=active=-1"], "active takes a number"),
        (["--steps=1"], "needs --schedule"),
        (["absent.log"], "absent.log cannot be read"),
    ],
)
def test_bad_input_is_named(build, words, cause):
    process = subprocess.run(
        [build / "bin/cairn", "doctor", *words], capture_output=True, text=True, check=False
    )
    assert (process.returncode, process.stdout) == (2, "")
    assert cause in process.stderr


@pytest.mark.parametrize(
    ("line", "expected", "says"),
    [
        (STOP + "WARMUP which will result in enpty parsed data.", "stopped-in-warmup", "Data was lost"),
        (STOP + "\r\nRECORD which may result in incomplete parsed data.", "stopped-in-record", "incomplete"),
        (
            "Stop profiler while current state is RECORD_AND_SAVE, perhaps the scheduling sycle has not yet",
            "stopped-in-record-and-save",
            "Nothing recorded was lost",
        ),
        ("EK0204: Insufficient disk space. Reason: x.", "disk-full", "full"),
        ("Incorrect schedule: RECORD followed by NONE", "schedule-skips-save", "on_trace_ready"),
        (
            plog(1, "Available volume:9 (0MB) less than 20MB. Data will not be collected."),
            "disk-full",
            "full",
        ),
        (plog(1, "Device 0 is already running profiling, skip the device."), "device-busy", "already"),
        (
            "The exported iteration 1-1 is invalid for model id 4. "
            "Please enter a valid iteration within 18-97.",
            "aged",
            "model 4, iterations 18-97 remain",
        ),
        (init(1) + set_device(1) + init(1), "logs", "No known cause"),
        (set_device(1) + init(2), "logs", "No known cause"),
        (plog(1, "start to execute aclrtSetDeviceSatMode, mode is 1") + init(1), "logs", "No known cause"),
        (init(2) + set_device(1) + init(1), "init-after-set-device", "ASCENDCL(1,main)"),
    ],
)
def test_log_lines(doctor, line, expected, says):
    found = doctor("-", text=line.encode())
    assert list(found) == [expected]
    assert says in found[expected]["text"]


@pytest.mark.parametrize(
    "save", [str.encode, lambda t: t.encode("utf-16"), lambda t: gzip.compress(t.encode())]
)
@pytest.mark.parametrize("lines", [0, 2**14 - 33, 2**14 - 1])
def test_a_log_in_any_form_and_at_a_piece_edge(doctor, tmp_path, save, lines):
    (tmp_path / "plog").write_bytes(save(("x" * 63 + "\n") * lines + set_device(5) + init(5)))
    assert doctor("plog")["init-after-set-device"]["where"] == f"plog:{lines + 1}"


def test_a_warning_is_read_with_the_captures_schedule(doctor, tmp_path):
    (tmp_path / "train.log").write_text(STOP + "RECORD which may result in incomplete parsed data.")
    info = tmp_path / "profiler_info_0.json"
    info.write_text(json.dumps({"config": {"common_config": {"schedule": {}}}}))
    assert doctor(".")["stopped-in-record"]["severity"] == "note"
    info.write_text(json.dumps({"config": {"common_config": {"schedule": {"wait": 2, "active": 3}}}}))
    (tmp_path / "FRAMEWORK").mkdir()
    (tmp_path / "FRAMEWORK/torch.op_range").write_bytes(b"\0\0ProfilerStep#2\0\0")
    found = doctor(".")
    assert "needs 5 steps" in found["stopped-in-record"]["text"]
    assert "only 1 of the schedule's 3" in found["schedule-too-long"]["text"]


def test_the_full_file_system_is_named(doctor, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run([*NAMESPACE, "mount", "-t", "tmpfs", "none", disk], check=False).returncode:
        pytest.skip("cannot mount in a namespace")
    fill = 'mount -t tmpfs -o size=4k none disk && mkdir disk/tmp && echo >disk/file && exec "$@"'
    line = NO_TEMPORARY + str([str(tmp_path / "absent"), str(disk / "tmp")])
    found = doctor("-", text=line.encode(), before=[*NAMESPACE, "sh", "-c", fill, "sh"])
    assert f"file system {disk}, which is full" in found["no-temporary-directory"]["text"]
    assert found["no-temporary-directory"]["fix"].startswith(f"Free space on {disk},")


def test_without_a_full_file_system_none_is_blamed(doctor, tmp_path):
    found = doctor("-", text=(NO_TEMPORARY + str([str(tmp_path)])).encode())
    assert f"None is full here. Where it failed, df -h {tmp_path} " in found["no-temporary-directory"]["text"]


def test_metrics_that_never_came(doctor, prof):
    capture = Capture(A2)
    model(capture)
    files = capture.write(prof)
    assert list(doctor(prof)) == list(doctor(prof / "device_0")) == ["capture"]
    for piece in files.slices_of("ffts_profile"):
        piece.remove()
    for done in prof.glob("*/data/ffts_profile*"):
        done.unlink()
    assert "aclInit came after aclrtSetDevice" in doctor(prof)["no-metrics"]["text"]


def test_the_command_for_aged_iterations_works(doctor, build, tmp_path):
    files = training(20)[0].write(tmp_path / "my run/PROF_1", slice_bytes=28 * 64)
    files.slices_of("stars_soc")[0].remove()
    found = doctor(files)["aged"]
    assert "remain whole: 9-20" in found["text"]
    assert "--iteration-id=9 " in found["fix"]
    assert msprof(build, *shlex.split(found["fix"])[1:]).returncode == 0


def test_an_empty_folder(doctor):
    assert list(doctor(".")) == ["nothing-there"]


def test_real_captures(doctor, shared):
    def problems(name):
        return {key for key, d in doctor(shared / "captures" / name).items() if d["severity"] == "problem"}

    assert problems("310b-no-metrics") == {"no-metrics", "kernel-unfinished"}
    assert problems("310b-crashed") == {"never-ended"}
    for name in "a2-small", "a2-contexts", "a2-level1-2025", "a2-pytorch", "310b-level1":
        assert problems(name) == set(), name


def test_the_machine(doctor, build, tmp_path):
    env = {"LD_LIBRARY_PATH": str(build / "sim/lib64"), "TMPDIR": str(tmp_path / "absent")}
    found = doctor(env=env | {"PROFILING_MODE": "true"})
    severities = [found[key]["severity"] for key in ("card", "temporary-directory", "profiling-mode")]
    assert severities == ["ok", "problem", "note"]


def test_slices_outside_a_capture_are_not_passed_as_healthy_logs(build, tmp_path):
    (tmp_path / "hwts.data.0.slice_0").write_bytes(bytes(64))
    (tmp_path / "host_start.log").write_text("[Host]\nclock_monotonic_raw: 1\n")
    done = subprocess.run(
        [build / "bin/cairn", "doctor", tmp_path], capture_output=True, text=True, check=False
    )
    assert "Problem: Raw profiling data lies outside a capture" in done.stdout
    assert "OK:" not in done.stdout
