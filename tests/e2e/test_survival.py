"""What a capture holds after a kill, a burst or a disk that hangs. CAIRN_KILLS sets the number of kills."""

import os
import random
import resource
import shutil
import signal
import struct
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest

from profiled import captures, dropped, ledger, msprof, raw, ring_files
from reports import Export, snapshot

KILLS = int(os.environ.get("CAIRN_KILLS", "12"))
FLAGS = "--simulate", "--msproftx=on", "--output=."
DAY = 24 * 3600


@pytest.fixture(scope="module")
def victim(build, tmp_path_factory):
    binary = tmp_path_factory.mktemp("victim") / "victim"
    sanitizers = (build / "CMakeCache.txt").read_text().split("CAIRN_SANITIZE:STRING=")[1].split("\n")[0]
    command = [os.environ.get("CC", "cc"), Path(__file__).parent / "programs/victim.c", "-o", binary]
    command += [f"-I{build}/sim/include", f"-L{build}/sim/lib64", "-lascendcl", "-lms_tools_ext"]
    command += ["-pthread", "-ldl", "-rdynamic", *[f"-fsanitize={sanitizers}"] * bool(sanitizers)]
    subprocess.run(command, check=True)
    return binary


@pytest.fixture
def run(build, victim, tmp_path):
    """Runs the victim under msprof, and gives the export."""

    def run_victim(*arguments, flags=(), directory=tmp_path, **popen):
        directory.mkdir(exist_ok=True)
        process = msprof(build, *FLAGS, *flags, victim, *map(str, arguments), cwd=directory, **popen)
        [capture] = captures(directory)
        return Export(capture, process)

    yield run_victim
    for capture in captures(tmp_path):
        for path in ring_files(capture):
            path.unlink()


def completed(directory):
    return [rounds for (rounds,) in struct.iter_unpack("Q", (directory / "tally").read_bytes())]


def assert_once(found, rounds, behind=0):
    """Every round that had returned is there once. One that was under way may be too."""
    needed = {f"k_{thread}_{i}" for thread, count in enumerate(rounds) for i in range(count - behind)}
    possible = {f"k_{thread}_{count - behind}" for thread, count in enumerate(rounds)}
    assert needed <= set(found) <= needed | possible
    assert set(Counter(found).values()) <= {1}


def assert_host_is_whole(export, rounds):
    launches = export.sql(
        "SELECT value FROM CANN_API JOIN STRING_IDS ON name = id WHERE value = 'aclrtLaunchKernel'"
    )
    assert sum(rounds) <= len(launches) <= sum(rounds) + len(rounds)
    marks = export.csv("msprof_tx") if export.path("msprof_tx") else []
    assert_once([row["message"] for row in marks], rounds, behind=1)
    assert {row["domain"] for row in marks} <= {"rounds"}
    # The call that each thread was in may have left only some of its records.
    assert all(
        "lacks the" in loss["cause"] and loss["records"] <= len(rounds) for loss in export.losses("host/")
    )


def launched(capture):
    """The kernels' names, by the host's raw records and the dictionary."""
    lines = raw(capture, "unaging.additional.hash_dic").decode().splitlines()
    names = {int(key): name for key, name in (line.split(":", 1) for line in lines)}
    assert len(names) == len(lines)
    keys = [key for (key,) in struct.iter_unpack("<40xQ16x", raw(capture, "*aging.compact.task_track"))]
    return [names[key] for key in keys if key]


def assert_closed(capture):
    for path in capture.glob("*/data/*.slice_*[0-9]"):
        assert Path(f"{path}.done").read_text().startswith(f"filesize:{path.stat().st_size}\n")
    assert (capture / "host/end_info").exists()
    assert (capture / "device_0/end_info.0").exists()
    assert ring_files(capture) == []


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_kill_at_any_moment_loses_and_repeats_no_host_record(run, tmp_path, seed):
    chance = random.Random(seed)
    how = ("timer", "write", "after")[seed % 3]
    moment = chance.randrange(2000, 150_000) if how == "timer" else chance.randrange(1, 120)
    export = run(how, moment, 3, 5000)
    assert export.process.returncode == 137, export.process.stderr
    rounds = completed(tmp_path)
    assert_once(launched(export.root), rounds)
    if any(rounds):
        assert_host_is_whole(export, rounds)
    assert ledger(export.root)["dropped"] == []
    assert_closed(export.root)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGSEGV, signal.SIGINT])
def test_tasks_that_ended_100_ms_before_the_end_have_times_and_metrics(run, ending):
    export = run(
        "pause", int(ending), 1, 40, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    )
    assert export.process.returncode == 128 + ending
    assert f"ended by signal {int(ending)} " in export.process.stderr
    rows = export.csv("op_summary")
    assert [row["Op Name"] for row in rows] == [f"k_0_{i}" for i in range(40)]
    assert all(int(row["aiv_total_cycles"]) > 0 for row in rows)
    assert "when the process ended" in export.losses("device_0")[0]["cause"]


def test_records_and_names_that_never_reached_the_disk_are_recovered(run, tmp_path):
    export = run("hang", 9, 2, 500)
    assert_once(launched(export.root), [500, 500])
    assert_host_is_whole(export, [500, 500])
    assert "ranges that were started and never ended are in no report: 2" in ledger(export.root)["notes"]


