"""Steps, graphs, --query, and the flags that choose a model and its iterations."""

import random
import shutil
from collections import Counter

import pytest

from profiled import captures, msprof
from reports import Export, ns
from synthetic import A2
from synthetic.capture import US
from synthetic.chips import ASCEND_310B
from synthetic.graphs import (
    ALL_REDUCE,
    BACKWARD,
    FORWARD,
    ITERATION_END,
    NO_MODEL,
    START,
    STEP_END,
    STEP_START,
    Graphs,
)

FUSIONS = [("conv_relu", ["conv", "bias", "relu"], (2048, 1536, 100, 0))]
GRAPH_KERNELS, STEP_KERNELS = 59, 62


def training(iterations=4, chip=A2, reduces=0):
    capture = Graphs(chip)
    capture.load(1, "resnet", FUSIONS, {7: [2]})
    slow = {2: 90, 3: 60}
    points = [
        capture.run(1, n, [slow.get(n, 20) * US, 200 * US], reduces=reduces) for n in range(1, iterations + 1)
    ]
    return capture, points


def query(build, directory):
    result = msprof(build, "--query=on", f"--output={directory}")
    assert result.returncode == 0, result.stderr
    lines = [
        [cell.strip() for cell in line.split("\t")] for line in result.stdout.splitlines() if "\t" in line
    ]
    rows = [dict(zip(lines[0], line, strict=True)) for line in lines[1:]]
    return {row["Model ID"]: row for row in rows if row["Dir Name"] == "device_0"}


def spans(result, capture):
    """(number, start, end) of each iteration, since the capture began."""
    ends = [(row, ns(row["Iteration End(us)"]) - capture.epoch(0)) for row in result.csv("step_trace")]
    return [(int(row["Iteration ID"]), end - ns(row["Iteration Time(us)"]), end) for row, end in ends]


@pytest.mark.parametrize(("chip", "absent"), [(A2, "0.000"), (ASCEND_310B, "N/A")], ids=["A2", "310B"])
def test_step_trace_has_each_phase(export, prof, chip, absent):
    capture, points = training(chip=chip, reduces=2)
    result = export(capture.write(prof))
    assert result.process.stderr == ""
    rows = result.csv("step_trace")
    assert spans(result, capture) == [(n, at[START], at[ITERATION_END]) for n, at in enumerate(points, 1)]
    for row, at in zip(rows, points, strict=True):
        assert ns(row["FP Start(us)"]) == capture.epoch(at[FORWARD])
        assert ns(row["FP to BP Time(us)"]) == at[BACKWARD] - at[FORWARD]
        assert ns(row["Iteration Refresh(us)"]) == 49 * US
        assert ns(row["Reduce Start(us)"]) == capture.epoch(at[ALL_REDUCE + 2])
        assert ns(row["Reduce Duration(us)"]) == US
    assert rows[0]["Data Aug Bound(us)"] == absent
    assert ns(rows[1]["Data Aug Bound(us)"]) == points[1][FORWARD] - points[0][ITERATION_END]
    categories = Counter(event.get("cat") for event in result.lane("Ascend Hardware"))
    assert (categories["Iteration Time"], categories["Reduce"], categories["GetNext Time"]) == (4, 8, 4)
    assert {event["tid"] for event in result.lane("Ascend Hardware") if "cat" not in event} == {7}
    assert result.path("step_trace", "json")


def test_fusion_op(export, prof):
    (row,) = export(training()[0].write(prof)).csv("fusion_op")
    assert list(row.values())[:5] == ["host", "resnet", "1", "conv_relu", "conv;bias;relu"]
    assert [float(size) for size in list(row.values())[5:]] == [2, 1.5, 0.097656, 0, 3.597656]


