"""Tables of kernels for the tests of CSV input and of cairn diff."""

import csv
import io
import json
import subprocess
from decimal import Decimal

EPOCH_US = Decimal("1736405443881410.321")
OP_SUMMARY = ["Op Name", "OP Type", "Task Type", "Task Start Time(us)", "Task Duration(us)"]
OP_SUMMARY += ["Task Wait Time(us)", "Block Num", "Input Shapes"]
WAIT = Decimal("3.250")


def rows_of(runs):
    """The rows of (name, shape, microseconds), one after the other."""
    rows, now = [], EPOCH_US
    for name, shape, us in runs:
        duration = f"{us:.3f}"
        core = "COMMUNICATION" if name.startswith("hcom_") else "AI_CORE"
        shapes = f'"{shape}"' if shape else "N/A"
        rows.append([name, name, core, f"{now}\t", duration, str(WAIT) if rows else "0", "8", shapes])
        now += Decimal(duration) + WAIT
    return rows


def as_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def write_runs(path, runs):
    path.write_text(as_text([OP_SUMMARY, *rows_of(runs)]), encoding="utf-8")
    return path


def cairn(build, *words, status=0):
    done = subprocess.run(
        [build / "bin/cairn", *words], capture_output=True, encoding="utf-8", timeout=120, check=False
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def diff_json(build, *words, status=0):
    return json.loads(cairn(build, "diff", "--json", *words, status=status).stdout)
