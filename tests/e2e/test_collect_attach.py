"""--delay, --duration, --dynamic and --pid, on workers that captured a graph before collection began."""

import json
import os
import pty
import re
import signal
import socket
import stat
import struct
import subprocess
import threading
import time
from collections import Counter
from contextlib import ExitStack

import pytest

from profiled import captures, msprof
from reports import Export

NOBODY = 65534
GREETING = struct.Struct("I4096s")
MESSAGE = struct.Struct("II")
WORK = "<work>"  # In a script: what follows is held back until the workers have run some tasks.
TWICE = f"start\n{WORK}stop\nstart\n{WORK}stop\nquit\n"


class Bench:
    """A home for the sockets, an output directory, and processes that end with the test."""

    def __init__(self, build, directory, stack):
        self.build, self.stack = build, stack
        self.home, self.output = directory / ("a home beyond a socket address " * 4), directory / "out"
        self.home.mkdir()
        self.env = {"HOME": str(self.home)}
        self.serve = build / "examples/serve"
        self.preload = {
            "PROFILING_MODE": "dynamic",
            "LD_PRELOAD": str(build / "lib/cairn/collect/libprofapi.so"),
            "ASAN_OPTIONS": "verify_asan_link_order=0",
        }

    def spawn(self, *command, env=None, **popen):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | popen
        process = subprocess.Popen(command, env=os.environ | self.env | (env or {}), text=True, **pipes)
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return process

    def worker(self, device=0, **env):
        worker = self.spawn(self.serve, str(device), "100", env=self.preload | env)
        assert "serving" in worker.stdout.readline()
        return worker

    def flags(self, pids):
        return [f"--output={self.output}", "--dynamic=on", "--pid=" + ",".join(map(str, pids))]

    def await_work(self, client, earlier, workers, tasks=20):
        """Until so many captures beside the `earlier` ones have the start and end of so many tasks."""
        deadline = time.monotonic() + 120
        while True:
            logs = self.output.glob("PROF_*/device_*/data/stars_soc*.slice_0")
            new = [log for log in logs if log.parents[2] not in earlier]
            if sum(log.stat().st_size >= tasks * 2 * 64 for log in new) >= workers:
                return
            assert client.poll() is None and time.monotonic() < deadline
            time.sleep(0.01)

    def attach(self, pids, commands, *flags, workers=1, tasks=20):
        *parts, rest = commands.split(WORK)
        client = self.spawn(self.build / "bin/msprof", *self.flags(pids), *flags, encoding="utf-8")
        for part in parts:
            earlier = set(self.output.glob("PROF_*"))
            print(part, end="", file=client.stdin, flush=True)
            self.await_work(client, earlier, workers, tasks)
        stdout, stderr = client.communicate(rest, timeout=300)
        return subprocess.CompletedProcess(client.args, client.returncode, stdout, stderr)

    def started_client(self, *workers):
        client = self.spawn(self.build / "bin/msprof", *self.flags(worker.pid for worker in workers))
        print("start", file=client.stdin, flush=True)
        for _ in workers:
            assert "start success" in client.stdout.readline()
        self.await_work(client, (), len(workers))
        return client

    def run(self, *arguments, **popen):
        return msprof(self.build, "--simulate", f"--output={self.output}", *arguments, env=self.env, **popen)

    def socket(self, pid):
        return self.home / f"dynamic_profiling_socket_{pid}"

    def unix(self, act, pid):
        """A socket after "bind" or "connect"."""
        made = self.stack.enter_context(socket.socket(socket.AF_UNIX))
        made.settimeout(20)
        home = os.open(self.home, os.O_PATH)
        getattr(made, act)(f"/proc/self/fd/{home}/{self.socket(pid).name}")
        os.close(home)
        return made


@pytest.fixture
def bench(build, tmp_path):
    with ExitStack() as stack:
        yield Bench(build, tmp_path, stack)


def assert_named(capture, device=0):
    rows = Export(capture).csv("op_summary")
    assert set(Counter((row["OP Type"], row["Device_id"]) for row in rows)) == {
        ("Mul", str(device)),
        ("Gelu", str(device)),
    }
    assert all(row["OP Type"] in row["Op Name"] and "4096" in row["Input Shapes"] for row in rows)


