"""What `cairn explain` makes of an error code: causes, register details, offset, verdict and advice."""

import csv
import fcntl
import json
import os
import pty
import random
import re
import struct
import subprocess
import termios

import pytest

START = 0x124000100000
OPENING = (
    "EZ9999: The error from device(chipId:3, dieId:1), serial number is 7, there is an aivec error exception"
)
KERNEL = (
    "Aicore kernel execute failed, device_id=1, stream_id=2, report_stream_id=2, task_id=57, flip_num=0, "
    "fault kernel_name=Add_0, fault kernel info ext=none, program id=1, hash=1.\n"
)
EXCEPTION = "Kernel task happen error, retCode=0x31, [vector core exception].\n"
TIMEOUT = "Kernel task happen error, retCode=0x30, [vector core timeout].\n"

ECC_BITS = {8, 10, 13, 16, 40, 43, 44, 45, 55, 60, 64, 94, 95, 96, 109, 110, 112, 113, 123, 127, 137, 138}
ECC_BITS |= {143, 155, 170, 172, 175}
CODE_RANGES = [(0, 2), (4, 18), (32, 41), (64, 69), (71, 75), (78, 95), (128, 153), (155, 158), (160, 182)]
CODE_RANGES += [(192, 195), (256, 280), (282, 283), (286, 291), (320, 322), (326, 349), (352, 364)]
CODES = [code for first, last in CODE_RANGES for code in range(first, last + 1)]


def registers(names, values):
    return ", ".join(f"{name} error info: {values.get(name, 0):#x}" for name in names.split())


def stars(bits=(), core=4, start=START, current=START + 0x500, extend=True, fixp=(0, 0), **values):
    """The lines of a core of an A2 or A3."""
    mask = sum(1 << (bit if bit < 145 else bit + 15) for bit in bits)
    words = [f"{mask >> shift & 2**64 - 1:#x}".replace("0x0", "0") for shift in (0, 64, 128)]
    text = (
        f"{OPENING}, core id is {core}, error code = {words[0]}, dump info: pc start: {start:#x}, "
        f"current: {current:#x}, {registers('vec mte ifu ccu cube biu', values)}, "
        "aic error mask: 0x6500020bd00028c, para base: 0x12c100000000.\n"
    )
    if extend:
        text += (
            f"The extend info: errcode:({', '.join(words)}) errorStr: text. fixp_error0 info: {fixp[0]:#x}, "
            f"fixp_error1 info: {fixp[1]:#x}, fsmId:0, tslot:0, "
            "thread:0, ctxid:0, blk:0, sublk:0, subErrType:4.\n"
        )
    return text


def before_stars(mask, **values):
    return (
        "EZ9999: The error from device(0), serial number is 1, there is an aicore error, core id is 0, "
        f"error code = {mask:#x}, dump info: pc start: {START | 8 << 56:#x}, current: {START + 0xC08:#x}, "
        f"{registers('vec mte ifu ccu cube biu', values)}, aic error mask: 0x1, "
        "para base: 0x1, errorStr: text.\n"
    )


def david(codes, text="text.", su=0, **values):
    """The lines of a core of a 950."""
    listed = ", ".join(map(str, codes))
    return (
        f"{OPENING}, core id is 0, error code = {listed}, dump info: pc start: {START:#x}, "
        f"current: {START + 0x500:#x}, sc error info: 0xffff, su error info: {su:#x},0x1, "
        f"{registers('mte vec cube l1', values)}, aic error mask: 0x395856, para base: 0x1, mte error: 0.\n"
        f"The extend info: errcode:({listed}) errorStr: {text} subErrType: 0x4.\n"
    )


def arch9201(code):
    return (
        "EZ9999: The error from device(chipId:0, dieId:0), serial number is 1. "
        "There is an aicore error exception , "
        f"core id is 2, error code = {code}, dump info: pc start: {START:#x}, current:{START + 0x40:#x}, "
        f"sc error info: 0, su error info: 0,0,0,0, {registers('mte vec cube l1', {})}, aic error mask: 0x1, "
        f"para base: 0x1, first pc start: {START:#x}, first taskid: 5, first streamid: 6.\n"
    )


