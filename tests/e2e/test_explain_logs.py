"""What `cairn explain` reads from logs: every line form, however it was pasted."""

import csv
import json
import random
import re
import subprocess
import textwrap

import pytest

from conftest import SHARED

STARS = (
    "pc start: 0x12c0c0001000, current: 0x12c0c0001200, vec error info: 0, mte error info: 0x3060000f3, "
    "ifu error info: 0x1702705874280, ccu error info: 0, cube error info: 0, biu error info: 0, "
    "aic error mask: 0x6500020bd00028c, para base: 0x12c140001080"
)
DAVID = (
    "pc start: 0x100040800000, current: 0x100040800160, sc error info: 0xffff, su error info: 0xfe,0x7f, "
    "mte error info: 0x5d, vec error info: 0, cube error info: 0, l1 error info: 0, "
    "aic error mask: 0x395856, para base: 0x100040200000, mte error: 0"
)
TAIL = "[FUNC:Print][FILE:errors.cc][LINE:7]"
KERNEL = "Gather_0123456789abcdef0123456789abcdef_high_performance_10330"


def core(number=3, serial=9, code="0x800000", chip=5, unit="aivec", registers=STARS):
    return (
        f"The error from device(chipId:{chip}, dieId:1), serial number is {serial}, there is an {unit} error "
        f"exception, core id is {number}, error code = {code}, dump info: {registers}.{TAIL}"
    )


def extend(words="0x800000, 0x4000, 0"):
    return f"The extend info: errcode:({words}) errorStr: Words. fixp_error0 info: 0xf3, subErrType:4.{TAIL}"


def kernel(name=KERNEL, task=57):
    return (
        f"Aicore kernel execute failed, device_id=2, stream_id=14, report_stream_id=6, task_id={task}, "
        f"flip_num=0, fault kernel_name={name}, fault kernel info ext=none, program id=34, hash=9727.{TAIL}"
    )


def status(code="0x31", text="vector core exception"):
    return f"Kernel task happen error, retCode={code}, [{text}].{TAIL}"


def block(first, *rest, pid=71, time="09:43:29", name="EZ9999"):
    return [
        f"{name}: Inner Error!",
        f"{name}: [PID: {pid}] 2025-07-15-{time}.442.049 {first}",
        "        TraceBack (most recent call last):",
        *(f"        {line}" for line in rest),
    ]


def plog(*lines, pid=71, level="ERROR", time="09:43:29"):
    header = f"[{level}] RUNTIME({pid},python3):2025-07-15-{time}.442.049 [a.cc:1]{pid} Print:"
    return [header + line.removesuffix(TAIL) for line in lines]


WHOLE = block(core(), extend(), core(4), extend(), status(), kernel())
FACTS = ("class", "device", "chip", "die", "stream", "task", "cores", "error_code", "kernel")


def facts(fault):
    numbers = [cause["bit"] if cause.get("bit") is not None else cause["code"] for cause in fault["causes"]]
    return (*(fault[key] for key in FACTS), numbers)


@pytest.fixture
def explain(build):
    def run(source):
        if isinstance(source, list):
            source = "\n".join([*source, ""]).encode()
        is_text = isinstance(source, bytes)
        process = subprocess.run(
            [build / "bin/cairn", "explain", "--json", "-" if is_text else source],
            input=source if is_text else None,
            capture_output=True,
            timeout=60,
            check=False,
        )
        assert process.returncode in (0, 1), process.stderr
        return json.loads(process.stdout)["faults"]

    return run


def test_console_block(explain):
    [fault] = explain(WHOLE)
    assert facts(fault) == ("aivec", 2, 5, 1, 14, 57, [3, 4], "0x800000", KERNEL, [23, 78])
    assert (fault["pid"], fault["time"], fault["line"]) == (71, "2025-07-15-09:43:29.442.049", 2)


