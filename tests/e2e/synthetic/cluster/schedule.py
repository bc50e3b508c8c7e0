"""When each task of each rank runs, in nanoseconds of one true clock. Ranks advance together, as arrays.

A collective is one FFTS+ task whose contexts are HCCL's tasks. As on a 910B, each peer has a plane: a record
and a wait for that peer, the transfer once all have come, and another record and wait. A ring's many rounds
are drawn as one.
"""

from typing import NamedTuple

import numpy as np

from ..capture import US
from ..communication import HCCS, LOCAL, ON_CHIP, RDMA, ROCE, SDMA, UNSET
from .job import SlowKernels, SlowLaunches, SlowLink, SlowMachine

MB = 1 << 20
LAUNCH_COST, LOADING_DATA, DISPATCH, SIGNAL = 60 * US, 300 * US, 30 * US, 700
HCCS_SPEED, ROCE_SPEED, CHIP_SPEED = 19, 23, 600  # Bytes in a nanosecond.
ACTIVATIONS, GRADIENTS, TOKENS = 8 * MB, 32 * MB, 4096


class Operator(NamedTuple):
    name: str
    type: str
    torch_name: str
    on_cube: bool = False
    us: int = 0  # For TOKENS rows. 0 for communication.
    width: int = 0


def _collective(name, torch_name):
    return Operator(f"hcom_{name}_", f"hcom_{name}_", torch_name)


LAYER = (
    Operator("aclnnRmsNorm_RmsNorm", "RmsNorm", "npu::npu_rms_norm", False, 90, 4096),
    Operator("aclnnMatmul_MatMulV2", "MatMulV2", "aten::matmul", True, 520, 12288),
    Operator("aclnnSwiGlu_SwiGlu", "SwiGlu", "npu::npu_swiglu", False, 130, 11008),
    Operator("aclnnAddmm_MatMulV3", "MatMulV3", "aten::addmm", True, 460, 4096),
)
EXPERT = Operator("aclnnGroupedMatmul_GroupedMatmul", "GroupedMatmul", "npu::npu_gmm", True, 600, 14336)
OUTPUT = LAYER[1]._replace(us=sum(op.us for op in LAYER), width=32000)
OPTIMIZER = Operator("aclnnApplyAdamW_ApplyAdamW", "ApplyAdamW", "npu::npu_apply_adam_w", False, 400, 8192)
ALL_REDUCE = _collective("allReduce", "c10d::allreduce_")
ALL_TO_ALL = _collective("alltoall", "c10d::alltoall_base_")
SEND, RECEIVE = _collective("send", "c10d::send"), _collective("receive", "c10d::recv_")
BATCHED = _collective("batchSendRecv", "c10d::batch_isend_irecv")
OPERATORS = (*LAYER, EXPERT, OUTPUT, OPTIMIZER, ALL_REDUCE, ALL_TO_ALL, SEND, RECEIVE, BATCHED)

TASKS = ("Notify_Record", "Notify_Wait", "Memcpy", "Reduce_Inline", "RDMASend")
RECORD, WAIT, COPY, REDUCE, RDMA_SEND = range(len(TASKS))
RDMA_NOTIFY, RDMA_PAYLOAD = 0, 1


class Table:
    """Rows that are added for many ranks at once, and then read for one."""

    def __init__(self, columns):
        self.dtype, self._parts = np.dtype([(name, "i8") for name in ["rank", *columns.split()]]), []

    def add(self, ranks, *columns, where=True):
        part = np.empty((ranks.size, len(self.dtype)), "i8")
        for index, column in enumerate((ranks, *columns)):
            part[:, index] = column
        self._parts.append(part if where is True else part[where])

    def by_rank(self, count):
        rows = np.concatenate([np.empty((0, len(self.dtype)), "i8"), *self._parts])
        self._parts = []
        order = np.argsort(rows[:, 0], kind="stable")
        edges = np.searchsorted(rows[order, 0], np.arange(count + 1))
        return (rows[order[a:b]].view(self.dtype)[:, 0] for a, b in zip(edges, edges[1:]))


