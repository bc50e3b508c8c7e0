"""cairn kernel, on the simulator."""

import json
import os
import statistics
import subprocess

import pytest

from reports import Export


@pytest.fixture
def kernel(build, tmp_path):
    def run(*words, program=None, status=0):
        program = program or [build / "examples/transformer", "--steps", "1"]
        (tmp_path / "tmp").mkdir(exist_ok=True)
        done = subprocess.run(
            [build / "bin/cairn", "kernel", *words, "--", *program],
            env=os.environ | {"TMPDIR": str(tmp_path / "tmp")},
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert not list((tmp_path / "tmp").iterdir())
        return done

    return run


def test_every_group_of_the_chip_is_on_one_sheet(kernel):
    sheet = json.loads(kernel("matmul", "--simulate", "--json").stdout)
    assert (sheet["runs"], sheet["simulated"]) == (8, True)
    metrics = {row["metric"]: row["median"] for row in sheet["metrics"] if row["variant"] == 1}
    assert {"aic_mac_fp16_ratio", "aic_main_mem_read_bw(GB/s)", "aic_l0a_read_bw(GB/s)"} < set(metrics)
    pipes = [f"aic_{pipe}_ratio" for pipe in ("mac", "scalar", "mte1", "mte2", "fixpipe")]
    assert sheet["variants"][0]["limiting_pipe"] == max(pipes, key=metrics.get)


@pytest.mark.parametrize(("chip", "column"), [("a2", "aic_mte2_ratio"), ("910", "mte2_ratio")])
def test_figures_are_those_of_op_summary_after_the_warm_up(kernel, export, tmp_path, chip, column):
    flags = f"--simulate={chip}", "--groups=PipeUtilization", "--warmup=1", f"--output={tmp_path}/kept"
    sheet = json.loads(kernel("matmul", "--json", *flags).stdout)
    (capture,) = (tmp_path / "kept").glob("PROF_*")
    export(capture)
    first = sheet["variants"][0]
    rows = Export(capture).csv("op_summary")
    rows = [
        r for r in rows if (r["Op Name"], r["Input Shapes"].strip('"')) == (first["name"], first["shapes"])
    ][1:]
    durations = [float(row["Task Duration(us)"]) for row in rows]
    assert (first["launches"], first["dropped"]) == (len(rows), 1)
    assert (first["median_us"], first["max_us"]) == pytest.approx(
        (statistics.median_low(durations), max(durations))
    )
    median = next(row["median"] for row in sheet["metrics"] if row["metric"] == column)
    assert median == pytest.approx(statistics.median_low(float(row[column]) for row in rows), abs=0.0011)


def test_text_names_the_pipe_and_the_conflicts(kernel):
    printed = kernel("add", "--simulate", "--groups=PipeUtilization,ResourceConflictRatio").stdout
    for part in ("simulated device", "the limiting pipe is aiv_", "aiv_vec_bank_cflt_ratio"):
        assert part in printed


def test_a_wrong_name_ends_after_one_run(kernel):
    said = kernel("nothing", "--simulate", status=1).stderr
    assert 'matches "nothing"' in said
    assert "MatMul" in said
    assert "run 2" not in said


@pytest.mark.parametrize(
    ("words", "program", "status", "message"),
    [
        (["add", "--groups=Memory,Nonsense"], None, 2, "Nonsense"),
        (["add", "--groups=Memory", "--warmup=1000"], None, 1, "drops every launch"),
        ([], ["true", "false"], 2, "name a kernel and a program"),
        (["add"], ["sh", "-c", "exit 7"], 7, "ended with status 7"),
        (["add"], ["true"], 1, "nothing was captured"),
    ],
)
def test_refusals(kernel, words, program, status, message):
    done = kernel("--simulate", *words, program=program, status=status)
    assert message in done.stderr
    assert not done.stdout
