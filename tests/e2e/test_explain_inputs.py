"""Files, folders, archives and pipes give one answer, however the logs were gathered."""

import bz2
import gzip
import io
import lzma
import os
import random
import tarfile
import zipfile

import pytest

from job_logs import Process, as_console, explained, faults_in, notes_of, run_explain, write

PROCESS = Process(card=5)
LOG = PROCESS.faults(100)
DEBUG = f"dfx/log/host/cann/debug/plog/{PROCESS.name}"
CHATTER = PROCESS.line("INFO", "GE", 1, "nothing of note " * 8)


def kernels(*paths, **popen):
    return [fault["kernel"] for fault in faults_in(*paths, **popen)]


def tar(members, mode="w"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


MEMBERS = {"日志/empty.log": b"", f"日志/{DEBUG}": LOG.encode(), "日志/noise": bytes(range(256)) * 9}
FORMS = {
    "text": LOG.encode(),
    "utf16": LOG.replace("\n", "\r\n").encode("utf-16"),
    "utf16be": ("\ufeff" + LOG).encode("utf-16-be"),
    "hole": bytes(5000) + b"\n" + LOG.encode(),
    "gzip": gzip.compress(LOG.encode()),
    "xz": lzma.compress(LOG.encode()),
    "bzip2": bz2.compress(LOG.encode()),
    "tar": tar(MEMBERS),
    "tgz": tar(MEMBERS, "w:gz"),
    "zip": zipped(MEMBERS),
    "stored": zipped(MEMBERS, zipfile.ZIP_STORED),
    "nested": zipped({"a.tar.gz": tar({"old.log.gz": gzip.compress(LOG.encode())}, "w:gz")}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_a_file_in_a_folder_and_from_a_pipe(tmp_path, form):
    path = write(tmp_path / "attachment", FORMS[form])
    for answer in explained(path), explained(tmp_path), explained("-", input=FORMS[form]):
        assert [(fault["kernel"], fault["chip"]) for fault in answer["faults"]] == [("Gather_1", 5)]
        assert not notes_of(answer)
    assert list(tmp_path.iterdir()) == [path]


def test_a_member_is_named_by_its_archive(tmp_path):
    path = write(tmp_path / "a.zip", zipped(MEMBERS))
    assert faults_in(path, env={**os.environ, "LC_ALL": "C"})[0]["file"] == f"{path}/日志/{DEBUG}"


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: data.decode().encode("utf-16")])
def test_a_fault_is_found_far_into_a_log(tmp_path, pack):
    path = write(tmp_path / PROCESS.name, pack((CHATTER * 9000 + LOG + CHATTER * 100).encode()))
    assert [(fault["kernel"], fault["line"]) for fault in faults_in(path)] == [("Gather_1", 9001)]


@pytest.mark.parametrize("seed", range(12))
def test_the_logs_of_a_process_meet_in_any_arrangement(tmp_path, seed):
    folders = ["", "plog", "log/run/plog", "我的 日志", "a/b/c", "errors", "2026-03-01-12-00-00/slog/host-0"]
    debug, run, console = random.Random(seed).sample(folders, 3)
    write(tmp_path / debug / PROCESS.name, LOG)
    write(tmp_path / run / PROCESS.name, PROCESS.joins(1, 13, 16, "192.0.2.7"))
    write(tmp_path / console / "train.log", "step 1\n" + LOG)
    write(tmp_path / "extra-info/data-dump/0/exception_info.2.7.20260301120140000", bytes(64))
    (fault,) = faults_in(tmp_path)
    assert (fault["kernel"], fault["rank"], fault["host"]) == ("Gather_1", 13, "192.0.2.7")


@pytest.mark.parametrize("second", ["asys_output_20260301130000000", "again", "backup/node1"])
def test_a_log_that_two_runs_gathered_counts_once(tmp_path, second):
    later = Process(pid=4100)
    write(tmp_path / "asys_output_20260301120500000" / DEBUG, LOG)
    write(tmp_path / second / DEBUG, LOG + PROCESS.faults(200, "Grown_1", task=9))
    write(
        tmp_path / f"{second}.tar.gz",
        tar({DEBUG: LOG.encode(), later.name: later.faults(300, "Add_1").encode()}, "w:gz"),
    )
    assert kernels(tmp_path) == ["Gather_1", "Grown_1", "Add_1"]


def test_time_orders_faults_whatever_the_order_of_paths(tmp_path):
    paths = [
        write(tmp_path / f"{name}/x.log", Process(pid=at).faults(at, name))
        for name, at in (("a", 90), ("b", 30))
    ]
    assert kernels(*paths) == kernels(*reversed(paths)) == kernels(tmp_path, paths[0], tmp_path) == ["b", "a"]


def test_links_are_followed_once_and_a_fifo_is_passed_by(tmp_path):
    write(tmp_path / "real" / PROCESS.name, LOG)
    gathered = tmp_path / "gathered"
    gathered.mkdir()
    (gathered / "logs").symlink_to(tmp_path / "real")
    (gathered / "loop").symlink_to(gathered)
    (gathered / "gone.log").symlink_to(tmp_path / "nowhere")
    os.mkfifo(gathered / "pipe.log")
    answer = explained(gathered)
    assert [fault["repeats"] for fault in answer["faults"]] == [0]
    assert "gone.log: cannot be read: No such file" in notes_of(answer)


def test_a_program_that_quotes_an_error_is_read_only_when_named(tmp_path):
    path = write(tmp_path / "test_errors.py", LOG)
    assert kernels(tmp_path) == []
    assert kernels(path) == kernels(tmp_path, path) == ["Gather_1"]


def test_a_cut_archive_gives_what_is_whole_and_says_so(tmp_path):
    noise = random.Random(1).randbytes(1 << 20).hex().encode()
    packed = tar({DEBUG: LOG.encode(), "z.log": noise}, "w:gz")
    answer = explained(write(tmp_path / "cut.tgz", packed[: len(packed) // 2]))
    assert [fault["kernel"] for fault in answer["faults"]] == ["Gather_1"]
    assert "damaged" in notes_of(answer)


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "No such file"), (b"\x1f\x8b\x08\0" + b"?" * 99, "damaged")]
)
def test_an_unreadable_path_is_refused_by_name(tmp_path, content, cause):
    path = write(tmp_path / "given", content) if content else tmp_path / "given"
    result = run_explain(write(tmp_path / "good.log", LOG), path, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert str(path) in result.stderr
    assert cause in result.stderr


def test_what_is_no_log_is_named(tmp_path):
    assert "neither text nor" in notes_of(explained(write(tmp_path / "screen.png", bytes(range(256)))))
    assert "msaicerr -d" in notes_of(explained(write(tmp_path / "exception_info.1.2.3", bytes(64))))
    write(tmp_path / "more.7z", b"7z\xbc\xaf\x27\x1c" + bytes(64))
    assert "more.7z" in notes_of(explained(tmp_path))


def test_endless_nesting_ends(tmp_path):
    packed = LOG.encode()
    for _ in range(8):
        packed = tar({"inner": packed})
    assert "packed too many times" in notes_of(explained(write(tmp_path / "deep.tar", packed)))


def test_a_paste_saved_twice_counts_once(tmp_path):
    for name in "error1.txt", "error2.txt", "mail/error.txt":
        write(tmp_path / name, as_console(LOG))
    assert kernels(tmp_path) == ["Gather_1"]
