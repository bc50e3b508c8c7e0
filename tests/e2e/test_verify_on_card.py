"""scripts/verify-on-card, rehearsed on the simulator."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from mock_cann import MockCann

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/verify-on-card"


@pytest.fixture
def verify(build, sanitized, tmp_path):
    if sanitized:
        pytest.skip("the script builds the example without a sanitizer")

    def run(*flags, env=None):
        command = [sys.executable, SCRIPT, f"--build={build}", f"--output={tmp_path}", "--steps=2", *flags]
        env = os.environ | (env or {})
        return subprocess.run(command, env=env, capture_output=True, text=True, timeout=120, check=False)

    return run


def test_the_rehearsal_passes_and_says_what_it_is(verify):
    process = verify("--simulate", "--aic-metrics=Memory")
    assert (process.returncode, process.stdout.count("\nok  ")) == (0, 4), process.stdout + process.stderr
    assert "says nothing of a card" in process.stdout


def test_collectors_that_saw_different_runs_fail(build, tmp_path, verify):
    cann = MockCann(build, tmp_path / "cann", "9.0.0")
    process = verify(env=cann.env | {"MOCK_EXTRA": "--steps=3"})
    assert (process.returncode, process.stdout.count("\nok  ")) == (1, 3), process.stdout + process.stderr
    assert "ran 2 times, and under the vendor's 3" in process.stdout
    assert "calls of aclnnMatmul are missing" in process.stdout


def test_parsers_that_disagree_fail(build, tmp_path, verify):
    cann = MockCann(build, tmp_path / "cann", "9.0.0")
    with (cann.home / "tools/profiler/msprof.py").open("a") as parser:
        parser.write("(path,) = pathlib.Path(sys.argv[1]).glob('*/op_summary*')\n")
        parser.write("path.write_text(path.read_text().replace('FLOAT16', 'INT8', 1))\n")
    process = verify(env=cann.env)
    assert process.returncode == 1
    assert "FAIL  Both parsers agree on the vendor's capture\n        op_summary, " in process.stdout


def test_a_missing_toolkit_is_named(build, tmp_path, verify):
    process = verify(env=MockCann(build, tmp_path / "cann", "9.0.0", has_msprof=False).env)
    assert process.returncode == 2
    assert "tools/profiler/bin/msprof is missing" in process.stderr
