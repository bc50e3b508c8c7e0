"""The host's samplers, watching a process whose behaviour is known."""

import csv
import json
import os
import re
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from profiled import captures, ledger, msprof, raw

HELD_BYTES = 64 << 20
WORKER = f"""
import os, sys, time
open("/proc/self/comm", "w").write("a (b) c")
held = b"x" * {HELD_BYTES}
file = os.open(sys.argv[1], os.O_WRONLY | os.O_CREAT)
print(flush=True)
while True:
    os.write(file, bytes(4096))
    end = time.process_time() + 0.01
    while time.thread_time() < end and sum(range(5000)):
        pass
    time.sleep(0.01)
"""
CAN_TRACE = os.geteuid() == 0 and Path("/sys/kernel/tracing/events/raw_syscalls").is_dir()


@pytest.fixture
def worker(tmp_path):
    with subprocess.Popen(
        [sys.executable, "-c", WORKER, tmp_path / "written"], stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        yield process.pid
        process.kill()


def sample(build, output, *flags, **popen):
    process = msprof(build, f"--output={output}", "--sys-period=1", *flags, **popen)
    assert (process.returncode, process.stderr) == (0, "")
    [capture] = captures(output)
    assert ledger(capture)["notes"] == []
    return capture


def report(capture, name):
    [path] = capture.glob(f"mindstudio_profiler_output/{name}_2*.csv")
    return list(csv.DictReader(path.read_text().splitlines()))


def test_one_process_is_sampled_without_a_card(build, tmp_path, worker):
    flags = ["--host-sys=cpu,mem,disk,network", f"--host-sys-pid={worker}", "--host-sys-usage-freq=10"]
    capture = sample(build, tmp_path / "out", *flags)

    threads = [line.split() for line in raw(capture, "host_cpu.data").decode().splitlines() if "(" in line]
    assert {(fields[0], fields[1]) for fields in threads} == {(str(worker), "(a__b__c)")}
    assert int(threads[-1][13]) + int(threads[-1][14]) > int(threads[0][13]) + int(threads[0][14])

    memory = [list(map(int, line.split())) for line in raw(capture, "host_mem.data").splitlines()]
    assert 2 <= len(memory) <= 11
    assert all(HELD_BYTES < row[2] * resource.getpagesize() < 2 * HELD_BYTES for row in memory)

    start, *periods = raw(capture, "host_disk.data").decode().splitlines()
    assert abs(int(start.removeprefix("start_time ")) - memory[0][0]) < 1e9
    assert len(periods) >= 10
    written = int(re.search(r"\nwrite_bytes: (\d+)", Path(f"/proc/{worker}/io").read_text())[1])
    assert (sum(float(line.split()[6]) for line in periods) > 0) == (written > 0)

    assert raw(capture, "host_network.data").count(b" lo:") == len(memory)
    assert json.loads((capture / "host/info.json").read_text())["pid"] == str(worker)
    assert len(report(capture, "host_mem_usage")) == 1


def test_every_process_is_sampled_with_few_open_files(build, tmp_path, worker):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40))

    capture = sample(
        build, tmp_path / "out", "--host-sys-usage=cpu,mem", "--host-sys-usage-freq=5", preexec_fn=limit_files
    )
    assert ledger(capture)["dropped"] == []
    rounds = raw(capture, "host_sys_cpu.data").count(b"TimeStamp:")
    assert rounds == raw(capture, "host_sys_mem.data").count(b"MemTotal:") >= 2
    for kind in ("CpuUsage", "Memory"):
        assert raw(capture, f"{worker}-{kind}.data").count(b"ProcessName:a__b__c\n") == rounds
        assert (capture / f"host/data/{worker}-{kind}.data.slice_0.done").exists()
    assert str(worker) in {row["PID"] for row in report(capture, "process_mem")}


def test_usage_takes_only_what_is_named(build, tmp_path):
    capture = sample(build, tmp_path, "--host-sys-usage=mem", "--host-sys-usage-freq=1")
    assert raw(capture, "host_sys_mem.data")
    assert not list(capture.glob("host/data/*[cC]pu*"))


def test_the_application_is_the_process_by_default(build, tmp_path):
    process = msprof(
        build, "--simulate", f"--output={tmp_path}", "--host-sys=cpu", build / "examples/transformer"
    )
    assert process.returncode == 0, process.stderr
    assert b" (transformer) " in raw(captures(tmp_path)[0], "host_cpu.data")


def test_a_signal_ends_the_period_and_the_capture_is_whole(build, tmp_path):
    command = [build / "bin/msprof", f"--output={tmp_path}", "--sys-period=200", "--host-sys-usage=mem"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not list(tmp_path.glob("*/host/data/host_sys_mem*")):
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
    assert len(report(captures(tmp_path)[0], "sys_mem")) == 1


@pytest.mark.skipif(not CAN_TRACE, reason="needs root, and tracefs at /sys/kernel/tracing")
def test_system_calls_are_traced(build, tmp_path, worker):
    capture = sample(build, tmp_path / "out", "--host-sys=osrt", f"--host-sys-pid={worker}")
    calls = re.findall(
        rf"\(([\d.]+) ms\): a__b__c/{worker} (\w+)\(\)", raw(capture, "host_syscall.data").decode()
    )
    sleeps = [float(ms) for ms, name in calls if re.search("sleep|select", name)]
    assert min(sleeps) > 9
    assert abs(len(sleeps) - [name for _, name in calls].count("write")) <= 1
    assert "write" in {row["Name"] for row in report(capture, "os_runtime_statistic")}


@pytest.mark.skipif(
    any(os.access(f"/sys/kernel/{place}/events", os.X_OK) for place in ("tracing", "debug/tracing")),
    reason="the kernel's tracepoints can be read",
)
def test_tracing_that_the_kernel_does_not_allow_is_refused(build, tmp_path):
    process = msprof(build, "--simulate", f"--output={tmp_path}", "--host-sys=osrt", "echo", "ran")
    assert (process.returncode, process.stdout) == (2, "")
    assert "/sys/kernel/tracing" in process.stderr


def test_the_vendors_parser_reads_the_samples(build, tmp_path, worker, vendor_export, assert_same_export):
    kinds = "cpu,mem,disk,network" + (",osrt" if CAN_TRACE else "")
    flags = [
        f"--host-sys={kinds}",
        f"--host-sys-pid={worker}",
        "--host-sys-usage=cpu,mem",
        "--host-sys-usage-freq=5",
    ]
    capture = sample(build, tmp_path / "out", "--simulate", f"--dest={tmp_path / 'ours'}", *flags)
    vendor_export(capture)
    tables = ["host_*usage*", "os_runtime*", "*_mem*", "*cpu_usage*"]
    assert_same_export(capture, tmp_path / "ours" / capture.name, *tables)


def test_a_simulated_devices_agent_runs_without_an_application(build, tmp_path):
    capture = sample(build, tmp_path, "--simulate", "--sys-devices=1", "--sys-profiling=on", "--ai-core=off")
    assert [row["Device_id"] for row in report(capture, "sys_mem")] == ["1"]
