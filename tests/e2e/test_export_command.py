"""Where the export reads and writes, what it prints, and how it exits."""

import json
import os
import pty
import resource
import signal
import subprocess
import time
from contextlib import suppress

import pytest

from reports import STAMP, Export, assert_operators, assert_sound, snapshot
from synthetic import CHIPS, VECTOR, Capture
from synthetic.capture import US
from synthetic.workloads import model

REPORTS = ["api_statistic", "op_statistic", "op_summary", "task_time"]


def outputs(root):
    """The files under final names, by their name without the stamp."""
    paths = [
        path for extension in ("csv", "json", "db") for path in root.rglob(f"[a-z]*_{STAMP}.{extension}")
    ]
    return {
        path.stem.rpartition("_")[0] + path.suffix: path for path in paths if "export_report" not in path.name
    }


@pytest.fixture
def capture(prof):
    capture = model(Capture())
    capture.write(prof)
    return capture


@pytest.fixture(scope="module")
def large(export, tmp_path_factory):
    """A capture whose outputs take many writes, and those outputs."""
    root = tmp_path_factory.mktemp("large")
    capture = Capture()
    for number in range(6000):
        capture.kernel(f"Add_{number}", VECTOR)
    capture.write(root / "PROF")
    export(root / "PROF", dest=root / "whole")
    return root / "PROF", outputs(root / "whole")


def wait_until_written(process, size):
    """Returns as soon as the process has written that many bytes, or has ended."""
    with suppress(ProcessLookupError, PermissionError), open(f"/proc/{process.pid}/io", "rb") as counts:
        while process.poll() is None and int(os.pread(counts.fileno(), 200, 0).split()[3]) < size:
            time.sleep(0)


def assert_whole_or_absent(dest, whole):
    for name, path in outputs(dest).items():
        if path.suffix == ".db":
            checks = (
                "PRAGMA integrity_check",
                "SELECT count(*) FROM TASK",
                "SELECT count(*) FROM TASK_PMU_INFO",
            )
            assert [Export(dest).sql(q) for q in checks] == [
                Export(whole[name].parent).sql(q) for q in checks
            ]
        else:
            assert path.read_bytes() == whole[name].read_bytes(), f"{name} differs"
    for path in dest.rglob("export_report*.json"):
        assert json.loads(path.read_text())["version"] == 1


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], [*(f"{kind}.csv" for kind in REPORTS), "msprof.json", "msprof.db"]),
        (["--type=text", "--no-db"], [*(f"{kind}.csv" for kind in REPORTS), "msprof.json"]),
        (["--type=db"], ["msprof.db"]),
    ],
    ids=["default", "no-db", "db"],
)
@pytest.mark.parametrize("chip", CHIPS, ids=str)
def test_names_and_places(export, prof, chip, flags, expected):
    model(Capture(chip)).write(prof)
    before = snapshot(prof)
    result = export(prof, *flags)
    stamp = result.report["stamp"]
    written = [name.replace(".", f"_{stamp}.") for name in expected]
    after = snapshot(prof)
    assert {str(path) for path in after.keys() - before.keys()} == {
        name if name.endswith(".db") else f"mindstudio_profiler_output/{name}"
        for name in [
            *written,
            f"prof_rule_0_{stamp}.json",
            "export_report.json",
            f"export_report_{stamp}.json",
        ]
    }
    assert {path: after[path] for path in before} == before
    assert sorted(os.path.basename(file["name"]) for file in result.report["files"]) == sorted(written)
    assert [name for name in written if name not in result.process.stdout] == []
    assert_sound(result)


def test_the_report_counts_kernels_and_rows(export, prof, capture):
    result = export(prof)
    report = result.report
    assert (report["version"], report["simulated"], report["kernels"]) == (1, False, len(capture.kernels))
    assert os.path.samefile(report["capture"], prof)
    assert report == json.loads((result.directory / f"export_report_{report['stamp']}.json").read_text())
    rows = {os.path.basename(file["name"]): file["rows"] for file in report["files"]}
    assert [rows[result.path(kind).name] for kind in REPORTS] == [len(result.csv(kind)) for kind in REPORTS]


