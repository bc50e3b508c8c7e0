"""cairn stats: its figures against the reports', the steps that it infers, and its text."""

import fcntl
import json
import math
import os
import pty
import random
import struct
import subprocess
import termios
from collections import Counter

import pytest

from reports import Export, ns
from synthetic import memory, workloads
from synthetic.capture import MEMCPY, US, VECTOR, Capture, Tensor
from synthetic.graphs import Graphs

LANES = {
    "Computing": "computing_us",
    "Communication": "communication_us",
    "Communication(Not Overlapped)": "exposed_communication_us",
    "Free": "idle_us",
}
REAL = [
    "a2-small",
    "a2-matmul",
    "a2-contexts",
    "a2-level1-2025",
    "a2-pytorch",
    "310b-level1",
    "310b-no-metrics",
]


@pytest.fixture(scope="module")
def text(build):
    def run(*words, status=0):
        command = [build / "bin/cairn", "stats", *words]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=False)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr if status else done.stdout

    return run


@pytest.fixture(scope="module")
def stats(text):
    return lambda *words: json.loads(text(*words, "--json"))


def rows_of(export, kind):
    return export.csv(kind) if export.path(kind) else []


def assert_agrees(answer, export):
    types = {(row["type"], row["core"]): row for row in answer["types"]}
    counts, totals = Counter(), Counter()
    for row in rows_of(export, "op_statistic"):
        key = row["OP Type"], row["Core Type"]
        counts[key] += int(row["Count"])
        totals[key] += float(row["Total Time(us)"])
        if len(answer["devices"]) == 1:
            assert types[key]["percent"] == pytest.approx(float(row["Ratio(%)"]), abs=0.002)
            assert types[key]["max_us"] == pytest.approx(float(row["Max Time(us)"]), abs=0.002)
    if counts:
        assert {key: row["count"] for key, row in types.items()} == counts
        assert {key: row["total_us"] for key, row in types.items()} == pytest.approx(totals, abs=0.002)
    operators = rows_of(export, "op_summary")
    assert sum(device["kernels"] for device in answer["devices"]) == len(operators)

    calls = {(row["name"], row["level"]): row for row in answer["api"]}
    expected = {(row["API Name"], row["Level"]): row for row in rows_of(export, "api_statistic")}
    assert calls.keys() == expected.keys()
    for key, row in expected.items():
        assert calls[key]["count"] == int(row["Count"])
        assert calls[key]["total_us"] == pytest.approx(float(row["Time(us)"]), abs=0.0011)

    events = export.lane("Overlap Analysis")
    for lane, key in LANES.items() if events else ():
        drawn = sum(float(event["dur"]) for event in events if event["name"] == lane)
        assert sum(device[key] for device in answer["devices"]) == pytest.approx(drawn, abs=0.01), lane


@pytest.mark.parametrize("name", REAL)
def test_real_captures_agree_with_the_reports(stats, export, shared, tmp_path, name):
    capture = next((shared / "captures" / name).rglob("host")).parent
    assert_agrees(stats(capture), export(capture, dest=tmp_path))


def test_a_real_language_model_has_three_passes(stats, shared):
    answer = stats(shared / "captures/a2-pytorch")
    assert [(s["source"], s["count"]) for s in answer["step_summary"]] == [("sequence", 3)]
    assert (answer["types"][0]["type"], answer["types"][0]["count"]) == ("MatMulV2", 675)


def test_two_devices_agree_with_the_reports(stats, export, prof):
    workloads.model(Capture(devices=(0, 1)), steps=3).write(prof)
    answer = stats(prof)
    assert_agrees(answer, export(prof))
    assert [device["device"] for device in answer["devices"]] == [0, 1]


def test_a_simulated_run_with_communication(stats, text, build, tmp_path):
    command = [build / "bin/msprof", "--simulate", f"--output={tmp_path}", "--task-time=l1"]
    subprocess.run(
        [*command, build / "examples/transformer", "--devices", "2"], capture_output=True, check=True
    )
    answer = stats(tmp_path)
    assert_agrees(answer, Export(next(tmp_path.glob("PROF_*"))))
    assert [row["count"] for row in answer["communication"]] == [20]
    assert [row["origin"] for row in answer["step_summary"]] == ["a repeating sequence of 62 kernels"] * 2
    assert answer["simulated"] is True
    assert "modelled, not measured" in text(tmp_path)


