"""Runs `cairn`."""

import json
import subprocess


def cairn(build, *words, status=0, **popen):
    command = [build / "bin/cairn", *words]
    process = subprocess.run(
        command, capture_output=True, encoding="utf-8", timeout=120, check=False, **popen
    )
    assert process.returncode == status, process.stdout + process.stderr
    return process


def query(build, path, sql, *flags):
    """The rows of a query, as tuples."""
    answer = json.loads(cairn(build, "sql", "--json", *flags, path, sql).stdout)
    return [tuple(row.values()) for row in answer["rows"]]
