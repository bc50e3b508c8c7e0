"""Communication operators, as HCCL and the AI CPU report them."""

from struct import pack
from typing import NamedTuple

from . import records
from .capture import API_EVENT, CONTEXT_ID_INFO, NODE_BASIC_INFO, PID, US, Kind

HCCL = 5500
MASTER, SLAVE = 0x10001, 0x10002
UNSET = 0xFFFFFFFF
ON_CHIP, HCCS, PCIE, ROCE = range(4)
SDMA, RDMA, LOCAL = range(3)
FP16 = 3

NOTIFY_WAIT = Kind("NOTIFY_WAIT", "NOTIFY_WAIT", 14, sqe=7)
NOTIFY_RECORD = Kind("NOTIFY_RECORD", "NOTIFY_RECORD", 15, sqe=6)
COPY = Kind("MEMCPY_ASYNC", "MEMCPY_ASYNC", 5, sqe=11)
RDMA_SEND = Kind("RDMA_DB_SEND", "RDMA_DB_SEND", 25, sqe=8)
FFTS_PLUS = Kind("FFTS_PLUS", "FFTS_PLUS", 52, sqe=0)
AIV_KERNEL = Kind("COMMUNICATION", "KERNEL_AIVEC", 66, sqe=0)
AICPU_KERNEL = Kind("AI_CPU", "KERNEL_AICPU", 1, sqe=1)


class Step(NamedTuple):
    """A task of an operator. Plane 0 is on the operator's own stream."""

    name: str
    kind: Kind
    duration: int
    size: int = 0
    peer: int = 1
    link: int = UNSET
    transport: int = LOCAL
    rdma: int = UNSET
    plane: int = 0


def wait(us, plane=0):
    return Step("Notify_Wait", NOTIFY_WAIT, us * US, plane=plane)


def copy(us, size, link=HCCS, peer=1, plane=0, name="Memcpy"):
    return Step(name, COPY, us * US, size, peer, link, SDMA, plane=plane)


def rdma(size=0, peer=8):
    return Step("RDMASend", RDMA_SEND, US, size or 4, peer, ROCE, RDMA, rdma=int(size > 0))


