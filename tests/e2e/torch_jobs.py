"""PyTorch captures from examples/torch_job."""

import subprocess
from pathlib import Path


def torch_job(build, output, *flags):
    """The *_ascend_pt directory that it leaves in `output`."""
    command = [build / "examples/torch_job", f"--output={output}", *flags]
    process = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert process.returncode == 0, process.stderr
    return Path(process.stdout.strip())