def explain(*words, text="", **popen):
    data = text if isinstance(text, bytes) else text.encode()
    popen.setdefault("stdout", subprocess.PIPE)
    command = [os.environ["CAIRN_BUILD"] + "/bin/cairn", "explain", *words]
    return subprocess.run(command, input=data, stderr=subprocess.PIPE, timeout=60, check=False, **popen)


def answer(text, *flags):
    process = explain(*flags, "-", text=text)
    assert process.returncode == 0, process.stderr
    return process.stdout.decode()


def first(text):
    return json.loads(answer(text, "--json"))["faults"][0]


def test_json_has_the_promised_keys_and_types():
    fault = first(stars([23], core=9) + stars([23], core=4) + EXCEPTION + KERNEL)
    expected = {"class": "aivec", "device": 1, "chip": 3, "die": 1, "stream": 2, "task": 57}
    expected |= {"cores": [4, 9], "error_code": "0x800000", "kernel": "Add_0"}
    assert {key: fault[key] for key in expected} == expected
    assert [(cause["bit"], cause["cores"]) for cause in fault["causes"]] == [(23, [4, 9])]
    assert "index out of range" in fault["advice"]


def test_what_is_unsaid_is_null():
    fault = first(TIMEOUT)
    unsaid = ["device", "chip", "die", "stream", "task", "cores", "error_code", "kernel", "offset", "rank"]
    assert [fault[key] for key in unsaid] == [None] * len(unsaid)
    assert (fault["class"], fault["causes"], fault["verdict"]) == ("timeout", [], "undecided")


def test_every_bit_has_a_meaning():
    causes = first(stars(range(176)))["causes"]
    assert [cause["bit"] for cause in causes] == list(range(176))
    assert all(cause["unit"] for cause in causes)
    assert {cause["bit"] for cause in causes if re.search("ECC|parity|CRC", cause["text"])} == ECC_BITS


def test_every_code_has_a_meaning_and_no_other():
    known = []
    for low in range(0, 400, 40):
        causes = first(david(range(low, low + 40)))["causes"]
        assert [cause["code"] for cause in causes] == list(range(low, low + 40))
        known += [cause["code"] for cause in causes if cause["unit"]]
    assert known == CODES


def test_each_cause_names_the_cores_that_have_it():
    rng = random.Random(6)
    for _ in range(10):
        cores = {core: rng.sample(range(176), rng.randint(1, 5)) for core in range(rng.randint(1, 6))}
        fault = first("".join(stars(bits, core) for core, bits in cores.items()))
        every = sorted(set().union(*cores.values()))
        expected = [(bit, [core for core, bits in cores.items() if bit in bits]) for bit in every]
        assert [(cause["bit"], cause["cores"]) for cause in fault["causes"]] == expected
        assert fault["verdict"] == "hardware" or not ECC_BITS.intersection(every)


@pytest.mark.parametrize(
    ("text", "detail"),
    [
        (stars([23], mte=0x03000001), "read, decode error"),
        (stars([23], mte=0x06000001), "write, bus error"),
        (stars([20], ifu=3 << 48 | 0x1234), "nothing is mapped at that address (0x1234)"),
        (stars([33], mte=0x1A06A), "address 0x3400"),
        (stars([62], vec=0x00100700), "address 0x200, repeat count 7"),
        (stars([21], mte=0x02000000), "Inf or NaN"),
        (david([999], text="Something new."), "Something new"),
    ],
)
def test_registers_add_detail(text, detail):
    assert detail in first(text)["causes"][0]["detail"]


