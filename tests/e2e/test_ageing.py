"""--storage-limit and full disks. CAIRN_AGEING_MB=2048 runs the long case at its full size."""

import json
import os
import re
import subprocess
import time
from collections import defaultdict
from contextlib import suppress

import pytest

from profiled import captures, ledger, msprof, raw, slices
from reports import Export

MB = 1 << 20
TASKS_IN_A_MB = 2950
NAMESPACE = ["unshare", "--map-root-user", "--mount"]


def aged(capture):
    return json.loads((capture / "host/cairn_aged.json").read_text())


def raw_bytes(output):
    """Measured while files come and go: those that are still there afterwards held this much at once."""
    sizes = {}
    for path in [*output.glob("PROF_*/host/**/*"), *output.glob("PROF_*/device_*/**/*")]:
        with suppress(FileNotFoundError):
            sizes[path] = path.stat().st_blocks * 512
    return sum(size for path, size in sizes.items() if path.exists())


def assert_whole_to_the_end(export):
    """What remains is one unbroken run of tasks on each stream, with names and counters."""
    assert export.report["losses"] == []
    ids = defaultdict(list)
    for row in export.csv("op_summary"):
        assert (row["OP Type"], int(row["aiv_total_cycles"]) > 0) == ("tiny", True)
        ids[row["Device_id"], row["Stream ID"]].append(int(row["Task ID"]))
    for stream in ids.values():
        assert all(after in (before + 1, 1) for before, after in zip(stream, stream[1:]))
    return ids


def test_a_long_run_of_several_processes_stays_within_the_limit(build, tmp_path):
    tasks = int(os.environ.get("CAIRN_AGEING_MB", "300")) * TASKS_IN_A_MB // 3
    older = tmp_path / "PROF_000001_20200101000000000_00000001AAAAAAAA/host/data"
    older.mkdir(parents=True)
    others = [older / "aging.api_event.data.slice_0", older / "aging.api_event.data.slice_0.done"]
    for path in others:
        path.write_text("kept")
    three = f'run() {{ "$0" --tasks={tasks} --threads=2 --devices=2; }}; run; run & run; wait'
    flags = ["--simulate", "--storage-limit=200MB", "--type=db", f"--output={tmp_path}"]
    command = [build / "bin/msprof", *flags, "sh", "-c", three, build / "examples/burst"]
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            peak = max(peak, raw_bytes(tmp_path))
            time.sleep(0.02)
        said = process.stdout.read()
    assert process.returncode == 0
    assert 170 * MB < peak <= 200 * MB
    assert "to stay within the storage limit" in said
    assert [path.read_text() for path in others] == ["kept", "kept"]
    assert set(tmp_path.iterdir()) == set(captures(tmp_path))

    _, first, *later = captures(tmp_path)
    assert aged(first)["bytes"] > 50 * MB  # It had ended, so the others aged it.
    assert b":tiny\n" in raw(first, "unaging.additional.hash_dic")
    assert [
        drop for capture in later for drop in ledger(capture)["dropped"] if "limit" in drop["cause"]
    ] == []
    kept = "SELECT COUNT(*) FROM COMPUTE_TASK_INFO"
    counts = [Export(capture).sql(kept)[0] for capture in later if Export(capture).path("msprof", "db")]
    assert sum(count for (count,) in counts) > 100 * TASKS_IN_A_MB


