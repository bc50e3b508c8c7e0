"""The rules on a run as a whole: idle time, communication, detours, shapes, the clock and odd steps."""

import json
import random
import re
import subprocess

import pytest

from synthetic import AI_CPU, ASCEND_310B, CUBE, VECTOR, Tensor
from synthetic.capture import EVENT_RECORD, PID, US
from synthetic.communication import Communicator, copy
from synthetic.graphs import NO_MODEL, STEP_END, STEP_START, Graphs
from synthetic.workloads import at_random

MS = 1000 * US
RULES = {
    "host-bound",
    "idle-gaps",
    "needless-sync",
    "exposed-communication",
    "conversions",
    "ai-cpu-fallback",
    "idle-cores",
    "unaligned-shapes",
    "falling-frequency",
    "outlier-steps",
    "graph-fallback",
}


class Run(Graphs):
    """A program that is healthy until a test says otherwise. Queued tasks lie 3 µs apart."""

    def __init__(self, *args, metrics=None, **options):
        super().__init__(*args, metrics=metrics, **options)

    def op(self, op_type="MatMul", us=500, kind=CUBE, *, row=1024, **options):
        options.setdefault("blocks", 48)
        options.setdefault("inputs", (Tensor((128, row)),) * 2)
        name = f"aclnn{op_type}_{op_type}AiCore_{op_type}"
        return self.kernel(name, kind, us * US, op_type=op_type, **options)

    def layers(self, count=10, us=500):
        for _ in range(count):
            self.op("MatMul", us)
            self.op("Add", us // 5, VECTOR)
        return self

    def drained_at(self):
        return max((stream.free_at for stream in self._streams.values()), default=0)

    def catch_up(self):
        """The host spends the time until the device is done outside CANN."""
        self._now[PID] = max(self._now[PID], self.drained_at())

    def think(self, ns):
        self._now[PID] += ns

    def synchronize(self):
        self.call("aclrtSynchronizeStream", self.drained_at() - self._now[PID] + 5 * US)

    def replays(self, script):
        """Captures a graph of 20 kernels. `script` is given a function that replays it once."""

        def replay():
            self.catch_up()
            start = self._now[PID] + 30 * US
            for task in range(20):
                self._ran(9, task, start + task * 100 * US, start + (task * 100 + 99) * US)

        self.captured_graph(3, {f"fused{i}": 1 for i in range(20)}, 0, destroy=False)
        script(replay)
        return self


@pytest.fixture
def stats(build):
    def run(path):
        command = [build / "bin/cairn", "stats", "--json", path]
        return json.loads(subprocess.run(command, capture_output=True, text=True, check=True).stdout)

    return run


@pytest.fixture
def advise(stats, prof):
    """Gives the findings of these rules, by rule."""

    def run(capture):
        capture.write(prof)
        return {f["rule"]: f for f in stats(prof)["findings"] if f["rule"] in RULES}

    return run


def only(findings, rule, saving_us):
    assert list(findings) == [rule]
    assert findings[rule]["saving_us"] == pytest.approx(saving_us, abs=0.01)
    return findings[rule]["evidence"]


def idle_us(tasks):
    return sum(after.start - before.end for before, after in zip(tasks, tasks[1:])) / US


@pytest.mark.parametrize("level", [0, 1])
def test_a_healthy_run_raises_nothing_from_any_rule(stats, prof, level):
    run = Run(level=level)
    run.set_core_clock(100 * US, 1800)
    for _ in range(12):
        run.op("Gather", 50, VECTOR)
        run.op("Cast", 5, VECTOR, blocks=1)
        run.layers().synchronize()
    run.write(prof)
    assert stats(prof)["findings"] == []


def test_rules_without_their_data_name_the_flag(stats, prof):
    Run(level=0).layers().write(prof)
    flags = {row["rule"]: row["flag"] for row in stats(prof)["unchecked"] if row["rule"] in RULES}
    level_1 = "--task-time=l1"
    assert flags == {"idle-cores": level_1, "unaligned-shapes": level_1, "falling-frequency": "--ai-core=on"}


def test_a_slow_launch_loop(advise):
    run = Run()
    for _ in range(50):
        run.op("Add", 5, VECTOR)
        run.think(40 * US)
    assert "49 times for its next task, 45.0 us on average" in only(advise(run), "host-bound", 49 * 45)


def test_queued_tasks_that_start_late_are_not_the_hosts_fault(advise):
    run = Run()
    for i in range(50):
        run.op("Add", 5, VECTOR, start=5 * MS + i * 50 * US)
    assert advise(run) == {}


def test_each_long_gap_names_its_host_call(advise):
    run = Run().layers(2)
    run.call("aclrtProcessReport", 500 * MS, thread=PID + 1)  # It spans all gaps and causes none.
    run.synchronize()
    run.call("aclopCompile", 30 * MS)
    run.layers(2).synchronize()
    for _ in range(100):
        run.call("aclrtMalloc", 99 * US)
    run.layers(2).catch_up()
    run.think(5 * MS)
    run.layers(2)
    evidence = only(advise(run), "idle-gaps", idle_us(run.tasks) - 12 * 3)
    assert "3 gaps" in evidence
    assert (
        "aclopCompile 30.0 ms (once), aclrtMalloc 10.0 ms (once), host code outside CANN 5.03 ms" in evidence
    )


def test_time_before_the_first_operator_and_after_the_last_is_no_gap(advise):
    run = Run()
    run.enqueue(EVENT_RECORD)
    run.think(50 * MS)
    run.layers().think(50 * MS)
    run.enqueue(EVENT_RECORD)
    assert advise(run) == {}


def test_a_synchronisation_after_every_kernel(advise):
    run = Run()
    for _ in range(40):
        run.op(us=50)
        run.synchronize()
    evidence = only(advise(run), "needless-sync", idle_us(run.tasks))
    assert "39 times, once in 1.0 operators" in evidence
    assert "aclrtSynchronizeStream" in evidence


@pytest.mark.parametrize("overlapped", [False, True])
def test_communication_counts_only_where_nothing_computes(advise, overlapped):
    run = Run()
    run.op(us=3000)
    if not overlapped:
        run.catch_up()
    Communicator(run).launch("hcom_allReduce_", [copy(2000, 1 << 20)])
    run.catch_up()
    run.op(us=3000)
    if overlapped:
        assert advise(run) == {}
    else:
        assert "hcom_allReduce_ 2.00 ms (once)" in only(advise(run), "exposed-communication", 2000)


@pytest.mark.parametrize("level", [0, 1])
def test_conversions(advise, level):
    run = Run(level=level).layers()
    for op_type, us in (("Cast", 300), ("Cast", 300), ("Transpose", 400), ("BroadcastTo", 900)):
        run.op(op_type, us, VECTOR)
    evidence = only(advise(run), "conversions", 1000)
    assert "Cast 600 us (2 times), Transpose 400 us (once)." in evidence


@pytest.mark.parametrize("level", [0, 1])
def test_ai_cpu_operators_count_while_nothing_else_runs(advise, level):
    run = Run(level=level)
    run.op("GetNext", 900, AI_CPU, blocks=0)
    run.op("Unique", 400, AI_CPU, blocks=0, stream=3, start=3 * MS)
    run.op(us=3000)
    run.op("IndexPut", 700, AI_CPU, blocks=0, inputs=(Tensor((4,), "INT64"),))
    evidence = only(advise(run), "ai-cpu-fallback", 700)
    assert ("IndexPut of INT64 700 us" in evidence) == (level == 1)


@pytest.mark.parametrize(
    ("kind", "blocks", "idle"),
    [(CUBE, 6, 3 / 4), (CUBE, 25, 23 / 48), (VECTOR, 24, 1 / 2), (CUBE, 24, 0), (CUBE, 241, 0)],
)
def test_blocks_that_leave_cores_idle(advise, kind, blocks, idle):
    run = Run()
    run.op("Custom", 960, kind, blocks=blocks)
    if idle:
        assert f"Custom with {blocks} blocks" in only(advise(run), "idle-cores", 960 * idle)
    else:
        assert advise(run) == {}


def test_one_block_fills_a_chip_with_one_core(advise):
    run = Run(ASCEND_310B)
    run.op("Add", 500, VECTOR, blocks=1)
    assert advise(run) == {}


@pytest.mark.parametrize(
    ("op_type", "tensor", "share"),
    [
        ("MatMulV2", Tensor((64, 50257)), 1),
        ("MatMulV2", Tensor((64, 896)), 0.3),
        ("MatMulV2", Tensor((64, 896), "FLOAT"), 0),
        ("FlashAttentionScore", Tensor((1, 8, 512, 72), "DT_BF16"), 1),
        ("FlashAttentionScore", Tensor((1, 8, 512, 128)), 0),
        ("MatMulV2", Tensor((50257, 1024)), 0),
        ("MatMulV2", Tensor((4, 4, 16, 17), format="FRACTAL_NZ"), 0),
        ("Add", Tensor((64, 50257)), 0),
    ],
)
def test_rows_of_matrices(advise, op_type, tensor, share):
    run = Run()
    run.op(op_type, 1000, inputs=(Tensor((64, 256)), tensor))
    if share:
        assert f"rows of {tensor.shape[-1]} {tensor.dtype}" in only(
            advise(run), "unaligned-shapes", 1000 * share
        )
    else:
        assert advise(run) == {}


def test_padding_does_not_save_the_cubes_own_time(advise):
    run = Run(metrics="default")
    counters = run.op(us=1000, row=1001).pmu["aic"]
    mac_ratio = counters.events[0x417] / counters.cycles + counters.events[0x416] / counters.cycles
    assert advise(run)["unaligned-shapes"]["saving_us"] == pytest.approx(1000 * (1 - mac_ratio), abs=1)


def test_a_low_clock_counts_only_while_the_cores_compute(advise):
    run = Run()
    run.op(us=10_000, start=2 * MS)
    for time, mhz in ((1 * MS, 800), (2 * MS, 1800), (5 * MS, 1200), (8 * MS, 1800), (12 * MS, 800)):
        run.set_core_clock(time, mhz)
    assert "3.00 ms below their rated 1800 MHz, at 1200 MHz" in only(advise(run), "falling-frequency", 1000)


def test_an_outlier_step(advise):
    run = Run()
    for step in range(1, 11):
        run.op("Gather", 50, VECTOR)
        run.layers(2, us=2000 if step == 7 else 500)
    evidence = only(advise(run), "outlier-steps", 3600)
    assert "1 of 10 steps" in evidence
    assert "Step 7 took 4.86 ms against 1.26 ms, with 3.60 ms more computing" in evidence


def test_steps_that_all_vary_have_no_outliers(advise):
    run = Run()
    for step in range(1, 11):
        run.op("Gather", 50, VECTOR)
        run.layers(2, us=500 * step)
    assert advise(run) == {}


@pytest.mark.parametrize("marked", [False, True])
@pytest.mark.parametrize("falls_out", [False, True])
def test_a_step_outside_the_graph(advise, marked, falls_out):
    run = Run()

    def script(replay):
        for step in range(1, 7):
            run.think(10 * US)
            begin = run._now[PID]
            if falls_out and step == 4:
                for _ in range(20):
                    run.op(us=99)
                    run.think(139 * US)
            else:
                replay()
            run.op("ArgMax", 20, VECTOR)
            run.catch_up()
            if marked:
                run.point(begin, STEP_START, model=NO_MODEL, index=step)
                run.point(run._now[PID], STEP_END, model=NO_MODEL, index=step)

    finding = advise(run.replays(script)).get("graph-fallback")
    assert bool(finding) == falls_out
    if falls_out:
        assert finding["evidence"].startswith("In step 4 " if marked else "After step 3 ")
        assert 20 * 50 <= finding["saving_us"] <= 22 * 50


def test_work_on_parallel_streams_saves_no_more_than_the_run(advise):
    run = Run()
    for stream in range(2, 8):
        run.op("Cast", 1000, VECTOR, blocks=1, stream=stream, start=2 * MS)
    assert {rule: f["saving_us"] for rule, f in advise(run).items()} == {
        "conversions": 1000,
        "idle-cores": 1000,
    }


@pytest.mark.parametrize("seed", range(8))
def test_no_saving_exceeds_a_random_run(advise, seed):
    run = at_random(Run(metrics="default"), random.Random(seed), 150)
    length = max(task.end for task in run.kernels) - min(task.start for task in run.kernels)
    savings = [finding["saving_us"] for finding in advise(run).values()]
    assert savings == sorted(savings, reverse=True)
    assert 0 < savings[-1] <= savings[0] <= length / US + 1


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("a2-pytorch", {"conversions"}),
        # Its AI CPU kernels schedule the AI Core's, and are no fallback.
        ("a2-contexts", {"host-bound", "outlier-steps"}),
        ("a2-matmul", set()),
        ("a2-small", set()),
        ("a2-level1-2025", set()),
        ("310b-level1", set()),
    ],
)
def test_real_captures(stats, shared, name, rules):
    findings = stats(shared / "captures" / name)["findings"]
    assert {finding["rule"] for finding in findings} & RULES == rules


