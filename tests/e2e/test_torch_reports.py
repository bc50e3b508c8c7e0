"""The CSV files of `cairn torch`."""

import csv
import lzma
import random

import pytest

from reports import ns
from synthetic import memory
from synthetic.capture import US
from synthetic.communication import Communicator, wait
from torch_runs import BLOCK_FREE, FREE, MALLOC, OUTPUT, QUEUE_THREAD, Run, convert, table

MIB = 1 << 20
SHORT = ["Device_id", "Name", "Type", "Accelerator Core", "Start Time(us)", "Duration(us)", "Wait Time(us)"]


def converted(build, folder, run):
    directory = run.write(folder)
    convert(build, directory)
    return directory


def test_a_real_capture_gives_torch_npus_own_files(build, shared, tmp_path):
    real = shared / "captures/a2-pytorch"
    convert(build, real, f"--dest={tmp_path}")
    (directory,) = tmp_path.iterdir()
    with lzma.open(real / "expected-torch/kernel_details.csv.xz", "rt", newline="") as file:
        kernels = list(csv.DictReader(file))
    with (real / "expected-torch/step_trace_time.csv").open(newline="") as file:
        steps = list(csv.DictReader(file))
    # torch_npu takes these from differences of doubles, which have a grain of 0.25 us.
    slack = {
        "Wait Time(us)": 250,
        "Stage": 250,
        "Computing": 1,
        "Free": 1,
        "Start Time(us)": 1,
        "Duration(us)": 1,
    }
    for name, expected in (("kernel_details", kernels), ("step_trace_time", steps)):
        for theirs, ours in zip(expected, table(directory, name), strict=True):
            assert list(ours) == list(theirs)
            for column, value in theirs.items():
                assert ours[column] == value or abs(ns(ours[column]) - ns(value)) <= slack.get(column, 0)


@pytest.mark.parametrize(
    ("version", "rest"),
    [
        ("2.7.1.post2", ["Block Dim"]),
        (
            "2.7.1.post4",
            ["Block Num"]
            + [f"{w} {t}" for w in ("Input", "Output") for t in ("Shapes", "Data Types", "Formats")],
        ),
    ],
)
def test_level_0_has_the_short_columns_of_its_release(build, tmp_path, version, rest):
    run = Run("Level0", version)
    run.capture.kernel("Add")
    directory = converted(build, tmp_path, run)
    lines = (directory / OUTPUT / "kernel_details.csv").read_bytes().split(b"\r\n")
    assert lines[0].decode().split(",") == SHORT + rest
    assert len(lines) == 3


@pytest.mark.parametrize(
    ("level", "names"),
    [
        ("Level_none", set()),
        ("Level0", {"kernel_details", "step_trace_time", "task_time"}),
        ("Level1", {"kernel_details", "step_trace_time", "task_time", "op_statistic", "api_statistic"}),
    ],
)
def test_the_level_decides_which_reports_are_written(build, tmp_path, level, names):
    run = Run(level)
    run.capture.kernel("Add")
    assert {path.stem for path in (converted(build, tmp_path, run) / OUTPUT).glob("*.csv")} == names


def test_operators_have_their_own_and_their_childrens_time(build, tmp_path):
    run = Run()
    run.op("aten::linear", 990, 1100, shapes="2,3;3", stack="a.py(1): f;b.py(2): g")
    run.op("=aten::mm", 995, 1020)
    run.capture.kernel("MatMul", duration=20 * US)
    run.launch_at(1050)
    run.capture.kernel("Add", duration=5 * US)
    directory = converted(build, tmp_path, run)
    assert [list(row.values()) for row in table(directory, "operator_details")] == [
        [
            "aten::linear",
            "2,3;\r\n3",
            "a.py(1): f;\r\nb.py(2): g",
            "85.000",
            "110.000",
            *["5.000", "25.000"] * 2,
        ],
        ["'=aten::mm", "", "", "25.000", "25.000", *["20.000"] * 4],
    ]
    convert(build, directory, "--no-stacks")
    assert table(directory, "operator_details", "Call Stack") == [("",), ("",)]


