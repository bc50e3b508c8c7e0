"""Launches tasks, and logs the records that the runtime and the device would.

Times are nanoseconds since the capture began. Multiples of 500 fall on a tick of every usual counter,
so that an export must reproduce them exactly.
"""

from __future__ import annotations

import hashlib
from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from . import records
from .chips import A2
from .files import Files

US = 1000
PID = 4321
LAST_TASK_ID = 65534
DESTROYED = 65535

API_EVENT = "aging.api_event.data"
TASK_TRACK = "aging.compact.task_track"
NODE_BASIC_INFO = "aging.compact.node_basic_info"
TENSOR_INFO = "aging.additional.tensor_info"
CONTEXT_ID_INFO = "aging.additional.context_id_info"


class Kind(NamedTuple):
    """One kind of task, in the vocabulary of each record that describes it."""

    name: str
    runtime_name: str
    runtime_type: int
    sqe: int
    node_type: int | None = None  # None for a task that runs no operator.
    side: str | None = None  # The cores that the task's own PMU record counts.
    sub_type: int = 0

    @property
    def is_mixed(self):
        return self.sub_type > 1


CUBE = Kind("AI_CORE", "KERNEL_AICORE", 0, sqe=0, node_type=0, side="aic")
VECTOR = Kind("AI_VECTOR_CORE", "KERNEL_AIVEC", 66, sqe=0, node_type=2, side="aiv", sub_type=1)
MIX_CUBE = Kind("MIX_AIC", "KERNEL_MIX_AIC", 108, sqe=0, node_type=4, side="aic", sub_type=6)
MIX_VECTOR = Kind("MIX_AIV", "KERNEL_MIX_AIV", 109, sqe=0, node_type=5, side="aiv", sub_type=7)
AI_CPU = Kind("AI_CPU", "KERNEL_AICPU", 1, sqe=1, node_type=1)
MEMCPY = Kind("MEMCPY_ASYNC", "MEMCPY_ASYNC", 5, sqe=11)
EVENT_RECORD = Kind("EVENT_RECORD", "EVENT_RECORD", 2, sqe=records.SQE_EVENT_RECORD)

DTYPES = {"FLOAT": 0, "FLOAT16": 1, "INT8": 2, "INT32": 3, "INT64": 9, "BOOL": 12, "DT_BF16": 27}
FORMATS = {"NCHW": 0, "NHWC": 1, "ND": 2, "NC1HWC0": 3, "FRACTAL_NZ": 29}


class Tensor(NamedTuple):
    shape: tuple
    dtype: str = "FLOAT16"
    format: str = "ND"


MATRIX = (Tensor((64, 16)),)


class Counters(NamedTuple):
    cycles: int
    events: dict


@dataclass(eq=False)
class Task:
    """What really ran. `start` and `end` are epoch nanoseconds, as an export should give them."""

    kind: Kind
    device: int
    stream: int
    id: int
    batch: int
    thread: int
    start: int
    end: int
    launch: int = 0  # When the span that launched it began.
    enqueued: int = 0  # When the runtime sent it to the device.
    name: str | bytes | None = None
    kernel_name: str | bytes | None = None
    op_type: str | bytes | None = None
    blocks: int = 0
    mix_blocks: int = 0
    inputs: tuple = ()
    outputs: tuple = ()
    pmu: dict = field(default_factory=dict)  # Counters for "aic" and "aiv".

    @property
    def duration(self):
        return self.end - self.start


class Record(NamedTuple):
    time: int
    data: bytes
    task: Task | None


@dataclass
class Stream:
    next_id: int = 0
    batch: int = 0
    flips: int = 0
    flip_due: int | None = None  # Tasks still to come before the flip of the last wrap.
    free_at: int = 0


class Clock:
    """The anchors of one directory. No two directories share any, as in real captures."""

    def __init__(self, index, mhz):
        self.epoch = 1_767_225_600_000_000_000 + 2 * US * index
        self.monotonic = 86_400_000_000_000 + 7 * US * index
        self.count = 4_000_000_000_000 + 1_000_000_000 * index if mhz else self.monotonic
        self.ticks, self.ns = (Fraction(mhz or 1000) / 1000).as_integer_ratio()

    def __call__(self, time):
        return self.count + time * self.ticks // self.ns


