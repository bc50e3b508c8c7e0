"""`cairn cluster` on simulated jobs, whose culprits, peers and clocks are known."""

import json
import os
import random
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest

from asking import cairn
from synthetic import Capture
from synthetic.capture import US, Tensor
from synthetic.cluster import Job, SlowKernels, SlowLaunches, SlowLink, SlowMachine, skew_us, write

LAYOUTS = {
    "three-ways": Job(tensor=2, pipeline=2, data=4, cards=4),
    "deep-pipeline": Job(tensor=2, pipeline=4, data=3, cards=2, microbatches=2, batched_p2p=True),
    "data-only": Job(tensor=1, pipeline=1, data=12, cards=4, overlap=True),
    "experts": Job(tensor=1, pipeline=2, data=8, experts=2, cards=2),
    "pytorch": Job(tensor=2, pipeline=2, data=3, cards=2, torch=True),
    "no-rank-ids": Job(tensor=4, pipeline=1, data=3, cards=4, rank_ids=False, skew_ms=60_000),
}
SMALL = Job(tensor=2, pipeline=2, data=3, cards=4)
each_layout = pytest.mark.parametrize("job", LAYOUTS.values(), ids=list(LAYOUTS))


@pytest.fixture
def folder(tmp_path):
    """In memory if there is room: 1,024 ranks are 40,000 files, which a disk may take minutes to delete."""
    memory = "/dev/shm"
    has_room = os.access(memory, os.W_OK) and shutil.disk_usage(memory).free > 2 << 30
    with tempfile.TemporaryDirectory(dir=memory if has_room else tmp_path) as name:
        yield Path(name)


def analyse(build, folder):
    return json.loads(cairn(build, "cluster", folder, "--json").stdout)


@pytest.fixture
def run(build, folder):
    def run(job, *faults, **changes):
        write(replace(job, faults=faults, **changes), folder)
        return analyse(build, folder)

    return run


def blamed(answer):
    return sorted((c["cause"], c["scope"], sorted(c["ranks"]), c["steps"]) for c in answer["culprits"])


def to_blame(job, *faults):
    def verdict(fault):
        if isinstance(fault, SlowLink):
            return "slow_link", "link", sorted(fault[:2]), []
        steps = list(fault.steps or range(1, job.steps + 1))
        if isinstance(fault, SlowMachine):
            return "slow_host", "host", [r for r in range(job.ranks) if job.host(r) == fault.host], steps
        return "slow_kernels" if isinstance(fault, SlowKernels) else "slow_host", "rank", [fault.rank], steps

    return sorted(map(verdict, faults))


def some_faults(job, seed):
    """One of each kind, anywhere."""
    rng = random.Random(seed)
    rank, step = rng.randrange(job.ranks), rng.randint(1, job.steps)
    return {
        "one-step": SlowKernels(rank, steps=(step,)),
        "kernels": SlowKernels(rank, 1.2),
        "launches": SlowLaunches(rank),
        "machine": SlowMachine(job.host(rank)),
        "link": SlowLink(rank & ~1, rank | 1),
    }


def test_a_rank_a_host_and_a_link_are_told_apart_among_1024(run):
    job = Job(tensor=4, pipeline=4, data=64, last_stage=1.4)
    faults = SlowKernels(613, steps=(7,)), SlowMachine(37), SlowLink(job.rank(0, 21, 2), job.rank(0, 22, 2))
    answer = run(job, *faults)
    assert blamed(answer) == to_blame(job, *faults)
    by_scope = {culprit["scope"]: culprit for culprit in answer["culprits"]}
    rank, host, link = by_scope["rank"], by_scope["host"], by_scope["link"]
    assert (rank["hosts"], rank["cards"], rank["intermittent"]) == (["node076"], [5], True)
    assert (set(host["hosts"]), host["intermittent"]) == ({"node037"}, False)
    assert link["hosts"] == ["node010", "node011"]
    assert answer["peer_sets"] == [list(range(first, first + 256)) for first in range(0, 1024, 256)]
    assert answer["problems"] == []
    for found in answer["ranks"]:
        assert found["clock_offset_us"] == pytest.approx(
            skew_us(job, 0) - skew_us(job, found["rank"]), abs=25
        )


