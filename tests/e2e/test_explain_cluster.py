"""Among many ranks, the one that failed comes first, whatever the clocks say."""

import random

import pytest

from job_logs import WAIT, Process, as_console, explained, faults_in, notes_of, run_explain, write

CARDS = 8


def write_cluster(root, skews, failures, *, run_logs=True, folder="node{:02}/log/{}/plog"):
    """Every host uses the same pids, as containers do. `failures` gives ranks their true time of failure."""
    chance, ranks = random.Random(1), len(skews) * CARDS
    for rank in range(ranks):
        host, card = divmod(rank, CARDS)
        process = Process(100 + card, card, skews[host])
        waited = process.times_out(min(failures.values(), default=0) + WAIT + chance.random())
        log = process.faults(failures[rank], f"Kernel_{rank}") if rank in failures else waited
        write(root / folder.format(host, "debug") / process.name, log)
        if run_logs:
            server = f"192.0.2.{host}"
            pair = process.joins(5 + host, rank % 2, 2, server, f"pair_{rank // 2}")
            world = process.joins(50 + chance.random() / 2, rank, ranks, server)
            write(root / folder.format(host, "run") / process.name, pair + world)


def where(fault):
    return fault["host"], fault["rank"], fault["chip"]


@pytest.mark.parametrize("seed", range(3))
def test_256_ranks_with_skewed_clocks(tmp_path, seed):
    chance = random.Random(seed)
    first, second = (host * CARDS + chance.randrange(CARDS) for host in chance.sample(range(32), 2))
    skews = [chance.uniform(-600, 600) + chance.choice([0, 8 * 3600]) for _ in range(32)]
    skews[first // CARDS], skews[second // CARDS] = 9 * 3600, -3600
    write_cluster(tmp_path, skews, {first: 500, second: 520})
    answer = explained(tmp_path)
    faults = answer["faults"]
    assert [where(f) for f in faults[:2]] == [(f"node{r // CARDS:02}", r, r % CARDS) for r in (first, second)]
    assert [fault["victim"] for fault in faults] == [False] * 2 + [True] * 254
    assert sorted(fault["rank"] for fault in faults) == list(range(256))
    assert "clocks differ" in notes_of(answer)


def test_the_text_names_the_culprit_and_counts_its_victims(tmp_path):
    write_cluster(tmp_path, [0, 5000], {13: 500})
    text = run_explain(tmp_path, text=True).stdout
    for words in "host node01, rank 13", "physical chip 5", "15 HCCL timeouts", "ranks 0-12, 14, 15":
        assert words in text


def test_without_run_logs_the_timeouts_compare_the_clocks(tmp_path):
    write_cluster(tmp_path, [0, -4000, 4000], {9: 560, 22: 500}, run_logs=False)
    faults = faults_in(tmp_path)
    assert [where(fault) for fault in faults[:2]] == [("node02", None, 6), ("node01", None, 1)]
    assert sum(fault["victim"] for fault in faults) == 22


@pytest.mark.parametrize(
    ("folder", "run_logs", "host"),
    [
        ("job7/worker-{}/asys_output_20260301130000000/dfx/log/host/cann/{}/plog", True, "worker-1"),
        ("198.51.100.{}/{}", False, "198.51.100.1"),
        ("atlas{}/ascend/log/{}/plog", False, "atlas1"),
        ("gathered{}/{}", True, "192.0.2.1"),
    ],
)
def test_a_host_is_named_by_its_folder_or_by_hccl(tmp_path, folder, run_logs, host):
    write_cluster(tmp_path, [0, 3000], {10: 500}, run_logs=run_logs, folder=folder)
    faults = faults_in(tmp_path)
    assert (faults[0]["host"], faults[0]["kernel"], len(faults)) == (host, "Kernel_10", 16)


def test_hosts_in_one_folder_are_told_apart_by_hccl(tmp_path):
    for rank, (skew, at) in enumerate([(0, 530), (900, 500), (0, 540)]):
        process = Process(100 + rank, 3, skew)
        write(tmp_path / "run" / process.name, process.joins(5, rank, 3, f"192.0.2.{rank}"))
        write(tmp_path / "debug" / process.name, process.faults(at))
    faults = faults_in(tmp_path)
    assert [where(fault) for fault in faults] == [(f"192.0.2.{rank}", rank, 3) for rank in (1, 0, 2)]
    assert faults[0]["physical_id"] == 3


@pytest.mark.parametrize("name", ["rank_{}.log", "rank{}/stdout.txt", "node0_rank{}.log"])
def test_consoles_without_times_or_pids(tmp_path, name):
    for rank in range(12):
        log = Process().faults(1) if rank == 10 else Process().times_out(1)
        write(tmp_path / name.format(rank), as_console(log))
    faults = faults_in(tmp_path)
    assert [(f["rank"], f["victim"]) for f in faults] == [(10, False)] + [
        (r, True) for r in range(12) if r != 10
    ]


def test_one_console_of_all_ranks(tmp_path):
    logs = [Process(100 + rank).times_out(WAIT) for rank in range(3)] + [Process(103, skew=7200).faults(1)]
    lines = [f"[rank{rank}]: {line}" for rank, log in enumerate(logs) for line in log.splitlines(True)]
    faults = faults_in(write(tmp_path / "job.out", "".join(lines)))
    assert [(f["rank"], f["victim"]) for f in faults] == [(3, False), (0, True), (1, True), (2, True)]


@pytest.mark.parametrize("at", [-5000, 30 * 3600])
def test_a_timeout_of_another_job_is_no_victim(tmp_path, at):
    write(tmp_path / "node1" / Process(1).name, Process(1).times_out(at))
    write(tmp_path / "node1" / Process(2).name, Process(2).faults(0))
    write(tmp_path / "node2" / Process(3).name, Process(3).line("INFO", "GE", 0, "well"))
    assert [fault["victim"] for fault in faults_in(tmp_path)] == [False, False]


def test_a_healthy_host_does_not_lend_its_rank(tmp_path):
    process = Process()
    write(tmp_path / "node1/debug" / process.name, process.faults(9))
    write(tmp_path / "node2/run" / process.name, process.joins(1, 8, 16, "192.0.2.2"))
    assert [where(fault) for fault in faults_in(tmp_path)] == [("node1", None, 0)]


def test_when_all_wait_nobody_is_blamed(tmp_path):
    write_cluster(tmp_path, [0, 0], {})
    answer = explained(tmp_path)
    assert [fault["victim"] for fault in answer["faults"]] == [False] * 16
    assert "only waited" in notes_of(answer)


def test_an_order_that_rests_on_clocks_is_called_so(tmp_path):
    for host in 1, 2:
        write(tmp_path / f"node{host}" / Process().name, Process().faults(10 - host / 10))
    answer = explained(tmp_path)
    assert [fault["host"] for fault in answer["faults"]] == ["node2", "node1"]
    assert "rests on their clocks" in notes_of(answer)


def test_a_ranks_console_and_its_plog_are_one_fault(tmp_path):
    write_cluster(tmp_path, [0, 0], {5: 500, 13: 510}, run_logs=False)
    write(tmp_path / "node01/rank12.log", "step 1\n")
    write(tmp_path / "node01/rank13.log", as_console(Process(card=5).faults(0, "Kernel_13")))
    faults = faults_in(tmp_path)
    assert [where(fault) for fault in faults if not fault["victim"]] == [
        ("node00", None, 5),
        ("node01", 13, 5),
    ]


def test_an_earlier_jobs_timeout_in_one_hosts_log_folder_is_no_victim(tmp_path):
    for pid, log in (
        (1, Process(1).times_out(-900)),
        (2, Process(2).faults(0)),
        (3, Process(3).times_out(WAIT)),
    ):
        write(tmp_path / "ascend/log/debug/plog" / Process(pid).name, log)
    assert [(f["pid"], f["victim"]) for f in faults_in(tmp_path)] == [(1, False), (2, False), (3, True)]


def test_a_lone_folder_is_no_host(tmp_path):
    write(tmp_path / "saved" / Process().name, Process().faults(0))
    write(tmp_path / "other1.log", as_console(Process().times_out(0)))
    write(tmp_path / "other2.log", "step 1\n")
    assert [fault["host"] for fault in faults_in(tmp_path)] == [None, None]