def test_a_bare_op_summary_gives_the_same_savings(advise, stats, export, prof):
    run = Run().layers()
    run.op("Cast", 900, VECTOR)
    run.op("IndexPut", 700, AI_CPU, blocks=0)
    run.op(us=800, row=1001)
    run.catch_up()
    Communicator(run).launch("hcom_allReduce_", [copy(2000, 1 << 20)])
    run.catch_up()
    run.think(5 * MS)
    for _ in range(50):
        run.op("Add", 5, VECTOR)
        run.think(90 * US)
    savings = {rule: finding["saving_us"] for rule, finding in advise(run).items()}
    assert len(savings) == 6
    findings = stats(export(prof).path("op_summary", "csv"))["findings"]
    assert {f["rule"]: f["saving_us"] for f in findings if f["rule"] in RULES} == savings


def test_text_tells_a_cause_once(build, stats, prof):
    run = Run().layers()
    run.op("IndexPut", 3000, AI_CPU, blocks=0)
    run.write(prof)
    rules = {finding["rule"] for finding in stats(prof)["findings"]}
    assert rules == {"ai-cpu-fallback", "ai-cpu-operators", "ai-cpu-serial"}
    text = subprocess.run([build / "bin/cairn", "stats", prof], capture_output=True, text=True, check=True)
    assert text.stdout.count(" to save") == 1
    assert " 1. Operators fell back to the AI CPU: up to 3.00 ms to save" in text.stdout


