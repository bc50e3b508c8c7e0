"""stats, report, trace, diff, sql, doctor and pack on a *_ascend_pt directory.

A micro-batch of the example has two layers of four Linear modules, each with one matmul forward and one back.
"""

import json
import os
import shutil
import tarfile
from collections import Counter

import pytest

import traces
from asking import cairn, query
from browser import Page, chromium
from torch_jobs import torch_job

STEPS, LINEARS = 3, 8


@pytest.fixture(scope="module")
def job(build, tmp_path_factory):
    return torch_job(build, tmp_path_factory.mktemp("job"), "--all", "--ranks=2")


def stats(build, path, *flags):
    return json.loads(cairn(build, "stats", "--json", path, *flags).stdout)


def by_name(rows):
    return {row["name"].removeprefix("nn.Module: "): row for row in rows}


def test_device_time_by_operator(build, job):
    told = stats(build, job)
    operators = by_name(told["torch_operators"])
    (products,) = (row["total_us"] for row in told["types"] if row["type"] == "MatMulV2")
    assert operators["aten::matmul"]["kernels"] == 2 * STEPS * LINEARS
    assert operators["aten::matmul"]["self_us"] == pytest.approx(products)
    assert operators["aten::matmul"]["backward_us"] == pytest.approx(products / 2)
    assert operators["aten::linear"]["self_us"] == 0
    assert operators["aten::linear"]["total_us"] == pytest.approx(products / 2)
    reduces = operators["c10d::allreduce_"]
    assert reduces["self_us"] == reduces["communication_us"] == reduces["backward_us"] > 0
    assert not any(name.startswith(("aclnn", "ProfilerStep")) for name in operators)
    assert query(build, job, "SELECT count(*) FROM op_summary") == [
        (sum(row["kernels"] for row in operators.values()),)
    ]
    assert told["without_operator"] == []


def test_device_time_by_module(build, job):
    modules = by_name(stats(build, job)["modules"])
    for linear in (modules[f"Linear_{number}"] for number in range(LINEARS)):
        assert linear["kernels"] == 2 * STEPS
        assert linear["backward_us"] == pytest.approx(linear["self_us"] / 2)
    assert modules["Linear_7"]["inside"] == "nn.Module: MLP_1"
    inside = sum(modules[name]["self_us"] for name in ("MLP_1", "Linear_6", "Linear_7"))
    assert modules["MLP_1"]["total_us"] == pytest.approx(inside)
    assert modules["Transformer_0"]["total_us"] == pytest.approx(sum(m["self_us"] for m in modules.values()))


@pytest.mark.parametrize(
    "flag", ["--no-queue", "--level=0", *(f"--release={r}" for r in ("5.0.0", "6.0.rc2", "6.0.rc3", "6.0.0"))]
)
def test_other_ways_to_profile(build, tmp_path, flag):
    told = stats(build, torch_job(build, tmp_path, "--all", flag))
    assert by_name(told["torch_operators"])["aten::matmul"]["kernels"] == 2 * STEPS * LINEARS
    assert (told["losses"], told["without_operator"]) == (0, [])


def test_steps_are_pytorchs(build, job):
    assert stats(build, job)["step_summary"][0]["source"] == "torch"
    assert by_name(stats(build, job, "--step=2")["torch_operators"])["aten::matmul"]["kernels"] == 2 * LINEARS
    assert query(build, job, 'SELECT DISTINCT "Step Id" FROM kernel_details', "--step=2") == [(2,)]
    linears = "SELECT count(*) FROM operator_details WHERE Name = 'aten::linear'"
    assert query(build, job, linears, "--step=2-3") == [(2 * LINEARS,)]


def test_sql_has_both_sides(build, job):
    assert query(build, job, "SELECT Kernels FROM torch_modules WHERE Name LIKE '%Linear_0'") == [
        (2 * STEPS,)
    ]
    mallocs = (
        "SELECT count(*) FROM torch_operator_memory WHERE Name = 'aten::multinomial' AND \"Size(KB)\" < 1"
    )
    assert query(build, job, mallocs) == [(STEPS,)]
    assert "_2 " not in cairn(build, "sql", job).stdout


@pytest.mark.parametrize(("flags", "steps"), [([], STEPS), (["--step=2"], 1)])
def test_trace_has_operators(build, job, tmp_path, flags, steps):
    cairn(build, "trace", job, f"--output={tmp_path}/t.pftrace", *flags)
    reading, _ = traces.of_bytes(tmp_path / "t.pftrace")
    names = Counter(one[-2] for one in reading.slices.elements())
    assert names["aten::linear"] == steps * LINEARS
    assert names["Dequeue@aclnnMatmul"] == names["aclnnMatmul_MatMulCommon_MatMulV2"] == 2 * steps * LINEARS


