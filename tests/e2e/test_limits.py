"""Input past a limit of docs/limits.md is refused by name, in under 256 MB."""

import gzip
import io
import lzma
import os
import struct
import subprocess
import tarfile
import zipfile

import pytest

from fault_site import NOON, fault_lines, later
from synthetic import A2
from synthetic.capture import Capture
from synthetic.dumps import Tensor, write_dump
from synthetic.framework import Framework
from synthetic.workloads import model

MIB = 1 << 20
SLICE = "run/host/data/aging.api_event.data.slice_0"
GROWS = "more than 500 times its size"
LOG = fault_lines(100, NOON).encode()


@pytest.fixture
def run(build, sanitized, tmp_path):
    """A function that gives a command's status and words, and checks its memory."""

    def run(program, *words, stdin=subprocess.DEVNULL):
        with (tmp_path / "said").open("w+", errors="replace") as said:
            peak = tmp_path / "peak"
            # A child of this large process would inherit its peak.
            command = ["time", "-f%M", "-o", peak, build / "bin" / program, *words]
            process = subprocess.run(
                command, cwd=tmp_path, stdin=stdin, stdout=said, stderr=said, timeout=300, check=False
            )
            assert sanitized or int(peak.read_text().split()[-1]) * 1024 < 256e6
            said.seek(0)
            return process.returncode, " ".join(said.read().split())

    return run


@pytest.fixture
def written(prof):
    capture = Capture(A2)
    model(capture)
    capture.write(prof)
    return prof


def header(name, size=0):
    entry = tarfile.TarInfo(name)
    entry.size = size
    return entry.tobuf(tarfile.GNU_FORMAT)


def repeated(start, piece, count):
    """A gzip file may have many members, so a bomb takes no time to make."""
    return gzip.compress(start) + gzip.compress(piece) * count


def sparse(path, size, start=b""):
    path.write_bytes(start)
    os.truncate(path, size)
    return path


def zipped(name, content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return packed.getvalue()


BOMBS = {
    "a slice": lambda: repeated(header(SLICE, 4096 * MIB), bytes(8 * MIB), 512),
    "an entry that is passed over": lambda: repeated(header("run/a.bin", 4096 * MIB), bytes(8 * MIB), 512),
    "many entries that are passed over": lambda: repeated(
        b"", header("a.bin", 8 * MIB) + bytes(8 * MIB), 512
    ),
    "empty entries": lambda: lzma.compress(header("a.bin") * 4096, preset=1) * 1024,
}


@pytest.mark.parametrize("bomb", BOMBS)
@pytest.mark.parametrize("command", ["stats", "explain"])
def test_an_archive_bomb(run, tmp_path, monkeypatch, bomb, command):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    (tmp_path / "bomb.tgz").write_bytes(BOMBS[bomb]())
    status, said = run("cairn", command, "bomb.tgz")
    assert status in (1, 2) and GROWS in said
    assert {path.name for path in tmp_path.iterdir()} == {"bomb.tgz", "said", "peak"}


@pytest.mark.parametrize("command", ["cairn explain", "cairn doctor", "msaicerr -p"])
def test_a_bomb_of_text_in_an_archive_keeps_the_fault_before_it(run, tmp_path, command):
    (tmp_path / "logs.zip").write_bytes(zipped("a.log.gz", repeated(LOG, b"a" * 8 * MIB, 4096)))
    said = run(*command.split(), "logs.zip")[1]
    assert GROWS in said
    assert "doctor" in command or "Scale_" in said


def test_a_very_repetitive_log_is_no_bomb(run, tmp_path):
    line = b"[INFO] RUNTIME(100,infer):2025-03-04-12:00:00.000.000 [a.cc:1]100 F:waiting for the stream\n"
    (tmp_path / "a.log.gz").write_bytes(repeated(b"", line * 50000, 40) + gzip.compress(LOG))
    said = run("cairn", "explain", "a.log.gz")[1]
    assert "Scale_" in said and GROWS not in said


def test_archives_within_archives(run, tmp_path):
    content = LOG
    for depth in range(1, 6):
        (tmp_path / "logs.zip").write_bytes(content := zipped("inner", content))
        assert ("Scale_" if depth <= 4 else "packed too many times") in run("cairn", "explain", "logs.zip")[1]


@pytest.mark.parametrize("command", ["stats", "explain"])
def test_layers_of_compression_that_give_nothing(run, tmp_path, command):
    nothing = gzip.compress(b"")[:10] + b"\0\0\0\xff\xff" * MIB
    layer = repeated(nothing, nothing[10:], 4096)
    (tmp_path / "twice.gz").write_bytes(layer[: 8 * MIB])
    (tmp_path / "thrice.gz").write_bytes(gzip.compress(layer, 1))
    assert GROWS in run("cairn", command, "twice.gz")[1]
    said = run("cairn", command, "thrice.gz")[1]
    assert GROWS in said or "nor a readable tar" in said


def test_what_was_compressed_twice_is_read(run, tmp_path, written):
    with tarfile.open(tmp_path / "once.tgz", "w:gz") as archive:
        archive.add(written, written.name)
    (tmp_path / "twice.tgz").write_bytes(gzip.compress((tmp_path / "once.tgz").read_bytes()))
    (tmp_path / "a.log.gz").write_bytes(gzip.compress(lzma.compress(LOG)))
    assert "MatMul" in run("cairn", "stats", "twice.tgz")[1]
    assert "Scale_" in run("cairn", "explain", "a.log.gz")[1]


def test_a_damaged_gzip_header_is_named(run, tmp_path):
    (tmp_path / "a.log.gz").write_bytes(b"\x1f\x8b\x07" + gzip.compress(LOG)[3:])
    assert "damaged" in run("cairn", "explain", "a.log.gz")[1]


@pytest.mark.parametrize("command", ["stats", "explain"])
@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress])
def test_an_archive_cut_in_its_first_block_is_refused(run, tmp_path, command, compress):
    (tmp_path / "cut").write_bytes(compress(header(SLICE, len(LOG)) + LOG)[:40])
    status, said = run("cairn", command, "cut")
    assert status in (1, 2) and ("damaged" in said or "nor a readable" in said) and "Unrecognized" not in said