@each_layout
def test_a_healthy_job_with_a_heavier_last_stage_blames_nobody(run, job):
    answer = run(job, last_stage=1.6)
    assert blamed(answer) == []
    assert answer["problems"] == []
    assert [(r["rank"], r["host"], r["card"]) for r in answer["ranks"]] == [
        (rank, job.hostname(rank), job.card(rank)) for rank in range(job.ranks)
    ]
    roles = {}
    for rank in range(job.ranks):
        roles.setdefault((job.stage(rank), rank // job.tensor % job.experts), []).append(rank)
    assert answer["peer_sets"] == list(roles.values())
    for found in answer["ranks"]:
        assert found["clock_offset_us"] == pytest.approx(
            skew_us(job, 0) - skew_us(job, found["rank"]), abs=25
        )


@each_layout
@pytest.mark.parametrize("kind", some_faults(SMALL, 0))
def test_each_fault_is_found_and_nobody_else_is_blamed(request, run, job, kind):
    seed = random.Random(request.node.name).randrange(1000)
    fault = some_faults(job, seed)[kind]
    assert blamed(run(job, fault, seed=seed, last_stage=1.3)) == to_blame(job, fault)


@pytest.mark.parametrize("steps", [1, 2])
def test_in_a_short_capture_chance_pauses_are_no_finding(run, steps):
    job, faults = Job(data=32, steps=steps), (SlowKernels(9), SlowMachine(3))
    assert blamed(run(job, *faults)) == to_blame(job, *faults)


def test_waits_in_other_groups_lead_back_to_the_first_late_rank(run):
    """Rank 3 holds up its tensor partner, which holds up the next stage, which holds up its replicas."""
    answer = run(SMALL, SlowKernels(3, 2))
    (culprit,) = answer["culprits"]
    assert (culprit["ranks"], culprit["waiting_ranks"]) == ([3], SMALL.ranks - 1)
    caused = {rank["rank"]: rank["caused_wait_us"] for rank in answer["ranks"]}
    assert caused.pop(3) > 3 * max(caused.values())


def test_a_step_is_shared_out_as_it_was_simulated(run):
    """A pass has 1.2 ms of kernels, the backward one twice that, and the optimizer 0.4 ms."""
    job = Job(tensor=1, pipeline=1, data=4, noise=0)
    answer = run(job, SlowKernels(2, 2, steps=(4,)))
    assert len(answer["steps"]) == job.ranks * job.steps
    moving = 2 * (32 << 20) / job.data / 19e3
    for step in answer["steps"]:
        is_slow, waits = step["step"] == 4 and step["rank"] == 2, step["step"] == 4 and step["rank"] != 2
        parts = [step[f"{part}_us"] for part in ("compute", "communication", "wait", "idle")]
        assert sum(parts) == pytest.approx(step["total_us"], abs=0.01)
        assert parts[0] == pytest.approx(8000 if is_slow else 4000, abs=1)
        assert moving < parts[1] < moving + 120
        assert parts[2] == pytest.approx(4000 * waits, abs=200)


def test_the_matrix_has_the_simulated_bandwidths(run):
    answer = run(SMALL, SlowLink(2, 4, 3))
    assert blamed(answer) == [("slow_link", "link", [2, 4], [])]
    large = [link for link in answer["links"] if link["bytes"] > 1 << 20]
    assert {link["medium"] for link in large} == {"HCCS", "RDMA"}
    for link in large:
        ends = link["source"], link["destination"]
        is_far = SMALL.host(ends[0]) != SMALL.host(ends[1])
        assert link["medium"] == ("RDMA" if is_far else "HCCS")
        speed = (23 if is_far else 19) / (3 if sorted(ends) == [2, 4] else 1)
        assert link["gb_per_s"] == pytest.approx(speed, rel=0.06)


@pytest.mark.parametrize("data", [2, 4])
def test_a_note_says_when_links_cannot_be_compared(run, data):
    answer = run(Job(tensor=1, pipeline=1, data=data, cards=1), SlowLink(0, 1))
    assert any("No link has a like one" in note for note in answer["notes"]) == (data == 2)
    assert len(answer["culprits"]) == (data == 4)


@pytest.mark.parametrize("elements", [16, 1 << 20])
@pytest.mark.parametrize("event", ["moved", "unhidden", "added", "slower"])
def test_when_a_second_stream_runs_is_no_fault_but_longer_work_is(build, folder, event, elements):
    """Nobody marks the steps. Each samples on a second stream, beside a layer. In rank 3's step 5 the layers
    wait for sampling: that of step 4, its own, one more, or its own that takes longer."""
    for rank in range(4):
        capture, now = Capture(devices=(rank,), metrics=None), 10_000 * US
        sample = {"device": rank, "stream": 3, "inputs": (Tensor((elements,)),)}
        for step in range(10):
            odd = event if rank == 3 and step == 5 else None
            is_late = rank == 3 and (step, event) in ((4, "moved"), (5, "unhidden"))
            for layer in range(8):
                capture.kernel(f"layer{layer}", duration=700 * US, device=rank, start=now)
                if layer == 3 and not is_late:
                    duration = (1300 if odd == "slower" else 600) * US
                    capture.kernel("sample", duration=duration, start=now + US, **sample)
                now += 710 * US
                if layer == 3 and odd:
                    if odd != "slower":
                        capture.kernel("sample", duration=600 * US, start=now, **sample)
                    now += 610 * US
        capture.write(folder / f"PROF_{rank}")
    answer = analyse(build, folder)
    assert [rank["step_source"] for rank in answer["ranks"]] == ["sequence"] * 4
    assert [culprit["ranks"] for culprit in answer["culprits"]] == [[3]] * (event in ("added", "slower"))


def test_a_slow_expert_is_told_from_a_busy_one_without_replicas(run):
    job, fault = Job(tensor=1, pipeline=1, data=8, experts=8), SlowKernels(1)
    assert blamed(run(job, fault)) == to_blame(job, fault)


@pytest.mark.parametrize(
    "changes",
    [{"level": 0}, {"marks_steps": False}, {"torch": True, "framework": False}],
    ids=["level-0", "no-step-marks", "no-framework"],
)
def test_a_slow_rank_is_found_in_sparser_captures(run, changes):
    answer = run(SMALL, SlowKernels(7), last_stage=1.5, **changes)
    assert [verdict[:3] for verdict in blamed(answer)] == [("slow_kernels", "rank", [7])]


@pytest.mark.parametrize("torch", [False, True], ids=["PROF", "ascend_pt"])
def test_missing_and_damaged_ranks_are_named_and_the_rest_is_analysed(build, folder, torch):
    job = Job(tensor=2, pipeline=2, data=4, torch=torch, faults=(SlowKernels(9, steps=(3,)),))
    ranks = write(job, folder)
    for missing in (2, 15):
        shutil.rmtree(ranks[missing])
    for log in ranks[5].rglob("stars_soc*"):
        log.unlink()
    (cut,) = ranks[12].rglob("stars_soc*slice_0")
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2 + 7])
    answer = analyse(build, folder)
    problems = [(problem["first"], problem["kind"]) for problem in answer["problems"]]
    assert problems == [(2, "missing"), (5, "damaged"), (12, "incomplete"), (15, "missing")]
    assert [rank["rank"] for rank in answer["ranks"]] == sorted(set(range(16)) - {2, 5, 15})
    assert blamed(answer) == to_blame(job, *job.faults)


def test_the_text_names_the_host_the_card_and_the_step(build, folder):
    write(replace(SMALL, faults=(SlowKernels(9, steps=(3,)),)), folder)
    lines = cairn(build, "cluster", folder).stdout.splitlines()
    finding = lines[lines.index("Findings") + 1]
    assert "Rank 9 (node002, card 1)" in finding
    assert "step 3" in finding


def test_the_vendor_reads_a_simulated_rank_as_we_do(
    export, vendor_export, assert_same_export, folder, tmp_path
):
    rank = write(replace(SMALL, steps=2), folder)[3]
    ours = export(rank, dest=tmp_path / "ours").root
    vendor_export(rank)
    assert_same_export(rank, ours)