def test_any_number_of_all_reduces_has_columns(export, prof):
    result = export(training(2, reduces=100)[0].write(prof))
    assert {line.count(",") for line in result.path("step_trace").read_text().splitlines()} == {209}


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("0 1 0 1", [(0, 1), (2, 3)]),
        ("0 0 1 1", [(0, 2), (1, 3)]),
        ("0 2 3 1", [(0, 3)]),
        ("0 2 3 4 2 3 4 1 0 2 3 4 1", [(0, 3), (3, 6), (8, 11)]),
        ("0 2 2 3 4 3 4 1", [(0, 4), (4, 6)]),
        ("3 4 1 0 2 3 4 1 0 2", [(3, 6)]),
    ],
    ids=["inference", "overlapping", "no-end-point", "loop", "pipeline", "cut-at-both-ends"],
)
def test_points_make_iterations(export, prof, tags, expected):
    capture = Graphs()
    capture.kernel("op")
    for place, tag in enumerate(tags.split()):
        capture.point((100 + place) * US, int(tag))
    assert spans(export(capture.write(prof)), capture) == [
        (n, (100 + start) * US, (100 + end) * US) for n, (start, end) in enumerate(expected, 1)
    ]


@pytest.mark.parametrize("seed", range(5))
def test_any_points_give_sound_iterations(export, prof, seed):
    capture, chance = Graphs(), random.Random(seed)
    capture.kernel("op")
    tags = [0, 0, 1, 1, 2, 3, 4, 7, 10000, 10001, 20000, 20001]
    for place in range(400):
        capture.point((100 + place) * US, chance.choice(tags), model=chance.randrange(2))
    result = export(capture.write(prof))
    assert all(100 * US <= start < end for _, start, end in spans(result, capture))
    keys = [(row["Model ID"], row["Iteration ID"]) for row in result.csv("step_trace")]
    assert len(keys) == len(set(keys))
    assert "of unknown kinds, such as 7" in result.process.stdout + result.process.stderr


def marked_steps():
    capture = Graphs()
    for index in (5, 6, 7):
        task = capture.kernel(f"op{index}")
        capture.point(task.start - capture.epoch(500), STEP_START, model=NO_MODEL, index=index)
        capture.point(task.end - capture.epoch(-500), STEP_END, model=NO_MODEL, index=index)
    return capture


def test_steps_that_the_program_marks(export, build, prof):
    files = marked_steps().write(prof)
    assert query(build, prof)[str(NO_MODEL)]["Whole Iterations"] == "5-7"
    (row,) = export(files, f"--model-id={NO_MODEL}", "--iteration-id=6").csv("op_summary")
    assert row["Op Name"] == "op6"
    assert "Infer ID" not in row


def two_models():
    capture, _ = training()
    capture.load(3, "bert")
    for number in (1, 2):
        capture.run(3, number, [7 * US], trains=False)
    return capture


def test_query_lists_models_and_their_slowest_iterations(build, prof):
    two_models().write(prof)
    listed = query(build, prof)
    columns = ("Iteration Number", "Top Time Iteration", "Whole Iterations")
    assert {model: [row[column] for column in columns] for model, row in listed.items()} == {
        "1": ["4", "2,3,1,4", "1-4"],
        "3": ["2", "1,2", "1-2"],
    }
    assert not Export(prof).directory.exists()


def test_a_selection_narrows_the_reports(export, prof):
    files = two_models().write(prof)
    result = export(files, "--model-id=1", "--iteration-id=2", "--iteration-count=2")
    rows = result.csv("op_summary")
    assert [(row["Model Name"], row["Infer ID"], ns(row["Task Duration(us)"]) // US) for row in rows] == [
        ("resnet", "2", 90),
        ("resnet", "2", 200),
        ("resnet", "3", 60),
        ("resnet", "3", 200),
    ]
    assert [(row["Model Name"], row["Count"]) for row in result.csv("op_statistic")] == [("resnet", "4")]
    assert len(result.csv("task_time")) == 4
    assert {row["API Name"]: row["Count"] for row in result.csv("api_statistic")}["ModelExecute"] == "2"
    drawn = [
        event["name"] for event in result.lane("Ascend Hardware") if event.get("cat") == "Iteration Time"
    ]
    assert drawn == ["Iteration 2", "Iteration 3"]


def test_a_model_alone_gives_all_its_iterations(export, prof):
    rows = export(two_models().write(prof), "--model-id=3").csv("op_summary")
    assert [(row["Model Name"], row["Infer ID"]) for row in rows] == [("bert", "1"), ("bert", "2")]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--model-id=2", "no model 2. Its models are 1, 3"),
        ("--iteration-id=1", "needs --model-id, one of 1, 3"),
        (
            "--model-id=1 --iteration-id=9",
            "iteration 9 of model 1 does not exist on device_0. The iterations there are 1-4",
        ),
        ("--model-id=3 --iteration-id=2 --iteration-count=2", "iteration 3 of model 3 does not exist"),
    ],
)
def test_an_id_that_does_not_exist_is_refused(export, prof, flags, message):
    result = export(two_models().write(prof), *flags.split(), status=1)
    assert message in result.process.stderr
    assert not result.directory.exists()


