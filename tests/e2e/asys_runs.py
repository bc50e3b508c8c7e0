"""Runs asys on the simulated driver, with a directory as its home, and reads its tables."""

import os
import subprocess


def asys(build, directory, *words, status=None, **variables):
    kept = {name: os.environ[name] for name in ("PATH", "ASAN_OPTIONS", "UBSAN_OPTIONS")}
    process = subprocess.run(
        [build / "bin/asys", *words],
        cwd=directory,
        env={**kept, "HOME": directory, "LD_LIBRARY_PATH": build / "sim/lib64", **variables},
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    assert status in (None, process.returncode), process.stdout + process.stderr
    return process


def rows(text):
    """Each row's value by its name. A row without a name continues the one above."""
    table, last = {}, None
    for line in text.splitlines():
        if line.startswith(" | "):
            name, value = (cell.strip() for cell in line.split("|")[1:3])
            last = name or last
            table[last] = value if name else table[last] + value
    return table
