"""Seeds for the targets in tests/fuzz, from the tests' builders. `python3 fuzz_seeds.py DIR` writes them.

A seed is a byte that picks a way to read it, and then the data or a folder: see tests/fuzz/fuzz.h.
"""

import ast
import itertools
import re
import sys
import tempfile
from pathlib import Path
from struct import pack

import test_aicpu
import test_asys_analyze
import test_communication
import test_system_use
from fault_site import NOON, fault_lines
from job_logs import Process, as_console
from kernel_tables import as_text
from synthetic import A2, ASCEND_310B, Capture, dumps, memory, samplers
from synthetic.capture import US
from synthetic.chips import OLDER_CHIPS
from synthetic.framework import RELEASES, Framework
from synthetic.graphs import Graphs
from synthetic.older import capture_of
from synthetic.workloads import model
from test_csv_input import CLEAN, DETAILS, ROWS, UNITLESS

HERE = Path(__file__).resolve().parent
PROF = "PROF_000001_20260101000000000_SYNTHETIC"
# The parsers whose words libFuzzer is told.
WORDS = {
    "logs": ("fault/log", "fault/inputs", "analysis/doctor"),
    "csv": ("capture",),
    "metadata": ("capture",),
    "options": ("cli", "collect"),
}


def folder(files):
    return b"".join(b"\n==> %s <==\n%s" % (name.encode(), data) for name, data in files.items())


def written(write, name=PROF, sizes=False):
    """What `write` puts into a directory. Without the .done files, a slice may change its size."""
    with tempfile.TemporaryDirectory() as top:
        write(Path(top, name))
        paths = sorted(p for p in Path(top).rglob("*") if p.is_file() and (sizes or p.suffix != ".done"))
        return folder({str(path.relative_to(top)): path.read_bytes() for path in paths})


def graphs():
    capture = Graphs()
    capture.load(1, "resnet", [("conv_relu", ["conv", "relu"], (2048, 1536, 100, 0))], {7: [2]})
    for number in (1, 2):
        capture.run(1, number, [20 * US], reduces=1)
    capture.subgraph({"conv": [0, 2]})
    capture.captured_graph(48, {"add": 2}, 2)
    return capture


def marks_and_memory():
    capture = model(Capture(), steps=1)
    memory.mark(capture, b"stamp", 200 * US, 240 * US, memory.PUSHED, payload=77)
    memory.mark(capture, b"range", 300 * US, 320 * US, memory.RANGE, number=1, domain="comm")
    memory.mark(capture, b"on stream", 400 * US, 400 * US, memory.ON_STREAM, number=2)
    memory.point(capture, 2, 11, 410 * US)
    memory.op_memory(capture, "Conv", 0x1000, 1536, 200 * US, 1536, 4096)
    memory.op_memory(capture, "Conv", 0x1000, -1536, 250 * US, 0, 4096)
    memory.planned_block(capture, "Conv", "resnet", 3, 1, 4, 2560)
    memory.npu_memory(capture, 0, 500, 0, 1536)
    memory.module_memory(capture, 7, 500 * US, 1024)
    memory.copy(capture, 6000, 1)
    return capture


def with_names():
    yield from (model(capture_of(chip), steps=1) for chip in (A2, ASCEND_310B, *OLDER_CHIPS))
    yield from (case() for case in test_communication.CASES.values())
    yield from (graphs(), marks_and_memory())


def dictionaries():
    return [written(capture.write) for capture in with_names()]


def slices():
    yield from dictionaries()
    yield from (written(samplers.Samplers(chip, samples=3).write) for chip in samplers.CHIPS)
    yield written(test_system_use.write)
    yield written(test_aicpu.write)


def metadata():
    yield from slices()
    yield written(model(Capture(), steps=1).write, sizes=True)


def framework():
    for release in RELEASES:
        run = Framework(release)
        run.op("ProfilerStep#1", 100 * US, 1500 * US)
        run.op("aten::add", 200 * US, 300 * US, sequence=4, shapes="2,3;4", stack="a.py(1): f;b.py(2): g")
        run.op("AddBackward0", 400 * US, 500 * US, sequence=4, forward=1)
        run.kernel("Add", 250 * US)
        run.kernel("Mul", 450 * US)
        for time, name in ((150, "a.py(1): f"), (160, "Linear######7"), (350, None), (360, None)):
            run.python(time * US, name)
        run.memory(210 * US, 0x1000, 512, 512)
        run.memory(410 * US, 0x1000, -512, 0)
        run.collect_garbage(600 * US, 700 * US)
        yield written(run.write, "node_1_20260101000000000_ascend_pt")