def told(build, prof):
    """The titles that people read, which the text and the report agree on."""
    cairn, page = build / "bin/cairn", prof.parent / "told.html"
    text = subprocess.run([cairn, "stats", prof], capture_output=True, text=True, check=True).stdout
    subprocess.run([cairn, "report", prof, "-o", page], capture_output=True, check=True)
    data = json.loads(re.search(r'id="data">(.*?)</script>', page.read_text())[1])
    titles = re.findall(r"\d\. (.*): up to", text)
    assert [row["title"] for row in data["advice"]["findings"]["rows"]] == titles
    return titles


def test_a_fallback_that_partly_overlaps_is_told_once(build, stats, prof):
    run = Run()
    run.op(us=2000, start=5 * MS)
    run.op("IndexPut", 3000, AI_CPU, blocks=0, start=5 * MS, stream=3)
    run.write(prof)
    assert "ai-cpu-operators" in {finding["rule"] for finding in stats(prof)["findings"]}
    assert told(build, prof) == ["Operators fell back to the AI CPU"]


def test_people_are_not_told_to_replace_the_ai_cpus_own_jobs(build, stats, prof):
    run = Run().layers()
    run.op("GetNext", 3000, AI_CPU, blocks=0)
    run.write(prof)
    assert "ai-cpu-operators" in {finding["rule"] for finding in stats(prof)["findings"]}
    assert told(build, prof) == []
