"""What the tests of installations and packages share."""

import os
import subprocess

from profiled import captures
from reports import Export

TRANSFORMER = "lib/cairn/sim/bin/transformer"


def run(*command, status=0, **popen):
    process = subprocess.run(command, capture_output=True, text=True, timeout=1800, check=False, **popen)
    assert process.returncode == status, process.stdout + process.stderr
    return process


def do_the_main_job(prefix, work, **variables):
    """Profiles, exports, packs and reports, with nothing but the installation."""
    work.mkdir()
    place = {"cwd": work, "env": {"PATH": f"{prefix}/bin:{os.defpath}", "HOME": str(work), **variables}}
    run("msprof", "--simulate", "--output=prof", prefix / TRANSFORMER, "--steps", "1", **place)
    (capture,) = captures(work / "prof")
    kernels = Export(capture).csv("op_summary")
    assert any("MatMul" in kernel["OP Type"] for kernel in kernels)
    assert list(capture.glob("msprof_*.db"))

    run("cairn", "pack", capture, "--output=packed.tar.gz", **place)
    run("msprof", "--export=on", "--output=packed.tar.gz", "--dest=again", **place)
    (again,) = (work / "again").rglob("op_summary_*.csv")
    assert len(again.read_text().splitlines()) == len(kernels) + 1

    run("cairn", "report", capture, "--output=report.html", **place)
    assert "MatMul" in (work / "report.html").read_text()
    for program in ("asys", "msaicerr"):
        assert program in run(program, "--help", **place).stdout