@pytest.mark.parametrize("level", [0, 1])
def test_it_prints_the_top_operators_longest_first(export, prof, level):
    capture = Capture(level=level)
    for name, microseconds in [("Middle", 500), ("Longest", 400), ("Longest", 400), ("Shortest", 100)]:
        capture.kernel(name, duration=microseconds * US, op_type=name)
    text = export(capture.write(prof)).process.stdout
    assert text.index("Longest") < text.index("Middle") < text.index("Shortest")
    assert "57.1" in next(line for line in text.splitlines() if "Longest" in line)


@pytest.mark.parametrize("name", ["run one", "性能 数据/第一次", 'it\'s "a" 100%?#', "-x"])
def test_a_capture_may_have_any_name(export, tmp_path, name):
    capture = model(Capture())
    result = export(capture.write(tmp_path / name))
    assert_operators(capture, result)
    assert result.sql("SELECT count(*) FROM COMPUTE_TASK_INFO") == [(len(capture.kernels),)]
    assert os.path.samefile(result.report["capture"], tmp_path / name)


@pytest.mark.parametrize("spelling", [".", "./", "../{name}/"])
def test_a_relative_path(export, prof, capture, spelling):
    export(spelling.format(name=prof.name), cwd=prof)
    assert_operators(capture, Export(prof))


@pytest.mark.parametrize("elsewhere", [False, True], ids=["in place", "dest"])
def test_every_capture_below_a_directory_is_exported(export, tmp_path, elsewhere):
    places = ["PROF_1", "rank 1/PROF_1", "rank 1/更深/renamed"]
    captures = {place: model(Capture(), steps=steps) for steps, place in enumerate(places, 1)}
    for place, capture in captures.items():
        capture.write(tmp_path / "in" / place)
    (tmp_path / "in/rank 1/loop").symlink_to(tmp_path / "in")
    root = export(tmp_path / "in", dest=tmp_path / "out" if elsewhere else None).root
    for place, capture in captures.items():
        assert_operators(capture, Export(root / place))
    assert len(list(root.rglob("op_summary_*"))) == len(places)


def test_a_broken_capture_does_not_stop_its_neighbours(export, tmp_path):
    capture = model(Capture())
    for name in ("a", "b", "c"):
        capture.write(tmp_path / name)
    for path in (tmp_path / "b").glob("*/info.json*"):
        path.write_text("{")
    result = export(tmp_path, "--strict", status=1)
    assert "info.json" in result.process.stderr
    for name in ("a", "c"):
        assert_operators(capture, Export(tmp_path / name))


def test_dest_leaves_read_only_input_untouched(export, prof, capture, tmp_path):
    paths = [prof, *prof.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    before = {path: path.stat().st_mtime_ns for path in paths}
    try:
        result = export(prof, dest=tmp_path / "new/报告 here")
    finally:
        for path in paths:
            path.chmod(0o755)
    assert_operators(capture, result)
    assert result.path("msprof", "db")
    assert {path: path.stat().st_mtime_ns for path in [prof, *prof.rglob("*")]} == before


def test_a_second_export_keeps_the_first_and_says_so(export, prof, capture):
    first = export(prof)
    stamp = first.report["stamp"]
    before = {path: data for path, data in snapshot(prof).items() if path.name != "export_report.json"}
    second = export(prof)
    assert second.report["stamp"] > stamp
    assert before.items() <= snapshot(prof).items()
    assert "older" in second.process.stdout.lower()
    assert "older" not in first.process.stdout.lower().replace(str(prof).lower(), "")
    assert_operators(capture, second)
    assert_sound(second)


@pytest.mark.parametrize("name", ["mindstudio_profiler_output/task_time_{}.csv", "msprof_{}.db"])
def test_a_taken_name_moves_the_export_to_the_next_free_second(export, prof, capture, name):
    now = int(time.time())
    *taken, free = (time.strftime("%Y%m%d%H%M%S", time.gmtime(now + second)) for second in range(-1, 90))
    (prof / "mindstudio_profiler_output").mkdir()
    for stamp in taken:
        (prof / name.format(stamp)).write_text("mine")
    result = export(prof, env=os.environ | {"TZ": "UTC"})
    assert (result.report["stamp"], result.path("op_summary").name) == (free, f"op_summary_{free}.csv")
    assert {(prof / name.format(stamp)).read_text() for stamp in taken} == {"mine"}


def test_exports_at_the_same_time_each_get_their_own_names(build, prof, capture):
    command = [build / "bin/msprof", "--export=on", f"--output={prof}"]
    processes = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(4)]
    assert [process.wait(60) for process in processes] == [0] * 4
    assert [len(list(prof.rglob(f"{kind}_{STAMP}.*"))) for kind in ("op_summary", "msprof")] == [4, 8]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--export=on"], "--output"),
        (["--export=on", "--output=.", "--type=xml"], "xml"),
        (["--export=on", "--output=.", "--colour"], "--colour"),
        (["--export=maybe", "--output=."], "maybe"),
        (["--export=on", "--output=.", "--type=db", "--no-db"], "--no-db"),
    ],
)
def test_wrong_usage_exits_2_and_writes_nothing(build, prof, capture, arguments, named):
    before = snapshot(prof)
    process = subprocess.run(
        [build / "bin/msprof", *arguments], cwd=prof, capture_output=True, text=True, check=False
    )
    assert (process.returncode, process.stdout) == (2, "")
    assert named in process.stderr
    assert snapshot(prof) == before


