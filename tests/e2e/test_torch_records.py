"""Reading FRAMEWORK: each release's records, clocks, joins and damage, as `cairn torch` shows them."""

import csv
import json
import random
import subprocess

import pytest

from synthetic.capture import PID, US
from synthetic.framework import RELEASES, Framework, tlv


class Converted:
    def __init__(self, directory, process):
        self.output, self.said = (
            directory / "ASCEND_PROFILER_OUTPUT",
            " ".join((process.stdout + process.stderr).split()),
        )
        self.events = json.loads((self.output / "trace_view.json").read_text())

    def rows(self, name):
        with (self.output / f"{name}.csv").open(newline="") as file:
            return list(csv.DictReader(file))

    def spans(self, category):
        return [event for event in self.events if event.get("cat") == category and event["ph"] == "X"]

    def arrows(self, category):
        """The names of the spans at the two ends of each."""
        names = {(e["pid"], e["tid"], e["ts"]): e["name"] for e in self.events if e["ph"] == "X"}
        ends = {}
        for event in self.events:
            if event.get("cat") == category:
                ends.setdefault(event["id"], {})[event["ph"]] = names[event["pid"], event["tid"], event["ts"]]
        return sorted((end.get("s"), end.get("f")) for end in ends.values())


@pytest.fixture
def convert(build, tmp_path):
    def run(framework, *flags, change=None, **options):
        directory = framework.write(tmp_path / f"w_{len(list(tmp_path.iterdir()))}_ascend_pt", **options)
        if change:
            change(directory)
        command = [build / "bin/cairn", "torch", directory, *flags]
        process = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
        assert 0 <= process.returncode < 99, process.stderr
        return Converted(directory, process)

    return run


def nanoseconds(event):
    return int(event["ts"].replace(".", ""))


def linear_layer(framework):
    framework.python(5 * US, "train.py(3): main")
    framework.python(8 * US, "Linear######81")
    framework.op("aten::mm", 20 * US, 30 * US, sequence=4, shapes="2,3;3,4", stack="a.py(1): f;b.py(2): g")
    framework.op("aten::linear", 10 * US, 40 * US)
    framework.python(41 * US)
    framework.python(42 * US, "Linear######82")
    framework.python(43 * US)
    framework.op("MmBackward0", 50 * US, 60 * US, thread=PID + 2, sequence=4, forward=1)
    framework.op("ProfilerStep#7", 0, 100 * US)
    framework.kernel("GEMM", 25 * US, duration=20 * US)
    framework.kernel("Bias", 35 * US, duration=3 * US)
    framework.kernel("Grad", 55 * US, duration=5 * US, thread=PID + 2)
    framework.memory(22 * US, 4096, 2048, 2048)
    framework.memory(70 * US, 4096, -2048, 0)
    framework.collect_garbage(80 * US, 90 * US)
    return framework


ARROWS = [("MmBackward0", "Grad"), ("aten::linear", "Bias"), ("aten::mm", "GEMM")]


@pytest.mark.parametrize("release", RELEASES)
def test_each_release_tells_the_same_story(convert, release):
    result = convert(linear_layer(Framework(release)))
    assert "FRAMEWORK" not in result.said
    assert result.arrows("async_npu") == ARROWS
    assert result.arrows("fwdbwd") == [("aten::mm", "MmBackward0")]
    assert result.arrows("async_task_queue") == [
        (f"Enqueue@{n}", f"Dequeue@{n}") for n in ("Bias", "GEMM", "Grad")
    ]
    assert result.spans("cpu_op")[2]["args"] == {
        "Sequence number": 4,
        "Fwd thread id": 0,
        "Input Dims": "2,3;\r\n3,4",
        "Call stack": "a.py(1): f;\r\nb.py(2): g",
    }
    assert [(e["name"], e["dur"]) for e in result.spans("python_function")] == [
        ("train.py(3): main", 38),
        ("nn.Module: Linear_0", 33),
        ("nn.Module: Linear_1", 1),
    ]
    assert [e["dur"] for e in result.spans("GC")] == [10]
    linear = result.rows("operator_details")[0]
    columns = "Host Self", "Host Total", "Device Self", "Device Total"
    assert [float(linear[f"{column} Duration(us)"]) for column in columns] == [20, 30, 3, 23]
    assert [row["Step Id"] for row in result.rows("kernel_details")] == ["7"] * 3
    (block,) = result.rows("operator_memory")
    assert (block["Name"], float(block["Size(KB)"]), float(block["Duration(us)"])) == ("aten::mm", 2, 48)