@pytest.mark.parametrize("seed", range(4))
def test_percentiles_are_nearest_ranks(stats, prof, seed):
    draw, capture, durations = random.Random(seed), Capture(), {}
    for width in (1, 2, 3):
        durations[f"{width},8"] = [
            500 * draw.randint(1, draw.choice((3, 100_000))) for _ in range(draw.choice((1, 2, 100, 257)))
        ]
        for duration in durations[f"{width},8"]:
            capture.kernel("mm", duration=duration, inputs=(Tensor((width, 8)),))
    capture.write(prof)
    answer = stats(prof)
    assert [row["count"] for row in answer["names"]] == [len(capture.kernels)]
    assert [row["total_us"] for row in answer["shapes"]] == sorted(
        (sum(values) / US for values in durations.values()), reverse=True
    )
    for row in answer["shapes"]:
        values = sorted(durations[row["input_shapes"]])
        for key, percent in {"p50_us": 50, "p90_us": 90, "p99_us": 99, "max_us": 100}.items():
            assert ns(str(row[key])) == values[math.ceil(len(values) * percent / 100) - 1]


def run_steps(capture, steps):
    """Each step is a list of names, and is waited for. Returns their durations in µs."""
    durations = []
    for names in steps:
        tasks = [capture.kernel(name, VECTOR, 20 * US, op_type=name) for name in names]
        capture.call("aclrtSynchronizeStream", (25 * len(names) + 300) * US)
        durations.append((tasks[-1].end - tasks[0].start) / US)
    return durations


STEP = ["embed", *["norm", "attend", "add"] * 4, "head"]


@pytest.mark.parametrize(
    ("before", "steps", "after"),
    [
        ([], [STEP] * 6, []),
        ([], [STEP] * 2, []),
        ([STEP[5:]], [STEP] * 6, [STEP[:4]]),
        ([["fill", "fill", "cast"]], [STEP] * 6, []),
        ([], [STEP] * 4 + [STEP[:1] + ["prefill"] * 9 + STEP[1:]] + [STEP] * 5, []),
        ([], [["a", "a", "b", "b", "b"]] * 8, []),
    ],
    ids=["whole", "two", "cut", "start-up", "one-longer", "none-runs-once"],
)
def test_steps_from_the_sequence(stats, prof, before, steps, after):
    capture = Capture()
    durations = run_steps(capture, before + steps + after)[len(before) :][: len(steps)]
    capture.write(prof)
    answer = stats(prof)
    assert answer["step_summary"][0]["origin"] == f"a repeating sequence of {len(steps[0])} kernels"
    assert [(s["step"], s["duration_us"]) for s in answer["steps"]] == list(enumerate(durations, 1))


@pytest.mark.parametrize("seed", range(4))
def test_no_steps_in_disorder_or_in_one_kernel(stats, text, prof, seed):
    capture = Capture()
    run_steps(capture, [random.Random(seed).choices([f"op{i}" for i in range(1 + 20 * seed)], k=400)])
    capture.write(prof)
    assert stats(prof)["steps"] == []
    assert "No whole step" in text(prof, "--show=steps")


def test_a_selection_keeps_the_steps_numbers(stats, prof):
    capture = Capture()
    durations = run_steps(capture, [STEP] * 6)
    capture.write(prof)
    answer = stats(prof, "--step=3")
    assert [(s["step"], s["duration_us"]) for s in answer["steps"]] == [(3, durations[2])]
    assert sum(row["count"] for row in answer["types"]) == len(STEP)
    assert answer["devices"][0]["span_us"] == durations[2]