@pytest.mark.parametrize("streams", [["stars_soc"], ["stars_soc", "ts_track"]], ids="+".join)
def test_aged_iterations(export, build, prof, tmp_path, streams):
    """A slice of the task log holds 7 iterations, and one of ts_track 6.4."""
    files = training(20)[0].write(prof, slice_bytes=28 * 64)
    for stream in streams:
        files.slices_of(stream)[0].remove()
    listed = query(build, prof)["1"]
    assert (listed["Iteration Number"], listed["Whole Iterations"]) == ("20", "9-20")
    assert len(export(files, dest=tmp_path / "all").csv("op_summary")) == 26
    refused = export(files, "--iteration-id=1", status=1)
    assert (
        "iteration 1 of model 1 is gone from device_0. The iterations that remain are 8-20"
        in refused.process.stderr
    )
    assert [row["Infer ID"] for row in export(files, "--iteration-id=12").csv("op_summary")] == ["12", "12"]


def subgraphs(level=1, many=0):
    capture = Graphs(level=level, metrics=None)
    capture.kernel("before")
    others = {"relu": [1], "pool": list(range(3, 3 + many))} if many else {}
    capture.subgraph({"conv": [0, 2], **others})
    return capture


@pytest.mark.parametrize("level", [0, 1])
def test_each_context_of_a_subgraph_has_its_operator(export, prof, level):
    result = export(subgraphs(level, many=70).write(prof))
    assert result.process.stderr == ""
    rows = result.csv("op_summary")[1:]
    assert [row["Op Name"] for row in rows] == ["conv", "relu", "conv"] + ["pool"] * 70
    assert [(int(row["Context ID"]), ns(row["Task Duration(us)"])) for row in rows] == [
        (n, (n + 1) * US) for n in range(73)
    ]
    assert {row["OP Type"] for row in rows} == ({"Conv", "Relu", "Pool"} if level else {"N/A"})
    assert [ns(row["task_time(us)"]) for row in result.csv("task_time")] == [20 * US, US], "context 0 alone"


def captured(*, again=False, level=1):
    capture = Graphs(level=level, metrics=None)
    capture.captured_graph(48, {"add": 2, "attention": 6}, 3)
    if again:
        capture.captured_graph(49, {"mul": 1}, 2)
    return capture


def test_captured_graphs_that_share_a_stream_keep_their_operators(export, prof):
    result = export(captured(again=True).write(prof))
    assert Counter(
        (row["Model ID"], row["OP Type"], row["Input Shapes"]) for row in result.csv("op_summary")
    ) == {
        ("48", "Add", '"1,16;2,16"'): 3,
        ("48", "Attention", '"1,16;2,16;3,16;4,16;5,16;6,16"'): 3,
        ("49", "Mul", '"1,16"'): 2,
    }
    assert "has no step points" in export(prof, "--model-id=48", "--iteration-id=1", status=1).process.stderr


def simulate(build, directory, chip, graph):
    ledger = directory / "ledger"
    program = build / "examples/transformer", "--steps", "3", f"--graph={graph}"
    flags = f"--simulate={chip}", "--task-time=l1", f"--output={directory}"
    result = msprof(build, *flags, *program, env={"CAIRN_SIM_LEDGER": str(ledger)})
    assert (result.returncode, result.stderr) == (0, "")
    return captures(directory)[0], [line.split() for line in ledger.read_text().splitlines()]


