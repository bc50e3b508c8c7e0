"""The vendor's old rules, and the prof_rule file."""

import json
import re
import subprocess

import pytest

from simulated import Run
from synthetic import A2, AI_CPU, ASCEND_310B, CHIPS, CUBE, MIX_CUBE, VECTOR, Capture, Tensor
from synthetic.capture import US, Counters
from synthetic.graphs import Graphs

EVENTS = {
    "mac": (0xA, 0x416, 0x49),
    "vec": (0x8, 0x12C),
    "scalar": (0x9,),
    "mte2": (0xC,),
    "bankgroup": (0x64,),
    "bank": (0x65,),
}
GROUPS = {
    "Op Summary": ["Computation", "Memory", "Operator Schedule", "Operator Processing", "Operator Metrics"],
    "Op Parallel": ["Operator Parallelism"],
    "Model Summary": ["Model Bottleneck Analysis"],
}


class Tuned(Capture):
    """Its kernels have the ratios that a test asks for, and by default are healthy."""

    def run(self, name, kind=CUBE, count=4, duration=100 * US, ratios=None, **options):
        self.ratios = ratios or {"mac": 0.9, "mte2": 0.5}
        options.setdefault("blocks", self.chip.vector_cores)
        for _ in range(count):
            self.kernel(name, kind, duration, **options)
        return self

    def _counters(self, side, cycles):
        shares = {event: share for pipe, share in self.ratios.items() for event in EVENTS[pipe]}
        return Counters(
            cycles, {event: round(cycles * shares.get(event, 0)) for event in self.group(side)[1]}
        )


def results(path):
    """Each result with its group's name, after checking the vendor's shape."""
    content = json.loads(path.read_text(encoding="utf-8"))
    assert (list(content), content["status"]) == (["status", "data"], 0)
    assert {
        key: [group["Rule Type"] for group in groups] for key, groups in content["data"].items()
    } == GROUPS
    groups = [group for groups in content["data"].values() for group in groups]
    assert all(list(group) == ["Rule Type", "Rule Description", "result"] for group in groups)
    found = [(group["Rule Type"], result) for group in groups for result in group["result"]]
    assert all(list(result) == ["Rule Subtype", "Rule Suggestion", "Tuning Data"] for _, result in found)
    return {result["Rule Suggestion"].split(".")[0]: (group, *result.values()) for group, result in found}


@pytest.fixture
def advise(export, prof):
    def run(capture):
        capture.write(prof)
        run.export = export(prof)
        return results(run.export.path("prof_rule_0", "json"))

    return run


def saving(result):
    return re.search(r"save at most (.*)\.$", result[2])[1]


@pytest.mark.parametrize("chip", CHIPS, ids=str)
def test_a_healthy_run_has_only_the_verdict(advise, chip):
    found = advise(Tuned(chip).run("good"))
    assert list(found) == ["The cube does most of the work"]
    assert found["The cube does most of the work"][3] == {
        "Cube Utilization": 400,
        "Vector Utilization": 0,
        "Scalar Utilization": 0,
        "MTE Utilization": 0,
    }
    assert "None." in advise.export.process.stdout


PIPE_CASES = [
    (
        "Cube operators are held up by their vector work",
        "Computation",
        "Cube",
        MIX_CUBE,
        {"mac": 0.25, "vec": 0.9},
        600,
    ),
    ("The cube unit is underused", "Computation", "Cube", CUBE, {"mac": 0.5}, 400),
    ("The vector unit is underused", "Computation", "Vector", VECTOR, {"vec": 0.75}, 200),
    ("Scalar code limits kernels", "Computation", "Scalar", VECTOR, {"scalar": 0.9, "vec": 0.5}, 400),
    ("Loading data limits kernels", "Memory", "", CUBE, {"mte2": 0.95, "mac": 0.85}, 120),
    ("Vector instructions limit kernels", "Memory", "", VECTOR, {"vec": 0.9, "mte2": 0.5}, 400),
]


