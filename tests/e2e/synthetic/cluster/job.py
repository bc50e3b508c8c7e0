"""A training job's layout, and what may be wrong with it. A factor multiplies a time."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple


class SlowKernels(NamedTuple):
    """A rank's kernels take longer: in the steps named, or in all."""

    rank: int
    factor: float = 1.5
    steps: tuple | None = None


class SlowLaunches(NamedTuple):
    """A rank's process takes longer to launch each operator, and its card runs dry."""

    rank: int
    factor: float = 10
    steps: tuple | None = None


class SlowMachine(NamedTuple):
    """Slow launches in all ranks of one host."""

    host: int
    factor: float = 10
    steps: tuple | None = None


class SlowLink(NamedTuple):
    """Transfers between two ranks take longer, both ways. See `Job` for the pairs that have any."""

    rank: int
    peer: int
    factor: float = 4


@dataclass(frozen=True)
class Job:
    """Ranks are numbered as Megatron does: tensor parallel first, then data, then pipeline.

    In a group on one host, and among experts, every pair exchanges data. Across hosts each member of a group
    sends to the next. Each stage exchanges data with the next stage.
    """

    tensor: int = 2
    pipeline: int = 2
    data: int = 4
    experts: int = 1  # Divides `data`. The last expert gets half as many tokens again as the first.
    cards: int = 8  # Of a host.
    steps: int = 10  # Numbered from 1.
    microbatches: int = 1
    layers: int = 1  # Of a stage.
    last_stage: float = 1  # Above 1, it also runs the output layer: so many times a stage's work in all.
    overlap: bool = False  # Some kernels run beside the all-reduce of the gradients.
    noise: float = 0.02  # The deviation of a kernel's time. The host's is ten times that.
    skew_ms: float = 50  # Each host's wall clock is off by up to this much. Each card's also drifts.
    torch: bool = False  # *_ascend_pt directories, and not bare PROF_*.
    framework: bool = True  # With `torch`: FRAMEWORK, which alone then tells the steps.
    marks_steps: bool = True  # Without `torch`: the program marks its steps.
    rank_ids: bool = True  # info.json holds the rank. Otherwise only the communicators tell.
    batched_p2p: bool = False  # batchSendRecv between stages, and not send and receive.
    level: int = 1  # At 0, HCCL's tasks and the kernels' shapes are not described.
    seed: int = 0
    faults: tuple = ()

    def __post_init__(self):
        if self.data % self.experts:
            raise ValueError(f"{self.experts} experts do not divide {self.data} replicas")

    @property
    def ranks(self):
        return self.tensor * self.pipeline * self.data

    def rank(self, stage, replica, shard):
        return (stage * self.data + replica) * self.tensor + shard

    def stage(self, rank):
        return rank // (self.tensor * self.data)

    def host(self, rank):
        return rank // self.cards

    def hostname(self, rank):
        return f"node{self.host(rank):03}"

    def card(self, rank):
        return rank % self.cards