def span(capture):
    begin = json.loads((capture / "host/start_info").read_text())["collectionTimeBegin"]
    end = json.loads((capture / "host/end_info").read_text())["collectionTimeEnd"]
    return int(begin) / 1e6, int(end) / 1e6


def test_eight_workers_keep_their_names_and_devices_in_every_capture(bench):
    # An odd worker sees two devices, and takes the second.
    visible = [f"{i - 1},{i}" if i % 2 else str(i) for i in range(8)]
    workers = [bench.worker(i % 2, ASCEND_RT_VISIBLE_DEVICES=visible[i]) for i in range(8)]
    result = bench.attach([worker.pid for worker in workers], TWICE, workers=8)
    assert result.returncode == 0, result.stderr
    for i, worker in enumerate(workers):
        found = list(bench.output.glob(f"PROF_*_{worker.pid:08}*"))
        assert len(found) == 2
        assert f"{worker.pid} start success: device_{i} (logical {i % 2}, physical {i})" in result.stdout
        assert (
            f"Device {i} is logical device {i % 2} of the application, and physical device {i}."
            in result.stdout
        )
        for capture in found:
            assert_named(capture, i)
            assert Export(capture).report["devices"] == [{"id": i, "logical": i % 2, "physical": i}]
            assert isinstance(Export(capture).report["devices"][0]["logical"], int)
            assert Export(capture).report["status"] == "complete"
        worker.terminate()
        assert worker.wait(20) == 0
    assert not list(bench.home.iterdir())


@pytest.mark.parametrize("form", [[], ["--graph=static"], ["--graph=acl"]])
def test_a_busy_model_is_named_in_each_of_many_captures(bench, form):
    program = bench.build / "examples/transformer"
    worker = bench.spawn(program, "--steps", "1000000", *form, env=bench.preload)
    while not bench.socket(worker.pid).exists():
        assert worker.poll() is None
        time.sleep(0.01)
    result = bench.attach([worker.pid], "sleep 0.3\n" + f"start\n{WORK}stop\n" * 4, "--no-db", tasks=400)
    assert result.returncode == 0, result.stderr
    assert len(captures(bench.output)) == 4
    for capture in captures(bench.output):
        assert sum("matmul" in row["Op Name"].lower() for row in Export(capture).csv("op_summary")) > 20
        assert Export(capture).report["losses"] == []


def test_a_call_that_a_start_or_stop_cuts_is_no_loss(bench):
    worker = bench.spawn(bench.build / "examples/burst", "--tasks", "1000000000", env=bench.preload)
    while not bench.socket(worker.pid).exists():
        assert worker.poll() is None
        time.sleep(0.01)
    assert bench.attach([worker.pid], f"start\n{WORK}stop\n" + "start\nstop\n" * 6, "--no-db").returncode == 0
    exports = [Export(capture) for capture in captures(bench.output)]
    assert sum(export.report["kernels"] for export in exports) > 0
    assert not any(export.losses("api_event") for export in exports)


def test_a_graph_that_does_not_run_in_a_window_is_not_missed(bench):
    program = [bench.build / "examples/transformer", "--steps=1000000", "--graph"]
    worker = bench.spawn(*program, env=bench.preload | {"CAIRN_SIM_CHIP": "310"})
    while not bench.socket(worker.pid).exists():
        assert worker.poll() is None
        time.sleep(0.01)
    # Its steps take 43 ms, so most of these windows see no launch.
    result = bench.attach([worker.pid], "sleep 0.3\n" + "start\nstop\n" * 8, "--no-db", "--strict")
    assert result.returncode == 0, result.stderr
    assert not [word for word in ("(59 in all)", "hung", "aclInit") if word in result.stdout]