class Capture:
    """One run of an application. Launch tasks, then `write` it.

    `metrics` is a group of the chip, or None for no counters. The runtime sends the flip of a wrap
    `flip_delay` tasks after it.
    """

    numbered = staticmethod(records.with_rolling_count)

    ns_per_id = 2 * US  # As on a real host, where wraps lie 130 ms apart or more.

    def __init__(self, chip=A2, *, level=1, metrics="default", devices=(0,), flip_delay=0):
        self.chip, self.level, self.devices, self.flip_delay = chip, level, devices, flip_delay
        self.metrics = chip.default_group if metrics == "default" else metrics
        self.pid = PID
        self.tasks = []
        self.calls = []  # (level, name, thread, begin, end), in epoch nanoseconds.
        self.names, self.types = {}, {}
        self.logs = defaultdict(list)  # Records by (device or None, stream name).
        self.clocks = {None: Clock(0, chip.host_mhz)} | {d: Clock(d + 1, chip.counter_mhz) for d in devices}
        self._streams = defaultdict(Stream)
        self._now = defaultdict(lambda: 1000 * US)  # For each thread.
        if chip.ids == "expanded":
            spec = records.expand_stream_spec(PID, self.clocks[None](0))
            self._log(None, "unaging.compact.expand_stream_spec", 0, spec)

    @property
    def kernels(self):
        return [task for task in self.tasks if task.kind.node_type is not None]

    @property
    def end(self):
        return max([*self._now.values(), *(s.free_at for s in self._streams.values()), 0]) + 1000 * US

    def group(self, side):
        """The name and events of the group that one side counts."""
        asked = self.metrics, self.chip.groups[self.metrics]
        return self.chip.cube_groups.get(self.metrics, asked) if side == "aic" else asked

    def write(self, path, **options):
        return Files(self, path, **options)

    def call(self, name, duration, thread=PID):
        """An ACL call that launches nothing."""
        begin = self._now[thread]
        self._now[thread] += duration + US
        self._span(records.ACL, name, thread, begin, begin + duration)

    def enqueue(self, kind, duration=2 * US, *, device=0, stream=2, thread=PID, start=None):
        """A task that runs no operator, such as MEMCPY."""
        task, now = self._run(kind, duration, device, stream, thread, start)
        task.launch = self._span(
            records.ACL, "aclrt" + kind.name.title().replace("_", ""), thread, now, now + 9 * US, task
        )
        return task

    def kernel(
        self,
        name,
        kind=CUBE,
        duration=20 * US,
        *,
        op_type="MatMul",
        device=0,
        stream=2,
        thread=PID,
        start=None,
        blocks=8,
        inputs=MATRIX,
        outputs=MATRIX,
        in_node=True,
        hf32=False,
        cycles=None,
    ):
        """An operator with one kernel. Outside a node, only the kernel's own name describes it."""
        kernel_name = name + "_kernel" if in_node and isinstance(name, str) else name
        task, now = self._run(kind, duration, device, stream, thread, start, kernel_name)
        task.name, task.op_type = name, op_type if in_node else name
        task.launch = self._span(records.ACL, "aclrtLaunchKernel", thread, now, now + 9 * US, task)
        mix_ratio = 2 if kind.is_mixed else 0
        if in_node:
            task.launch = self._span(records.NODE, "launch", thread, now + US, now + 8 * US, task)
            if kind.is_mixed:
                self._node_info(task, now, CONTEXT_ID_INFO, records.context_id_info, [0])
        if in_node and self.level >= 1:
            task.blocks, task.mix_blocks, task.inputs, task.outputs = (
                blocks,
                blocks * mix_ratio,
                inputs,
                outputs,
            )
            basics = kind.node_type, self._hash(op_type), blocks, mix_ratio, hf32
            self._node_info(task, now, NODE_BASIC_INFO, records.node_basic_info, *basics)
            self._describe_tensors(task, now)
        if self.metrics and kind.side:
            self._count(task, cycles, blocks, blocks * mix_ratio)
        return task

    def skip_ids(self, count, *, device=0, stream=2, thread=PID):
        """Uses up ids on tasks that are not profiled. It stops at a wrap, which the next task makes."""
        state = self._streams[device, stream]
        if state.flip_due is None:
            count = min(count, LAST_TASK_ID + 1 - state.next_id)
            state.next_id += count
            self._now[thread] += count * self.ns_per_id

    def skip_to_id(self, task_id, *, device=0, stream=2):
        self.skip_ids(task_id - self._streams[device, stream].next_id, device=device, stream=stream)

    def owes_flip(self, *, device=0, stream=2):
        return self._streams[device, stream].flip_due is not None

    def destroy_stream(self, *, device=0, stream=2, thread=PID):
        """Waits for a stream and destroys it. Its id may be used again."""
        state = self._streams[device, stream]
        self._now[thread] = max(self._now[thread], state.free_at) + 10 * US
        self._flip(device, stream, thread, DESTROYED, DESTROYED)
        self._streams[device, stream] = Stream(batch=state.batch + 1, free_at=state.free_at)

    def set_core_clock(self, time, mhz, *, device=0, log="lpmInfoConv"):
        self._log(device, f"{log}.data.{device}", time, records.core_clock(self.clocks[device](time), mhz))

    def _log(self, device, stream_name, time, data, task=None):
        self.logs[device, stream_name].append(Record(time, data, task))

    def _hash(self, text):
        raw = text.encode() if isinstance(text, str) else text
        if raw not in self.names:
            self.names[raw] = int.from_bytes(hashlib.blake2b(raw, digest_size=8).digest(), "little")
        return self.names[raw]

    def _span(self, level, name, thread, begin, end, task=None):
        rts_family = 3 << 16
        kind = records.LAUNCH if level == records.NODE else rts_family + len(self.types)
        kind = self.types.setdefault((level, name), kind)
        clock = self.clocks[None]
        item = self._hash(task.name) if level == records.NODE else 0
        self._log(
            None, API_EVENT, end, records.api(level, kind, thread, clock(begin), clock(end), item), task
        )
        self.calls.append(
            ("node" if level == records.NODE else "acl", name, thread, clock.epoch + begin, clock.epoch + end)
        )
        return clock.epoch + begin

    def _node_info(self, task, now, stream_name, layout, *fields):
        time = now + 7 * US
        data = layout(task.thread, self.clocks[None](time), self._hash(task.name), *fields)
        self._log(None, stream_name, time, data, task)

    def _describe_tensors(self, task, now):
        tensors = [
            (is_output, FORMATS[tensor.format], DTYPES[tensor.dtype], tensor.shape)
            for is_output, group in enumerate((task.inputs, task.outputs))
            for tensor in group
        ]
        for at in range(0, len(tensors), records.TENSORS_IN_A_RECORD):
            self._node_info(
                task, now, TENSOR_INFO, records.tensor_info, tensors[at : at + records.TENSORS_IN_A_RECORD]
            )

    def _flip(self, device, stream, thread, task_id, flips):
        state, now = self._streams[device, stream], self._now[thread]
        self._now[thread] += 2 * US
        state.free_at = max(state.free_at, now + 10 * US) + US
        if self.chip.logs_flips:
            self.types[records.RUNTIME, "FLIP_TASK"] = records.FLIP_TASK
            ids = device, stream, task_id, flips
            self._log(
                None,
                TASK_TRACK,
                now,
                records.task_track(thread, self.clocks[None](now), *ids, records.FLIP_TASK),
            )
            flip = records.device_flip(self.clocks[device](state.free_at), stream, flips, task_id)
            self._log(device, f"ts_track.data.{device}", state.free_at, flip)

    def _take_id(self, device, stream, thread):
        state = self._streams[device, stream]
        if state.next_id > LAST_TASK_ID:
            state.next_id, state.flip_due = 0, self.flip_delay
            state.batch += 1
            state.flips += 1
        if state.flip_due is not None:
            state.flip_due -= 1
            if state.flip_due < 0:
                self._flip(device, stream, thread, state.next_id, state.flips)
                state.next_id, state.flip_due = state.next_id + 1, None
        state.next_id += 1
        return state.next_id - 1

    def _run(self, kind, duration, device, stream, thread, start, kernel_name=None):
        """Logs a task on both sides. Returns it, and the start of the 10 µs in which the host launched it."""
        task_id = self._take_id(device, stream, thread)
        state, clock, now = self._streams[device, stream], self.clocks[device], self._now[thread]
        self._now[thread] += 10 * US
        earliest = max(state.free_at + 2 * US, now + 30 * US)
        start = earliest if start is None else start
        assert start >= earliest, "a task starts after its launch and after the one before it"
        end = start + duration
        state.free_at = end + US
        task = Task(
            kind, device, stream, task_id, state.batch, thread, clock.epoch + start, clock.epoch + end
        )
        self.tasks.append(task)

        self.types[records.RUNTIME, kind.runtime_name] = kind.runtime_type
        kernel = None
        if self.chip.names_kernels:
            task.kernel_name, kernel = kernel_name, self._hash(kernel_name) if kernel_name else 0
        time = now + 5 * US
        task.enqueued = self.clocks[None].epoch + time
        ids = device, stream, task_id, state.flips
        track = records.task_track(thread, self.clocks[None](time), *ids, kind.runtime_type, kernel)
        self._log(None, TASK_TRACK, time, track, task)

        words, log = self._id_words(task), f"stars_soc.data.{device}"
        if kind.is_mixed:  # The context is what is reported; its task lasts a little longer.
            for func, time in ((records.CONTEXT_START, start), (records.CONTEXT_END, end)):
                self._log(
                    device, log, time, records.context_log(func, words, clock(time), kind.sub_type), task
                )
            start, end = start - 500, end + 500
        for func, time in ((records.TASK_START, start), (records.TASK_END, end)):
            self._log(device, log, time, records.task_log(func, kind.sqe, words, clock(time)), task)
        return task, now

    def _id_words(self, task):
        return records.ID_ENCODINGS[self.chip.ids](task.stream, task.id, task.kind.sqe)

    def _counters(self, side, cycles):
        """Plausible values that differ from event to event, and from task to task."""
        events = self.group(side)[1]
        shares = {event: 40 + (event * 37 + len(self.tasks) * 11) % 300 for event in events}
        # Some events count a part of what another counts.
        shares |= {event: shares[event] // 10 for event in (0x55, 0x206) if event in shares}
        return Counters(cycles, {event: cycles * share // 1000 for event, share in shares.items()})

    def _count(self, task, cycles, blocks, mix_blocks):
        kind, chip, clock = task.kind, self.chip, self.clocks[task.device]
        start, end = task.start - clock.epoch, task.end - clock.epoch
        words, log = self._id_words(task), f"ffts_profile.data.{task.device}"
        cores = {"aic": chip.cube_cores, "aiv": chip.vector_cores}
        side = kind.side if chip.split_cores else "aic"

        def cycles_of_a_block(side, blocks):
            waves = -(-blocks // cores[side])
            return task.duration * chip.core_mhz // 1250 // waves - len(self.tasks) % 97

        def emit(func, ffts_type, counters, **block):
            times = clock(start) + 1, clock(end) - 1
            values = counters.cycles, list(counters.events.values())
            sub_type = kind.sub_type if kind.is_mixed else 0
            self._log(
                task.device,
                log,
                end,
                records.pmu(func, words, sub_type, ffts_type, *values, *times, **block),
                task,
            )

        if kind.is_mixed:
            other = "aiv" if side == "aic" else "aic"
            each = self._counters(other, cycles_of_a_block(other, mix_blocks))
            task.pmu[other] = Counters(
                each.cycles * mix_blocks, {e: n * mix_blocks for e, n in each.events.items()}
            )
            for block in range(mix_blocks):
                emit(records.BLOCK_PMU, records.FFTS_PLUS, each, on_vector_core=other == "aiv", block=block)
        task.pmu[side] = self._counters(side, cycles or cycles_of_a_block(side, blocks) * blocks)
        unified_core = 5
        ffts_type = (
            records.FFTS_PLUS if kind.is_mixed else kind.sub_type if chip.split_cores else unified_core
        )
        emit(records.TASK_PMU, ffts_type, task.pmu[side])
