"""Writes the FRAMEWORK records of a *_ascend_pt directory around a Capture, in its times."""

import json
import struct
from collections import defaultdict
from typing import NamedTuple

from .capture import PID, US, Capture

QUEUE_THREAD = PID + 1


class Release(NamedTuple):
    """From the readers in torch_npu/profiler/analysis/prof_bean at each tag."""

    flags: int  # Bytes at the end of an operator's fixed part.
    texts: tuple  # The types of its name, shapes and stack.
    name: int  # The type of a mark's or a function's name.
    memory: int  # The size of a memory record.
    hashes: bool = True


RELEASES = {
    "5.0.0": Release(1, (3, 5, 6), 2, 58, hashes=False),
    "6.0.rc1": Release(1, (3, 5, 6), 2, 75, hashes=False),
    "6.0.rc2": Release(1, (3, 5, 6), 2, 76, hashes=False),
    "6.0.rc3": Release(2, (3, 5, 8), 2, 76),
    "7.0.0": Release(2, (2, 4, 8), 1, 76),
    "7.1.0": Release(2, (2, 4, 8), 1, 77),
}


def tlv(kind, value):
    value = value.encode() if isinstance(value, str) else value
    return struct.pack("<HI", kind, len(value)) + value


class Framework:
    def __init__(self, release="7.1.0", *, counts=True, level=1):
        self.capture = Capture(level=level)
        self.release, self.counts = RELEASES[release], counts
        self.clock = self.capture.clocks[None]
        self.files = defaultdict(list)
        self.last_id = 0

    def stamp(self, time):
        return self.clock(time) if self.counts else self.clock.monotonic + time

    def op(self, name, start, end, *, thread=PID, sequence=-1, forward=0, shapes=None, stack=None):
        fixed = struct.pack(
            "<3q4Q", self.stamp(start), self.stamp(end), sequence, PID, thread, thread, forward
        )
        pairs = zip(self.release.texts, (name, shapes, stack), strict=True)
        texts = b"".join(tlv(kind, text) for kind, text in pairs if text is not None)
        self.files["op_range"].append(tlv(1, fixed + bytes(self.release.flags) + texts))

    def mark(self, kind, time, thread, name):
        fixed = struct.pack("<q4Q", self.stamp(time), kind, self.last_id, thread, PID)
        self.files["op_mark"].append(tlv(2, fixed + tlv(self.release.name, name)))

    def kernel(self, name, enqueued, *, dequeued=True, thread=PID, **options):
        """Enqueued at that time, unless it is None. The queue's thread launches from 1,000 us on."""
        task = self.capture.kernel(name, thread=QUEUE_THREAD, **options)
        launch = task.launch - self.clock.epoch
        self.last_id += 1
        if enqueued is not None:
            self.mark(0, enqueued, thread, "")
            self.mark(1, enqueued + US // 2, thread, "")
        if dequeued:
            self.mark(2, launch - US // 2, QUEUE_THREAD, name)
            self.mark(3, launch + 2 * US, QUEUE_THREAD, name)
        return task

    def python(self, time, name=None, *, thread=PID):
        """A call, or without a name a return. A module is "<class>######<identity>"."""
        tag, files = int(name is None), self.files
        if self.release.hashes:
            key = len(files["python_tracer_hash"])
            files["python_tracer_hash"].append(
                tlv(4, struct.pack("<Q", key) + tlv(self.release.name, name or ""))
            )
            files["python_tracer_func"].append(struct.pack("<4QB", self.stamp(time), thread, PID, key, tag))
            return
        kind, _, identity = (name or "").partition("######")
        if identity:
            fixed = struct.pack("<3Q", len(files["python_func_call"]), thread, PID)
            files["python_module_call"].append(tlv(1, fixed + tlv(2, identity) + tlv(3, kind)))
        fixed = struct.pack("<3QB", self.stamp(time), thread, PID, tag)
        files["python_func_call"].append(tlv(1, fixed + tlv(2, kind)))

    def memory(self, time, pointer, size, allocated):
        action = int(size < 0)
        middle = {58: b"", 75: bytes([action]), 76: bytes([action, 0]), 77: bytes([0, action, 0])}
        fixed = struct.pack("<5q", pointer, self.stamp(time), size, allocated, 8 << 20)
        fixed += struct.pack("<2q", allocated, 77) if self.release.memory > 58 else b""
        fixed += bytes([20, 0]) + middle[self.release.memory] + struct.pack("<2Q", PID, PID)
        self.files["memory_usage"].append(tlv(3, fixed))

    def collect_garbage(self, start, end):
        self.files["gc_record"].append(struct.pack("<3Q", PID, self.stamp(start), self.stamp(end)))

    def write(self, path, *, active=0):
        (path / "FRAMEWORK").mkdir(parents=True)
        for name, records in self.files.items():
            (path / f"FRAMEWORK/torch.{name}").write_bytes(b"".join(records))
        activities = ["ProfilerActivity.CPU"]
        if self.capture.tasks:
            activities.append("ProfilerActivity.NPU")
            self.capture.write(path / "PROF_000001_20260101000000000_SYNTHETIC")
        clock = self.clock
        info = {
            "config": {
                "common_config": {"activities": activities, "schedule": {"active": active}},
                "experimental_config": {"_profiler_level": f"Level{self.capture.level}"},
            },
            "start_info": {
                "syscnt_enable": self.counts,
                "freq": self.capture.chip.host_mhz,
                "start_cnt": clock.count,
                "start_monotonic": clock.monotonic,
            },
            "end_info": {
                "collectionTimeEnd": clock.epoch + 10**9 + 1,
                "MonotonicTimeEnd": clock.monotonic + 10**9 + 1,
            },
        }
        (path / "profiler_info.json").write_text(json.dumps(info))
        return path