@pytest.mark.parametrize(
    ("text", "offset", "exact"),
    [
        (stars([17], cube=0x100003B), 0x4EC, True),
        (stars([23], mte=0x1030000CB), 0x72C, True),
        (stars([121], ccu=1 << 23 | 2), 0x408, True),
        (stars([102], fixp=(0x10, 1)), 0x440, True),
        (stars([62], start=START - 0x100, current=START + 8, vec=0xFF000000FE), 0xF8, True),
        (stars([62], vec=0xFF000000FE), 0x500, False),
        (stars([79], ccu=0x84), 0x500, False),
        (stars([], ccu=0x84), 0x500, False),
        (stars([20], current=0x40), None, None),
        (before_stars(0x10, ccu=0x6F4FFB), 0xBEC, True),
        (david([95], mte=0x2005D), 0x174, True),
        (david([264], su=0x100), 0x400, True),
        (david([5], cube=0x110 << 32), 0x440, True),
        (david([161], l1=0x111 << 32), 0x444, True),
        (david([341], vec=(START + 0x4F0) % 2**32 << 32), 0x4F0, True),
        (arch9201(95), 0x40, False),
    ],
)
def test_offset_in_the_kernel(text, offset, exact):
    fault = first(text)
    assert (fault["offset"], fault["offset_exact"]) == (offset, exact)


ASSERTION = (
    "[ASSERT] [CANN_VERSION : 8.1][TimeStamp : 0] /a/gather.h:137: Assertion `i < n' Index 9 out of range!\n"
)
ECC_STATUS = "rtStreamSynchronize execute failed, runtime result = 507054.\n"


@pytest.mark.parametrize(
    ("text", "verdict", "summary", "advice"),
    [
        (stars([23], mte=0x03000001), "software", "global memory", "kernel's name"),
        (stars([23]), "software", "global memory", "ASCEND_DUMP_SCENE"),
        (stars([23], mte=0xCB), "hardware", "corrupt", "asys health"),
        (before_stars(1 << 23, mte=0xCB), "software", "global memory", "inputs"),
        (stars([23], mte=0x03000001) + ECC_STATUS, "hardware", "HBM", "asys health"),
        (stars([4, 60]), "hardware", "ECC error in UB", "another card"),
        (stars([17]), "software", "L0C", "racecheck"),
        (david([342]), "hardware", "ECC", "asys health"),
        (arch9201(35), "software", "end of L1", "tile sizes"),
        (arch9201(0), "undecided", "does not say", "retCode"),
        (stars() + EXCEPTION, "software", "trap", "[ASSERT]"),
        (ASSERTION + stars(), "software", "assertion", "assertion names"),
        (stars() + TIMEOUT, "undecided", "in time", "all ranks"),
        (david([0], text="timeout or trap error.") + TIMEOUT, "undecided", "in time", "all ranks"),
        (stars(), "undecided", "does not say", "retCode"),
        (stars() + ECC_STATUS.replace("507054", "507011"), "undecided", "does not say", "retCode"),
        (stars([23], mte=0x02000001) + ECC_STATUS.replace("507054", "507057"), "undecided", "memory", "peer"),
        (stars(extend=False) + EXCEPTION, "undecided", "does not say", "The extend info"),
        (EXCEPTION + KERNEL, "undecided", "does not say", "core id is"),
    ],
)
def test_verdict_and_advice(text, verdict, summary, advice):
    fault = first(text)
    assert fault["verdict"] == verdict
    assert summary in fault["summary"]
    assert advice in fault["advice"]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (
            "RuntimeError: NPU out of memory. Tried to allocate 2.00 MiB (NPU 2; 60.97 GiB total capacity)",
            "batch",
        ),
        ("Aicpu kernel execute failed, device_id=0, stream_id=2, task_id=9, errorCode=2a.", "device-*"),
        ("The error from device(0), serial number is 1. there is a sdma error, sdma channel is 0", "length"),
        (
            "The error from device(chipId:5, dieId:0), serial number is 17, hccl fftsplus task timeout "
            "occurred during task execution, "
            "stream_id:7, sq_id:7, task_id:9865, stuck notify num:3, timeout:1836.",
            "all ranks",
        ),
        (
            "EZ9999: Inner Error!\nEZ9999  Op Equal does not has any binary.\n"
            " launch failed for Equal, errno:561000.",
            "package",
        ),
    ],
)
def test_it_says_plainly_what_is_no_ai_core_error(text, advice):
    told = answer(text + "\n")
    assert "not an ai core error" in told.splitlines()[0].lower()
    assert advice in told