@pytest.mark.parametrize("name", ["missing", "empty", "file"])
def test_no_capture_exits_1_and_names_the_path(export, tmp_path, name):
    (tmp_path / "empty").mkdir()
    (tmp_path / "file").touch()
    assert str(tmp_path / name) in export(tmp_path / name, status=1).process.stderr
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["empty", "file"]


def test_an_unwritable_dest_exits_1_and_names_it(export, prof, capture, tmp_path):
    (tmp_path / "file").touch()
    assert str(tmp_path / "file") in export(prof, dest=tmp_path / "file/below", status=1).process.stderr


@pytest.mark.parametrize("limit", [100, 20_000, 1_000_000])
@pytest.mark.parametrize("flag", ["--type=text", "--type=db", "--no-db"])
def test_a_full_disk_exits_1_and_leaves_no_partial_file(export, large, tmp_path, flag, limit):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    result = export(large[0], flag, dest=tmp_path, status=1, preexec_fn=limit_file_size)
    assert str(tmp_path) in result.process.stderr
    assert_whole_or_absent(tmp_path, large[1])
    left = {path for path in tmp_path.rglob("*") if path.is_file() and not path.match("export_report*.json")}
    assert left <= set(outputs(tmp_path).values()), "temporary files remain"


@pytest.mark.parametrize("written", [1, 1_000_000, 4_000_000])
def test_a_kill_leaves_no_partial_file_and_the_next_export_works(build, export, large, tmp_path, written):
    command = [build / "bin/msprof", "--export=on", f"--output={large[0]}", f"--dest={tmp_path}"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        wait_until_written(process, written)
        process.kill()
    assert_whole_or_absent(tmp_path, large[1])
    assert len(export(large[0], dest=tmp_path).csv("op_summary")) == 6000


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_nothing_hidden(build, large, tmp_path, ending):
    if signal.getsignal(ending) == signal.SIG_IGN:
        pytest.skip("this signal is ignored, as in a background job")

    def status():
        command = [build / "bin/msprof", "--export=on", f"--output={large[0]}", f"--dest={tmp_path}"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            wait_until_written(process, 1)
            process.send_signal(ending)
        return process.returncode

    # On a busy machine an export can end before the signal comes.
    assert any(status() == -ending for _ in range(10))
    assert list(tmp_path.glob(".*")) == []
    assert_whole_or_absent(tmp_path, large[1])


def test_long_work_shows_progress_on_a_terminal(build, large, tmp_path):
    def terminal_output():
        screen, terminal = pty.openpty()
        command = [build / "bin/msprof", "--export=on", f"--output={large[0]}", f"--dest={tmp_path}"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=terminal) as process:
            os.close(terminal)
            wait_until_written(process, 1)
            process.send_signal(signal.SIGSTOP)  # Makes the work long.
            time.sleep(0.6)
            process.send_signal(signal.SIGCONT)
        with open(screen, "rb", buffering=0) as file, suppress(OSError):  # EIO: nothing was shown.
            return file.read(4096)
        return b""

    # On a busy machine an export can end before it is stopped.
    assert any(b"%" in terminal_output() for _ in range(10))


def test_the_bytes_do_not_depend_on_the_number_of_cores(export, large, tmp_path):
    export(
        large[0], dest=tmp_path, preexec_fn=lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    )
    assert outputs(tmp_path).keys() == large[1].keys()
    assert_whole_or_absent(tmp_path, large[1])
