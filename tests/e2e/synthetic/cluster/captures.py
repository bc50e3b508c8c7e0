"""Writes each rank's directory. The layouts are those of ../records.py, packed a column at a time."""

import json
import re
from functools import cache
from pathlib import Path
from struct import pack

import numpy as np

from .. import capture as streams
from .. import records
from ..capture import CUBE, US, VECTOR, Capture
from ..communication import FFTS_PLUS, FP16, HCCL, MASTER
from ..files import SLICE_BYTES, Files
from ..graphs import NO_MODEL, STEP_END, STEP_START
from .schedule import OPERATORS, TASKS, Schedule

COMPUTE_STREAM, HCCL_STREAM = 2, 4
ACL_LAUNCH, HCCL_NODE = 3 << 16, 9
SUB_TYPES = np.array([4, 3, 8, 8, 5])  # Of the contexts, in the order of TASKS.
KINDS = [FFTS_PLUS if not op.us else CUBE if op.on_cube else VECTOR for op in OPERATORS]
RUNTIME_TYPES = np.array([kind.runtime_type for kind in KINDS])
NODE_TYPES = np.array([HCCL_NODE if kind is FFTS_PLUS else kind.node_type for kind in KINDS])
WIDTHS = np.array([op.width for op in OPERATORS])


@cache
def _dtype(layout, size):
    formats, offsets, at = [], [], 0
    for count, code in re.findall(r"(\d*)(\w)", layout):
        for _ in range(int(count or 1)):
            if code != "x":
                formats.append("<" + code)
                offsets.append(at)
            at += 1 if code == "x" else np.dtype(code).itemsize
    names = [f"f{index}" for index in range(len(formats))]
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})


def _pack(size, layout, *columns):
    """As struct.pack, for as many records as the columns that are arrays have rows."""
    rows = np.zeros(next(len(c) for c in columns if isinstance(c, np.ndarray)), _dtype(layout, size))
    for name, column in zip(rows.dtype.names, columns):
        rows[name] = column
    return rows.view(np.uint8).reshape(-1, size)


def _in_order(*parts):
    """Merges (times, records) pairs."""
    times, rows = zip(*parts)
    return np.concatenate(rows)[np.argsort(np.concatenate(times), kind="stable")]


def _group_name(group):
    return f"group_name_{group}"


@cache
def _key(text):
    """The profiler's own hash, by which readers match a communicator with parallel_group_info."""
    high = low = 0
    for byte in text.encode():
        high, low = (high * 29 + byte) & 0xFFFFFFFF, (low * 131 + byte) & 0xFFFFFFFF
    return high << 32 | low


def skew_us(job, rank):
    """How far ahead the wall clock of the rank's host is."""
    return int(np.random.default_rng([job.seed, 1, job.host(rank)]).uniform(-1, 1) * job.skew_ms * 1000)


class RankFiles(Files):
    def __init__(self, capture, path, identity):
        self.identity = identity
        super().__init__(capture, path)

    def _info(self, device):
        return super()._info(device) | self.identity

    def write_log(self, device, name, rows):
        step = SLICE_BYTES // rows.shape[1]
        for index, at in enumerate(range(0, len(rows), step)):
            self._write(self.directory(device) / f"data/{name}.slice_{index}", rows[at : at + step].tobytes())


