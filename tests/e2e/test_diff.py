"""cairn diff: shifts, noise, lengths and the gate."""

import csv
import random

import pytest

from kernel_tables import as_text, cairn, diff_json, write_runs
from synthetic.capture import US, Capture

GATE = "--fail-above=5%"
STEP = [(f"Op{i}", f"{i},64", 10 + 17 * i) for i in range(12)]


def noisy(seed, steps=40, step=STEP, slower=None, noise=0.04):
    """Runs with scatter, rare spikes, and an offset for each operator that lasts for the whole process."""
    rng = random.Random(seed)
    offsets = {name: rng.gauss(1, 0.005) * (slower or {}).get(name, 1) for name, _, _ in step}
    return [
        (name, shape, us * offsets[name] * rng.lognormvariate(0, noise) * (8 if rng.random() < 0.005 else 1))
        for _ in range(steps)
        for name, shape, us in step
    ]


@pytest.fixture
def diff(build, tmp_path):
    def run(before, after, *flags, status=0):
        paths = write_runs(tmp_path / "a.csv", before), write_runs(tmp_path / "b.csv", after)
        return diff_json(build, *paths, *flags, status=status)

    return run


def verdicts(result):
    return [(change["name"], change["verdict"]) for change in result["changes"]]


@pytest.mark.parametrize("steps", [(40, 40), (3, 3), (1, 1), (10, 75), (60, 7), (1, 20)])
def test_noisy_runs_of_one_workload_pass_the_gate(diff, steps):
    for seed in range(5):
        result = diff(noisy(seed, steps[0]), noisy(100 + seed, steps[1]), GATE)
        assert result["gate"] == "passed"
        assert result["length_ratio"] == pytest.approx(steps[1] / steps[0], abs=1e-3)


@pytest.mark.parametrize("steps", [(40, 40), (40, 130), (90, 30)])
@pytest.mark.parametrize("name", ["Op0", "Op11"])
def test_a_slower_operator_comes_first_and_fails_the_gate(diff, steps, name):
    before, after = noisy(1, steps[0]), noisy(2, steps[1], slower={name: 1.1})
    result = diff(before, after, GATE, status=1)
    assert verdicts(result) == [(name, "slower")]
    assert result["changes"][0]["change_percent"] == pytest.approx(10, abs=3)
    assert diff(before, after, "--fail-above=15")["gate"] == "passed"
    assert verdicts(diff(after, before, GATE)) == [(name, "faster")]


def test_a_small_operator_can_be_left_out_of_the_gate(diff):
    result = diff(noisy(1), noisy(2, slower={"Op0": 1.2}), GATE, "--min-share=2%")
    assert verdicts(result) == [("Op0", "slower")]


def test_a_name_that_stands_for_many_sizes(diff):
    step = [("MatMul", "", 5 * 3**i) for i in range(6)] + [("Add", "", 9)]
    after = noisy(2, 5, step, {"MatMul": 1.1}, noise=0.01)
    assert verdicts(diff(noisy(1, 5, step, noise=0.01), after, GATE, status=1)) == [("MatMul", "slower")]
    assert diff((step * 20)[1:], step * 20 + step[:3], GATE)["changes"] == []


def test_a_shift_that_shows_only_over_all_shapes(diff):
    step = [(f"Op{i % 8}", str(i), 50 + i) for i in range(240)]
    result = diff(noisy(1, 1, step, noise=0.03), noisy(2, 1, step, {"Op3": 1.1}, noise=0.03), GATE, status=1)
    assert ("Op3", "all 30", "slower") in [(c["name"], c["shapes"], c["verdict"]) for c in result["changes"]]


def test_a_slowdown_of_every_tenth_run(diff):
    after = [(name, shape, us * (3 if i % 120 == 0 else 1)) for i, (name, shape, us) in enumerate(STEP * 600)]
    (change,) = diff(STEP * 600, after, GATE, status=1)["changes"]
    assert (change["name"], change["measure"], change["change_percent"]) == ("Op0", "mean", pytest.approx(20))