def texts_in(pattern):
    """The long strings of those tests, with a number for each of an f-string's gaps."""
    for path in sorted(HERE.glob(pattern)):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            parts = node.values if isinstance(node, ast.JoinedStr) else [node]
            text = "".join(p.value if isinstance(getattr(p, "value", 0), str) else "1" for p in parts)
            if len(text) > 40:
                yield text


def logs():
    first, second = Process(), Process(4001, card=1, skew=3)
    yield folder(
        {
            f"node0/plog/{first.name}": (first.joins(0, 0, 2, "192.0.2.1") + first.faults(9)).encode(),
            f"node1/plog/{second.name}": (
                second.joins(0, 1, 2, "192.0.2.2") + second.times_out(1845)
            ).encode(),
            "console.txt": as_console(first.faults(9)).encode(),
        }
    )
    yield folder({"a.log": fault_lines(100, NOON, dump="exception_info.2.7.20250304120000000").encode()})
    texts = [*texts_in("test_explain_*.py"), *texts_in("test_doctor.py")]
    for at in range(0, len(texts), 12):
        lines = (first.error(1, text) if at % 24 else text + "\n" for text in texts[at : at + 12])
        yield folder({"a.log": (first.faults(0) + "".join(lines)).encode(errors="replace")})


def dump_files():
    with tempfile.TemporaryDirectory() as top:
        for kind in range(0, 44, 2):
            tensors = [
                dumps.Tensor(bytes(range(200, 248)), kind + index, (2, 3) if index < 2 else (), role)
                for index, role in enumerate(dumps.FIELDS)
            ]
            yield dumps.write_dump(Path(top, "dump"), tensors).read_bytes()


def traces():
    message = test_asys_analyze.message()
    return [test_asys_analyze.trace(message, message, version=version) for version in (2, 3)]


def csv():
    yield from (CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "gb18030"))
    for header, delimiter in itertools.product((DETAILS, UNITLESS), ",;\t"):
        yield as_text([header, *(row[: len(header)] for row in ROWS)], delimiter=delimiter).encode()


def options():
    """Each line is for the next of the target's three parsers."""
    lines = [
        "--export=on|--output=~|--model-id=1|--iteration-id=2|--iteration-count=2|--type=text",
        "--step=3-5|--device=1|--step-range=loop|word",
        "schedule(wait=1, warmup=2, active=3, repeat=1, skip_first=0)|0,8-11|2026-01-01 12:00:00",
        '--application=python \'a b\' "c\\""|--environment=A=1;B=2;3|--aic-metrics=Custom:0x49,0x8',
        "--from=1.5s|--to=2000ms",
        "curl -H 'Authorization: Bearer abc' --token=abcdefgh x://me:secret@host|wait=1,active=2",
        "--dynamic=on|--pid=1,2|--output=out|--storage-limit=200MB|--task-time=l1",
        "--from=1736405443881410.321",
        'A_KEY=abcdefgh run {"password": "abcdefgh"}',
        "--output=out|--sys-period=3|--sys-devices=0,1|--host-sys=cpu,mem|--host-sys-pid=1|--sys-profiling=on",
        "--step=1",
        "20260101120000",
        "--analyze=on|--output=out|--rule=communication,communication_matrix|--reports=none",
    ]
    return [line.replace("|", "\n").encode() for line in lines]


def summaries():
    """Zeros are summaries whose lists are all empty."""
    return [bytes(1024), pack("<Q", 1) * 256, (bytes(56) + pack("<Q", 2)) * 32]


BUILDERS = {
    "slices": slices,
    "metadata": metadata,
    "dictionaries": dictionaries,
    "framework": framework,
    "logs": logs,
    "dumps": dump_files,
    "traces": traces,
    "csv": csv,
    "options": options,
    "summaries": summaries,
}


def write_seeds(target, directory):
    directory.mkdir(parents=True, exist_ok=True)
    paths = []
    for way, data in enumerate(BUILDERS[target]()):
        paths.append(directory / f"seed-{way}")
        paths[-1].write_bytes(bytes([way % 256]) + data)
    return paths


def words_of(target):
    """A dictionary for libFuzzer: the short strings in the parser's source."""
    words = {"0x"}
    for path in (path for name in WORDS.get(target, ()) for path in (HERE / "../../src" / name).glob("*.c")):
        words |= set(re.findall(r'"([ !#-\[\]-~]{3,60})"', path.read_text(encoding="utf-8")))
    prefix = "\\x0a--" if target == "options" else ""
    return "".join(f'"{prefix}{word}"\n' for word in sorted(words))


if __name__ == "__main__":
    for name in BUILDERS:
        write_seeds(name, Path(sys.argv[1], name))
        Path(sys.argv[1], f"{name}.dict").write_text(words_of(name))