@pytest.mark.parametrize(
    ("opening", "code", "registers", "expected"),
    [
        (
            "The error from device(1), serial number is 3, there is a aicore error",
            "0x10",
            STARS,
            ("aicore", 4),
        ),
        (
            "The error from device(1), serial number is 3, there is an error of aivec",
            "0x10",
            STARS,
            ("aivec", 4),
        ),
        (
            "The error from device(chipId:0, dieId:0), serial number is 3, there is an exception of fftsplus "
            "aivector error",
            "0x10",
            STARS,
            ("aivec", 4),
        ),
        (
            "An error occurs on the device(chipId:0, dieId:0), the serial number is 3, "
            "the error is aicore error",
            "95, 271",
            DAVID,
            ("aicore", 95, 271),
        ),
        (
            "The error from device(chipId:0, dieId:0), serial number is 3. "
            "There is an aivec error exception ",
            "340",
            DAVID.replace("current: ", "current:") + ", first pc start: 0x100",
            ("aivec", 340),
        ),
    ],
)
def test_core_line_of_every_chip(explain, opening, code, registers, expected):
    [fault] = explain([f"{opening}, core id is 7, error code = {code}, dump info: {registers}."])
    assert (fault["class"], *facts(fault)[-1]) == expected
    assert (fault["cores"], fault["error_code"]) == ([7], code)


def prefixed(prefix):
    return lambda lines: [prefix + line for line in lines]


def cut_at(width):
    return lambda lines: [line[at : at + width] for line in lines for at in range(0, len(line), width)]


def wrapped_at(width):
    return lambda lines: [part for line in lines for part in textwrap.wrap(line, width)]


RAY = prefixed("\x1b[36m(Worker pid=71, ip=192.0.2.1)\x1b[0m ")
PASTES = [
    prefixed("[rank3]: "),
    prefixed("(Worker_TP2 pid=71) ERROR 07-28 04:23:42 [executor.py:962] "),
    prefixed("an unknown logger | "),
    RAY,
    lambda lines: [re.sub(r"(error|\d+,)", "\x1b[1;31m\\1\x1b[0m", line) for line in lines],
    lambda lines: ["\ufeff" + lines[0], *(line + "\r" for line in lines[1:])],
    lambda lines: [part for line in lines for part in (line + " ", "")],
    *(cut_at(width) for width in (40, 61, 80, 97, 120, 203)),
    *(wrapped_at(width) for width in (60, 80, 132)),
    lambda lines: RAY(cut_at(100)(lines)),
    lambda lines: cut_at(80)(prefixed("[rank3]: ")(lines)),
]


@pytest.mark.parametrize(
    "lines", [WHOLE, plog(core(), extend(), status(), kernel())], ids=["console", "plog"]
)
def test_pasting_changes_nothing(explain, lines):
    expected = [facts(fault) for fault in explain(lines)]
    for paste in [*PASTES, *(cut_at(width) for width in random.Random(1).sample(range(30, 250), 20))]:
        assert [facts(fault) for fault in explain(paste(lines))] == expected, paste(lines)
    assert [facts(fault) for fault in explain("\r\n".join(lines).encode("utf-16"))] == expected


@pytest.mark.parametrize("width", [40, 60, 72, 100])
def test_an_editor_may_let_a_long_word_stick_out(explain, width):
    claim = "lookup.h:37: Assertion `(0 <= row && row < this->rows_)' Row 308 is outside the table of 273!"
    lines = [f"[ASSERT] [CANN_VERSION : 8.1][TimeStamp : 0] /{'deep/' * 25}{claim}"]
    lines += block(core(code="0"), extend("0, 0, 0"), status(), kernel())
    wrapped = [part for line in lines for part in textwrap.wrap(line, width, break_long_words=False)]
    [fault], [expected] = explain(wrapped), explain(lines)
    assert (facts(fault), fault["assertion"]) == (facts(expected), claim)


def test_a_cut_paste_gives_no_wrong_cause(explain):
    text = "\n".join(block(core(), extend())).encode()
    for size in range(text.index(b"error code"), len(text), 7):
        [fault] = explain(text[:size])
        assert fault["error_code"] in (None, "0x800000")
        assert facts(fault)[-1] in ([], [23], [23, 78])


