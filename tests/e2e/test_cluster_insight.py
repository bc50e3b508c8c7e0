"""`cairn cluster --insight`. With MSPROF_ANALYZE as its command, msprof-analyze's files are compared too."""

import csv
import json
import os
import shlex
import shutil
import sqlite3
import subprocess
from collections import Counter
from contextlib import closing

import pytest

from synthetic.cluster import Job, SlowLink, write

OUTPUT = "cluster_analysis_output"
SMALL = {"tensor": 2, "pipeline": 2, "data": 2, "cards": 4, "steps": 3}
TOTAL = "Total Op Info"


def run(*command, status=0):
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    assert process.returncode == status, process.stderr
    return process


@pytest.fixture
def insight(build, tmp_path):
    def convert(job=None):
        if job:
            write(job, tmp_path / "job")
        run(build / "bin/cairn", "cluster", tmp_path / "job", f"--insight={tmp_path / 'ours'}")
        return tmp_path / "ours" / OUTPUT

    return convert


def table(output, name):
    with closing(sqlite3.connect(output / "cluster_analysis.db")) as db:
        db.row_factory = sqlite3.Row
        return [dict(row) for row in db.execute(f"SELECT * FROM {name}")]


def step_rows(output):
    with open(output / "cluster_step_trace_time.csv", newline="") as file:
        return list(csv.DictReader(file))


def document(output, name):
    def once(pairs):
        assert len(dict(pairs)) == len(pairs)
        return dict(pairs)

    return json.loads((output / f"{name}.json").read_text(), object_pairs_hook=once)


def test_ranks_have_their_place_and_stages_their_largest_values(insight):
    job = Job(**SMALL, torch=True)
    rows = step_rows(insight(job))
    ranks = [row for row in rows if row["Type"] == "rank"]
    assert Counter(row["Step"] for row in ranks) == {"1": 8, "2": 8, "3": 8}
    for row in ranks:
        assert job.rank(*(int(row[f"{kind} Index"]) for kind in ("PP", "DP", "TP"))) == int(row["Index"])
    stages = [row for row in rows if row["Type"] == "stage"]
    assert Counter(row["Index"] for row in stages) == {"(0, 1, 2, 3)": 3, "(4, 5, 6, 7)": 3}
    for stage in stages:
        members = [row for row in ranks if row["Step"] == stage["Step"] and row["Index"] in stage["Index"]]
        for column in ("Computing", "Free", "Bubble"):
            assert float(stage[column]) == max(float(row[column]) for row in members)


@pytest.mark.parametrize("torch", [False, True])
def test_the_matrix_is_between_the_ranks_of_the_job(insight, torch):
    output = insight(Job(**SMALL, torch=torch, faults=(SlowLink(6, 7, 8),)))
    totals = [row for row in table(output, "ClusterCommunicationMatrix") if row["hccl_op_name"] == TOTAL]
    members = {row["group_name"]: row["rank_set"] for row in table(output, "CommunicationGroupMapping")}
    pairs = [
        row
        for row in totals
        if row["src_rank"] ^ row["dst_rank"] == 1 and members[row["group_name"]].count(",") == 1
    ]
    usual = max(row["bandwidth"] for row in pairs)
    assert len({row["src_rank"] for row in pairs}) == 8
    assert {row["src_rank"] for row in pairs if row["bandwidth"] < usual / 3} == {6, 7}
    matrix = document(output, "cluster_communication_matrix")
    assert set(matrix["(6, 7)"]) == ({"step1", "step2", "step3"} if torch else {"step"})
    for row in pairs:
        links = matrix[str(tuple(sorted((row["src_rank"], row["dst_rank"]))))][row["step"]]
        link = links[f"{TOTAL}@{row['group_name']}"][f"{row['src_rank']}-{row['dst_rank']}"]
        assert link["Bandwidth(GB/s)"] == pytest.approx(row["bandwidth"], abs=2e-4)


def test_a_groups_total_is_the_sum_of_its_operators(insight):
    output = insight(Job(**SMALL, torch=True))
    sums, totals = Counter(), {}
    for row in table(output, "ClusterCommunicationTime"):
        key = row["step"], row["group_name"], row["rank_id"]
        if row["hccl_op_name"] == TOTAL:
            assert key not in totals
            totals[key] = row["elapsed_time"]
        else:
            sums[key] += row["elapsed_time"]
    assert len(totals) >= 3 * 3 * 8
    assert totals == pytest.approx(dict(sums))
    assert totals == pytest.approx(
        {
            (step, name.split("@")[1], int(rank)): info["Communication Time Info"]["Elapse Time(ms)"]
            for steps in document(output, "cluster_communication").values()
            for step, ops in steps.items()
            for name, ranks in ops.items()
            for rank, info in ranks.items()
            if name.startswith(TOTAL)
        }
    )


def test_a_missing_rank_stays_in_its_declared_groups(insight, tmp_path):
    write(Job(**SMALL, torch=True), tmp_path / "job")
    shutil.rmtree(next(tmp_path.glob("job/*/profiler_info_0.json")).parent)
    output = insight()
    assert [row["rankId"] for row in table(output, "RankDeviceMap")] == list(range(1, 8))
    assert [row["hostName"] for row in table(output, "HostInfo")] == ["node000", "node001"]
    groups = {row["rank_set"]: row["pg_name"] for row in table(output, "CommunicationGroupMapping")}
    assert (groups["(0,1)"], groups["(0,4)"]) == ("tp", "pp")
    assert (1, 0) in {
        (row["src_rank"], row["dst_rank"]) for row in table(output, "ClusterCommunicationMatrix")
    }