@pytest.mark.parametrize("value", ["199MB", "4294967296MB", "1GB", "MB", "-200MB", "200.5MB"])
def test_a_bad_limit_is_refused_with_the_range(build, tmp_path, value):
    process = msprof(build, "--simulate", f"--storage-limit={value}", "touch", "ran", cwd=tmp_path)
    assert (process.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "200MB to 4294967295MB" in process.stderr


@pytest.mark.parametrize("value", ["200MB", "4294967295MB", "200 mb"])
def test_a_short_run_is_not_aged(build, tmp_path, value):
    example = [build / "examples/transformer", "--steps=1"]
    process = msprof(build, "--simulate", f"--storage-limit={value}", *example, cwd=tmp_path)
    assert (process.returncode, process.stderr, "Ageing" in process.stdout) == (0, "", False)
    assert len(Export(captures(tmp_path)[0]).csv("op_summary")) == 62


@pytest.fixture
def on_small_disk(build, tmp_path):
    """Runs a shell command under msprof, with captures on a small disk and no room in /dev/shm."""
    disk = tmp_path / "disk [1]"
    disk.mkdir()
    if subprocess.run([*NAMESPACE, "mount", "-t", "tmpfs", "none", disk], check=False).returncode:
        pytest.skip("cannot mount in a namespace")

    def run(megabytes, application, *flags, chip="a2"):
        steps = f"""mount -t tmpfs -o size={megabytes}m none "$DISK" &&
            mount -t tmpfs -o ro none /dev/shm || exit 99
            "$@"; status=$?
            df -B1 --output=avail "$DISK" | tail -n 1 > free; cp -a "$DISK"/PROF_* .; exit $status"""
        flags = [f"--simulate={chip}", f"--output={disk}", "--dest=export", *(flags or ["--no-db"])]
        command = [build / "bin/msprof", *flags, "sh", "-c", application]
        env = {"DISK": str(disk), "EXAMPLES": str(build / "examples"), "TMPDIR": "/nowhere"}
        process = subprocess.run(
            [*NAMESPACE, "sh", "-c", steps, "sh", *command],
            cwd=tmp_path,
            env=os.environ | env,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        assert process.returncode == 0, process.stderr
        [capture] = captures(tmp_path)
        return capture, Export(tmp_path / "export" / capture.name, process)

    return run


def test_ageing_leaves_20_mb_of_the_disk_and_what_remains_joins(on_small_disk, tmp_path):
    capture, export = on_small_disk(36, '"$EXAMPLES"/burst --tasks=290000')
    assert 20 * MB <= int((tmp_path / "free").read_text()) < 26 * MB
    ids = assert_whole_to_the_end(export)
    assert sum(map(len, ids.values())) > 4 * TASKS_IN_A_MB
    assert [stream[-1] for stream in ids.values()] == [pytest.approx(290000 % 65534, abs=2)]
    [note] = [note for note in export.report["notes"] if "Ageing" in note]
    assert "disk was nearly full" in note
    assert note in export.process.stdout
    assert int(re.search(r"(\d+) MB", note)[1]) == round(aged(capture)["bytes"] / MB) > 70
    assert slices(capture, "unaging.additional.hash_dic")[0].suffix == ".slice_0"


@pytest.mark.parametrize("chip", ["a2", "950", "910"])
def test_a_graph_keeps_its_names_when_its_loading_is_long_past(on_small_disk, chip):
    capture, export = on_small_disk(16, '"$EXAMPLES"/transformer --graph --steps=1000', chip=chip)
    assert aged(capture)["slices"] > 0
    assert export.report["losses"] == []
    rows = export.csv("op_summary")
    assert len(rows) > 1000
    assert all(row["Input Shapes"] != "N/A" for row in rows)


def test_the_default_limit_is_90_percent_of_the_free_space(on_small_disk, tmp_path):
    capture, _ = on_small_disk(250, '"$EXAMPLES"/burst --tasks=800000 --rate=400000', "--type=db")
    assert aged(capture)["disk_was_full"] is False
    assert 25 * MB <= int((tmp_path / "free").read_text()) < 45 * MB


def test_a_disk_that_another_program_fills_never_harms_the_application(on_small_disk):
    fill = (
        'until ls "$DISK"/PROF_*/device_0/data/*slice* >/dev/null 2>&1; do :; done; cat /dev/zero > "$DISK/x"'
    )
    application = f'"$EXAMPLES"/transformer --steps=100 & {fill}; wait $!; s=$?; test -s "$DISK/x" && exit $s'
    capture, export = on_small_disk(4, application)
    assert "transformer: 100 steps" in export.process.stdout
    assert "No space left on device" in export.process.stderr.replace("cat: write error: No space", "")
    assert len(raw(capture, "stars_soc.data.0")) % 64 == 0


def test_a_process_whose_tasks_have_all_gone_says_so(build, export, tmp_path):
    msprof(build, "--simulate", "--type=db", build / "examples/transformer", "--steps=1", cwd=tmp_path)
    [capture] = captures(tmp_path)
    for path in [*capture.glob("host/data/aging.*"), *capture.glob("device_0/data/*")]:
        path.unlink()
    note = {"slices": 9, "bytes": MB, "until_ns": time.time_ns(), "disk_was_full": False}
    (capture / "host/cairn_aged.json").write_text(json.dumps(note))
    assert "No op_summary: ageing deleted its tasks" in export(capture, "--strict").process.stdout


@pytest.mark.parametrize("kept", [20, 21])
def test_a_task_whose_end_aged_before_its_start_is_no_loss(build, export, tmp_path, kept):
    msprof(build, "--simulate", "--type=db", build / "examples/burst", "--tasks=50", cwd=tmp_path)
    [capture] = captures(tmp_path)
    log = raw(capture, "stars_soc.data.0")
    for number, records in (0, log[: 64 * kept]), (2, log[64 * 40 :]):
        path = capture / f"device_0/data/stars_soc.data.0.slice_{number}"
        path.write_bytes(records)
        path.with_name(f"{path.name}.done").write_text(f"filesize:{len(records)}\n")
    note = {"slices": 1, "bytes": MB, "until_ns": time.time_ns(), "disk_was_full": False}
    (capture / "host/cairn_aged.json").write_text(json.dumps(note))
    assert export(capture, "--strict", "--no-db").report["losses"] == []


def test_what_is_added_behind_the_collectors_back_is_aged_too(build, tmp_path):
    """As the records are that msprof recovers after a kill."""
    add = 'cd "$1"/PROF_*/host/data && truncate -s 201M $2 && touch -d 2020-01-01 $2 $2.done'
    flags = ["--simulate", "--storage-limit=200MB", f"--output={tmp_path}"]
    words = [build / "examples/burst", tmp_path, "aging.additional.late.slice_0"]
    process = msprof(build, *flags, "sh", "-c", f'"$0" --tasks=10 && {add}', *words)
    (capture,) = captures(tmp_path)
    assert process.returncode == 0, process.stderr
    assert (aged(capture)["slices"], aged(capture)["bytes"]) == (1, 201 * MB)
    assert len(Export(capture).csv("op_summary")) == 10
