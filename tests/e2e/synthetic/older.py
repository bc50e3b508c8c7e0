"""Captures of the chips from before the STARS scheduler: the 310, the 310P and the 910."""

from struct import pack, unpack_from

from .capture import AI_CPU, US, VECTOR, Capture
from .records import DEVICE_MAGIC

RECEIVED, STARTED, ENDED = range(3)
WAITING, RUNNING, COMPLETE, PENDING = range(1, 5)
HWTS_SDMA = 9


def hwts(event, task_type, stream, task, time):
    return pack("<BBHxxHQI44x", event, task_type, DEVICE_MAGIC, task, time, stream)


def hwts_counters(stream, task, cycles, counters):
    head = pack("<BxHxxH8xQ8x", 0, DEVICE_MAGIC, task, cycles)
    return head + pack(f"<{len(counters)}Q", *counters).ljust(64, b"\0") + pack("<I28x", stream)


def firmware_state(time, stream, task, task_type, state):
    return pack("<BBH4xQHHHB17x", 1, 12, 40, time, stream, task, task_type, state)


def block_count(time, stream, task, blocks, mix_ratio=0):
    return pack("<BBH4xQHHHH16x", 1, 15, 40, time, stream, task, blocks, mix_ratio)


def timeline(task_type, state, stream, task, time):
    return pack("<BBH4xHHHHQ8x", 1, 3, 32, task_type, state, stream, task, time)


def timeline_counters(stream, task, cycles, counters, time, blocks):
    head = pack("<BBH4xHHHH8x", 1, 4, 112, 0, stream, task, 0)
    return (
        head + pack(f"<{len(counters)}Q", *counters).ljust(64, b"\0") + pack("<QQH6x", cycles, time, blocks)
    )


class OlderCapture(Capture):
    """`vector_logs` gives vector kernels their own files. `counter_log` is where a 310's counters go."""

    def __init__(self, chip, *, vector_logs=False, counter_log="aicore", **options):
        self.vector_logs, self.counter_log = vector_logs, counter_log
        self.device_blocks = {}
        super().__init__(chip, **options)

    @staticmethod
    def numbered(record, index):
        is_hwts = unpack_from("<H", record, 2)[0] == DEVICE_MAGIC
        return bytes([record[0] | index % 16 << 4]) + record[1:] if is_hwts else record

    def replay(self, task):
        """Runs a task again with no new launch, as a graph does."""
        state, epoch = self._streams[task.device, task.stream], self.clocks[task.device].epoch
        start = epoch + state.free_at + 2 * US
        run = type(task)(**vars(task) | {"start": start, "end": start + task.duration, "pmu": {}})
        state.free_at = run.end - epoch + US
        self.tasks.append(run)
        self._log_run(run)
        if task.pmu:
            self._count(run, None, task.blocks, 0)
        return run

    def _log(self, device, stream_name, time, data, task=None):
        if not stream_name.startswith("stars_soc"):
            super()._log(device, stream_name, time, data, task)

    def _run(self, *arguments):
        task, now = super()._run(*arguments)
        self._log_run(task)
        return task, now

    def _log_run(self, task):
        clock, kind, ids = self.clocks[task.device], task.kind, (task.stream, task.id)
        start, end = task.start - clock.epoch, task.end - clock.epoch

        def log(name, time, data):
            self._log(task.device, f"{name}.{task.device}", time, data, task)

        if self.chip.dialect == "timeline":
            states = [(WAITING, start - 1500), (RUNNING, start), (COMPLETE, end)]
            for state, time in states + [(PENDING, start + 500)] * (kind is AI_CPU):
                log("ts_track.data", time, timeline(kind.runtime_type, state, *ids, clock(time)))
        elif kind is AI_CPU and self.chip.name == "910":
            for state, time in ((RECEIVED, start - 1500), (STARTED, start), (ENDED, end)):
                log("ts_track.data", time, firmware_state(clock(time), *ids, kind.runtime_type, state))
        else:
            name = "hwts.aiv_data" if self.vector_logs and kind is VECTOR else "hwts.data"
            task_type = 0 if self.chip.name == "910" else min(kind.sqe, HWTS_SDMA)
            for event, time in enumerate((start, end)):
                log(name, time, hwts(event, task_type, *ids, clock(time)))

    def _count(self, task, cycles, blocks, _mix_blocks):
        clock, waves = self.clocks[task.device], -(-blocks // self.chip.cube_cores)
        cycles = (
            cycles or (task.duration * self.chip.core_mhz // 1250 // waves - len(self.tasks) % 97) * blocks
        )
        task.pmu["aic"] = counted = self._counters("aic", cycles)
        end, fields = task.end - clock.epoch, (task.stream, task.id, cycles, list(counted.events.values()))
        if self.chip.dialect == "timeline":
            self.device_blocks[task] = blocks
            name, record = self.counter_log, timeline_counters(*fields, clock(end), blocks)
        else:
            name = "aiVectorCore" if self.vector_logs and task.kind is VECTOR else "aicore"
            record = hwts_counters(*fields)
        self._log(task.device, f"{name}.data.{task.device}", end, record, task)


def capture_of(chip, **options):
    return (Capture if chip.dialect == "stars" else OlderCapture)(chip, **options)