@pytest.mark.parametrize("chip", CHIPS, ids=str)
@pytest.mark.parametrize("case", PIPE_CASES, ids=lambda case: case[0])
def test_pipe_rules_fire_on_each_chips_columns(advise, chip, case):
    title, group, subtype, kind, ratios, us = case
    kind = kind if chip.split_cores else CUBE
    result = advise(Tuned(chip).run("good").run("bad", kind, 8, ratios=ratios))[title]
    assert (result[0], result[1], result[3], saving(result)) == (group, subtype, ["bad"], f"{us} us")


def test_loading_must_limit_most_of_the_time(advise):
    assert len(advise(Tuned().run("good", count=5).run("bad", ratios={"mte2": 0.95, "mac": 0.85}))) == 1


def test_a_trifle_is_no_finding(advise):
    assert len(advise(Tuned().run("good", count=40).run("bad", count=1, ratios={"mac": 0.7}))) == 1


def test_conflicts(advise):
    capture = Tuned(metrics="ResourceConflictRatio").run("good", VECTOR, ratios={"bank": 0.03})
    found = advise(
        capture.run("bank", VECTOR, ratios={"bank": 0.2}).run("group", VECTOR, ratios={"bankgroup": 0.1})
    )
    assert found["Vector operands collide in a bank"][3] == ["bank"]
    assert found["Vector operands collide in a bank group"][3] == ["group"]
    assert saving(found["Vector operands collide in a bank"]) == "80.0 us"


def test_few_blocks(advise):
    result = advise(Tuned().run("good").run("bad", blocks=6))[
        "Cube operators have fewer blocks than there are cores"
    ]
    assert (result[3], saving(result)) == (["bad"], "300 us")


@pytest.mark.parametrize(("level", "count"), [(1, 2), (1, 3), (0, 3)])
def test_transdata_takes_three_runs(advise, level, count):
    found = advise(
        Tuned(level=level, metrics=None)
        .run("good")
        .run("trans_TransData_1", count=count, op_type="TransData")
    )
    assert ("TransData runs repeatedly" in found) == (count > 2)


def test_ai_cpu_rules(advise):
    wide = (Tensor((4,), "INT64"),)
    capture = (
        Tuned().run("good").run("short", AI_CPU, 1, 20 * US, inputs=wide).run("wide", AI_CPU, 1, inputs=wide)
    )
    found = advise(capture.run("net/StridedSliceGrad", AI_CPU, 2))
    assert found["Operators run on the AI CPU"][3] == ["net/StridedSliceGrad", "wide", "short"]
    assert found["Slow AI CPU operators have INT64 inputs"][3] == ["wide"]
    assert found["StridedSliceGrad runs on the AI CPU"][3] == ["net/StridedSliceGrad"]


def test_ai_cpu_time_beside_the_cores_is_not_serial(advise):
    capture = Tuned().run("good", count=1, start=2000 * US).run("cpu", AI_CPU, 1, stream=3, start=2070 * US)
    assert advise(capture)["AI Cores stand still while the AI CPU works"][3] == {
        "AI Core Execution Time(us)": 70,
        "AI CPU Execution Time(us)": 70,
        "Concurrent AI Core and AI CPU Execution Time(us)": 30,
    }


def test_a_wait_counts_only_while_no_stream_works(advise):
    capture = Tuned().run("long", count=1, duration=500 * US, start=2000 * US)
    for title, start in (("beside", 2010), ("hidden", 2300), ("late", 2700)):
        capture.run(title, count=1, stream=3, start=start * US)
    result = advise(capture)["Operators wait long for their turn"]
    assert (result[0], result[3], saving(result)) == ("Operator Schedule", ["late"], "200 us")