class Communicator:
    """One rank of a group, in a capture."""

    def __init__(self, capture, group="world", *, device=0, stream=5, thread=PID):
        self.capture, self.device, self.stream, self.thread = capture, device, stream, thread
        self.group = capture._hash(group)
        self.host, self.clock = capture.clocks[None], capture.clocks[device]
        capture.types |= {(HCCL, "master"): MASTER, (HCCL, "slave"): SLAVE, (records.NODE, "launch"): 5}

    def launch(self, name, steps, *, contexts=False, count=1024, replays=0):
        """Returns the tasks. With `contexts` the steps are those of one FFTS+ task."""
        capture, begin = self.capture, self._tick()
        tasks = [self._contexts(steps)] if contexts else [self._task(step) for step in steps]
        self._node(name, begin, count)
        for replay in range(1, replays + 1):
            for task in tasks:
                self._log_run(task, replay * 2000 * US)
        capture._now[self.thread] += replays * 2000 * US
        return tasks

    def launch_on_ai_cpu(self, name, steps, *, fused=False):
        """One kernel launches the steps on streams of its own. A fused operator is only that kernel."""
        capture, begin, kernel_stream = self.capture, self._tick(), self.stream + 20
        streams = [self.stream + 30, self.stream + 31]
        body = pack("<QIIIIIII", self.group, 8, self.device, self.device, kernel_stream, 2, *streams)
        self._info("unaging.additional.mc2_comm_info", 256, records.NODE, 12, begin, body)
        length = sum(step.duration + 2 * US for step in steps) + 20 * US
        if not fused:
            self._task(Step("Notify_Record", NOTIFY_RECORD, US))
        inner = self._tick()
        kernel, _ = capture._run(AICPU_KERNEL, length, self.device, kernel_stream, self.thread, None)
        self._node(name if fused else "allreduceAicpuKernel", inner, node_type=1)
        if not fused:
            self._task(Step("Notify_Wait", NOTIFY_WAIT, length))
            self._node(name, begin, 1024)
        time = kernel.start - self.clock.epoch + 2 * US
        if fused:
            times = [self.clock(time + i * US) for i in range(7)]
            self._aicpu(4, time, pack("<8QIHHBBB", *times, 0, self.device, kernel_stream, kernel.id, 0, 1, 0))
        else:
            op = 2, FP16, capture._hash("RING"), 1024, self.group, 8, kernel_stream, kernel.id
            self._aicpu(10, time, pack("<BBQQQIHI", *op))
        for index, step in enumerate(steps):
            stream, state = streams[step.plane], capture._streams[self.device, streams[step.plane]]
            state.next_id += 1
            time += 2 * US
            if index in (0, len(steps) - 1):
                self._aicpu(12, time, pack("<5H", kernel_stream, kernel.id, stream, state.next_id, index > 0))
            fields = (
                capture._hash(step.name),
                0,
                self.group,
                self.device,
                step.peer,
                8,
                0,
                7,
                self.clock(time),
            )
            kinds = step.link & 0xFF, step.transport, step.rdma & 0xFF
            body = pack("<3Q4I2Qd3Q", *fields, 1.5, 0, 0, step.size)
            self._aicpu(13, time, body + pack("<IIHH5B", state.next_id, 0, stream, 0, 0, FP16, *kinds))
            self._log_times(stream, state.next_id, step.kind.sqe, time, time + step.duration)
            time += step.duration
        return kernel

    def _tick(self):
        self.capture._now[self.thread] += 2 * US
        return self.capture._now[self.thread] - US

    def _info(self, stream_name, size, level, kind, time, body):
        data = records._info(size, level, kind, self.thread, self.host(time), body)
        self.capture._log(None, stream_name, time, data)

    def _aicpu(self, kind, time, body):
        data = records._info(256, 6000, kind, 1, self.clock(time), body)
        self.capture._log(self.device, f"aicpu.data.{self.device}", time, data)

    def _span(self, level, kind, begin, end, name):
        data = records.api(
            level, kind, self.thread, self.host(begin), self.host(end), self.capture._hash(name)
        )
        self.capture._log(None, API_EVENT, end, data)

    def _node(self, name, begin, count=None, node_type=9):
        end, key = self._tick(), self.capture._hash(name)
        self._span(records.NODE, records.LAUNCH, begin, end, name)
        if count is not None:
            body = pack("<BBQQQ", 0, FP16, self.capture._hash("MESH-RING"), count, self.group)
            self._info("aging.compact.hccl_op_info", 64, records.NODE, 10, end, body)
        if self.capture.level:
            self._info(
                NODE_BASIC_INFO, 64, records.NODE, 0, end, pack("<QIQHHI", key, node_type, key, 0, 0, 0)
            )

    def _describe(self, step, time, context=UNSET):
        if self.capture.level:
            head = (
                self.capture._hash(step.name),
                0,
                self.group,
                self.device,
                step.peer,
                8,
                0,
                step.plane,
                context,
            )
            kinds = 0, FP16, step.link, step.transport, step.rdma
            body = pack("<3Q6IQ2Id3Q5I", *head, 7, 0, 0, 1.5, 0, 0, step.size, *kinds)
            self._info("aging.additional.hccl_info", 256, HCCL, 0, time, body)

    def _task(self, step):
        stream = self.stream + step.plane
        task, now = self.capture._run(step.kind, step.duration, self.device, stream, self.thread, None)
        self._span(HCCL, SLAVE if step.plane else MASTER, now + US, now + 8 * US, step.name)
        self._describe(step, now + 8 * US)
        return task

    def _contexts(self, steps):
        length = sum(step.duration + US for step in steps) + US
        task, now = self.capture._run(FFTS_PLUS, length, self.device, self.stream, self.thread, None)
        self._span(HCCL, MASTER, now + US, now + 8 * US, "FFTS_PLUS")
        self._info(CONTEXT_ID_INFO, 256, HCCL, 4, now + 8 * US, pack("<QIII", 0, 2, 0, len(steps) - 1))
        time, words = task.start - self.clock.epoch + US, self.capture._id_words(task)
        for context, step in enumerate(steps):
            self._describe(step, now + 8 * US, context)
            sub_type = {NOTIFY_WAIT: 3, NOTIFY_RECORD: 4, COPY: 8}.get(step.kind, 5)
            for func, at in ((records.CONTEXT_START, time), (records.CONTEXT_END, time + step.duration)):
                self._log_device(at, records.context_log(func, words, self.clock(at), sub_type, context))
            time += step.duration + US
        return task

    def _log_device(self, time, data):
        self.capture._log(self.device, f"stars_soc.data.{self.device}", time, data)

    def _log_times(self, stream, task_id, sqe, start, end):
        words = records.ID_ENCODINGS[self.capture.chip.ids](stream, task_id, sqe)
        for func, time in ((records.TASK_START, start), (records.TASK_END, end)):
            self._log_device(time, records.task_log(func, sqe, words, self.clock(time)))

    def _log_run(self, task, later):
        start = task.start - self.clock.epoch + later
        self._log_times(task.stream, task.id, task.kind.sqe, start, start + task.duration)