def test_diff_names_operators_and_modules(build, job, tmp_path):
    def compare(*flags):
        other = torch_job(build, tmp_path, "--modules", *flags)
        return json.loads(cairn(build, "diff", "--json", job, other).stdout)

    longer = compare("--steps=6")
    assert longer["length_ratio"] == 2
    assert {round(row["added_us"], 1) for row in longer["torch_operators"] + longer["modules"]} == {0}
    heavier = compare("--operators=1500")
    assert heavier["torch_operators"][0]["name"] == "aten::matmul"
    assert by_name(heavier["modules"])["Linear_0"]["change_percent"] >= 100


def test_report_ranks_them(build, job, tmp_path):
    cairn(build, "report", job, f"--output={tmp_path}/r.html")
    with chromium() as session:
        page = Page(session, tmp_path / "r.html")
        rows = {row["Operator"]: row for row in page.rows("pytorch")}
        assert rows["aten::matmul"]["Kernels"] == str(2 * STEPS * LINEARS)
        assert "nn.Module: Attention_0" in page.text("#pytorch")


def test_kernels_without_operators_are_explained(build, job, tmp_path):
    assert "no PyTorch operator" not in cairn(build, "doctor", job).stdout
    copy = shutil.copytree(job, tmp_path / job.name)
    (copy / "FRAMEWORK/torch.op_range").unlink()
    assert "ProfilerActivity.CPU" in cairn(build, "doctor", copy).stdout
    (row,) = stats(build, copy)["without_operator"]
    assert [(row["kernels"],)] == query(build, copy, "SELECT count(*) FROM op_summary")


def test_doctor_misses_the_devices_data(build, job, tmp_path):
    shutil.copytree(job, tmp_path / job.name, ignore=shutil.ignore_patterns("PROF_*"))
    assert "no PROF_*" in cairn(build, "doctor", tmp_path, status=1).stdout


def test_doctor_names_damaged_records(build, job, tmp_path):
    ranges = shutil.copytree(job, tmp_path / job.name) / "FRAMEWORK/torch.op_range"
    os.truncate(ranges, ranges.stat().st_size - 5)
    assert "torch.op_range" in cairn(build, "doctor", tmp_path, status=1).stdout


@pytest.mark.parametrize("release", ["7.1.0", "6.0.rc1"])
def test_pack_keeps_pytorchs_files_and_masks_them(build, tmp_path, release):
    job = torch_job(build, tmp_path / "in", "--all", "--ranks=2", f"--release={release}")
    job = job.rename(job.with_name(job.name.replace("worker0", "node-17")))
    for path in (job / "FRAMEWORK").iterdir():
        path.write_bytes(path.read_bytes().replace(b"/home/user/llm", b"/nfs/my secret"))
    with (job / "FRAMEWORK/torch.op_range").open("ab") as cut:
        cut.write(b"\1\0\xff\0\0\0/home/alice/cut")
    (job / "FRAMEWORK/notes.txt").write_text("secret")
    metadata = {
        "parallel_group_info": {"10.2.3.4%eth0": {"global_ranks": [0, 1]}},
        "data": ["/home/alice/set"],
    }
    (job / "profiler_metadata.json").write_text(json.dumps(metadata))

    archive = tmp_path / "job.tgz"
    cairn(build, "pack", job, f"--output={archive}")
    with tarfile.open(archive) as tar:
        files = {member.name.split("/", 1)[1]: tar.extractfile(member).read() for member in tar}
        everything = b"".join([*files.values(), *map(str.encode, tar.getnames())])
    for secret in b"/home/", b"/nfs", b"secret", b"alice", b"node-17", b"10.2.3.4":
        assert secret not in everything
    for path in job.glob("FRAMEWORK/torch.*"):
        assert len(files[f"FRAMEWORK/{path.name}"]) == path.stat().st_size
    assert b"(88): forward" in files["FRAMEWORK/torch.op_range"]
    assert json.loads(files["profiler_info_0.json"]) == json.loads((job / "profiler_info_0.json").read_text())
    assert [*json.loads(files["profiler_metadata.json"])["parallel_group_info"].values()] == [
        {"global_ranks": [0, 1]}
    ]
    before, after = stats(build, job), stats(build, archive)
    for section in "torch_operators", "modules", "steps":
        assert after[section] == before[section]
    assert after["torch_operators"]