def test_deep_folders_in_an_archive(run, tmp_path):
    (tmp_path / "deep.tar").write_bytes(header("a/" * 1900 + SLICE) + bytes(1024))
    status, said = run("msprof", "--export=on", "--output=deep.tar")
    assert status == 1 and "more than 64 deep" in said
    assert {path.name for path in tmp_path.iterdir()} == {"deep.tar", "said", "peak"}


@pytest.mark.parametrize(("depth", "expected"), [(63, "MatMul"), (64, "searched 64 deep")])
def test_deep_folders(run, tmp_path, written, depth, expected):
    folder = tmp_path / "top" / ("a/" * depth)
    folder.mkdir(parents=True)
    written.rename(folder / written.name)
    assert expected in run("cairn", "stats", "top")[1]


@pytest.mark.parametrize(("command", "expected"), [("stats", "no capture"), ("explain", "Scale_")])
def test_links_that_part_and_meet_again(run, tmp_path, command, expected):
    for level in range(35):
        (tmp_path / str(level)).mkdir()
        for name in "ab" if level < 34 else "":
            (tmp_path / str(level) / name).symlink_to(f"../{level + 1}")
    (tmp_path / "34/a.log").write_bytes(LOG)
    assert expected in run("cairn", command, "0")[1]


JSON = {
    "deep": (lambda: b"[" * 100000, "maximum parsing depth"),
    "many objects": (lambda: b'{"a":[' + b"{}," * 5000000 + b"{}]}", "200000 objects"),
    "many values": (lambda: b'{"a":[' + b'"",' * 5000000 + b"0]}", "1000000 values"),
    "long": (lambda: b" " * (64 * MIB + 1), "too large"),
}


@pytest.mark.parametrize("kind", JSON)
def test_a_captures_metadata(run, written, kind):
    make, cause = JSON[kind]
    (written / "device_0/info.json.0").write_bytes(make())
    assert cause in run("msprof", "--export=on", f"--output={written}")[1]


def test_commas_and_brackets_in_a_string_are_no_values(run, written):
    path = written / "device_0/info.json.0"
    path.write_bytes(b'{"note":"\\"' + b"[," * 1000000 + b'",' + path.read_bytes().lstrip()[1:])
    assert run("msprof", "--export=on", "--strict", f"--output={written}")[0] == 0


@pytest.fixture
def torch(tmp_path):
    framework = Framework()
    framework.op("aten::add", 1000, 2000)
    framework.write(tmp_path / "w_1_20260101000000000_ascend_pt")
    return tmp_path / "w_1_20260101000000000_ascend_pt"


@pytest.mark.parametrize("kind", JSON)
def test_pytorchs_metadata(run, torch, kind):
    make, cause = JSON[kind]
    (torch / "profiler_metadata.json").write_bytes(make())
    assert cause in run("cairn", "torch", torch)[1]


