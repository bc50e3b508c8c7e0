"""`cairn torch` beside torch_npu's own analysis, on the same records.

TORCH_ANALYSE is a command that runs that analysis in place on the directory given to it, followed by the
export types. It needs only torch_npu's profiler/analysis, and calls $MSPROF or else the vendor's msprof.

Most jobs give it our msprof, so that everything can be compared. The vendor's numbers its calls otherwise and
differs as docs/vendor-differences.md says, so of its timeline only PyTorch's part is compared.
"""

import json
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
from collections import Counter
from contextlib import closing
from decimal import Decimal

import pytest

from asking import cairn
from reports import read_csv
from torch_jobs import torch_job

JOBS = {
    "everything": ["--all", "--ranks=2", "--rank=1", "--level=2"],
    "level 0": ["--level=0", "--ranks=2"],
    "no queue or steps": ["--all", "--no-queue", "--no-schedule"],
    "vendor's msprof": ["--all", "--operators=1000"],
}
# torch_npu holds microseconds since 1970 in doubles, whose grain is 0.25.
COARSE = ("/Stage", "/Preparing", "/Wait Time(us)")
OPERATOR = 50001
NUMBER = re.compile(r"-?\d+(\.\d*)?(e[-+]?\d+)?\t?")


@pytest.fixture(scope="module", params=JOBS)
def outputs(request, build, tmp_path_factory):
    """Theirs and ours."""
    command = shlex.split(os.environ.get("TORCH_ANALYSE", "")) or pytest.skip("set TORCH_ANALYSE")
    root = tmp_path_factory.mktemp("torch")
    ours = torch_job(build, root / "ours", *JOBS[request.param])
    theirs = shutil.copytree(ours, root / "theirs" / ours.name)
    msprof = "" if request.param == "vendor's msprof" else str(build / "bin/msprof")
    subprocess.run(
        [*command, theirs, "text", "db"],
        env=os.environ | {"MSPROF": msprof},
        check=True,
        capture_output=True,
        timeout=600,
    )
    cairn(build, "torch", ours)
    return theirs / "ASCEND_PROFILER_OUTPUT", ours / "ASCEND_PROFILER_OUTPUT"


def is_number(value):
    return isinstance(value, (int, float)) or (isinstance(value, str) and NUMBER.fullmatch(value))


def differences(theirs, ours, where):
    """Numbers may differ by a unit of the third decimal, since torch_npu adds and rounds doubles."""
    if isinstance(theirs, dict) and isinstance(ours, dict):
        if theirs.keys() != ours.keys():
            yield f"{where}: only one has {sorted(theirs.keys() ^ ours.keys())}"
        for key in (key for key in theirs if key in ours):
            yield from differences(theirs[key], ours[key], f"{where}/{key}")
    elif isinstance(theirs, (list, tuple)) and isinstance(ours, (list, tuple)):
        if len(theirs) != len(ours):
            yield f"{where}: {len(theirs)} items, and we have {len(ours)}"
        for at, pair in enumerate(zip(theirs, ours)):
            yield from differences(*pair, f"{where}/{at}")
    elif is_number(theirs) and is_number(ours):
        if abs(Decimal(theirs) - Decimal(ours)) > Decimal("0.5" if where.endswith(COARSE) else "0.0011"):
            yield f"{where}: {theirs!r} != {ours!r}"
    elif theirs != ours:
        yield f"{where}: {theirs!r} != {ours!r}"


def assert_same(theirs, ours):
    """Tells each kind of difference once."""
    assert theirs
    kinds = {}
    for difference in differences(theirs, ours, ""):
        kinds.setdefault(re.sub(r"\d+", "", difference.split(": ")[0]), difference[:300])
    assert not kinds, "\n".join(kinds.values())


def read_all(directory, pattern, read):
    return {path.name: read(path) for path in directory.glob(pattern)}


def test_the_same_files(outputs):
    theirs, ours = ({path.name for path in directory.iterdir()} for directory in outputs)
    assert theirs == ours


def test_reports(outputs):
    def read(path):
        rows = read_csv(path)
        return {"columns": list(rows[0]), "rows": rows}

    assert_same(*(read_all(directory, "*.csv", read) for directory in outputs))