def test_each_client_brings_its_own_switches(bench):
    worker = bench.worker()
    for flags in (["--ai-core=off"], ["--aic-metrics=Memory", "--runtime-api=on"]):
        assert bench.attach([worker.pid], f"start\n{WORK}", *flags).returncode == 0
    plain, detailed = (Export(capture) for capture in captures(bench.output))
    assert not any("_bw" in column or "_ratio" in column for column in plain.csv("op_summary")[0])
    assert any("_bw" in column for column in detailed.csv("op_summary")[0])
    levels = [{row["Level"] for row in export.csv("api_statistic")} for export in (plain, detailed)]
    assert levels == [{"acl"}, {"acl", "runtime"}]


def test_a_switch_that_the_workers_chip_lacks_is_refused_at_start(bench):
    result = bench.attach([bench.worker().pid], "start\n", "--sys-lp=on")
    assert result.returncode == 1
    assert "start failed: --sys-lp is not available" in result.stderr
    assert not captures(bench.output)


def test_commands_as_they_are_really_saved(bench):
    commands = f"\ufeffstop\r\n> START  # warm\r\n\r\nstart\r\n{WORK}sleep 0.01\r\n Stop"
    worker = bench.worker()
    result = bench.attach([worker.pid, f" {worker.pid}"], commands)
    assert result.returncode == 0, result.stderr
    assert "has not started" in result.stderr
    assert "already started" in result.stderr
    (capture,) = captures(bench.output)
    assert_named(capture)


def test_a_scripts_mistake_fails_it_but_costs_no_capture(bench):
    result = bench.attach([bench.worker().pid], f"start\nsleep soon\n{WORK}q\nstart\n")
    assert result.returncode == 1
    assert '"sleep soon" is no command' in result.stderr
    (capture,) = captures(bench.output)
    assert_named(capture)


def test_a_terminal_gets_its_export_after_each_stop(bench):
    ours, theirs = pty.openpty()
    client = bench.spawn(bench.build / "bin/msprof", *bench.flags([bench.worker().pid]), stdin=theirs)
    os.write(ours, b"start\n")
    bench.await_work(client, (), 1)
    os.write(ours, b"stop\n")
    assert any("Top operators" in line for line in client.stdout)
    assert_named(*captures(bench.output))
    os.write(ours, b"quit\n")
    assert client.wait(20) == 0
    assert "Exported" not in client.stdout.read()
    os.close(ours)
    os.close(theirs)


def test_pids_that_cannot_be_reached_are_explained_and_the_others_profiled(bench):
    killed, worker, unprofiled, reused = (
        bench.worker(),
        bench.worker(),
        *(bench.worker(PROFILING_MODE="") for _ in "12"),
    )
    killed.kill()
    killed.wait()
    bench.unix("bind", reused.pid).close()
    result = bench.attach([killed.pid, 2**31 - 1, unprofiled.pid, reused.pid, worker.pid], f"start\n{WORK}")
    assert result.returncode == 1
    assert f"pid {killed.pid}: there is no such process, only the socket" in result.stderr
    assert f"pid {2**31 - 1}: there is no such process." in result.stderr
    assert (
        f"{bench.socket(unprofiled.pid)} is missing.\nThe process must have been started with PROF"
        in result.stderr
    )
    assert f"{bench.socket(reused.pid)} is stale" in result.stderr
    assert_named(*captures(bench.output))


def test_a_worker_replaces_the_socket_of_a_dead_process_with_its_pid(bench):
    preload = bench.build / "lib/cairn/collect/libprofapi.so"
    env = {"PROFILING_MODE": "dynamic", "ASAN_OPTIONS": "verify_asan_link_order=0"}
    worker = bench.spawn(
        "sh", "-c", 'read go; LD_PRELOAD="$0" exec "$1" 0 100', preload, bench.serve, env=env
    )
    bench.unix("bind", worker.pid).close()
    print(file=worker.stdin, flush=True)
    assert "serving" in worker.stdout.readline()
    assert bench.attach([worker.pid], f"start\n{WORK}").returncode == 0
    assert_named(*captures(bench.output))