@pytest.mark.parametrize(
    "metadata",
    [
        "{",
        '{"distributed_args": [], "parallel_group_info": 3}',
        '{"distributed_args": {"world_size": 0, "data_parallel_size": 0},'
        ' "parallel_group_info": {"group_name_1": {"global_ranks": [-1, "x"], "group_name": null}}}',
    ],
)
def test_metadata_that_says_nothing_gives_no_layout(insight, tmp_path, metadata):
    write(Job(**SMALL, torch=True), tmp_path / "job")
    for path in tmp_path.glob("job/*/profiler_metadata.json"):
        path.write_text(metadata)
    rows = step_rows(insight())
    assert len(rows) == 24
    assert "DP Index" not in rows[0]


def test_a_second_run_replaces_the_files_and_insights_copy_of_them(insight):
    output = insight(Job(**SMALL, level=0))
    first = {path.name: path.read_bytes() for path in output.iterdir()}
    (output / "cluster.db").write_text("parsed earlier")
    (output / "notes.txt").write_text("mine")
    assert {path.name: path.read_bytes() for path in insight().iterdir()} == first | {"notes.txt": b"mine"}
    assert len(step_rows(output)) == 8


def test_a_place_that_cannot_be_written_is_named(build, tmp_path):
    write(Job(**SMALL), tmp_path / "job")
    (tmp_path / "file").touch()
    process = run(build / "bin/cairn", "cluster", tmp_path / "job", f"--insight={tmp_path}/file", status=1)
    assert f"cannot write {tmp_path}/file/{OUTPUT}" in process.stderr
    assert "8 ranks" in process.stdout


def leaves(value, path=()):
    if not isinstance(value, (dict, list)):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    # Sets of ranks are keys in Python's order for a set.
    named = ((str(sorted(key.strip("(,)").split(", "))) if not path else key, item) for key, item in items)
    return {leaf: found for key, item in named for leaf, found in leaves(item, (*path, key)).items()}


def keyed(rows, *key):
    def plain(value):
        try:
            return float(value)
        except (TypeError, ValueError):
            return "" if value in (None, "NA") else value

    cells = {(*(plain(row[k]) for k in key), name): plain(cell) for row in rows for name, cell in row.items()}
    assert len(cells) == len(rows) * len(rows[0])
    return cells


def assert_close(ours, theirs):
    assert ours.keys() == theirs.keys()
    near = {"abs": 2e-3, "rel": 1e-15}  # An epoch time in microseconds is a double with few decimals.
    assert {k: (v, theirs[k]) for k, v in ours.items() if v != pytest.approx(theirs[k], **near)} == {}


@pytest.fixture
def theirs(build, tmp_path):
    command = shlex.split(os.environ.get("MSPROF_ANALYZE", ""))
    if not command:
        pytest.skip("MSPROF_ANALYZE does not name msprof-analyze")

    def analyze(torch, kind):
        job = tmp_path / "job"
        if torch:
            run(build / "bin/cairn", "torch", job)
        else:
            run(build / "bin/msprof", "--export=on", f"--output={job}")
            run(build / "bin/msprof", "--analyze=on", f"--output={job}")
        for path in job.rglob("*.db") if kind == "text" else ():
            path.unlink()
        run(*command, "cluster", "-d", job, "-o", tmp_path / "theirs", "--force")
        return tmp_path / "theirs" / OUTPUT

    return analyze


@pytest.mark.parametrize("options", [{}, {"torch": True}, {"torch": True, "batched_p2p": True, "experts": 2}])
def test_text_files_equal_msprof_analyzes(theirs, insight, options):
    ours, expected = insight(Job(**SMALL, **options)), theirs("torch" in options, "text")
    assert_close(*(keyed(step_rows(output), "Step", "Index") for output in (ours, expected)))
    for name in ("cluster_communication", "cluster_communication_matrix"):
        assert_close(leaves(document(ours, name)), leaves(document(expected, name)))
    groups, wanted = (document(output, "communication_group") for output in (ours, expected))
    for kind in ("collective", "p2p"):
        assert sorted(groups[kind]) == sorted(map(sorted, wanted[kind]))
    assert sorted(map(str, groups["comm_group_parallel_info"])) == sorted(
        map(str, wanted["comm_group_parallel_info"])
    )


def test_the_database_equals_msprof_analyzes(theirs, insight):
    ours, expected = insight(Job(**SMALL, torch=True)), theirs(True, "db")
    op = ("step", "hccl_op_name", "group_name")
    for name, key in {
        "CommunicationGroupMapping": ("type", "group_name"),
        "ClusterCommunicationTime": (*op, "rank_id"),
        "ClusterCommunicationBandwidth": (*op, "rank_id", "band_type", "package_size"),
        "ClusterCommunicationMatrix": (*op, "src_rank", "dst_rank"),
        "HostInfo": ("hostUid",),
        "RankDeviceMap": ("rankId",),
        "ClusterBaseInfo": ("key",),
        "ClusterStepTraceTime": ("step", "index"),
    }.items():
        rows = table(ours, name)
        for row in rows:
            if row.get("hccl_op_name") == TOTAL and "large_packet_ratio" in row:
                row["large_packet_ratio"] = 0  # They do not work it out.
        assert_close(keyed(rows, *key), keyed(table(expected, name), *key))