@pytest.mark.parametrize("counts", [True, False])
@pytest.mark.parametrize("has_capture", [True, False])
def test_times_are_exact_on_either_clock(convert, counts, has_capture):
    framework = Framework(counts=counts)
    framework.op("aten::add", 1500, 4000)
    if has_capture:
        framework.kernel("Add", 2000)
    (op,) = convert(framework).spans("cpu_op")
    assert (nanoseconds(op), op["dur"]) == (framework.clock.epoch + 1500, 2.5)


def test_a_killed_run_uses_the_clock_of_its_capture(convert):
    result = convert(linear_layer(Framework()), change=lambda path: (path / "profiler_info.json").unlink())
    assert result.arrows("async_npu") == ARROWS
    assert "no profiler_info.json" in result.said


def test_a_short_run_is_told_from_a_whole_one(convert):
    assert "asked for 3 active steps" in convert(linear_layer(Framework()), active=3).said
    assert "active steps" not in convert(linear_layer(Framework()), active=1).said


def test_kernels_without_an_operator_are_kept_and_explained(convert):
    framework = Framework()
    framework.op("aten::add", 10 * US, 40 * US)
    framework.op("loader", 30 * US, 50 * US, thread=PID + 2)
    framework.kernel("Joined", 15 * US)
    framework.kernel("Shadowed", 35 * US)
    framework.kernel("Outside", 60 * US)
    framework.kernel("Early", None)
    framework.kernel("Direct", None, dequeued=False)
    result = convert(framework)
    assert len(result.rows("kernel_details")) == 5
    assert result.arrows("async_npu") == [("aten::add", "Joined")]
    for reason in (
        "another thread",
        "they were launched outside",
        "they were queued",
        "they were launched past",
    ):
        assert f"1 of 5, because {reason}" in result.said


def test_without_the_queue_launches_join_by_time(convert):
    framework = Framework()
    launch = framework.capture.kernel("Add").launch - framework.clock.epoch
    framework.op("aclnnAdd", launch - US, launch + US)
    framework.op("aten::add", launch - 2 * US, launch + 2 * US)
    assert convert(framework).arrows("async_npu") == [("aclnnAdd", "Add")]


def test_level_0_drops_calls_and_no_kernel(convert):
    for level in (0, 1):
        names = {event["name"] for event in convert(linear_layer(Framework(level=level))).events}
        assert "GEMM" in names
        assert ("Node@launch" in names) == (level == 1)


def test_stacks_can_be_dropped(convert):
    result = convert(linear_layer(Framework()), "--no-stacks")
    assert not result.spans("python_function")
    assert not any("Call stack" in op["args"] for op in result.spans("cpu_op"))
    assert result.arrows("async_npu") == ARROWS


def test_the_order_of_records_does_not_matter(convert):
    expected = convert(linear_layer(Framework())).events
    for seed in range(3):
        framework = linear_layer(Framework())
        for records in framework.files.values():
            random.Random(seed).shuffle(records)
        assert sorted(map(json.dumps, convert(framework).events)) == sorted(map(json.dumps, expected))


def test_names_stay_text_whatever_their_bytes_and_length(convert):
    framework = Framework()
    framework.op(b'say "\xff"', 0, US, stack="x" * 300_000)
    (op,) = convert(framework).spans("cpu_op")
    assert (op["name"], len(op["args"]["Call stack"])) == ('say "\ufffd"', 300_000)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda record: bytes(len(record)), "bytes that are no records"),
        (lambda record: record[:2] + b"\xff" * 4 + record[6:], "bytes that are no records"),
        (lambda record: tlv(1, record[6:-3]), "fit no release"),
        (lambda record: record[:6] + bytes([1] * 8) + bytes([2] * 8) + record[22:], "impossible times"),
    ],
)
def test_a_damaged_record_costs_only_itself(convert, damage, cause):
    framework = Framework()
    for i in range(3000):
        framework.op(f"op{i}", 2 * i * US, (2 * i + 1) * US)
    records = framework.files["op_range"]
    records[1500], records[-1] = damage(records[1500]), records[-1][:-1]
    result = convert(framework)
    assert [op["name"] for op in result.spans("cpu_op")] == [f"op{i}" for i in range(2999) if i != 1500]
    assert cause in result.said
    assert "is cut short" in result.said


@pytest.mark.parametrize("seed", range(12))
def test_random_damage_never_costs_a_kernel(convert, seed):
    chance = random.Random(seed)
    framework = linear_layer(Framework(chance.choice(list(RELEASES))))
    for records in framework.files.values():
        data = bytearray(b"".join(records))
        for _ in range(chance.randrange(4)):
            data[chance.randrange(len(data))] = chance.randrange(256)
        records[:] = [data[: len(data) - chance.randrange(3)]]
    assert len(convert(framework).rows("kernel_details")) == 3
