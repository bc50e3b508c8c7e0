"""asys analyze: binary traces as text, and the way to msaicerr."""

import random
import struct

import pytest

from asys_runs import asys
from faulted import fault, injected_kernel, only

START_NS = 1_709_345_142_653_636_000  # 2024-03-02 02:05:42.653636 UTC
DECIMAL, BINARY, HEX, TEXT = range(4)
LETTERS = " bBhHiIqQ"
FIELDS = [("tag", 100, TEXT, 8), ("rank", 5, DECIMAL, 4), ("at", 8, HEX, 8), ("on", 102, BINARY, 2)]
PAYLOAD = struct.pack("<8siQ2B", b"reduce", -3, 0x12C0, 5, 0)
LINE = "2024-03-02 10:05:43.653.636 op: tag[reduce], rank[-3], at[0x12c0], on[0b101, 0b0]\n"
ROOM = 64


def message(payload=PAYLOAD, ticks=50_000_000, busy=False, kind=2):
    return struct.pack(f"<QI?B2x{ROOM}s", ticks, len(payload), busy, kind, payload)


def trace(*messages, fields=FIELDS, version=3, minutes=480):
    """As the runtime's writer lays it out, with a 50 MHz counter."""
    structs = struct.pack("<I36x32sIB3x", 1, b"op", len(fields), 2)
    structs += b"".join(struct.pack("<32sBBH4x", name.encode(), *rest) for name, *rest in fields)
    data = b"".join(messages)
    head = struct.pack("<II4xIIiQQ8x", 0xD928, version, len(structs), len(data), minutes, START_NS, 50_000)
    return head + structs + struct.pack("<III4x", ROOM + 16, ROOM, len(messages)) + data


def output_files(directory):
    (output,) = directory.glob("asys_output_*")
    return {str(path.relative_to(output)): path.read_bytes() for path in output.rglob("*") if path.is_file()}


def analyze(build, directory, content, status):
    (directory / "t.bin").write_bytes(content)
    process = asys(build, directory, "analyze", "-r=trace", "--file=t.bin", status=status)
    assert (directory / "t.bin").read_bytes() == content
    return output_files(directory), process.stderr


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (trace(message(), message()), LINE * 2),
        (trace(message(ticks=10**9), version=2), LINE),
        (trace(message(), minutes=-300), LINE.replace("02 10:", "01 21:")),
        (trace(message(PAYLOAD[:12])), LINE.replace("0x12c0", "").replace("0b101, 0b0", "")),
    ],
    ids=["version 3", "version 2", "west of UTC", "short payload"],
)
def test_messages_in_the_writers_time_zone(build, tmp_path, content, text):
    assert analyze(build, tmp_path, content, 0) == ({"t.txt": text.encode()}, "")


def test_every_number_reads_back(build, tmp_path):
    chance = random.Random(6)
    for index in range(48):
        kind, base = index % 8 + 1, index % 3
        size, letter = struct.calcsize(LETTERS[kind]), LETTERS[kind]
        payload = bytes(size) + b"\xff" * size + bytes(size - 1) + b"\x80" + chance.randbytes(4 * size)
        values = ", ".join(map((str, bin, hex)[base], struct.unpack(f"<7{letter}", payload)))
        content = trace(message(payload), fields=[("v", 100 + kind, base, len(payload))])
        (tmp_path / "in").mkdir(exist_ok=True)
        (tmp_path / f"in/{index}.bin").write_bytes(content)
        (tmp_path / f"in/{index}.expected").write_text(f"{LINE[:32]}v[{values}]\n")
    asys(build, tmp_path, "analyze", "-r", "trace", "--path", "in", status=0)
    files = output_files(tmp_path)
    assert [files[f"in/{i}.txt"] for i in range(48)] == [files[f"in/{i}.expected"] for i in range(48)]


@pytest.mark.parametrize(
    ("content", "status", "said"),
    [
        (trace(message(), message(), message())[:-81], 1, "2 messages lost: the file is cut short"),
        (trace(message(kind=7), message()), 1, "1 message lost: their struct is not declared"),
        (trace(message(busy=True), message()), 0, "1 message that the process was still writing"),
        (trace(message()) + b"abc", 1, "3 bytes follow"),
    ],
    ids=["cut", "undeclared", "busy", "tail"],
)
def test_whole_messages_of_a_damaged_trace(build, tmp_path, content, status, said):
    files, errors = analyze(build, tmp_path, content, status)
    assert files == {"t.txt": LINE.encode(), "t.bin": content}
    assert said in errors


@pytest.mark.parametrize(
    ("content", "said"),
    [(b"1", "no binary trace"), (trace(version=4), "version 2 or 3"), (trace()[:100], "ends before")],
    ids=["other", "newer", "cut"],
)
def test_what_cannot_be_converted_is_named(build, tmp_path, content, said):
    files, errors = analyze(build, tmp_path, content, 1)
    assert files == {"t.bin": content}
    assert said in errors


def test_any_damage_leaves_text_or_the_original(build, tmp_path):
    chance, whole = random.Random(7), trace(message(), message())
    (tmp_path / "in").mkdir()
    for index in range(300):
        content = bytearray(whole[: chance.choice([len(whole), chance.randrange(1, len(whole))])])
        for _ in range(3):
            content[chance.randrange(len(content))] = chance.randrange(256)
        (tmp_path / f"in/{index}.bin").write_bytes(content)
    asys(build, tmp_path, "analyze", "-r=trace", "--path=in", status=1)
    files = output_files(tmp_path)
    for index in range(300):
        assert f"in/{index}.bin" in files or files[f"in/{index}.txt"].decode().count("\n") == 2


def test_a_folder_keeps_its_other_files(build, tmp_path):
    source = tmp_path / "atrace"
    (source / "event").mkdir(parents=True)
    (source / "event/a.bin").write_bytes(trace(message()))
    (source / "event/a.txt").write_text("the runtime's own")
    (source / "stackcore.bin").write_text("1")
    (tmp_path / "private").write_text("private")
    (source / "link").symlink_to(tmp_path / "private")
    process = asys(build, source, "analyze", "-r=trace", "--path=.", status=0)
    assert output_files(source) == {
        "atrace/event/a.bin.txt": LINE.encode(),
        "atrace/event/a.txt": b"the runtime's own",
        "atrace/stackcore.bin": b"1",
    }
    assert "link is a link" in process.stderr


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ("-r trace", 2, "needs --file or --path"),
        ("-r trace --file a --path b", 2, "not both"),
        ("-r trace --file absent", 1, "cannot read absent: No such file"),
        ("-r aicore_error --file a", 2, "cairn explain"),
        ("-r coredump --exe_file a --core_file b", 2, "gdb"),
    ],
)
def test_refusals_write_nothing(build, tmp_path, words, status, said):
    assert said in asys(build, tmp_path, "analyze", *words.split(), status=status).stderr
    assert not list(tmp_path.iterdir())


def test_an_ai_core_error_is_collected_and_examined(build, tmp_path):
    kernel = injected_kernel(fault(build, tmp_path, ASCEND_DUMP_SCENE="aic_err_norm_dump"))
    collected = asys(build, tmp_path, "analyze", "-r=aicore_error", "--output=first")
    bundle = only(tmp_path, "first/asys_output_*")
    given = asys(build, tmp_path, "analyze", "-r", "aicore_error", "--path", bundle, "--output", "second")
    assert collected.returncode == given.returncode > 100, collected.stderr + given.stderr
    for output in ("first", "second"):
        assert kernel in only(tmp_path, f"{output}/info_*/aicerror_0_*/info.txt").read_text()
