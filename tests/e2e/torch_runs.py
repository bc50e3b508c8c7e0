"""Writes *_ascend_pt directories record by record, and converts them. Times are microseconds into the run."""

import csv
import json
from collections import defaultdict
from struct import pack

from asking import cairn
from synthetic import Capture
from synthetic.capture import PID, US

OUTPUT = "ASCEND_PROFILER_OUTPUT"
QUEUE_THREAD = PID + 1
MALLOC, FREE, BLOCK_FREE = range(3)


def tlv(kind, payload):
    return pack("<HI", kind, len(payload)) + payload


class Run:
    """One rank: a synthetic capture, and the FRAMEWORK records beside it."""

    def __init__(self, level="Level1", version="2.9.0.post2", **switches):
        self.capture = Capture(level=0 if level == "Level0" else 1, metrics=None)
        self.epoch = self.capture.clocks[None].epoch
        self.files = defaultdict(bytes)
        self.info = {
            "config": {"experimental_config": {"_profiler_level": level, **switches}},
            "torch_npu_version": version,
        }

    def ticks(self, us):
        return self.capture.clocks[None](us * US)

    def op(self, name, start, end, shapes="", stack=""):
        texts = b"".join(tlv(k, t.encode()) for k, t in ((2, name), (4, shapes), (8, stack)) if t)
        fixed = pack("<3q4Q2B", self.ticks(start), self.ticks(end), -1, PID, PID, PID, 0, 0, 0)
        self.files["op_range"] += tlv(1, fixed + texts)

    def queue(self, number, enqueued, start, end):
        times = (enqueued, PID), (enqueued + 1, PID), (start, QUEUE_THREAD), (end, QUEUE_THREAD)
        for kind, (time, thread) in enumerate(times):
            fixed = pack("<q4Q", self.ticks(time), kind, number, thread, PID)
            self.files["op_mark"] += tlv(2, fixed + tlv(1, b"aclnnAdd"))

    def memory(self, time, event, pointer, size, allocated, *, workspace=False, thread=PID):
        totals = allocated, 8 << 20, allocated, 77
        fixed = pack(
            "<7q2b3B2Q", pointer, self.ticks(time), size, *totals, 20, 0, workspace, event, 0, thread, PID
        )
        self.files["memory_usage"] += tlv(3, fixed)

    def launch_at(self, us):
        """The next launch begins then."""
        self.capture._now[PID] = us * US

    def write(self, folder, rank=0):
        directory = folder / f"node_{rank}_20260101000000000_ascend_pt"
        self.capture.write(directory / "PROF_000001_20260101000000000_SYNTHETIC")
        (directory / f"profiler_info_{rank}.json").write_text(json.dumps(self.info | {"rank_id": rank}))
        (directory / "profiler_metadata.json").write_text('{"job": "test"}')
        for name, records in self.files.items():
            (directory / "FRAMEWORK").mkdir(exist_ok=True)
            (directory / f"FRAMEWORK/torch.{name}").write_bytes(records)
        return directory


def convert(build, *words, status=0):
    """The account of each directory."""
    return json.loads(cairn(build, "torch", "--json", *words, status=status).stdout)["directories"]


def table(directory, name, *columns):
    """Rows as dictionaries, or as tuples of `columns`."""
    with (directory / OUTPUT / f"{name}.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return [tuple(row[column] for column in columns) for row in rows] if columns else rows