def test_added_work_counts_in_the_total(diff):
    after = [*STEP[1:], STEP[5], ("Cast", "1", 100)]
    result = diff(STEP * 10, after * 20, GATE, status=1)
    assert verdicts(result) == [("Cast", "new"), ("Op5", "more runs"), ("Op0", "gone")]
    assert [change["added_us"] for change in result["changes"]] == [1000, 950, -100]
    assert result["added_us"] == 1850


def test_start_up_work_is_not_scaled_with_the_length(diff):
    setup = [("Init", "", 5000)]
    result = diff(setup + STEP * 50, setup + STEP * 10, GATE)
    assert (result["changes"], result["change_percent"]) == ([], 0)


def test_marked_steps_tell_more_work_from_a_longer_run(build, tmp_path):
    for side, steps, layers in ("a", 4, 10), ("b", 6, 20):
        rows = [[n // layers, "Layer", f"{1000 + n * 30}.125", "20.125"] for n in range(steps * layers)]
        (tmp_path / side).write_text(as_text([["Step Id", "Name", "Start Time(us)", "Duration(us)"], *rows]))
    result = diff_json(build, tmp_path / "a", tmp_path / "b", GATE, status=1)
    assert (result["length_ratio"], result["change_percent"]) == (1.5, pytest.approx(100))


def test_communication_is_listed_but_not_gated(diff):
    def runs(us):
        return [run for i in range(20) for run in [*STEP, (f"hcom_allReduce__868_{i}_1", "", us)]]

    assert verdicts(diff(runs(100), runs(900), GATE)) == [("hcom_allReduce_", "slower")]


def test_a_gate_that_cannot_tell_does_not_pass_what_looks_slower(diff):
    assert diff([("Eye", "", 20.5)], [("Eye", "", 41)], GATE, status=1)["verdict"] == "too few runs"
    assert diff([("Eye", "", 20.5)], [("Eye", "", 20.9)], GATE)["gate"] == "passed"


def test_shapes_on_one_side_only(diff):
    assert diff(STEP * 3, [(name, "", us) for name, _, us in STEP] * 3)["changes"] == []


def test_raw_captures(build, tmp_path):
    paths = [tmp_path / f"PROF_00000{n}_20260101000000000_SYNTHETIC" for n in (1, 2)]
    for path, us in zip(paths, (100, 110), strict=True):
        capture = Capture()
        for _ in range(20):
            capture.kernel("Big", duration=900 * US)
            capture.kernel("Small\x1b[2J", duration=us * US)
        capture.write(path)
    assert diff_json(build, paths[0], paths[0], "--fail-above=0")["changes"] == []
    done = cairn(build, "diff", *paths, GATE, status=1)
    assert "+10.0%" in done.stdout
    assert "the 5% gate failed: Small" in done.stderr
    assert "\x1b" not in done.stdout + done.stderr


def test_a_real_capture_against_its_table_with_one_operator_slower(build, shared, export, tmp_path):
    capture = shared / "captures/a2-pytorch"
    export(capture, dest=tmp_path / "out")
    (table,) = (tmp_path / "out").rglob("op_summary*.csv")
    assert diff_json(build, capture, table)["changes"] == []
    header, *rows = csv.reader(table.read_text().splitlines())
    name, duration = header.index("Op Name"), header.index("Task Duration(us)")
    for row in rows:
        row[duration] = f"{float(row[duration]) * (1.1 if row[name] == rows[100][name] else 1):.3f}"
    table.write_text(as_text([header, *rows]))
    assert verdicts(diff_json(build, capture, table, GATE, status=1)) == [(rows[100][name], "slower")]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["a"], "name two"),
        (["a", "b", "--fail-above=lots"], "a percentage"),
        (["a", "b", "--fail-above=0.05"], "0.05% or 5%"),
        (["absent.csv", "b"], "absent.csv"),
    ],
)
def test_trouble_is_not_a_failed_gate(build, words, cause):
    assert cause in cairn(build, "diff", *words, status=2).stderr
