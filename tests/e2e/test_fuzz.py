"""A short pass of each fuzz target. Its inputs come from a fixed seed, so a failure repeats."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from fuzz_seeds import BUILDERS, write_seeds

RUNS = {"dumps": 1000, "traces": 5000, "options": 3000, "summaries": 2000, "logs": 300, "csv": 300}
CAPTURE_RUNS = 100


def fuzz(build, directory, target, runs, seeds):
    return subprocess.run(
        [build / "tests/fuzz/fuzz", str(runs), *seeds],
        cwd=directory,
        env=os.environ | {"FUZZ_TARGET": target, "TMPDIR": str(directory)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        timeout=900,
        check=False,
    )


@pytest.mark.parametrize("target", BUILDERS)
def test_changed_inputs_crash_nothing(build, tmp_path, target):
    seeds, runs = write_seeds(target, tmp_path / "seeds"), RUNS.get(target, CAPTURE_RUNS)
    process = fuzz(build, tmp_path, target, runs, seeds)
    said = process.stderr[-4000:].decode(errors="replace")
    assert process.returncode == 0, f"{said}\nThe input is {tmp_path}/last-input"
    assert said.endswith(f"Ran {runs + len(seeds)} inputs.\n")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["last-input", "seeds"]


def test_every_target_has_seeds():
    header = (Path(__file__).parents[1] / "fuzz/fuzz.h").read_text()
    assert re.findall(r"^ +X\((\w+),", header, re.MULTILINE) == list(BUILDERS)


@pytest.mark.parametrize("target", ["slices", "logs", "options"])
def test_the_pass_tries_the_same_inputs_every_time(build, tmp_path, target):
    passes = []
    for directory in (tmp_path / "first", tmp_path / "second"):
        seeds, tried = write_seeds(target, directory)[:2], []
        for runs in (2, 3, 5):
            assert fuzz(build, directory, target, runs, seeds).returncode == 0
            tried.append((directory / "last-input").read_bytes())
        passes.append(tried)
    assert passes[0] == passes[1]
    assert set(tried) - {seed.read_bytes() for seed in seeds}


def test_a_command_line_is_only_parsed(build, tmp_path):
    seed = tmp_path / "seed"
    seed.write_text(f"\0--simulate\n--output={tmp_path}/out\ntouch\n{tmp_path}/started")
    assert fuzz(build, tmp_path, "options", 0, [seed]).returncode == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["last-input", "seed"]


def test_the_seeds_of_dumps_are_whole(build, tmp_path):
    for seed in write_seeds("dumps", tmp_path)[::7]:
        seed.write_bytes(seed.read_bytes()[1:])
        process = subprocess.run([build / "bin/msaicerr", "-d", seed], capture_output=True, check=False)
        assert process.returncode == 0, process.stderr