def test_a_killed_client_leaves_a_whole_capture_and_a_free_worker(bench, export):
    worker = bench.worker()
    client = bench.started_client(worker)
    second = bench.attach([worker.pid], "start\n")
    assert second.returncode == 1
    assert f"another msprof, pid {client.pid}, is attached" in second.stderr
    client.kill()
    assert "went away" in worker.stderr.readline()
    (capture,) = captures(bench.output)
    assert f'--export=on --output="{capture}"' in worker.stderr.readline()
    report = export(capture).report
    assert report["status"] == "complete"
    assert any("went away" in note for note in report["notes"])
    assert bench.attach([worker.pid], f"start\n{WORK}").returncode == 0
    for each in captures(bench.output):
        assert_named(each)
    assert len(captures(bench.output)) == 2


def test_ctrl_c_stops_and_exports(bench):
    worker = bench.worker()
    client = bench.started_client(worker)
    client.send_signal(signal.SIGINT)
    assert client.wait(20) == 0
    assert_named(*captures(bench.output))
    assert worker.poll() is None


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_worker_that_ends_while_collecting_is_exported(bench, ending):
    worker = bench.worker()
    client = bench.started_client(worker)
    worker.send_signal(ending)
    client.wait(20)
    assert f"pid {worker.pid} has ended" in client.stdout.read()
    assert not bench.socket(worker.pid).exists()
    assert_named(*captures(bench.output))


def test_the_socket_is_the_owners_alone(bench):
    worker = bench.spawn(
        "sh", "-c", 'umask 0; exec "$@"', "sh", bench.build / "bin/msprof", "--simulate", "--dynamic=on",
        f"--output={bench.output}", bench.serve, "0", "20",
    )  # fmt: skip
    pid = int(worker.stdout.readline().split()[-1])
    assert stat.S_IMODE(bench.socket(pid).stat().st_mode) == 0o600
    os.kill(pid, signal.SIGTERM)
    assert worker.wait(20) == 0


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can play another user")
def test_another_user_is_refused_even_if_the_mode_is_opened(bench):
    worker = bench.worker()
    bench.socket(worker.pid).chmod(0o666)
    home = os.open(bench.home, os.O_PATH)
    with socket.socket(socket.AF_UNIX) as stranger:
        bench.home.chmod(0o755)
        os.seteuid(NOBODY)
        try:
            stranger.connect(f"/proc/self/fd/{home}/{bench.socket(worker.pid).name}")
        finally:
            os.seteuid(0)
            os.close(home)
        answer = stranger.recv(64, socket.MSG_WAITALL)
    assert MESSAGE.unpack_from(answer)[1] == 1
    assert b"only its owner, uid 0, can attach" in answer


def test_the_vendors_client_is_refused_in_its_own_words(bench):
    worker = bench.worker()
    client = bench.unix("connect", worker.pid)
    client.sendall(GREETING.pack(2, b"{}"))
    assert client.recv(64) == MESSAGE.pack(0, 1)
    assert "attach to it with Cairn's msprof" in worker.stderr.readline()


def test_a_process_with_the_vendors_collector_is_driven_and_exported(bench, tmp_path):
    made = tmp_path / "made"
    assert msprof(bench.build, "--simulate", f"--output={made}", bench.serve, "0", "1").returncode == 0
    (capture,) = captures(made)
    listener, heard = bench.unix("bind", os.getpid()), []
    listener.listen()

    def play_the_vendor():
        with listener.accept()[0] as peer:
            length, data = GREETING.unpack(peer.recv(GREETING.size, socket.MSG_WAITALL))
            heard.append(json.loads(data[:length]))
            peer.sendall(MESSAGE.pack(0, 0))
            while request := peer.recv(MESSAGE.size):
                heard.append(MESSAGE.unpack(request)[0])
                if heard[-1] == 3:
                    capture.rename(bench.output / "PROF_000001_20250101000000000_VENDORS")
                peer.sendall(MESSAGE.pack(heard[-1] + 1, 0))

    server = threading.Thread(target=play_the_vendor)
    server.start()
    result = bench.attach([os.getpid()], "start\nstop\n", "--simulate", "--aic-metrics=Memory")
    server.join()
    assert result.returncode == 0, result.stderr
    assert heard[1:] == [1, 3, 5]
    assert (heard[0]["result_dir"], heard[0]["ai_core_metrics"]) == (str(bench.output), "Memory")
    assert "has CANN's collector" in result.stdout
    assert f"Exported {bench.output}/PROF_000001_20250101000000000_VENDORS" in result.stdout


