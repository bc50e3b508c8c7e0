"""Models, step points, FFTS+ subgraphs and captured graphs, for a synthetic capture."""

from __future__ import annotations

from contextlib import contextmanager
from struct import pack

from . import records
from .capture import API_EVENT, CONTEXT_ID_INFO, NODE_BASIC_INFO, PID, TASK_TRACK, US, Capture

MODEL_LEVEL, EXECUTE, LOAD = 15000, 1, 2
START, END, FORWARD, BACKWARD, ITERATION_END = range(5)
ALL_REDUCE, GET_NEXT, STEP_START, STEP_END = 10000, 20000, 60000, 60001
NO_MODEL = 0xFFFFFFFF
FFTS_PLUS_TASK, NODE_FFTS_PLUS = 52, 6


class Graphs(Capture):
    """A capture of device 0. Times are nanoseconds since it began."""

    def epoch(self, time):
        return self.clocks[0].epoch + time

    def point(self, time, tag, *, model=1, index=1, stream=2):
        record = pack("<BBH4xQQQHHH2x", 1, 10, 40, self.clocks[0](time), index, model, stream, 60000, tag)
        self._log(0, "ts_track.data.0", time, record)

    def _tick(self):
        self._now[PID] += 10 * US
        return self._now[PID] - 5 * US

    def _report(self, name, level, kind, body, *, size=256, time=None):
        time = self._tick() if time is None else time
        self._log(None, name, time, records._info(size, level, kind, PID, self.clocks[None](time), body))

    @contextmanager
    def model_span(self, model, run=0):
        """A model's loading, or with `run` one of its runs. Each end is a record."""
        kind, stream = (EXECUTE, API_EVENT) if run else (LOAD, "unaging.api_event.data")
        self.types[MODEL_LEVEL, "ModelExecute" if run else "ModelLoad"] = kind

        def edge():
            time = self._tick()
            head = records.HOST_MAGIC, MODEL_LEVEL, kind, PID, run
            self._log(None, stream, time, pack("<HHIIIQQQ", *head, self.clocks[None](time), 2**64 - 1, model))

        edge()
        yield
        edge()

    def load(self, model, name, fusions=(), logical_streams=None):
        """`fusions` has (name, originals, four sizes); `logical_streams` maps each to its streams."""
        with self.model_span(model):
            body = pack("<QII", self._hash(name), 0, model)
            self._report("unaging.additional.graph_id_map", MODEL_LEVEL, 0, body)
            for title, originals, sizes in fusions:
                body = pack("<QI5Q", self._hash(title), len(originals), *sizes, sum(sizes))
                body += b"".join(pack("<Q", self._hash(original)) for original in originals)
                self._report("unaging.additional.fusion_op_info", records.NODE, 2, body)
            for logical, streams in (logical_streams or {}).items():
                body = pack(f"<II{len(streams)}I", logical, len(streams), *streams)
                self._report("unaging.additional.logic_stream_info", MODEL_LEVEL, 7, body)

    def run(self, model, number, durations, *, reduces=0, trains=True):
        """One iteration of a dynamic model, with a kernel for each duration. Returns its points' times."""
        self._now[PID] = self.end - 900 * US
        with self.model_span(model, number):
            tasks = [self.kernel(f"op{i}", duration=duration) for i, duration in enumerate(durations)]
        first, last = tasks[0].start - self.epoch(0), tasks[-1].end - self.epoch(0)
        times = {START: first - 10 * US, END: last + 60 * US}
        if trains:
            times |= {GET_NEXT: first - 8 * US, GET_NEXT + 1: first - 5 * US, FORWARD: first - US}
            times |= {BACKWARD: last + US, ITERATION_END: last + 50 * US}
        for i in range(reduces):
            times |= {
                ALL_REDUCE + 2 * i: first + 2 * i * US,
                ALL_REDUCE + 2 * i + 1: first + (2 * i + 1) * US,
            }
        for tag, time in times.items():
            self.point(time, tag, model=model, index=number)
        return times

    def _track(self, time, stream, task, kind, name, kernel=0, log=TASK_TRACK):
        self.types[records.RUNTIME, name] = kind
        track = records.task_track(PID, self.clocks[None](time), 0, stream, task, 0, kind, kernel)
        self._log(None, log, time, track)

    def _ran(self, stream, task, start, end, context=None):
        words, clock = records.ID_ENCODINGS[self.chip.ids](stream, task, 0), self.clocks[0]
        for func, time in enumerate((start, end)):
            record = records.task_log(func, 0, words, clock(time))
            if context is not None:
                record = records.context_log(records.CONTEXT_START + func, words, clock(time), 0, context)
            self._log(0, "stars_soc.data.0", time, record)
        self._now[PID] = max(self._now[PID], end)

    def subgraph(self, operators, *, stream=5, task=0):
        """One FFTS+ task. `operators` maps names to contexts, and context n lasts n + 1 µs."""
        now, clock, shell = self._tick(), self.clocks[None], self._hash("subgraph")
        self.types[records.NODE, "launch"] = records.LAUNCH
        self._log(
            None, API_EVENT, now, records.api(records.NODE, 5, PID, clock(now), clock(now + 4 * US), shell)
        )
        self._track(now + US, stream, task, FFTS_PLUS_TASK, "FFTS_PLUS")
        at = clock(now + 2 * US)
        if self.level:
            self._log(
                None,
                NODE_BASIC_INFO,
                now,
                records.node_basic_info(PID, at, shell, NODE_FFTS_PLUS, shell, 0, 0, 0),
            )
        for place, (name, contexts) in enumerate(operators.items(), 1):
            at = clock(now + 2 * US + 100 * place)  # An operator's records share a time of their own.
            key, op_type = self._hash(name), self._hash(name.title())
            if self.level:
                self._log(
                    None, NODE_BASIC_INFO, now, records.node_basic_info(PID, at, key, 0, op_type, 8, 0, 0)
                )
            for first in range(0, len(contexts), 55):
                self._log(
                    None,
                    CONTEXT_ID_INFO,
                    now,
                    records.context_id_info(PID, at, key, contexts[first : first + 55]),
                )
        start = time = now + 30 * US
        for context in sorted(context for contexts in operators.values() for context in contexts):
            self._ran(stream, task, time + US, time + (context + 2) * US, context)
            time += (context + 2) * US
        self._ran(stream, task, start, time + US)

    def captured_graph(self, model, operators, replays, *, stream=9, destroy=True):
        """Captures, replays and destroys a graph. `operators` maps names to their numbers of inputs."""

        def report_stream(is_destroyed, *streams):
            body = pack("<5H", is_destroyed, *streams, model, 0)
            self._report("unaging.compact.capture_stream_info", records.RUNTIME, 803, body, size=64)

        report_stream(0, stream, 2)
        for task, (name, inputs) in enumerate(operators.items()):
            kernel = self._hash(name + "_kernel")
            self._track(self._tick(), stream, task, 0, "KERNEL_AICORE", kernel, "unaging.compact.task_track")
            names = self._hash(name), self._hash(name.title())
            body = pack("<6I4Q2I", model, 0, stream, task, 0, 8, *names, 0, 0, 0, inputs + 1)
            for i in range(inputs + 1):
                body += pack("<5I24x", i == inputs, 2, 1, i + 1, 16)
            form = "additional" if len(body) <= 232 else "variable"
            self._report(f"unaging.{form}.capture_op_info", records.RUNTIME, 805, body)
        for _ in range(replays):
            for task in range(len(operators)):
                start = self._tick() + 30 * US
                self._ran(stream, task, start, start + (task + 1) * US)
        if destroy:
            report_stream(1, 0xFFFF, 0xFFFF)
