"""Runs the example with --fault, and knows what it must have left."""

import os
import re
import subprocess

import numpy as np

RAMP = (np.arange(128 * 128, dtype=np.float32) / 4).reshape(128, 128)
TOKENS = np.array([100_000_000 if i == 3 else i for i in range(128)], dtype=np.int32)

# The operator, the bit of the chips before the 950, and the 950's code.
CAUSES = {
    "address": ("GatherV2", 23, 95),
    "assert": ("GatherV2", None, None),
    "misaligned": ("Add", 80, 80),
    "overrun": ("Add", 62, 341),
    "nan": ("Add", 54, 336),
    "ecc": ("Add", 60, 342),
    "conflict": ("MatMulV2", 17, 2),
    "timeout": ("PromptFlashAttention", None, None),
}


def run_at_home(command, home, **variables):
    """Runs in `home`, which is also the home directory, with none of the caller's CANN variables."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(("ASCEND_", "NPU_"))}
    env |= {"HOME": str(home)} | {name: str(value) for name, value in variables.items()}
    return subprocess.run(command, env=env, cwd=home, capture_output=True, text=True, timeout=60, check=False)


def fault(build, home, cause="address", *flags, **variables):
    command = [build / "examples/transformer", "--steps=0", f"--fault={cause}", *flags]
    process = run_at_home(command, home, **variables)
    assert process.returncode == 1, process.stdout + process.stderr
    return process


def injected_kernel(process):
    return re.search(r"injected into kernel (\w+), cause", process.stdout)[1]


def only(directory, pattern):
    (path,) = directory.glob(pattern)
    return path
