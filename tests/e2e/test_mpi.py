"""cairn torch and cairn cluster under Open MPI. A working directory stands for a node's own disk."""

import json
import os
import shutil
import subprocess

import pytest

from reports import snapshot
from synthetic import cluster

JOB = cluster.Job(tensor=2, pipeline=1, data=4, steps=6, torch=True, faults=(cluster.SlowKernels(5, 2),))
MPIRUN = [
    "mpirun",
    "--allow-run-as-root",
    "--oversubscribe",
    "--bind-to",
    "none",
    "--mca",
    "btl",
    "self,vader",
]


def run(*command, cwd=None, env=None, status=0):
    environment = os.environ | {"OMPI_MCA_odls_base_sigkill_timeout": "0"} | (env or {})
    process = subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=120, check=False
    )
    assert process.returncode == status, process.stdout + process.stderr
    return process


@pytest.fixture
def on_nodes(build):
    """A function that runs cairn with one process in each of the directories."""
    if not (build / "lib/cairn/cairn-mpi").exists() or not shutil.which("ompi_info"):
        pytest.skip("no Open MPI")

    def launch(nodes, *arguments, status=0):
        parts = [[":", "-n", "1", "-wdir", node, build / "bin/cairn", *arguments] for node in nodes]
        return run(*MPIRUN, *[word for part in parts for word in part][1:], status=status)

    return launch


@pytest.fixture
def ranks(tmp_path):
    return cluster.write(JOB, tmp_path / "all/job")


def spread(tmp_path, *shares):
    nodes = [tmp_path / f"node{number}" for number in range(len(shares))]
    for node, share in zip(nodes, shares):
        node.mkdir()
        for rank in share:
            shutil.copytree(rank, node / "job" / rank.name)
    return nodes


def converted(*nodes):
    """Each text file of each rank, as often as it was written."""
    files = [item for node in nodes for item in snapshot(node).items()]
    return sorted(
        item for item in files if "ASCEND_PROFILER_OUTPUT" in item[0].parts and item[0].suffix != ".db"
    )


def test_each_rank_is_converted_once_where_it_is(build, on_nodes, ranks, tmp_path):
    nodes = spread(tmp_path, [], ranks[:5], ranks[3:])
    alone = run(build / "bin/cairn", "torch", "job", cwd=tmp_path / "all")
    assert on_nodes(nodes, "torch", "job").stdout == alone.stdout
    assert converted(*nodes) == converted(tmp_path / "all") != []
    assert [len(list(node.glob("job/*/ASCEND_PROFILER_OUTPUT"))) for node in nodes] == [0, 4, 4]


def test_one_path_may_hold_another_rank_on_each_node(on_nodes, ranks, tmp_path):
    nodes = spread(tmp_path, [], [])
    for node, rank in zip(nodes, ranks):
        rank.rename(node / "local_ascend_pt")
    assert len(json.loads(on_nodes(nodes, "torch", ".", "--json").stdout)["directories"]) == 2
    assert all((node / "local_ascend_pt/ASCEND_PROFILER_OUTPUT").is_dir() for node in nodes)


@pytest.mark.parametrize("command", ["torch", "cluster"])
def test_a_path_that_no_node_has_is_named(on_nodes, ranks, tmp_path, command):
    nodes = spread(tmp_path, [], ranks)
    errors = on_nodes(nodes, command, "job", "mistyped", status=1).stderr
    assert errors.count("mistyped") == 1
    assert " job" not in errors.split("-----")[0]


def test_a_clusters_analysis_is_the_same_for_any_number_of_processes(build, on_nodes, ranks, tmp_path):
    for path in ranks[2].glob("PROF_*/device_*/data/*"):
        path.write_bytes(b"")
    shared = tmp_path / "all"
    alone = run(build / "bin/cairn", "cluster", "job", "--json", cwd=shared).stdout
    assert ranks[2].name in alone
    for nodes in ([shared], [shared] * 3, spread(tmp_path, [], ranks[:5], ranks[3:], ranks[7:])):
        assert on_nodes(nodes, "cluster", "job", "--json").stdout == alone
    text = run(build / "bin/cairn", "cluster", "job", cwd=shared).stdout
    assert on_nodes([shared] * 2, "cluster", "job").stdout == text


def test_processes_that_mpi_does_not_join_are_refused(build, on_nodes, ranks):
    process = run(build / "bin/cairn", "torch", ranks[0], env={"SLURM_STEP_NUM_TASKS": "2"}, status=1)
    assert "2 processes were started, but MPI joins 1" in process.stderr


def test_without_the_helper_the_way_out_is_named(build, ranks, tmp_path):
    cairn = shutil.copy(build / "bin/cairn", tmp_path / "all")
    launched = {"OMPI_COMM_WORLD_SIZE": "2"}
    assert "run one process" in run(cairn, "torch", ranks[0], env=launched, status=1).stderr
    run(cairn, "torch", ranks[0], env=launched | {"CAIRN_MPI": "off"})
    assert (ranks[0] / "ASCEND_PROFILER_OUTPUT/kernel_details.csv").exists()


def test_an_archive_is_not_converted_by_every_process(build, on_nodes, ranks, tmp_path):
    run(build / "bin/cairn", "pack", ranks[0], f"--output={tmp_path}/slow.tar.gz")
    assert "Unpack it" in on_nodes([tmp_path] * 2, "torch", "slow.tar.gz", status=1).stderr
    assert not (tmp_path / "slow").exists()
