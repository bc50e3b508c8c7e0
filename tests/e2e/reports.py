"""Reads an export as its users would, and checks it against the synthetic capture that it was made from."""

import csv
import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from pathlib import Path

import pytest

from synthetic.metrics import pmu_columns

STAMP = "[0-9]" * 14
NO_CONTEXT = NO_MODEL = 0xFFFFFFFF


def ns(microseconds):
    """Exact nanoseconds of a time in a report. A float could not hold an epoch time."""
    return int(Decimal(microseconds) * 1000)


def snapshot(directory):
    return {
        path.relative_to(directory): path.read_bytes()
        for path in Path(directory).rglob("*")
        if path.is_file()
    }


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, strict=True))
    assert all(None not in row and None not in row.values() for row in rows), "a row has the wrong length"
    return rows


class Export:
    """The latest export under `root`, with the process that wrote it."""

    def __init__(self, root, process=None):
        self.root, self.process = Path(root), process
        self.directory = self.root / "mindstudio_profiler_output"

    def path(self, kind, extension="csv"):
        directory = self.root if extension == "db" else self.directory
        return max(directory.glob(f"{kind}_{STAMP}.{extension}"), default=None)

    def _existing(self, kind, extension):
        path = self.path(kind, extension)
        assert path, f"no {kind} {extension} under {self.root}"
        return path

    def csv(self, kind):
        return read_csv(self._existing(kind, "csv"))

    def sql(self, query, *parameters):
        with closing(sqlite3.connect(self._existing("msprof", "db"))) as db:
            return db.execute(query, parameters).fetchall()

    @cached_property
    def report(self):
        return json.loads((self.directory / "export_report.json").read_text(encoding="utf-8"))

    @cached_property
    def timeline(self):
        return json.loads(self._existing("msprof", "json").read_text(encoding="utf-8"), parse_float=Decimal)

    def metadata(self, name, key):
        events = [event for event in self.timeline if event["ph"] == "M" and event["name"] == name]
        return {(event["pid"], event.get("tid", 0)): event["args"][key] for event in events}

    def lane(self, name, phase="X"):
        """The events of the timeline's processes with this name."""
        pids = {pid for (pid, _), value in self.metadata("process_name", "name").items() if value == name}
        return [event for event in self.timeline if event["pid"] in pids and event["ph"] == phase]

    def losses(self, file):
        return [loss for loss in self.report["losses"] if file in loss["file"]]


def place(task):
    return task.device, task.stream, task.start


def place_of_row(row):
    return int(row["Device_id"]), int(row["Stream ID"]), ns(row["Task Start Time(us)"])


def shapes(tensors):
    return '"' + ";".join(",".join(map(str, tensor.shape)) for tensor in tensors) + '"' if tensors else "N/A"


def assert_row(capture, task, row):
    """A row of op_summary has this task's identity, operator, shapes and counters."""
    detailed = capture.level >= 1
    expected = {
        "Task ID": str(task.id),
        "Op Name": task.name,
        "OP Type": task.op_type if detailed else "N/A",
        "Task Type": task.kind.name if detailed else "N/A",
        "Block Num": str(task.blocks),
        "Mix Block Num": str(task.mix_blocks),
        "Input Shapes": shapes(task.inputs),
        "Output Shapes": shapes(task.outputs),
    }
    if capture.chip.dialect != "stars":
        del expected["Mix Block Num"]
    assert {column: row[column] for column in expected} == expected
    assert (place_of_row(row), ns(row["Task Duration(us)"])) == (place(task), task.duration), task.name
    for column, value in pmu_columns(capture, task).items() if capture.metrics else ():
        actual = row.get(column, "N/A")
        if value is None or actual == "N/A":
            assert (actual, value) == ("N/A", None), f"{column} of {task.name}"
        else:
            # The vendor may round a core's time to two decimals, and ratios before it divides them.
            error = {"memory_bound": 0.03}.get(column, 0.0061 if column.endswith("time(us)") else 0.0011)
            assert float(actual) == pytest.approx(value, abs=error), f"{column} of {task.name}"


def assert_operators(capture, export, lost=()):
    """op_summary has one right row for each kernel that is not lost, and no other."""
    rows = sorted(export.csv("op_summary"), key=place_of_row)
    tasks = sorted((task for task in capture.kernels if task not in lost), key=place)
    assert [row["Op Name"] for row in rows] == [task.name for task in tasks]
    for task, row in zip(tasks, rows):
        assert_row(capture, task, row)


def assert_survivors(capture, export, touched, may_lack_counters=()):
    """Untouched kernels are exact. The touched may lack a row or values, but have none of another's."""
    tasks = {place(task): task for task in capture.kernels}
    # A mixed task that lost its context's records is left with its own, which begin a little earlier.
    tasks |= {
        (t.device, t.stream, t.start - 500): t for t in capture.kernels if t.kind.is_mixed and t in touched
    }
    seen = []
    for row in export.csv("op_summary") if export.path("op_summary") else ():
        task = tasks.get(place_of_row(row))
        assert task, f"no kernel ran as this row says: {row}"
        seen.append(task)
        if task not in touched:
            lacks_counters = task in may_lack_counters and row.get("total_cycles", "N/A") == "N/A"
            assert_row(capture, replace(task, pmu={}) if lacks_counters else task, row)
            continue
        assert row["Task ID"] == str(task.id)
        assert row["Op Name"] in (task.name, task.kernel_name)
        assert row["OP Type"] in (task.op_type, task.kernel_name, "N/A")
        assert ns(row["Task Duration(us)"]) - task.duration in ((0, 1000) if task.kind.is_mixed else (0,))
        own_shapes = {shapes([tensor]).strip('"') for tensor in task.inputs}
        assert set(row["Input Shapes"].strip('"').split(";")) <= own_shapes | {"N/A"}
        side = task.kind.side if capture.chip.split_cores else "aic"
        cycles = row.get(f"{side}_total_cycles", row.get("total_cycles", "N/A"))
        assert cycles in ("N/A", "0") or int(cycles) == task.pmu[side].cycles, task.name
    assert len(seen) == len(set(seen)), "a kernel has two rows"
    assert [task.name for task in capture.kernels if task not in touched and task not in seen] == []


def assert_sound(export):
    assert (export.process.stderr, export.report["losses"], export.report["status"]) == ("", [], "complete")