def test_communication(outputs):
    theirs, ours = (read_all(d, "communication*.json", lambda p: json.loads(p.read_text())) for d in outputs)
    assert_same([theirs], [ours])


def timeline(directory):
    """Events by process and kind. Each side numbers its own flows, so an end is known by its start."""
    events = json.loads((directory / "trace_view.json").read_text())
    processes = {e["pid"]: e["args"]["name"] for e in events if e["name"] == "process_name"}
    starts = {(e["cat"], str(e["id"])): e["ts"] for e in events if e["ph"] == "s"}
    kinds = {}
    for event in events:
        if event["ph"] in "sf":
            event["id"] = starts.get((event["cat"], str(event["id"])))
        kind = f"{processes.get(event['pid'])} {event['ph']} {event.get('cat', '')}"
        kinds.setdefault(kind, []).append(event)
    for group in kinds.values():
        group.sort(key=lambda e: (str(e.get("tid")), e["name"], Decimal(e.get("ts", 0))))
    return kinds


def test_timeline(outputs, request):
    theirs, ours = map(timeline, outputs)
    if request.node.callspec.params["outputs"] == "vendor's msprof":
        theirs, ours = (
            {k: v for k, v in side.items() if "Python" in k or "async_npu" in k} for side in (theirs, ours)
        )
    assert_same(theirs, ours)


def tables(path):
    with closing(sqlite3.connect(path)) as db:
        db.row_factory = sqlite3.Row
        names = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: [dict(row) for row in db.execute(f"SELECT * FROM {name}")] for name in names}


def in_order(rows):
    return sorted(rows, key=lambda row: [str(value) for value in row.values()])


def test_analysis_database(outputs):
    theirs, ours = (
        read_all(d, "analysis.db", lambda p: {name: in_order(rows) for name, rows in tables(p).items()})
        for d in outputs
    )
    assert_same(theirs, ours)


def pytorch_tables(directory):
    """The tables that torch_npu adds, with each id replaced by what it stands for."""
    (path,) = directory.glob("ascend_pytorch_profiler*.db")
    found = tables(path)
    strings = {row["id"]: row["value"] for row in found["STRING_IDS"]}
    strings[2**32 - 1] = ""  # torch_npu's id for an allocation without an operator.
    launches = {row["connectionId"]: row["startNs"] for row in found["CANN_API"]}
    chains, links = {}, {}
    for row in found.get("PYTORCH_CALLCHAINS", []):
        chains.setdefault(row["id"], []).append((row["stackDepth"], strings[row["stack"]]))
    for row in found.get("CONNECTION_IDS", []):
        links.setdefault(row["id"], []).append(row["connectionId"])
    firsts = {}
    for row in sorted(found["PYTORCH_API"], key=lambda row: int(row["startNs"])):
        for link in links.get(row["connectionId"], []):
            firsts.setdefault(link, int(row["startNs"]))
    for row in found["PYTORCH_API"]:
        row["callchainId"] = sorted(chains.get(row["callchainId"], []))
        row["connectionId"] = sorted(launches.get(i, firsts[i]) for i in links.get(row["connectionId"], []))
    if not (directory.parent / "FRAMEWORK/torch.op_mark").exists():
        # torch_npu links a launch only once it meets a later operator of the same thread.
        ops = sorted(
            (r for r in found["PYTORCH_API"] if r["type"] == OPERATOR), key=lambda r: int(r["startNs"])
        )
        for last in {row["globalTid"]: row for row in ops}.values():
            last["connectionId"] = []
    added = {"tables": dict.fromkeys(name for name, rows in found.items() if rows)}
    for name in "PYTORCH_API", "STEP_TIME", "MEMORY_RECORD", "OP_MEMORY", "GC_RECORD", "RANK_DEVICE_MAP":
        for row in found.get(name, []):
            for column in row.keys() & {"name", "inputDtypes", "inputShapes", "component"}:
                row[column] = strings.get(row[column], row[column])
        added[name] = in_order(found.get(name, []))
    added["tasks"] = Counter(strings[row["taskType"]] for row in found["TASK"])
    return added


def test_database(outputs):
    assert_same(*map(pytorch_tables, outputs))
