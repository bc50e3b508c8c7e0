"""Communication in the reports, the timeline and the database, and --analyze."""

import itertools
import json
import os
import random
import re
import shlex
import sqlite3
import subprocess
from contextlib import closing

import pytest

from profiled import captures, msprof
from reports import Export, ns
from synthetic import A2, Capture
from synthetic.capture import US
from synthetic.communication import AIV_KERNEL, ON_CHIP, PCIE, Communicator, Step, copy, rdma, wait

MB = 1_000_000
MESH = [
    copy(10, 4 * MB, ON_CHIP, peer=0),
    wait(30),
    copy(100, 2 * MB, name="Reduce_Inline"),
    copy(40, 40 * MB, PCIE, peer=2, plane=1),
    wait(20),
    copy(100, 2 * MB),
]
ACROSS_HOSTS = [wait(10), rdma(MB), rdma(MB), rdma(), wait(200), rdma(), wait(10), copy(10, 64)]
SEND = [rdma(MB // 4), rdma(), wait(50), rdma(MB)]


def collectives(capture, **options):
    for device in capture.devices:
        world = Communicator(capture, device=device)
        capture.kernel("before", duration=150 * US, device=device)
        world.launch("hcom_allReduce_", MESH, **options)
        world.launch("hcom_allReduce_", ACROSS_HOSTS, **options)
        world.launch("hcom_send_", SEND, **options)
        capture.kernel("beside", duration=100 * US, device=device)
    return capture


def one_operator(launch):
    capture = Capture(A2, metrics=None)
    capture.kernel("before")
    launch(Communicator(capture))
    return capture


EXPANDED = [wait(5), copy(100, 2 * MB), copy(30, MB, peer=2, plane=1), wait(20)]
CASES = {
    "tasks": lambda: collectives(Capture(A2)),
    "level-0": lambda: collectives(Capture(A2, level=0)),
    "contexts": lambda: collectives(Capture(A2), contexts=True),
    "contexts-level-0": lambda: collectives(Capture(A2, level=0), contexts=True),
    "replays": lambda: one_operator(lambda c: c.launch("hcom_allReduce_", MESH, replays=2)),
    "aiv": lambda: one_operator(
        lambda c: c.launch("hcom_allGather_", [wait(5), Step("AivKernel", AIV_KERNEL, 50 * US)])
    ),
    "ai-cpu": lambda: one_operator(lambda c: c.launch_on_ai_cpu("hcom_allReduce_", EXPANDED)),
    "fused": lambda: one_operator(lambda c: c.launch_on_ai_cpu("MatmulAllReduceAicpu", EXPANDED, fused=True)),
}


def exported(export, prof, case):
    CASES[case]().write(prof)
    result = export(prof)
    assert result.process.stderr == ""
    return result


def operators(result):
    """Each communication operator's name without its group's digits, and its duration in µs."""
    rows = [row for row in result.csv("op_summary") if row["Task ID"] == "N/A"]
    return [(re.sub(r"_\d{3}_", "_", row["Op Name"]), ns(row["Task Duration(us)"]) // US) for row in rows]


def lane(result, title="Communication"):
    pids = {e["pid"] for e in result.timeline if e["name"] == "process_name" and e["args"]["name"] == title}
    return [event for event in result.timeline if event["pid"] in pids and event["ph"] == "X"]


def analyze(build, prof, *flags):
    process = msprof(build, "--analyze=on", f"--output={prof}", *flags)
    assert (process.returncode, process.stderr) == (0, "")
    return process


def analysis(prof, title):
    return json.loads((prof / f"analyze/{title}.json").read_text())


def analyzer_tables(prof):
    with closing(sqlite3.connect(prof / "analyze/communication_analyzer.db")) as db:
        names = [name for (name,) in db.execute("SELECT name FROM sqlite_master")]
        return {name: db.execute(f"SELECT * FROM {name} ORDER BY 1, 3, 4, 8").fetchall() for name in names}


@pytest.mark.parametrize(
    ("case", "durations"),
    [
        ("tasks", [272, 255, 62]),
        ("level-0", [272, 255, 62]),
        ("contexts", [305, 241, 56]),
        ("contexts-level-0", [305, 241, 56]),
    ],
)
def test_an_operator_lasts_as_long_as_its_master_tasks(export, prof, case, durations):
    result = exported(export, prof, case)
    names = ["hcom_allReduce__0_1", "hcom_allReduce__1_1", "hcom_send__2_1"]
    assert operators(result) == list(zip(names, durations, strict=True))
    assert result.sql("SELECT (endNs - startNs) / 1000 FROM COMMUNICATION_OP") == [(d,) for d in durations]
    assert result.sql("SELECT count(*) FROM COMMUNICATION_TASK_INFO JOIN TASK USING (globalTaskId)") == [
        (18,)
    ]
    assert len(lane(result)) == (3 if "level-0" in case else 21)
    if "level-0" not in case:
        statistic = [
            (r["OP Type"], r["Count"], ns(r["Total Time(us)"])) for r in result.csv("communication_statistic")
        ]
        assert statistic == [
            ("hcom_allReduce_", "2", sum(durations[:2]) * US),
            ("hcom_send_", "1", durations[2] * US),
        ]


def test_rdma_payloads_are_timed_up_to_their_acknowledgement(export, prof):
    events = lane(exported(export, prof, "contexts"))
    payloads = [e["args"] for e in events if e["name"] == "RDMASend" and e["args"]["size(Byte)"] > 4]
    expected = [
        2 * MB / 219_000,
        2 * MB / 219_000,
        MB / 4 / 54_000,
        MB / 1000,
    ]  # The last is never acknowledged.
    assert [float(args["bandwidth(GB/s)"]) for args in payloads] == pytest.approx(expected, abs=1e-6)


def test_overlap(export, prof):
    result = exported(export, prof, "tasks")
    sections = result.sql(
        "SELECT type, startNs % 10000000 / 1000, endNs % 10000000 / 1000 FROM OVERLAP_ANALYSIS"
    )
    by_kind = [[(start, end) for kind, start, end in sections if kind == wanted] for wanted in range(4)]
    assert by_kind == [
        [(1032, 1182), (1234, 1334)],
        [(1044, 1316), (1319, 1574), (1577, 1639)],
        [(1182, 1234), (1334, 1574), (1577, 1639)],
        [(1574, 1577)],
    ]
    assert len(lane(result, "Overlap Analysis")) == len(sections)


def test_rows_and_waits_do_not_depend_on_where_the_report_is_cut(export, prof):
    capture, chance = Capture(A2, metrics=None), random.Random(7)
    world = Communicator(capture)
    for _ in range(900):
        world.launch("hcom_allReduce_", [wait(chance.randint(1, 9)) for _ in range(chance.randint(1, 5))])
        if chance.random() < 0.3:
            capture.kernel("op", duration=chance.randint(1, 40) * US)
    capture.write(prof)
    rows = export(prof).csv("op_summary")
    assert len(rows) == 900 + len(capture.kernels)
    for before, row in itertools.pairwise(rows):
        gap = ns(row["Task Start Time(us)"]) - ns(before["Task Start Time(us)"])
        assert gap >= 0
        assert ns(row["Task Wait Time(us)"]) == max(gap - ns(before["Task Duration(us)"]), 0)


def test_each_replay_is_an_operator(export, prof):
    assert [name for name, _ in operators(exported(export, prof, "replays"))] == [
        f"hcom_allReduce__0_{run}" for run in (1, 2, 3)
    ]


def test_a_vector_kernel_communicates_and_does_not_compute(export, prof):
    result = exported(export, prof, "aiv")
    kernel = next(row for row in result.csv("op_summary") if row["Op Name"] == "AivKernel")
    assert (kernel["OP Type"], kernel["Task Type"]) == ("hcom_allGather_", "COMMUNICATION")
    assert result.sql("SELECT endNs - startNs FROM OVERLAP_ANALYSIS WHERE type = 0") == [(20 * US,)]


@pytest.mark.parametrize(("case", "planes"), [("ai-cpu", [0, 0, 1, 1, 1, 2]), ("fused", [0, 0, 0, 1])])
def test_tasks_that_the_ai_cpu_launches(export, prof, case, planes):
    result = exported(export, prof, case)
    assert result.sql("SELECT planeId FROM COMMUNICATION_TASK_INFO ORDER BY 1") == [(p,) for p in planes]
    assert result.sql("SELECT count(*) FROM COMMUNICATION_OP") == [(1,)]
    assert result.sql("SELECT count(*) FROM COMMUNICATION_SCHEDULE_TASK_INFO") == [(1,)]
    assert result.sql("SELECT count(*) FROM COMPUTE_TASK_INFO") == [(1,)]
    assert ("TaskLaunch 0" in [e["name"] for e in lane(result, "Ascend Hardware")]) == (case == "fused")


def test_analyze(build, prof):
    CASES["contexts"]().write(prof)
    analyze(build, prof)
    mesh, across_hosts, _, total = analysis(prof, "communication").values()
    times = list(mesh["Communication Time Info"].values())
    assert times[1:] == [0.305, 0.2, 0.05, 0.03, 0.055, 0.2, 0.1304]
    media = mesh["Communication Bandwidth Info"]
    assert list(media["HCCS"].values()) == [4, 0.2, 20, 0, {"2.0": [2, 0.2]}]
    assert list(media["PCIE"].values()) == [40, 0.04, 1000, 1, {"40.0": [1, 0.04]}]
    assert list(media["SDMA"].values()) == [44, 0.24, 183.3333, 0, {}]
    media = across_hosts["Communication Bandwidth Info"]
    assert list(media["RDMA"].values()) == [2, 0.219, 9.1324, 1, {"2.0": [1, 0.219]}]
    assert list(media["HCCS"]["Size Distribution"]) == ["6.4e-05"]
    assert total["Communication Time Info"]["Elapse Time(ms)"] == 0.602
    links = analysis(prof, "communication_matrix")["Total HCCL Operators"]
    assert {ranks: list(link.values())[:2] for ranks, link in links.items()} == {
        "0-0": ["LOCAL", 4],
        "0-1": ["HCCS", 4.000064],
        "0-2": ["PCIE", 40],
        "0-8": ["RDMA", 2.25],
    }
    assert [len(rows) for rows in analyzer_tables(prof).values()] == [3, 7, 6]


def test_analyze_writes_what_is_asked_for_and_keeps_the_other_rule(build, prof):
    CASES["tasks"]().write(prof)
    analyze(build, prof, "--rule=communication_matrix", "--type=db")
    assert [path.name for path in (prof / "analyze").iterdir()] == ["communication_analyzer.db"]
    assert list(analyzer_tables(prof)) == ["CommAnalyzerMatrix"]
    analyze(build, prof, "--rule=communication")
    assert [path.name for path in prof.glob("analyze/*.json")] == ["communication.json"]
    assert len(analyzer_tables(prof)) == 3


@pytest.mark.parametrize(
    ("make", "reason"), [(lambda: one_operator(lambda _: None), "no communication"), (CASES["level-0"], "l1")]
)
def test_analyze_says_why_there_is_nothing(build, prof, make, reason):
    make().write(prof)
    assert reason in analyze(build, prof).stdout
    assert not (prof / "analyze").exists()


@pytest.mark.parametrize(("chip", "devices"), [("a2", 4), ("a3", 2), ("950", 2), ("910", 2), ("310p", 2)])
def test_the_example_all_reduces(build, tmp_path, chip, devices):
    steps, size = 3, 4 * 32000 * 4
    example = build / "examples/transformer", f"--steps={steps}", f"--devices={devices}"
    process = msprof(build, f"--simulate={chip}", "--task-time=l1", f"--output={tmp_path}", *example)
    assert (process.returncode, process.stderr) == (0, "")
    (prof,) = captures(tmp_path)
    result = Export(prof)
    rows = [(r["Device_id"], r["OP Type"], r["Count"]) for r in result.csv("communication_statistic")]
    assert rows == [(str(device), "hcom_allReduce_", str(steps)) for device in range(devices)]
    hops = 2 * (devices - 1)
    assert len(lane(result)) == devices * steps * (1 + 3 + 3 * hops)
    analyze(build, prof)
    links = analysis(prof, "communication_matrix")["Total HCCL Operators"]
    for rank in range(devices):
        link = links[f"{rank}-{(rank - 1) % devices}"]
        assert link["Transit Size(MB)"] == steps * hops * size // devices / MB
        assert link["Transit Time(ms)"] == pytest.approx(
            steps * hops * (1000 + size / devices / 20) / 1e6, rel=0.01
        )
        assert len(analysis(prof, f"communication_device_{rank}")) == steps + 1


def test_one_iteration_of_a_graph_on_two_devices(build, export, tmp_path):
    example = build / "examples/transformer", "--steps=4", "--devices=2", "--graph"
    assert msprof(build, "--simulate", "--task-time=l1", f"--output={tmp_path}", *example).returncode == 0
    (prof,) = captures(tmp_path)
    assert len(operators(Export(prof))) == 8
    model = next(row["Model ID"] for row in Export(prof).csv("op_summary") if row["OP Type"] == "RmsNorm")
    result = export(prof, f"--model-id={model}", "--iteration-id=2", dest=tmp_path / "narrow")
    (operator,) = (row for row in result.csv("op_summary") if row["Task Type"] == "COMMUNICATION")
    steps = Export(prof).csv("step_trace")
    assert len(steps) == 8 and all(float(step["Reduce Duration(us)"]) > 0 for step in steps)
    (step,) = (step for step in steps if (step["Model ID"], step["Iteration ID"]) == (model, "2"))
    assert 0 < ns(operator["Task Duration(us)"]) <= ns(step["Reduce Duration(us)"])
    assert ns(step["BP End(us)"]) < ns(step["Reduce Start(us)"]) < ns(operator["Task Start Time(us)"])


# Where the vendor is wrong: see docs/vendor-differences.md.
VENDOR_FAULTS = {
    "tasks": ["!*OVERLAP*", "!*Overlap*:X"],
    "level-0": ["!*OVERLAP*", "!*Overlap*:X", "!db:COMMUNICATION_TASK_INFO"],
    "contexts-level-0": ["!db:COMMUNICATION_TASK_INFO"],
}


@pytest.mark.parametrize("case", CASES)
def test_both_parsers_agree(export, vendor_export, assert_same_export, prof, tmp_path, case):
    CASES[case]().write(prof)
    vendor_export(prof)
    assert_same_export(prof, export(prof, dest=tmp_path / "ours").root, *VENDOR_FAULTS.get(case, []))


def flat(value, path=()):
    if isinstance(value, dict | list | tuple):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {key: leaf for name, item in items for key, leaf in flat(item, (*path, name)).items()}
    return {path: value}


@pytest.mark.parametrize("case", [case for case in CASES if "level-0" not in case])
def test_both_analyses_agree(build, vendor_export, prof, tmp_path, case):
    command = shlex.split(os.environ.get("VENDOR_ANALYZE", ""))
    if not command:
        pytest.skip("no vendor's analysis: set VENDOR_ANALYZE")
    CASES[case]().write(prof)
    vendor_export(prof)
    subprocess.run([*command, prof], capture_output=True, check=True)
    analyze(build, prof, f"--dest={tmp_path / 'ours'}")
    theirs, ours = (
        flat([analysis(root, "communication"), analysis(root, "communication_matrix"), analyzer_tables(root)])
        for root in (prof, tmp_path / "ours")
    )
    assert ours == pytest.approx(theirs, rel=2e-16, abs=1e-9)
