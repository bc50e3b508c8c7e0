"""MSPTI as the collector's second reader: kernels, calls and metrics, alone and beside a capture."""

import collections
import time
from pathlib import Path

import pytest

from compiling import compile_on_simulator
from own_program import Program

SOURCE = Path(__file__).parent / "programs/mspti_reader.c"
Kernel = collections.namedtuple("Kernel", "name type device stream start end id")


@pytest.fixture(scope="module")
def binary(build, tmp_path_factory):
    path = tmp_path_factory.mktemp("reader") / "app"
    libraries = "-lmspti", "-lascendcl", "-lmsprofiler", "-lopapi", "-lnnopbase", "-ldl"
    return compile_on_simulator(build, SOURCE, path, *libraries)


@pytest.fixture
def app(build, sanitized, export, tmp_path, binary):
    program = Program(build, sanitized, export, tmp_path)
    program.binary = binary
    return program


def rows(process, kind):
    return [line.split()[1:] for line in process.stdout.splitlines() if line.startswith(kind + " ")]


def kernels(process):
    return [Kernel(name, kind, *map(int, rest)) for name, kind, *rest in rows(process, "kernel")]


def names(process):
    return [kernel.name for kernel in kernels(process)]


@pytest.mark.parametrize("chip", ["a2", "310b", "950", "910", "310p", "310"])
def test_kernels_are_those_that_the_device_ran(app, chip):
    before = time.time_ns()
    process = app.run(
        STEPS="+kernel open cube vector aicpu flush", CAIRN_SIM_CHIP=chip, CAIRN_SIM_LEDGER="ran"
    )
    ran = [line.split() for line in (app.directory / "ran").read_text().splitlines()]
    found = sorted(kernels(process), key=lambda kernel: kernel.id)
    assert [(k.name, k.device, k.stream) for k in found] == [(r[6], int(r[0]), int(r[1])) for r in ran]
    assert [k.end - k.start for k in found] == pytest.approx([int(r[5]) for r in ran], abs=110)
    assert (found[0].type, found[2].type) == ("KERNEL_AICORE", "KERNEL_AICPU")
    assert all(before < k.start < time.time_ns() for k in found)
    assert not process.stderr


@pytest.mark.parametrize("ending", ["flush", "-kernel flush", "finalize", "close flush"])
@pytest.mark.parametrize("start", ["+kernel open", "open cube +kernel"])
def test_what_has_finished_is_delivered_and_no_file_is_left(app, start, ending):
    assert names(app.run(STEPS=f"{start} vector alone {ending}")) == ["vector"]
    assert not list(app.directory.iterdir())


def test_enabling_again_and_opening_again(app):
    process = app.run(STEPS="+kernel open cube -kernel aicpu +kernel vector close open mixed flush")
    assert names(process) == ["cube", "vector", "mixed"]


def test_calls_carry_their_kernels_ids(app):
    process = app.run(STEPS="+kernel +acl +runtime open cube vector flush")
    calls = rows(process, "acl")
    launches = [list(map(int, call[1:])) for call in calls if call[0] == "aclrtLaunchKernel"]
    assert [launch[2] for launch in launches] == [kernel.id for kernel in kernels(process)]
    assert all(0 < launch[0] <= launch[1] for launch in launches)
    assert all(launch[0] < k.end + 10**6 for launch, k in zip(launches, kernels(process)))
    assert len(launches) == 2
    assert rows(process, "runtime")


def test_ids_that_wrap_and_tracks_that_never_run(app):
    process = app.run(STEPS="+kernel open ghosts quiet many flush count")
    assert rows(process, "count") == [["70000", "0"]]


@pytest.mark.parametrize("chip", ["a2", "950"])
def test_each_replay_of_a_graph_gives_its_kernels(app, chip):
    process = app.run(STEPS="+kernel open graph replay replay flush replay flush", CAIRN_SIM_CHIP=chip)
    assert names(process) == ["cube", "vector"] * 3


@pytest.mark.parametrize("ending", ["-kernel aicpu", "aicpu finalize"])
def test_beside_msprof_both_get_every_kernel(app, ending):
    process = app.run_under_msprof("--export=off", STEPS=f"open cube +kernel vector mixed {ending} flush")
    assert names(process) == ["vector", "mixed"] + ["aicpu"] * ("finalize" in ending)
    assert app.kernels() == [["cube", "vector", "mixed", "aicpu"]]


def test_captures_come_and_go_while_mspti_reads(app):
    process = app.run(STEPS="+kernel open cube start vector stop mixed start aicpu -kernel cube stop flush")
    assert names(process) == ["cube", "vector", "mixed", "aicpu"]
    assert app.kernels() == [["vector"], ["aicpu", "cube"]]


@pytest.mark.parametrize(
    "steps", ["+kernel graph replay start replay stop", "start graph replay +kernel replay stop"]
)
def test_the_later_reader_knows_earlier_graphs(app, steps):
    process = app.run(STEPS=f"open {steps} flush")
    first_is_mspti = steps.startswith("+")
    assert names(process) == ["cube", "vector"] * (2 if first_is_mspti else 1)
    assert app.kernels() == [["cube", "vector"] * (1 if first_is_mspti else 2)]


@pytest.mark.parametrize("chip", ["a2", "310b", "950", "910", "310p", "310"])
def test_metrics_are_those_of_op_summary(app, chip):
    steps = "+metrics open operators flush"
    alone = app.run(STEPS=steps, CAIRN_SIM_CHIP=chip)
    both = app.run_under_msprof(f"--simulate={chip}", "--export=off", "--aic-metrics=Memory", STEPS=steps)
    summary = app.exports()[0].csv("op_summary")
    found = collections.defaultdict(dict)
    for _, number, title, value in rows(both, "metric"):
        found[int(number)][title] = float(value)
    assert len(found) == len(summary) == 2
    for (_, metrics), row in zip(sorted(found.items()), summary):
        assert len(metrics) > 4
        expected = {title: float(row[title].replace("N/A", "nan")) for title in metrics}
        assert metrics == pytest.approx(expected, abs=0.011, rel=1e-3, nan_ok=True)
    assert [row[2] for row in rows(alone, "metric")] == [row[2] for row in rows(both, "metric")]


def test_an_unknown_metric_group_is_refused_with_the_choices(app):
    assert "PipeUtilization" in app.run(STEPS="+nonsense").stderr


def test_a_forked_child_leaves_its_parents_records_alone(app):
    assert names(app.run(STEPS="+kernel open cube flush fork vector flush")) == ["cube", "vector"]


def test_exit_without_finalizing(app):
    assert "never delivered" in app.run(STEPS="+kernel open cube").stderr


def test_an_operator_is_a_node_call_under_both_kinds(app):
    process = app.run(STEPS="+kernel +api +node open operators flush")
    assert rows(process, "api") == rows(process, "node")
    assert [int(call[3]) for call in rows(process, "node")] == [kernel.id for kernel in kernels(process)]
    assert ["Add" in call[0] for call in rows(process, "node")] == [True, True]