def test_steps_from_marks(stats, prof):
    capture = Graphs()
    capture.load(1, "net")
    for number in (1, 2, 3):
        capture.run(1, number, [10 * number * US] * 2)
    capture.write(prof)
    answer = stats(prof)
    assert answer["step_summary"][0]["source"] == "marks"
    assert [s["step"] for s in answer["steps"]] == [1, 2, 3]
    assert [s["computing_us"] for s in answer["steps"]] == [20, 40, 60]


def test_steps_from_replays(stats, export, prof):
    capture = Graphs()
    capture.captured_graph(7, {"matmul": 2, "add": 1, "gelu": 1}, 5)
    capture.write(prof)
    (summary,) = stats(prof)["step_summary"]
    tasks = export(prof).csv("task_time")
    span = (ns(tasks[2]["task_stop(us)"]) - ns(tasks[0]["task_start(us)"])) / US
    assert (summary["origin"], summary["count"]) == ("replays of graph 7", 5)
    assert summary["p50_us"] == summary["p99_us"] == span


def test_graphs_that_take_turns_make_one_step(stats, prof):
    capture = Graphs()
    for model in (1, 2):
        capture.captured_graph(model, {f"a{model}": 1, f"b{model}": 1}, 0, stream=8 + model, destroy=False)
    for stream, task in [(9, 0), (9, 1), (10, 0), (10, 1)] * 4 + [(9, 0)]:
        start = capture._tick() + 30 * US
        capture._ran(stream, task, start, start + US)
    capture.write(prof)
    answer = stats(prof)
    assert answer["step_summary"][0]["origin"] == "replays of 2 graphs in turn"
    assert [step["computing_us"] for step in answer["steps"]] == [4] * 4


def test_a_replay_that_the_capture_cuts_is_no_step(stats, prof):
    capture = Graphs()
    capture.captured_graph(1, {"a": 1, "b": 1, "c": 1}, 0, destroy=False)
    for task in [1, 2] + [0, 1, 2] * 3 + [0]:
        start = capture._tick() + 30 * US
        capture._ran(9, task, start, start + (task + 1) * US)
    capture.write(prof)
    assert [step["computing_us"] for step in stats(prof)["steps"]] == [6] * 3


def test_steps_from_ranges(stats, text, prof):
    capture, durations = Capture(), []
    for number in range(1, 4):
        first = len(capture.tasks)
        durations += run_steps(capture, [["op"] * (number + 1)])
        start, end = (capture.tasks[i].enqueued - capture.clocks[None].epoch for i in (first, -1))
        memory.mark(capture, b"decode %d" % number, start - US, end + US, memory.RANGE, number=2 * number)
        memory.mark(capture, b"first", start - US, start + US, memory.RANGE, number=2 * number + 1)
    capture.write(prof)
    answer = stats(prof)
    assert answer["step_summary"][0]["origin"] == 'the mstx range "decode"'
    assert [s["duration_us"] for s in answer["steps"]] == durations
    assert [s["duration_us"] for s in stats(prof, "--step-range=first")["steps"]] == [20] * 3
    assert 'no mstx range named "decod"' in text(prof, "--step-range=decod", status=1)


def test_memory_peaks(stats, prof):
    capture = workloads.model(Capture())
    for us, size in ((1100, 1), (1200, 5), (1300, 2)):
        memory.npu_memory(capture, 0, us, size << 10, size << 20)
        memory.op_memory(capture, f"op{size}", us, size, us * US, size << 12, 8 << 12)
    capture.write(prof)
    assert [(row["of"], row["bytes"], row["operator"]) for row in stats(prof)["memory"]] == [
        ("application", (5 << 20) + (5 << 10), None),
        ("operators, reserved", 8 << 12, "op1"),
        ("operators, allocated", 5 << 12, "op5"),
    ]


def test_a_csv_gives_the_same_operators(stats, export, prof):
    workloads.model(Capture(), steps=3).write(prof)
    raw, bare = stats(prof), stats(export(prof).path("op_summary"))
    assert all(raw[key] == bare[key] != [] for key in ("types", "names", "shapes"))