@pytest.mark.parametrize(
    ("chip", "graph"),
    [(chip, "static") for chip in ("310", "310p", "910", "310b", "a2", "a3", "950")]
    + [("a2", "dynamic"), ("a2", "acl"), ("950", "acl")],
)
def test_the_example_as_a_graph(build, tmp_path, chip, graph):
    capture, ledger = simulate(build, tmp_path, chip, graph)
    rows = Export(capture).csv("op_summary")
    assert Counter(row["Model ID"] for row in rows) == {
        "1": 3 * GRAPH_KERNELS,
        str(NO_MODEL): 3 * (STEP_KERNELS - GRAPH_KERNELS),
    }
    assert {row["OP State"] for row in rows if row["Model ID"] == "1"} == {graph.replace("acl", "static")}
    ran = sorted((int(line[1]), int(line[2]), int(line[5])) for line in ledger)
    read = sorted((int(row["Stream ID"]), int(row["Task ID"]), ns(row["Task Duration(us)"])) for row in rows)
    assert all(a[:2] == b[:2] and abs(a[2] - b[2]) <= 1 for a, b in zip(ran, read, strict=True))
    if graph != "acl":
        assert [row["Iteration ID"] for row in Export(capture).csv("step_trace")] == ["1", "2", "3"]
        assert len(Export(capture).csv("fusion_op")) == 2
        assert query(build, capture)["1"]["Whole Iterations"] == "1-3"


@pytest.mark.parametrize("chip", ["310", "910", "310b"])
def test_chips_that_cannot_capture_a_graph(build, tmp_path, chip):
    example = build / "examples/transformer", "--graph=acl"
    result = msprof(build, f"--simulate={chip}", f"--output={tmp_path}", *example)
    assert result.returncode == 1 and "failed with 207000" in result.stderr


@pytest.mark.parametrize("chip", ["310", "910", "a2"])
def test_one_iteration_has_no_copies_or_host_samples_of_the_others(build, export, tmp_path, chip):
    flags = f"--simulate={chip}", "--runtime-api=on", "--host-sys=mem", f"--output={tmp_path}"
    assert msprof(build, *flags, build / "examples/transformer", "--steps=40", "--graph").returncode == 0
    (prof,) = captures(tmp_path)
    whole, one = Export(prof), export(prof, "--iteration-id=20", dest=tmp_path / "one")
    assert whole.sql("SELECT * FROM MEMCPY_INFO") and whole.lane("Memory Usage", "C")
    assert not one.sql("SELECT * FROM sqlite_master WHERE name = 'MEMCPY_INFO'")
    assert len(one.csv("task_time")) == GRAPH_KERNELS + 7  # Six step points, and the model's launch.
    before, chosen = (ns(step["Iteration End(us)"]) for step in whole.csv("step_trace")[18:20])
    assert all(before <= ns(event["ts"]) <= chosen for event in one.lane("Memory Usage", "C"))


VENDOR_CASES = {
    "training": (lambda: training()[0], ()),
    "all-reduce": (lambda: training(reduces=2)[0], ("!step_trace",)),
    "marked-steps": (marked_steps, ()),
    "subgraph": (subgraphs, ()),
    "subgraph-level-0": (lambda: subgraphs(0), ()),
    "captured": (captured, ()),
    "captured-level-0": (lambda: captured(level=0), ()),
}


@pytest.mark.parametrize("case", VENDOR_CASES)
def test_both_parsers_agree(export, vendor_export, assert_same_export, prof, tmp_path, case):
    make, patterns = VENDOR_CASES[case]
    make().write(prof)
    vendor_export(prof)
    assert_same_export(prof, export(prof, dest=tmp_path / "ours").root, *patterns)


@pytest.mark.parametrize("graph", ["static", "dynamic", "acl"])
def test_both_parsers_agree_on_the_example(build, vendor_export, assert_same_export, prof, tmp_path, graph):
    capture, _ = simulate(build, tmp_path, "a2", graph)
    shutil.copytree(capture, prof, ignore=shutil.ignore_patterns("mindstudio*", "*.db"))
    vendor_export(prof)
    assert_same_export(prof, capture)