def test_a_pytorch_record_that_claims_4_gib(run, torch):
    with (torch / "FRAMEWORK/torch.op_range").open("ab") as file:
        file.write(struct.pack("<HI", 1, 0xFFFFFFFF) + bytes(100))
    assert "no whole record" in run("cairn", "torch", torch)[1]


def test_a_slice_that_claims_an_exabyte(run, written):
    done = next(written.glob("host/data/*api_event*.done"))
    done.write_text(f"filesize:{1 << 60}\n")
    status, said = run("msprof", "--export=on", "--strict", f"--output={written}")
    assert status and done.stem in said


def test_a_slice_numbered_2_to_the_60(run, written):
    first = next(written.glob("host/data/*api_event*.slice_0"))
    first.with_suffix(f".slice_{1 << 60}").write_bytes(first.read_bytes())
    status, said = run("msprof", "--export=on", "--strict", f"--output={written}")
    assert status and "missing" in said


def test_an_endless_line_costs_a_dictionary_no_other(run, written):
    (path,) = written.glob("host/data/*hash_dic.slice_0")
    names = path.read_bytes()
    with sparse(path, 300 * MIB).open("ab") as file:
        file.write(b"\n" + names)
    status, said = run("msprof", "--export=on", "--strict", f"--output={written}")
    assert status and "lines above the limit of 1 MiB" in said and "MatMul" in said


def test_an_endless_line_in_a_log(run, tmp_path):
    with sparse(tmp_path / "a.log", 300 * MIB, b"a" * 2000).open("ab") as file:
        file.write(b"\n" + LOG)
    assert "Scale_" in run("cairn", "explain", "a.log")[1]


@pytest.mark.parametrize(
    ("size", "cause"), [(1 << 60, "does not start as"), (1 << 31, "limit is 4 MiB"), (0xFFFFFFFF, "is cut")]
)
def test_a_dumps_header(run, tmp_path, size, cause):
    status, said = run("msaicerr", "-d", sparse(tmp_path / "dump", 3 << 30, struct.pack("<Q", size)))
    assert status and cause in said


def test_a_tensor_that_claims_an_exabyte(run, tmp_path):
    dump = write_dump(tmp_path / "dump", [Tensor(bytes(8), 1, (1 << 29, 1 << 29), size=1 << 60)])
    status, said = run("msaicerr", "-d", dump)
    assert status and "cut" in said


TITLES = b"Op Name,Task Duration(us)"


@pytest.mark.parametrize(
    ("start", "size", "cause"),
    [
        (TITLES + b"\n" + b"a,1\n" * 1000, (4 << 30) + 1, "limit of 4 GiB"),
        (b"a,b\n" * 1000, 3 << 30, "no row has the columns"),
        (TITLES + b",a" * 2000 + b"\n", 4026, "1024"),
    ],
    ids=["long", "no table", "wide"],
)
def test_a_csv_file(run, tmp_path, start, size, cause):
    status, said = run("cairn", "stats", sparse(tmp_path / "a.csv", size, start))
    assert status and cause in said


def test_an_endless_query(run, written):
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
        status, said = run("cairn", "sql", written, "-", stdin=endless.stdout)
    assert status == 2 and "limit of 16 MiB" in said


def test_no_kernels_is_not_no_findings(run, written):
    for path in written.glob("device_0/data/*"):
        path.unlink()
    assert "Not checked: there is no finished kernel." in run("cairn", "stats", written)[1]


def test_a_device_number_in_a_csv_file(run, tmp_path):
    (tmp_path / "a.csv").write_bytes(TITLES + b",Device_id\na,1,1024\n")
    status, said = run("cairn", "stats", "a.csv")
    assert status and "limit of 1024 devices" in said


def test_too_many_faults_in_a_log(run, tmp_path):
    (tmp_path / "a.log").write_text("".join(fault_lines(pid, later(seconds=pid)) for pid in range(1, 1100)))
    assert "too many errors to list" in run("cairn", "explain", "a.log")[1]


def test_a_long_binary_trace(run, tmp_path):
    trace = sparse(tmp_path / "schedule_tracer_a.bin", 16 * MIB + 1)
    status, said = run("asys", "analyze", "-r=trace", f"--file={trace}")
    assert status and "above 16 MiB" in said


def test_too_many_ranks_for_a_timeline(run, written):
    status, said = run("cairn", "cluster", "--trace=a.pftrace", "--ranks=0-4000000000", written)
    assert status == 2 and "64 ranks at most" in said


def test_too_many_processes(run):
    status, said = run("msprof", "--dynamic=on", "--pid=" + ",".join(str(5000000 + i) for i in range(513)))
    assert status == 2 and "up to 512" in said