def test_a_paste_that_starts_at_the_extend_line(explain):
    [fault] = explain([extend(), status(), kernel()])
    assert (fault["class"], fault["kernel"], facts(fault)[-1]) == ("aivec", KERNEL, [23, 78])
    [fault] = explain([extend(), core(4), extend(), status()])
    assert fault["cores"] == [4]


def test_damaged_text_is_survived(explain):
    rng = random.Random(2)
    text = "\n".join(WHOLE + plog(core(), extend(), "[AIC_INFO] args(0 to 2) after execute:0x1, 0,")).encode()
    for _ in range(40):
        pieces = [
            text[at : at + rng.randrange(300)] + rng.randbytes(rng.randrange(2))
            for at in rng.choices(range(len(text)), k=60)
        ]
        assert KERNEL in [
            fault["kernel"]
            for fault in explain(
                b"x" + b"".join(pieces) + b"\n" + "\n".join(plog(core(), kernel(), pid=5)).encode()
            )
        ]


def test_interleaved_ranks(explain):
    late = block(core(chip=1, code="0"), extend("0, 0x800, 0"), kernel("Late"), pid=72, time="09:43:31")
    lines = [
        line
        for pair in zip(late, block(core(), extend(), kernel()), strict=True)
        for line in (f"[rank1]: {pair[0]}", f"[rank0]: {pair[1]}")
    ]
    found = [(fault["rank"], fault["chip"], fault["kernel"], facts(fault)[-1]) for fault in explain(lines)]
    assert found == [(0, 5, KERNEL, [23, 78]), (1, 1, "Late", [75])]


@pytest.mark.parametrize("name", ["EZ1001", "EL0004"])
def test_an_older_error_heads_the_block(explain, name):
    first, stale = explain(block("Something else.", core(), extend(), kernel(), name=name, time="01:00:00"))
    assert (first["kernel"], first["time"], first["stale"], stale["stale"]) == (KERNEL, None, False, True)


def test_blocks_that_name_their_process_afterwards(explain):
    lines = []
    for device in (0, 1):
        lines += [
            "EZ9999: Inner Error!",
            f"EZ9999: 2024-07-15-09:43:2{device}.442.049  {core(chip=device)}",
            f"[ERROR] 2024-07-15-09:43:29 (PID:{70 + device}, Device:{device}, RankID:-1) ERR01005",
        ]
    found = [(fault["pid"], fault["device"], fault["chip"]) for fault in explain(lines)]
    assert found == [(70, 0, 0), (71, 1, 1)]


def test_repeats_are_folded_and_later_faults_listed(explain):
    later = block(
        core(serial=10, registers=STARS.replace("0x12c0c", "0x12c0d")), kernel("Later", 58), time="09:44:00"
    )
    follow_up = block(
        "rtStreamSynchronize execute failed, reason=[vector core exception]", name="EE9999", time="09:45:00"
    )
    first, second = explain(WHOLE + WHOLE + later + follow_up)
    assert (first["kernel"], first["repeats"], second["kernel"]) == (KERNEL, 1, "Later")


def test_kernels_are_named_in_the_order_of_their_cores(explain):
    other = core(serial=10, registers=STARS.replace("0x12c0c", "0x12c0d"), number=8)
    faults = explain(block(core(), other, status(), kernel("A", 1), status(), kernel("B", 2)))
    assert [(fault["cores"], fault["kernel"]) for fault in faults] == [([3], "A"), ([8], "B")]