class Groups:
    """Communicators that share out all ranks: a row of `members` each."""

    def __init__(self, name, members, first_id):
        self.name, self.members, self.size = name, members, members.shape[1]
        self.row, self.place = np.divmod(np.argsort(members.ravel()), self.size)
        self.id = first_id + self.row


class Meeting:
    """One communication operator on each of `ranks`, whose tasks are added plane by plane."""

    def __init__(self, schedule, operator, groups, ranks, size):
        self.schedule, self.operator, self.size = schedule, operator, size
        self.groups, self.ranks = groups, ranks
        self.launch, self.start = schedule.launch(ranks)
        self.count, self.end = np.zeros_like(ranks), self.start.copy()

    def task(self, kind, plane, peers, start, end, how=(0, UNSET, LOCAL, UNSET), where=True):
        """`how` has the size, link, transport and kind of RDMA. Returns the plane's next free time."""
        end = np.maximum(end, start + 20)
        ids = self.schedule.launched[self.ranks], self.count, kind, plane, self.groups.place[peers]
        self.schedule.tasks.add(self.ranks, *ids, start, end, *how, where=where)
        self.count += where
        self.end = np.where(where, np.maximum(self.end, end), self.end)
        return np.where(where, end + SIGNAL, start)

    def stage(self):
        """Copies to HCCL's own buffer. Returns when it is done."""
        start, how = self.start + US, (self.size, ON_CHIP, SDMA, UNSET)
        return self.task(COPY, 0, self.ranks, start, start + SIGNAL + self.size // CHIP_SPEED, how)

    def signal(self, plane, peers, now, until, where=True):
        """Tells the peer, and waits for its answer."""
        far = self.schedule.is_far(self.ranks, peers)
        how = (
            4 * far,
            np.where(far, ROCE, UNSET),
            np.where(far, RDMA, SDMA),
            np.where(far, RDMA_NOTIFY, UNSET),
        )
        now = self.task(np.where(far, RDMA_SEND, RECORD), plane, peers, now, now + SIGNAL, how, where)
        return self.task(WAIT, plane, peers, now, until, where=where)

    def move(self, kind, plane, peers, now, until, size, where=True):
        """A copy lasts as long as its transfer. RDMA only rings a bell, and the wait after it lasts."""
        far = self.schedule.is_far(self.ranks, peers)
        how = size, np.where(far, ROCE, HCCS), np.where(far, RDMA, SDMA), np.where(far, RDMA_PAYLOAD, UNSET)
        end = np.where(far, now + SIGNAL, until)
        now = self.task(np.where(far, RDMA_SEND, kind), plane, peers, now, end, how, where)
        return self.signal(plane, peers, now, until, where)

    def close(self):
        schedule, ranks, groups = self.schedule, self.ranks, self.groups
        about = self.size // 2, groups.id[ranks], groups.place[ranks], groups.size, self.count
        schedule.finish(ranks, self.operator, self.launch, self.start, self.end + 2 * US, *about)


class Schedule:
    def __init__(self, job):
        self.job, self.random, self.all = job, np.random.default_rng(job.seed), np.arange(job.ranks)
        self.launches = Table("operator launch start end count group place group_size tasks")
        self.tasks = Table("launch context kind plane peer start end size link transport rdma")
        self.steps = Table("number begin finish start end")  # On the host, then on the card.
        self.host = 1000 * US + self.random.integers(200 * US, size=job.ranks)
        self.card, self.launched = self.host.copy(), np.zeros_like(self.all)
        self.card_pace = self._noise(job.ranks, job.noise / 4)  # No two cards are quite alike.
        self.groups = self._groups()
        for step in range(1, job.steps + 1):
            self._step(step)

    def _groups(self):
        job, groups, first_id = self.job, {}, 0
        grid = self.all.reshape(job.pipeline, job.data, job.tensor)
        for name, members in (
            ("default_group", self.all.reshape(1, -1)),
            ("tp", grid.reshape(-1, job.tensor)),
            ("dp", grid.transpose(0, 2, 1).reshape(-1, job.data)),
            ("pp", grid.transpose(1, 2, 0).reshape(-1, job.pipeline)),
            ("exp", grid.transpose(0, 2, 1).reshape(-1, job.experts)),
        ):
            groups[name] = Groups(name, members, first_id)
            first_id += len(members)
        return groups

    def _noise(self, count, deviation):
        return self.random.lognormal(0, deviation, count)

    def _pace(self, step):
        self.kernel_pace, self.host_pace = self.card_pace.copy(), np.ones(self.job.ranks)
        for fault in self.job.faults:
            if isinstance(fault, SlowLink) or (fault.steps is not None and step not in fault.steps):
                continue
            if isinstance(fault, SlowKernels):
                self.kernel_pace[fault.rank] *= fault.factor
            elif isinstance(fault, SlowLaunches):
                self.host_pace[fault.rank] *= fault.factor
            elif isinstance(fault, SlowMachine):
                self.host_pace[self.job.host(self.all) == fault.host] *= fault.factor

    def _work_on_host(self, ranks, cost):
        """Now and then the thread also loses its core for a moment."""
        count, noise = ranks.size, self.job.noise
        time = cost * self.host_pace[ranks] * self._noise(count, 10 * noise)
        time += (self.random.random(count) < noise / 2) * self.random.uniform(20 * US, 150 * US, count)
        self.host[ranks] += np.maximum(time.astype("i8"), 20 * US)

    def _synchronize(self, ranks):
        self.host[ranks] = np.maximum(self.host[ranks], self.card[ranks]) + 10 * US

    def launch(self, ranks):
        self._work_on_host(ranks, LAUNCH_COST)
        return self.host[ranks], np.maximum(self.card[ranks] + 2 * US, self.host[ranks] + DISPATCH)

    def finish(self, ranks, operator, launch, start, end, count, *communication):
        about = communication or (0, 0, 0, 0)
        self.launches.add(ranks, OPERATORS.index(operator), launch, start, end, count, *about)
        self.card[ranks] = end
        self.launched[ranks] += 1

    def is_far(self, ranks, peers):
        return self.job.host(ranks) != self.job.host(peers)

    def _transfer_time(self, ranks, peers, size):
        far = self.is_far(ranks, peers)
        time = size / np.where(far, ROCE_SPEED, HCCS_SPEED) + np.where(far, 8 * US, US)
        for fault in self.job.faults:
            if isinstance(fault, SlowLink):
                for one, other in (fault[:2], fault[1::-1]):
                    time[(ranks == one) & (peers == other)] *= fault.factor
        return (time * self._noise(ranks.size, self.job.noise)).astype("i8")

    def _kernel(self, ranks, operator, load=1):
        launch, start = self.launch(ranks)
        time = operator.us * US * load * self.kernel_pace[ranks] * self._noise(ranks.size, self.job.noise)
        self.finish(ranks, operator, launch, start, start + time.astype("i8"), TOKENS * load)

    def _of_all(self, ranks, values):
        spread = np.zeros_like(self.all)
        spread[ranks] = values
        return spread

    def _collective(self, operator, name, ranks, size):
        groups = self.groups[name]
        if groups.size == 1:
            return
        meeting, row, place = (
            Meeting(self, operator, groups, ranks, size),
            groups.row[ranks],
            groups.place[ranks],
        )
        hosts = self.job.host(groups.members)
        is_mesh = operator is ALL_TO_ALL or (hosts == hosts[:, :1]).all()
        share = max(4, 2 * size // groups.size if is_mesh else 2 * size - 2 * size // groups.size)
        now = meeting.stage()
        came = self._of_all(ranks, now + 3 * SIGNAL)
        all_came = came[groups.members].max(axis=1)[row] + 3 * US

        planes = range(groups.size - 1 if is_mesh else 1)
        peers = [groups.members[row, (place + plane + 1) % groups.size] for plane in planes]
        moved = [all_came + self._transfer_time(ranks, peer, share) for peer in peers]
        all_moved = self._of_all(ranks, np.max(moved, axis=0))[groups.members].max(axis=1)[row]
        for plane, peer, until in zip(planes, peers, moved):
            meeting.signal(plane, peer, now, came[peer] if is_mesh else all_came - US)
            at = meeting.move(REDUCE if operator is ALL_REDUCE else COPY, plane, peer, all_came, until, share)
            if not is_mesh or operator is ALL_TO_ALL:
                at = meeting.signal(plane, peer, at, at)
            if plane == 0:
                meeting.task(
                    WAIT, plane, peer, at, all_moved + self.random.integers(8 * US, 12 * US, ranks.size)
                )
        meeting.close()

    def _hand_over(self, senders, receivers):
        """Over HCCS the receiver reads, and over RoCE the sender writes. Megatron then waits for the card."""
        operators = (BATCHED, BATCHED) if self.job.batched_p2p else (SEND, RECEIVE)
        sides = [
            Meeting(self, operator, self.groups["pp"], ranks, ACTIVATIONS)
            for operator, ranks in zip(operators, (senders, receivers))
        ]
        staged = [side.stage() for side in sides]
        both_came = np.maximum(*staged) + 3 * US
        until = both_came + self._transfer_time(senders, receivers, ACTIVATIONS)
        far = self.is_far(senders, receivers)
        for side, ready, peers, moves in zip(sides, staged, (receivers, senders), (far, ~far)):
            now = side.signal(0, peers, ready, both_came)
            now = side.move(COPY, 0, peers, now, until, ACTIVATIONS, where=moves)
            side.signal(0, peers, now, until + 3 * US)
            side.close()
        self._synchronize(receivers)

    def _pass(self, stage, ranks, load):
        job = self.job
        for _ in range(job.layers):
            for operator in LAYER:
                self._kernel(ranks, operator, load)
            self._collective(ALL_REDUCE, "tp", ranks, ACTIVATIONS)
            if job.experts > 1:
                self._collective(ALL_TO_ALL, "exp", ranks, ACTIVATIONS)
                tokens = 1 + self.groups["exp"].place[ranks] / (job.experts - 1) / 2
                self._kernel(ranks, EXPERT, load * tokens)
                self._collective(ALL_TO_ALL, "exp", ranks, ACTIVATIONS)
        if stage == job.pipeline - 1 and job.last_stage > 1:
            self._kernel(ranks, OUTPUT, load * job.layers * (job.last_stage - 1))

    def _reduce_gradients(self):
        free = self.card.copy()
        self._collective(ALL_REDUCE, "dp", self.all, GRADIENTS)
        if self.job.overlap:
            reduced, self.card = self.card, free
            for operator in LAYER:
                self._kernel(self.all, operator)
            self.card = np.maximum(self.card, reduced)

    def _step(self, number):
        """All microbatches forward, then all backward at twice the work; the gradients; the loss."""
        job, begin, idle_since = self.job, self.host.copy(), self.card.copy()
        self._pace(number)
        self._work_on_host(self.all, LOADING_DATA / self.host_pace)
        stages = list(enumerate(self.all.reshape(job.pipeline, -1)))
        for order, load in ((stages, 1), (stages[::-1], 2)):
            for _ in range(job.microbatches):
                for index, (stage, ranks) in enumerate(order):
                    if index:
                        self._hand_over(order[index - 1][1], ranks)
                    self._pass(stage, ranks, load)
        self._reduce_gradients()
        self._kernel(self.all, OPTIMIZER)
        self._collective(ALL_REDUCE, "default_group", self.all, 4)
        self._synchronize(self.all)
        start = np.maximum(begin, idle_since) + 5 * US
        self.steps.add(self.all, number, begin, self.host - US, start, self.card + 2 * US)