class Rank:
    def __init__(self, schedule, rank, launches, tasks, steps):
        job = self.job = schedule.job
        self.schedule, self.rank, self.launches, self.tasks, self.steps = (
            schedule,
            rank,
            launches,
            tasks,
            steps,
        )
        self.card, self.pid = job.card(rank), 20000 + rank
        self.capture = Capture(level=job.level, metrics=None, devices=(self.card,))
        self.capture.pid = self.pid
        self.capture._now[self.pid] = int(steps["finish"][-1])
        self._set_clocks()
        self.operators, self.is_hccl = launches["operator"], launches["tasks"] > 0
        self.stream = np.where(self.is_hccl, HCCL_STREAM, COMPUTE_STREAM)
        self.task_id = np.where(self.is_hccl, np.cumsum(self.is_hccl), np.cumsum(~self.is_hccl))
        if self.task_id.max() > streams.LAST_TASK_ID:
            raise ValueError("too many operators for one rank: task ids would wrap")
        self.names = self._keys(op.name for op in OPERATORS)[self.operators]
        groups, index = np.unique(launches["group"], return_inverse=True)
        self.groups = self._keys(map(_group_name, groups))[index]

    def _set_clocks(self):
        """A host's ranks share its wall clock. A card's counter is a little off it, and drifts."""
        job = self.job
        self.host.epoch += skew_us(job, self.rank) * US
        card = self.capture.clocks[self.card]
        card.epoch, card.monotonic = self.host.epoch, self.host.monotonic
        error = np.random.default_rng([job.seed, 2, self.rank]).uniform(-1, 1, 2) * bool(job.skew_ms)
        self.offset, self.drift = error[0] * 3 * US, error[1] * 5e-6

    @property
    def host(self):
        return self.capture.clocks[None]

    def _on_card(self, times):
        return self.capture.clocks[self.card](times + (self.offset + times * self.drift).astype("i8"))

    def _keys(self, texts):
        return np.array([self.capture.names.setdefault(text.encode(), _key(text)) for text in texts], "u8")

    def _info(self, size, level, kind, times, layout, *columns):
        head = records.HOST_MAGIC, level, kind, self.pid, size - 24, self.host(times)
        return _pack(size, "HHIIIQ" + layout, *head, *columns)

    def _spans(self, level, kind, chosen, margin, names):
        """A launch takes the 10 µs up to its time."""
        end = self.launches["launch"][chosen] - margin
        times = self.host(end - 10 * US + 2 * margin), self.host(end)
        return end, _pack(40, "HHIIIQQQ", records.HOST_MAGIC, level, kind, self.pid, 0, *times, names)

    def _host_logs(self):
        launches, hccl, kernels = self.launches, self.is_hccl, ~self.is_hccl
        time, everything = launches["launch"], slice(None)
        self.capture.types |= {
            (records.ACL, "aclrtLaunchKernel"): ACL_LAUNCH,
            (records.NODE, "launch"): records.LAUNCH,
            (HCCL, "master"): MASTER,
        } | {(records.RUNTIME, kind.runtime_name): kind.runtime_type for kind in KINDS}
        spans = _in_order(
            self._spans(records.ACL, ACL_LAUNCH, kernels, 0, 0),
            self._spans(records.NODE, records.LAUNCH, everything, US, self.names),
            self._spans(HCCL, MASTER, hccl, 2 * US, self.names[hccl]),
        )
        yield streams.API_EVENT, spans
        track = self.card, self.stream, self.task_id, 0, RUNTIME_TYPES[self.operators], self.names * kernels
        yield (
            streams.TASK_TRACK,
            self._info(64, records.RUNTIME, records.TASK_TRACK, time - 5 * US, "4HQQ", *track),
        )
        contexts = 0, 2, 0, launches["tasks"][hccl] - 1
        yield streams.CONTEXT_ID_INFO, self._info(256, HCCL, 4, time[hccl] - 2 * US, "QIII", *contexts)
        about = 0, FP16, self._keys(["MESH-RING"])[0], launches["count"][hccl], self.groups[hccl]
        yield "aging.compact.hccl_op_info", self._info(64, records.NODE, 10, time[hccl] - US, "BBQQQ", *about)
        if self.job.level:
            yield from self._descriptions()

    def _descriptions(self):
        launches, kernels, time = self.launches, ~self.is_hccl, self.launches["launch"] - US
        types = self._keys(op.type for op in OPERATORS)[self.operators]
        basics = self.names, NODE_TYPES[self.operators], types, 24 * kernels
        yield streams.NODE_BASIC_INFO, self._info(64, records.NODE, 0, time, "QIQH", *basics)
        matrix = streams.FORMATS["ND"], streams.DTYPES["FLOAT16"], launches["count"][kernels]
        matrix += (WIDTHS[self.operators[kernels]],)
        tensors = self.names[kernels], 2, 0, *matrix, 1, *matrix
        yield streams.TENSOR_INFO, self._info(256, records.NODE, 1, time[kernels], "QI5I24x5I", *tensors)

        tasks, of = self.tasks, self.tasks["launch"]
        who = self.groups[of], launches["place"][of], tasks["peer"], launches["group_size"][of]
        what = self._keys(TASKS)[tasks["kind"]], 0, *who, 0, tasks["plane"], tasks["context"], 7, 0, 0, 1.5
        how = 0, 0, tasks["size"], 0, FP16, tasks["link"], tasks["transport"], tasks["rdma"]
        yield (
            "aging.additional.hccl_info",
            self._info(256, HCCL, 0, time[of] - US, "3Q6IQ2Id3Q5I", *what, *how),
        )

    def _device_logs(self):
        words = records.ID_ENCODINGS[self.capture.chip.ids](self.stream, self.task_id, FFTS_PLUS.sqe)
        tasks, parts = self.tasks, []
        context = SUB_TYPES[tasks["kind"]], tasks["context"], records.FFTS_PLUS << 13
        for rows, funcs, ids, rest in (
            (self.launches, (records.TASK_START, records.TASK_END), words, ()),
            (
                tasks,
                (records.CONTEXT_START, records.CONTEXT_END),
                [w[tasks["launch"]] for w in words],
                context,
            ),
        ):
            for func, times in zip(funcs, (rows["start"], rows["end"])):
                fields = func, records.DEVICE_MAGIC, *ids, self._on_card(times), *rest
                parts.append((times, _pack(64, "4HQBxHH", *fields)))
        log = _in_order(*parts)
        log.view("<u2")[:, 0] |= (np.arange(len(log)) % 16 << 6).astype("u2")  # The rolling count.
        yield f"stars_soc.data.{self.card}", log

        if self.job.marks_steps and not self.job.torch:
            marks = []
            for tag, times in ((STEP_START, self.steps["start"]), (STEP_END, self.steps["end"])):
                fields = self._on_card(times), self.steps["number"], NO_MODEL, COMPUTE_STREAM, 60000, tag
                marks.append((times, _pack(40, "BBH4xQQQHHH", 1, 10, 40, *fields)))
            yield f"ts_track.data.{self.card}", _in_order(*marks)

    def _framework(self):
        """Each operator enqueues its launch, which the queue's thread takes at once."""

        def record(kind, fixed, name_kind, name):
            body = fixed + pack("<HI", name_kind, len(name)) + name.encode()
            return pack("<HI", kind, len(body)) + body

        def span(name, begin, end):
            fixed = pack("<3q4Q2B", self.host(begin), self.host(end), -1, *[self.pid] * 3, 0, 0, 0)
            return record(1, fixed, 2, name)

        ranges = [span(f"ProfilerStep#{s[1]}", s[2], s[3]) for s in self.steps.tolist()]
        marks = []
        for index, (operator, time) in enumerate(self.launches[["operator", "launch"]].tolist()):
            ranges.append(span(OPERATORS[operator].torch_name, time - 19 * US, time - 11 * US))
            for category, before in enumerate((16, 13, 11, -1)):
                thread = self.pid if category < 2 else self.pid + 100_000
                fixed = pack("<q4Q", self.host(time - before * US), category, index + 1, thread, self.pid)
                marks.append(record(2, fixed, 1, OPERATORS[operator].name.split("_")[0]))
        return {"torch.op_range": ranges, "torch.op_mark": marks}

    def _write_torch(self, directory):
        job, rank = self.job, self.rank
        level = {"_profiler_level": f"Level{job.level}", "_aic_metrics": "ACL_AICORE_NONE"}
        info = {
            "config": {
                "common_config": {"activities": ["ProfilerActivity.CPU", "ProfilerActivity.NPU"]},
                "experimental_config": level | {"_export_type": ["text"], "_data_simplification": False},
            },
            "start_info": {
                "syscnt_enable": True,
                "freq": 100,
                "start_cnt": self.host.count,
                "start_monotonic": self.host.monotonic,
            },
            "end_info": {
                "collectionTimeEnd": self.host.epoch + self.capture.end,
                "MonotonicTimeEnd": self.host.monotonic + self.capture.end,
            },
            "torch_npu_version": "2.7.1",
            "cann_version": "8.3.RC1",
            "rank_id": rank,
        }
        sizes = {"tensor_model": job.tensor, "pipeline_model": job.pipeline, "data": job.data}
        sizes |= {"context": 1, "expert_model": job.experts}
        metadata = {
            "distributed_args": {f"{name}_parallel_size": size for name, size in sizes.items()}
            | {"sequence_parallel": False, "rank": rank, "world_size": job.ranks},
            "parallel_group_info": {
                _group_name(groups.id[rank]): {
                    "group_name": groups.name,
                    "group_rank": int(groups.place[rank]),
                    "global_ranks": groups.members[groups.row[rank]].tolist(),
                }
                for groups in self.schedule.groups.values()
            },
        }
        (directory / f"profiler_info_{rank}.json").write_text(json.dumps(info))
        (directory / "profiler_metadata.json").write_text(json.dumps(metadata))
        if job.framework:
            (directory / "FRAMEWORK").mkdir()
            for name, log in self._framework().items():
                (directory / "FRAMEWORK" / name).write_bytes(b"".join(log))

    def write(self, root):
        job, hostname = self.job, self.job.hostname(self.rank)
        # As in real names, nothing here sorts by rank.
        letters = "".join(chr(65 + _key(str(self.pid * 7919)[::-1]) // 26**i % 26) for i in range(12))
        name = f"PROF_000001_20260101000000000_{letters}{self.pid:08}"
        top = root / (f"{hostname}_{self.pid}_20260101000000000_ascend_pt" if job.torch else name)
        logs = [(None, *log) for log in self._host_logs()] + [
            (self.card, *log) for log in self._device_logs()
        ]
        identity = {"hostname": hostname, "hostUid": str(_key(hostname) >> 1)}
        identity["rank_id"] = self.rank if job.rank_ids else -1
        files = RankFiles(self.capture, top / name if job.torch else top, identity)
        for log in logs:
            files.write_log(*log)
        if job.torch:
            self._write_torch(top)
        return top


def write(job, root):
    """Returns the directories, by rank."""
    schedule = Schedule(job)
    tables = (table.by_rank(job.ranks) for table in (schedule.launches, schedule.tasks, schedule.steps))
    return [Rank(schedule, rank, *rows).write(Path(root)) for rank, rows in enumerate(zip(*tables))]
