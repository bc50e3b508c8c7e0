"""Runs Python programs that load the simulator and libmspti.so."""

import os
import subprocess
import sys
from pathlib import Path

from compiling import CC

ROOT = Path(__file__).resolve().parents[2]


def environment(build, sanitized, preload=(), **changes):
    env = os.environ | {
        "PYTHONPATH": f"{ROOT}/python:{ROOT}/tests/e2e/programs",
        "PYTHONDONTWRITEBYTECODE": "1",
        "LD_LIBRARY_PATH": f"{build}/sim/lib64",
        "PATH": "",
        "CAIRN_MSPTI_LIBRARY": "",
    }
    if sanitized:
        runtime = subprocess.check_output([CC, "-print-file-name=libasan.so"], text=True).strip()
        preload = [runtime, *preload]
        env["ASAN_OPTIONS"] += ":detect_leaks=0"  # The interpreter does not free all that it has.
    return env | {"LD_PRELOAD": ":".join(preload)} | {name: str(value) for name, value in changes.items()}


def run_python(arguments, env, cwd, status=0):
    process = subprocess.run(
        [sys.executable, *arguments],
        env=env,
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    assert process.returncode == status, process.stdout + process.stderr
    return process