def test_a_step_has_the_sections_that_start_in_it(build, tmp_path):
    run = Run()
    run.capture.kernel("Before")
    run.op("ProfilerStep#9", 2000, 2990)
    run.launch_at(2100)
    first = run.capture.kernel("First", start=2200 * US, duration=100 * US)
    run.launch_at(2400)
    (receive,) = Communicator(run.capture).launch("hcom_receive_", [wait(50)])
    run.op("ProfilerStep#10", 3000, 3200)
    run.launch_at(3100)
    second = run.capture.kernel("Outlasting", start=3150 * US, duration=200 * US)
    run.launch_at(3300)
    run.capture.kernel("After", start=4000 * US)
    directory = converted(build, tmp_path, run)
    assert [row["Step Id"] for row in table(directory, "kernel_details")] == ["", "9", "9", "10", ""]
    assert 2300 * US < receive.start - run.epoch < 3000 * US
    assert [[float(value) for value in row.values()] for row in table(directory, "step_trace_time")] == [
        [0, 9, 100, 50, 0, 50, 800, 900, 50, 0, (first.start - run.epoch) / US - 2000],
        [0, 10, 200, 0, 0, 0, 0, 200, 0, 0, (second.start - run.epoch) / US - 3000],
    ]


def test_an_allocation_is_named_after_who_asked_for_it(build, tmp_path):
    run = Run()
    run.capture.kernel("Add")
    run.op("aten::add", 100, 200)
    run.op("aclnnAdd", 110, 190)
    run.op("empty_tensor", 120, 130)
    run.queue(1, 150, 300, 320)
    run.memory(125, MALLOC, 16, 1536, MIB)
    run.memory(310, MALLOC, 32, 512, 2 * MIB, workspace=True, thread=QUEUE_THREAD)
    run.memory(400, FREE, 16, -1536, MIB // 2)
    run.memory(450, BLOCK_FREE, 16, -1536, MIB // 4)
    run.memory(500, MALLOC, 16, 1024, MIB)
    memory.op_memory(run.capture, "Conv", 64, MIB, 420 * US, MIB, 2 * MIB)
    memory.npu_memory(run.capture, 0, 500, 0, 3 * MIB)
    memory.npu_memory(run.capture, 1, 600, 0, 9 * MIB)
    memory.module_memory(run.capture, 7, 800 * US, MIB // 2)
    directory = converted(build, tmp_path, run)
    columns = "Name", "Size(KB)", "Duration(us)", "Active Duration(us)", "Release Total Allocated(MB)"
    assert table(directory, "operator_memory", *columns) == [
        ("aclnnAdd", "1.5", "275.000", "325.000", "0.5"),
        ("aten::add", "0.5", "", "", ""),
        ("", "1.0", "", "", ""),
        ("cann::Conv", "1024.0", "0.000", "", "0.0"),
    ]
    assert table(directory, "memory_record", "Component", "Total Allocated(MB)", "Total Reserved(MB)") == [
        ("APP", "", "3.0"),
        *[("PTA", "1.0", "8.0"), ("PTA+GE", "1.0", "8.0")],
        ("WORKSPACE", "2.0", "8.0"),
        *[("PTA", "0.5", "8.0"), ("PTA+GE", "0.5", "8.0")],
        *[("GE", "1.0", "2.0"), ("PTA+GE", "1.5", "10.0")],
        *[("PTA", "0.25", "8.0"), ("PTA+GE", "1.25", "10.0")],
        *[("PTA", "1.0", "8.0"), ("PTA+GE", "2.0", "10.0")],
    ]
    assert table(directory, "npu_module_mem", "Total Reserved(MB)", "Device") == [("0.5", "NPU:0")]


@pytest.mark.parametrize("seed", range(3))
def test_each_free_ends_the_latest_allocation_of_its_address(build, tmp_path, seed):
    chance, run = random.Random(seed), Run()
    run.op("aten::empty", 0, 1)
    live, expected = {}, []
    for time in range(10, 3000):
        pointer = chance.randrange(40)
        if pointer in live:
            block = live.pop(pointer)
            block[1] = f"{time - block[0]}.000"
            run.memory(time, FREE, pointer, -512, 0)
        else:
            live[pointer] = [time, ""]
            expected.append(live[pointer])
            run.memory(time, MALLOC, pointer, 512, 0)
    rows = table(converted(build, tmp_path, run), "operator_memory", "Allocation Time(us)", "Duration(us)")
    assert [[(ns(start) - run.epoch) // US, duration] for start, duration in rows] == expected