def test_the_text_leads_with_the_answer():
    told = answer("".join(stars([23], core, mte=0x1030000CB) for core in (4, 5, 6, 9)) + EXCEPTION + KERNEL)
    lines = told.splitlines()
    assert lines[0] == "AI Core Error on a vector core: a data move (MTE) used a bad global memory address."
    assert lines[1].startswith("This looks like software")
    for part in ("Add_0", "0x72c", "bit 23", "device 1, physical chip 3 die 1", "vector cores 4-6, 9"):
        assert part in told
    assert len(lines) < 20


def test_later_faults_are_listed_up_to_a_limit():
    text = "".join(
        stars([bit], start=START + bit * 8).replace("number is 7", f"number is {bit * 2}")
        for bit in range(1, 31)
    )
    told = answer(text)
    assert told.startswith("The first of 30 faults")
    assert re.findall(r"\(bit (\d+)\)", told) == [str(bit) for bit in range(2, 22)]
    assert "and 9 more" in told


def test_a_terminal_gets_the_same_words_within_its_width():
    text = stars([23], mte=0x03000001) + KERNEL
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 60, 0, 0))
    assert explain("-", text=text, stdout=theirs).returncode == 0
    os.write(theirs, b"\0")
    shown = b""
    while not shown.endswith(b"\0"):
        shown += os.read(ours, 65536)
    os.close(theirs)
    os.close(ours)
    assert max(map(len, shown.splitlines())) < 60
    assert shown[:-1].decode().split() == answer(text).split()


def test_odd_bytes_in_a_name_stay_text():
    text = (stars([23]) + KERNEL).encode().replace(b"Add_0", b'A"d\xffd\x07')
    assert first(text)["kernel"].startswith('A"d\ufffdd')
    assert b"\x07" not in explain("-", text=text).stdout


def test_a_text_without_a_fault():
    assert json.loads(answer("all is well\n", "--json"))["faults"] == []
    assert answer("all is well\n").startswith("No AI Core Error")


def test_command_line(tmp_path):
    assert b"--json" in explain("--help").stdout
    assert explain().returncode == 2
    assert explain("--jsn", "-").returncode == 2
    missing = explain(tmp_path / "absent.log")
    assert (missing.returncode, missing.stdout) == (1, b"")
    assert b"absent.log" in missing.stderr
    with open("/dev/full", "wb") as full:
        assert explain("-", text=stars([23]), stdout=full).returncode == 1


@pytest.mark.parametrize("folder", ["faults", "faults/files"])
def test_real_reports_have_the_labelled_causes(shared, folder):
    labels = shared / folder / "EXPECTED.tsv"
    for row in csv.DictReader(labels.read_text().splitlines(), delimiter="\t"):
        fault = json.loads(explain("--json", labels.parent / row["file"]).stdout)["faults"][0]
        label = row["decoded_cause"]
        found = [cause.get("bit", cause.get("code")) for cause in fault["causes"]]
        assert found == [int(number) for number in re.findall(r"(?:bit|code) (\d+):", label)], row["file"]
        for access in re.findall(r"\(((?:read|write), \w+ error)\)", label):
            assert fault["causes"][0]["detail"].startswith(access), row["file"]
        assert ("does not say" in fault["summary"]) == label.startswith("unknown"), row["file"]
        assert ("assertion" in fault["summary"]) == ("assertion" in label), row["file"]
