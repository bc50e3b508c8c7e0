"""cairn torch and cairn cluster under Open MPI. A working directory stands for a node's own disk."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing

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


def same_paths(tmp_path, ranks):
    """A node for each rank, which lies at the same path on all, down to the name of its capture."""
    nodes = spread(tmp_path, *[[]] * len(ranks))
    for node, rank in zip(nodes, ranks):
        (capture,) = rank.glob("PROF_*")
        capture.rename(rank / "PROF_000001_1_A")
        rank.rename(node / "local_ascend_pt")
    return nodes


def lanes_of(timeline):
    lanes = {}
    for event in json.loads(timeline.read_text()):
        if event["name"] == "process_name":
            _, rank, lane = event["args"]["name"].split(" ", 2)
            lanes.setdefault(int(rank), set()).add(lane)
    return lanes


def insight_files(node):
    """The database holds each capture's whole path, which here begins with its node's directory."""
    files = {path.name: content for path, content in snapshot(node / "out").items()}
    with closing(sqlite3.connect(node / "out/cluster_analysis_output/cluster_analysis.db")) as database:
        files["cluster_analysis.db"] = [re.sub(r"/\w+/job/", "/job/", row) for row in database.iterdump()]
    return files


def test_the_report_and_insights_files_are_the_same_as_without_mpi(build, on_nodes, ranks, tmp_path):
    nodes = spread(tmp_path, [], ranks[:5], ranks[3:])
    command = "cluster", "job", "--html=job.html", "--insight=out"
    run(build / "bin/cairn", *command, cwd=tmp_path / "all")
    on_nodes(nodes, *command)
    assert (nodes[0] / "job.html").read_text() == (tmp_path / "all/job.html").read_text()
    assert insight_files(nodes[0]) == insight_files(tmp_path / "all") != {}
    assert [os.listdir(node) for node in nodes[1:]] == [["job"], ["job"]]


def test_the_timeline_is_whole_for_ranks_that_the_first_process_sees(build, on_nodes, ranks, tmp_path):
    shared = tmp_path / "all"
    run(build / "bin/cairn", "cluster", "job", "--trace=alone.json", "--ranks=0-7", cwd=shared)
    on_nodes([shared] * 2, "cluster", "job", "--trace=shared.json", "--ranks=0-7")
    assert (shared / "shared.json").read_bytes() == (shared / "alone.json").read_bytes()


def test_a_rank_of_another_node_is_not_drawn_from_the_capture_at_its_path(on_nodes, ranks, tmp_path):
    nodes = same_paths(tmp_path, ranks[:2])
    errors = on_nodes(nodes, "cluster", ".", "--trace=job.json", "--ranks=0,1").stderr
    lanes = lanes_of(nodes[0] / "job.json")
    assert "Ascend Hardware" in lanes[0] - lanes[1]
    assert "the capture of rank 1 is not" in errors
    assert "the capture of rank 0" not in errors


def test_a_capture_may_be_named_inside_a_directory_of_another_node(on_nodes, ranks, tmp_path):
    nodes = spread(tmp_path, ranks[:1], ranks[1:2])
    named = [next(rank.glob("PROF_*")).relative_to(tmp_path / "all") for rank in ranks[:2]]
    answer = json.loads(on_nodes(nodes, "cluster", *named, "--json").stdout)
    assert [rank["rank"] for rank in answer["ranks"]] == [0, 1]
    assert "only a part of a directory" in on_nodes(nodes, "torch", named[1], status=1).stderr


def test_namesakes_on_different_nodes_do_not_overwrite_each_other(on_nodes, ranks, tmp_path):
    nodes = same_paths(tmp_path, ranks[:2])
    shutil.copytree(ranks[2], nodes[0] / ranks[2].name)
    shutil.copytree(ranks[2], nodes[1] / ranks[2].name)
    (tmp_path / "empty").mkdir()
    process = on_nodes([tmp_path / "empty", *nodes], "torch", ".", f"--dest={tmp_path}/out", status=1)
    assert process.stderr.count("the same name") == 2
    assert os.listdir(tmp_path / "out") == [ranks[2].name]


def test_ranks_without_a_capture_are_told_apart_at_one_path(on_nodes, ranks, tmp_path):
    nodes = same_paths(tmp_path, ranks[:2])
    for node in nodes:
        shutil.rmtree(node / "local_ascend_pt/PROF_000001_1_A")
    on_nodes(nodes, "torch", ".")
    assert all((node / "local_ascend_pt/ASCEND_PROFILER_OUTPUT").is_dir() for node in nodes)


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