def test_a_csv_without_start_times_has_no_idle_time(stats, text, tmp_path):
    path = tmp_path / "op_summary.csv"
    path.write_text("Op Name,OP Type,Task Duration(us)\n" + "a,Add,2\nb,Mul,3\n" * 4)
    (device,) = stats(path)["devices"]
    assert (device["computing_us"], device["span_us"], device["idle_us"]) == (20, None, None)
    assert "idle time is not known" in text(path)
    assert "the sum of its kernels'" in text(path)


def test_setting_up_is_told_from_idling_between_operators(stats, text, prof):
    capture = Capture()
    capture.enqueue(MEMCPY, start=2000 * US)
    for start in (91_000, 91_300):
        capture.kernel("add", duration=100 * US, start=start * US)
    capture.write(prof)
    (device,) = stats(prof)["devices"]
    assert (round(device["span_us"]), round(device["operators_span_us"])) == (89_400, 400)
    (note,) = [line for line in text(prof).splitlines() if "operators span" in line]
    assert "only 400 us, 50.0% of it idle" in note
    selection = [word for word in note.split() if word.startswith("--")]
    assert stats(prof, *selection)["devices"][0]["kernels"] == 2
    assert "operators span" not in text(prof, *selection)


def test_a_step_that_overlaps_the_next_selects_only_its_kernels(stats, prof):
    capture = Capture()
    for start in range(2000, 3000, 200):
        capture.kernel("embed", duration=20 * US, start=start * US)
        capture.kernel("matmul", duration=100 * US, start=(start + 30) * US)
        capture.kernel("sample", duration=150 * US, start=(start + 140) * US, stream=3)
    capture.write(prof)
    answer = stats(prof, "--step=2")
    assert {row["name"]: row["count"] for row in answer["names"]} == {"embed": 1, "matmul": 1, "sample": 1}
    assert [(row["step"], round(row["duration_us"])) for row in answer["steps"]] == [(2, 290)]


def test_names_stay_text_and_columns_align(stats, text, prof):
    capture, names = Capture(), ['a\x1b[2J"\\\u009b', "矩阵乘法", "plain"]
    for name in names:
        capture.kernel(name, op_type=name)
    capture.write(prof)
    assert [row["name"] for row in stats(prof)["names"]] == names
    lines = text(prof, "--show=types").splitlines()[-3:]
    assert [line.split("us  ")[-1] for line in lines] == [
        'a?[2J"\\??  AI_CORE',
        "矩阵乘法   AI_CORE",
        "plain      AI_CORE",
    ]


def on_terminal(build, columns, *words, **variables):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 50, columns, 0, 0))
    env = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | variables
    subprocess.run([build / "bin/cairn", "stats", *words], stdout=theirs, env=env, timeout=60, check=True)
    os.write(theirs, b"END")
    shown = b""
    while not shown.endswith(b"END"):
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    return shown[:-3].decode()


def test_a_terminal_gets_colour_and_names_that_fit(build, text, prof):
    capture = Capture()
    capture.kernel("front" + "x" * 100 + "back")
    capture.write(prof)
    assert "\x1b[1m" in on_terminal(build, 90, prof, "--show=names")
    plain = on_terminal(build, 90, prof, "--show=names", NO_COLOR="1")
    row = plain.splitlines()[-1]
    assert (len(row), row[-5:], "frontx" in row, "\x1b" in plain) == (90, "xback", True, False)
    piped = text(prof, "--show=names")
    assert "x" * 100 in piped
    assert "\x1b" not in piped


def test_show_and_top(stats, text, prof):
    workloads.model(Capture(level=0), steps=3).write(prof)
    answer = stats(prof, "--show=Names,api", "--top=2")
    assert (len(answer["names"]), len(answer["api"]), "types" in answer) == (2, 2, False)
    assert "top 8 of 15" in text(prof)
    assert "top " not in text(prof, "--top=all", "--show=names")
    assert "--task-time=l1" in text(prof, "--show=shapes")
    assert "--sys-hardware-mem=on" in text(prof, "--show=memory")
    assert "no section 'nmes'" in text(prof, "--show=nmes", status=2)
    assert "--top" in text(prof, "--top=0", status=2)
    assert "cairn diff" in text(prof, prof, status=2)