def test_a_launched_applications_processes_all_join_and_its_status_is_kept(bench):
    stranger = bench.worker(2)
    script = 'cat; "$0" 0 2 & sleep 0.3; "$0" 1 2; wait; exit 7'
    commands = "start\nsleep 1\nstop\nstart\nsleep 100\n"
    result = bench.run("--dynamic=on", "sh", "-c", script, bench.serve, input=commands)
    assert result.returncode == 7, result.stderr
    assert not re.search(rf"\b{stranger.pid}\b", result.stdout)
    devices = [Export(capture).report["devices"][0]["id"] for capture in captures(bench.output)]
    assert sorted(devices) == [0, 0, 1, 1]
    for capture, device in zip(captures(bench.output), devices, strict=True):
        assert_named(capture, device)


def test_without_a_start_nothing_is_collected(bench):
    result = bench.run("--dynamic=on", bench.serve, "0", "1", stdin=subprocess.DEVNULL)
    assert result.returncode == 0
    assert "serving" in result.stdout
    assert "nothing was captured" in result.stderr
    assert not captures(bench.output)


@pytest.mark.parametrize(
    ("flags", "seconds", "delay"),
    [(["--delay=1", "--duration=1"], 3, 1), (["--delay=1"], 2, 1), (["--duration=1"], 2, 0)],
)
def test_delay_and_duration_cut_a_window(bench, flags, seconds, delay):
    launched = time.time()
    result = bench.run(*flags, bench.serve, "0", str(seconds))
    assert result.returncode == 0, result.stderr
    (capture,) = captures(bench.output)
    assert_named(capture)
    begin, end = span(capture)
    calls = {row["API Name"] for row in Export(capture).csv("api_statistic")}
    assert begin - launched >= delay
    assert ("aclrtMalloc" in calls) == (delay == 0)
    assert ("aclrtFree" in calls) == ("--duration=1" not in flags)
    assert end - launched >= delay + 1


def test_a_delay_that_outlasts_the_application_is_named(bench):
    result = bench.run("--delay=4294967295", bench.serve, "0", "1")
    assert result.returncode == 0
    assert "--delay is over" in result.stderr
    assert not captures(bench.output)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--delay=0 true", "1 to 4294967295"),
        ("--duration=4294967296 true", "1 to 4294967295"),
        ("--delay=1 --sys-devices=0 --sys-period=1", "--delay needs an application"),
        ("--dynamic=on", "needs an application, or --pid"),
        ("--pid=1", "--pid needs --dynamic=on"),
        ("--dynamic=on --pid=1 true", "--pid does not go with an application"),
        ("--dynamic=on --pid=1,x", '"x" is no process id'),
        ("--dynamic=on --pid=0", '"0" is no process id'),
        ("--dynamic=on --pid=,", "--pid is empty"),
        ("--dynamic=on --duration=1 true", "--duration does not go with --dynamic"),
        ("--dynamic=on --sys-devices=0 true", "--sys-devices does not go with --dynamic"),
    ],
)
def test_refusals(bench, arguments, message):
    result = bench.run(*arguments.split())
    assert result.returncode == 2
    assert message in result.stderr


@pytest.mark.parametrize(
    ("visible", "device", "opened"), [("2,5,x,7", 1, 5), ("2,5,x,7", 2, None), ("5,2", 0, None)]
)
def test_visible_devices_are_read_as_the_runtime_does(bench, visible, device, opened):
    bench.env["ASCEND_RT_VISIBLE_DEVICES"] = visible
    result = bench.run(bench.serve, str(device), "1")
    assert (result.returncode == 0) == (opened is not None)
    assert [part.name for part in bench.output.glob("*/device_*")] == ([f"device_{opened}"] if opened else [])