def test_the_idle_half_of_a_mixed_kernel_is_not_blamed(explain):
    [fault] = explain(
        block(core(0, 14, "0", unit="aicore", registers=DAVID), core(1, 15, "340", registers=DAVID))
    )
    assert (fault["class"], fault["cores"], fault["error_code"]) == ("aivec", [1], "340")


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["NPU function error: call aclnnAdd failed, error code is 507035"], "aivec"),
        (["aclrtSynchronizeStream(stream) failed: 507015"], "aicore"),
        (block(core(code="0"), extend("0, 0, 0"), status("0x30", "vector core timeout")), "timeout"),
        (["AI CPU kernel execution failed, device_id=0, stream_id=2, task_id=3, errorCode=0x2a."], "aicpu"),
        (block("Failed to allocate memory.", name="EL0004"), "oom"),
        (block("The wait execution of the Notify register times out.", name="EI0002"), "hccl"),
        (
            ["fftsplus task execute failed, dev_id=0, task_id=3, err_type=4[fftsplus sdma error]"],
            "sdma",
        ),
        (block("Op Equal has no binary."), "other"),
        (["Memory_Allocation_Failure(EL0004): Failed to allocate memory."], "oom"),
        (["call aclnnAdd failed, error code is 507011", *WHOLE], "aivec"),
        (["EZ9999: Inner Error!"], "other"),
    ],
)
def test_classes(explain, lines, expected):
    assert [fault["class"] for fault in explain(lines)] == [expected]


def test_ordinary_output_has_no_fault(explain):
    assert explain(["step 507015 loss 0.5", "result: 500000", *plog("retCode=0x26", level="INFO")]) == []


def test_files_of_one_process_are_joined(explain, tmp_path):
    filler = plog(*["Nothing of note."] * 3000, level="INFO")
    described = [
        "[AIC_INFO] node_name:Gather, node_type:Gather, stream_id:14, task_id:57",
        "[AIC_INFO] dev_func:te_gather",
    ]
    files = {
        "debug/plog/plog-71_1.log": filler + plog(core(), extend()),
        "debug/plog/plog-71_2.log": plog(status(), kernel()) + filler,
        "run/plog/plog-71_1.log": filler + plog(*described, level="INFO"),
        "run/plog/plog-72_1.log": plog(*["Nothing of note."], level="INFO", pid=72),
    }
    for name, lines in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("\n".join(lines))
    [fault] = explain(tmp_path)
    assert (fault["kernel"], fault["binary"], fault["cores"], fault["line"]) == (
        KERNEL,
        "te_gather",
        [3],
        3001,
    )


def test_a_fault_anywhere_in_a_long_console(explain):
    for count in range(2590, 2680, 9):
        [fault] = explain(
            ["step 1: the loss is 0.25, and all is well so far"] * count + WHOLE + ["done"] * 2000
        )
        assert (fault["kernel"], fault["cores"], fault["line"]) == (KERNEL, [3, 4], count + 2)


def test_device_log_of_2020(explain):
    record = [
        "TIME:2020-09-09-15:22:37.885.071, device_id=0, stream_id=523, task_id=2",
        "####AICORE_INFO_START: core_id=1, AI_CORE_INT=0x0",
        "AIC_ERROR=0x10",
        "PC_START=0x1000",
    ]
    [fault] = explain([f"<exception_print>{line}" for line in record])
    assert facts(fault) == ("aicore", 0, None, None, 523, 2, [1], "0x10", None, [4])


def real_reports():
    for table in (SHARED / "faults/EXPECTED.tsv", SHARED / "faults/files/EXPECTED.tsv"):
        if table.exists():
            for row in csv.DictReader(table.read_text().splitlines(), delimiter="\t"):
                yield pytest.param(table.parent / row["file"], row, id=row["file"])


@pytest.mark.parametrize(("path", "row"), list(real_reports()))
def test_real_report(explain, path, row):
    faults = explain(path)
    place = dict(part.split("=") for part in row["device"].split())
    numbers = [place.get("dev"), place.get("chip"), place.get("die"), row["stream"], row["task"]]
    assert facts(faults[0]) == (
        row["class"],
        *(int(number) if number else None for number in numbers),
        [int(number) for number in row["core_ids"].split(",")] if row["core_ids"] else None,
        row["error_code"] or None,
        row["kernel_name"] or None,
        [int(number) for number in re.findall(r"(?:bit|950 code) (\d+):", row["decoded_cause"])],
    )
    assert len(faults) == 1 + ("second fault" in row["decoded_cause"])
    if path.is_file():
        for paste in PASTES:
            lines = paste(path.read_text().splitlines())
            assert [facts(fault) for fault in explain(lines)] == [facts(fault) for fault in faults], (
                "\n".join(lines)
            )