def test_workspace(advise):
    capture = Graphs(metrics=None)
    capture.load(1, "net", [("big", ["a"], (1024, 1024, 0, 2048)), ("lean", ["b"], (1024, 1024, 0, 0))])
    for title in ("big", "lean"):
        capture.kernel(title)
    result = advise(capture)["Operators need a workspace in device memory"]
    assert (result[0], result[1], result[3], saving(result)) == (
        "Operator Metrics",
        "Memory",
        ["big"],
        "10.0 us",
    )


def test_findings_are_printed_largest_first_and_names_stay_text(advise):
    title = 'a"\x1b[2J\\'
    found = advise(Tuned().run(title, ratios={"mac": 0.7}).run("slow", VECTOR, ratios={"vec": 0.1}))
    assert found["The cube unit is underused"][3] == [title]
    printed = advise.export.process.stdout
    assert "\x1b" not in printed
    assert " 1. The vector unit is underused: up to 360 us to save" in printed
    assert ". The cube unit is underused: up to 120 us to save" in printed


@pytest.mark.parametrize("chip", CHIPS, ids=str)
def test_a_rule_without_data_names_its_flag(advise, chip):
    advise(Tuned(chip, metrics=None).run("good"))
    printed = advise.export.process.stdout
    assert re.search(f"--aic-metrics={chip.default_group} to check: .*low-cube-use", printed)
    assert ("--aic-metrics=ResourceConflictRatio" in printed) == (chip is not ASCEND_310B)


@pytest.mark.parametrize(
    ("flag", "pattern"),
    [
        ("--layout=split", "device_{0}/summary/prof_rule_{0}.json"),
        ("--type=db", "mindstudio_profiler_output/prof_rule_{0}_*.json"),
    ],
)
def test_each_device_has_its_file(export, prof, flag, pattern):
    Tuned(A2, devices=(0, 3)).run("good").run("bad", device=3, ratios={"mac": 0.5}).write(prof)
    done = export(prof, flag)
    paths = [next(prof.glob(pattern.format(device))) for device in (0, 3)]
    assert ["The cube unit is underused" in results(path) for path in paths] == [False, True]
    assert [prof / title for title in done.report["advice"]] == paths
    assert "to save (device 3)" in done.process.stdout


def stats(build, path):
    command = [build / "bin/cairn", "stats", path, "--show=findings", "--json"]
    found = json.loads(subprocess.run(command, capture_output=True, text=True, check=True).stdout)
    return {finding["rule"]: finding for finding in found["findings"]}


@pytest.mark.parametrize("chip", ["310", "310p", "910", "310b", "a2", "950"])
def test_stats_agrees_with_op_summary_on_every_chip(build, tmp_path, chip):
    run = Run(build, tmp_path, chip, program=("transformer", "--steps", "1"))
    rows = run.export.csv("op_summary")

    def ratio(row, pipe):
        cell = next(row[key] for key in row if re.fullmatch(f"(ai[cv]_)?{pipe}(_exe)?_ratio", key))
        return 0 if cell == "N/A" else float(cell)

    slow = [row for row in rows if ratio(row, "mac") == 0 and 0 < ratio(row, "vec") < 0.8]
    expected = sum(float(row["Task Duration(us)"]) * (1 - ratio(row, "vec")) for row in slow)
    finding = stats(build, tmp_path)["low-vector-use"]
    assert set(finding["operators"]) == {row["Op Name"] for row in slow}
    assert finding["saving_us"] == pytest.approx(expected, rel=0.002)


@pytest.mark.parametrize("other", [False, True])
def test_scalar_code_explains_the_idle_vector_unit_of_its_own_kernels_only(advise, other):
    capture = Tuned().run("loops", VECTOR, 8, ratios={"scalar": 0.99, "vec": 0.01})
    if other:
        capture.run("thin", VECTOR, 9, ratios={"vec": 0.1})
    assert "The vector unit is underused" in advise(capture)
    assert "Scalar code limits kernels" in advise.export.process.stdout
    assert ("The vector unit is underused" in advise.export.process.stdout) == other