def test_names_that_waited_for_a_full_disk_are_recovered(run):
    capture = run("full", 9, 1, 50).root
    assert all(b":k_0_%d\n" % i in raw(capture, "unaging.additional.hash_dic") for i in range(50))
    assert len(launched(capture)) + dropped(capture, "aging.compact.task_track") >= 50
    assert {drop["cause"] for drop in ledger(capture)["dropped"]} == {"cannot write: No space left on device"}


def test_the_vendor_reads_a_recovered_capture(run, vendor_export):
    capture = run("pause", 9, 1, 40).root
    shutil.rmtree(capture / "mindstudio_profiler_output")
    next(capture.glob("*.db")).unlink()
    vendor_export(capture)
    assert len(Export(capture).csv("op_summary")) == 40


def test_after_msprof_was_killed_too_an_export_reads_the_rings_in_place(run, export, tmp_path):
    made = run("orphan", 9, 2, 500).root
    capture = made.rename(tmp_path / "renamed")
    before = snapshot(capture)
    for path in [capture, *capture.rglob("*")]:
        path.chmod(path.stat().st_mode & 0o555)
    assert_host_is_whole(export(capture, dest=tmp_path / "dest"), [500, 500])
    assert snapshot(capture) == before
    capture.chmod(0o750)
    assert_host_is_whole(export(capture), [500, 500])
    assert before.items() <= snapshot(capture).items()
    assert not (capture / "host/end_info").exists()
    capture.rename(made)


def test_damaged_rings_are_named_and_the_rest_is_exported(run, export):
    capture = run("orphan", 9, 1, 50).root
    rings = min(ring_files(capture))
    os.truncate(rings, 5000)
    assert f"{rings}: it is damaged" in export(capture, status=None).process.stderr


def age(capture, seconds):
    with min(ring_files(capture)).open("r+b") as rings:
        rings.seek(16)  # ring_pool.alive_ns
        rings.write(struct.pack("Q", time.time_ns() - seconds * 10**9))


def test_a_later_run_moves_old_rings_into_their_capture_or_removes_them(run, export, tmp_path):
    fresh, old, moved, gone = (run("orphan", 9, 1, 50, directory=tmp_path / name).root for name in "abcd")
    shutil.rmtree(moved)
    shutil.rmtree(gone)
    for capture, seconds in (old, DAY), (moved, DAY), (gone, 8 * DAY):
        age(capture, seconds)
    run("pause", 0, 1, 1)
    left = [ring_files(capture) for capture in (fresh, old, moved, gone)]
    for path in left[0] + left[2]:
        path.unlink()
    assert [bool(paths) for paths in left] == [True, False, True, False]
    assert_host_is_whole(export(old), [50])


def test_500_threads_go_on_while_the_disk_hangs(run):
    export = run("hang", 0, 500, 4)
    assert export.process.returncode == 0, export.process.stderr
    assert_once([row["Op Name"] for row in export.csv("op_summary")], [4] * 500)
    assert export.report["losses"] == []


def test_the_same_with_64_mb_of_shared_memory(build, victim, tmp_path):
    small = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=64m none /dev/shm && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*small, "true"], check=False).returncode:
        pytest.skip("cannot mount a /dev/shm of its own")
    command = [*small, build / "bin/msprof", *FLAGS, victim, "hang", "9", "500", "4"]
    assert subprocess.run(command, cwd=tmp_path, check=False, timeout=300).returncode == 137
    assert_host_is_whole(Export(captures(tmp_path)[0]), [4] * 500)


def test_a_burst_that_outgrows_every_buffer_is_counted_by_cause(run, sanitized):
    if sanitized:
        pytest.skip("too slow under a sanitizer")
    tasks = 2_500_000
    # The file size limit keeps the export short, and leaves the rings in anonymous memory.
    export = run("flood", tasks, 1, 1, flags=["--no-db", "--ai-core=off"], preexec_fn=limit_files)
    capture, shown = export.root, export.process.stdout + export.process.stderr
    assert completed(capture.parent) == [1]
    assert "never read" not in shown
    log = raw(capture, "stars_soc.data.0")
    assert set(log[2::64]) == {0xD3}, "only whole records are dropped"
    # The stream's synchronising and its end are tasks too, and the host also reports each wrap of task ids.
    assert len(log) // 64 + dropped(capture, "stars_soc.data") == 2 * (tasks + 2)
    reported = len(raw(capture, "*aging.compact.*")) // 64 + dropped(capture, "compact")
    assert 0 <= reported - tasks <= tasks // 65535 + 4
    assert "the device sent them faster" in shown
    assert "reported faster" in shown


def limit_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (4 << 20, 4 << 20))


@pytest.mark.parametrize(
    ("chip", "stream"), [("a2", "stars_soc.data"), ("950", "ffts_profile.data"), ("910", "hwts.data")]
)
def test_records_that_the_driver_loses_without_an_error_are_counted(build, tmp_path, chip, stream):
    burst = build / "examples/burst", "--tasks", "300"
    process = msprof(build, f"--simulate={chip}", f"--output={tmp_path}", *burst, env={"CAIRN_SIM_GAP": "6"})
    assert dropped(captures(tmp_path)[0], stream) == 6
    assert "rolling count" in process.stdout + process.stderr
