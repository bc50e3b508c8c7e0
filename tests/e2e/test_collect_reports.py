"""Each collection switch, from the command line to the reports."""

import pytest

from profiled import captures, msprof
from reports import Export, ns

KERNELS = 62
SYSTEM = ["--sys-devices=0", "--sys-period=1"]


@pytest.fixture
def profile(build, tmp_path):
    def run(flags, *arguments, chip="a2", program="transformer"):
        output = tmp_path / str(len(list(tmp_path.iterdir())))
        command = [build / "examples" / program, "--steps=1", *arguments] if program else SYSTEM
        process = msprof(build, f"--simulate={chip}", f"--output={output}", *flags.split(), *command)
        assert (process.returncode, process.stderr) == (0, "")
        [capture] = captures(output)
        return Export(capture, process)

    return run


def calls(export, column="API Name"):
    return {row[column] for row in export.csv("api_statistic")}


def counter_columns(export):
    columns = list(export.csv("op_summary")[0])
    return columns[columns.index("Context ID") + 1 :]


@pytest.mark.parametrize(
    ("flags", "levels"),
    [
        ("", {"acl"}),
        ("--ascendcl=off", set()),
        ("--runtime-api=on", {"acl", "runtime"}),
        ("--ascendcl=off --runtime-api=on", {"runtime"}),
    ],
)
def test_api_switches(profile, flags, levels):
    export = profile(flags)
    assert calls(export, "Level") & {"acl", "runtime"} == levels
    assert len(export.csv("op_summary")) == KERNELS


@pytest.mark.parametrize(
    ("level", "names"),
    [("off", set()), ("l0", {"InferShape", "Tiling"}), ("l1", {"InferShape", "Tiling", "ModelExecute"})],
)
def test_ge_api_levels(profile, level, names):
    export = profile(f"--ge-api={level} --task-time=off --model-execution=off", "--graph=dynamic")
    assert calls(export) & {"InferShape", "Tiling", "ModelExecute"} == names


def test_sys_period_ends_the_samples_but_not_the_tasks(build, tmp_path):
    flags = ["--simulate", "--sys-hardware-mem=on", "--sys-period=1", "--sys-devices=1", "--strict"]
    assert msprof(build, *flags, build / "examples/serve", "0", "7", cwd=tmp_path).returncode == 0
    export = Export(captures(tmp_path)[0])
    samples = export.csv("npu_mem")
    assert {row["Device_id"] for row in samples} == {"0", "1"}
    last_task = max(ns(row["Task Start Time(us)"]) for row in export.csv("op_summary"))
    assert last_task - max(ns(row["timestamp(us)"]) for row in samples) > 10**9


@pytest.mark.parametrize("level", ["l0", "on", "l1", "l2", "l3"])
def test_task_time_levels(profile, level):
    rows = profile(f"--task-time={level}").csv("op_summary")
    assert [row["Input Shapes"] == "N/A" for row in rows] == [level == "l0"] * KERNELS


def test_task_time_implies_model_runs_and_communication(profile):
    export = profile("--model-execution=off --hccl=off", "--graph=dynamic", "--devices=2")
    assert "ModelExecute" in calls(export)
    assert len(export.csv("communication_statistic")) == 2


@pytest.mark.parametrize("graph", ["static", "dynamic"])
@pytest.mark.parametrize("model", ["on", "off"])
def test_model_execution_alone(profile, graph, model):
    export = profile(f"--task-time=off --model-execution={model}", f"--graph={graph}", "--devices=2")
    assert ("ModelExecute" in calls(export)) == (model == "on")
    assert [row["Model ID"] != "N/A" for row in export.csv("step_trace")] == [True, True]
    assert (export.path("op_summary"), export.path("communication_statistic")) == (None, None)


@pytest.mark.parametrize("chip", ["a2", "910", "310p", "950"])
def test_communication_alone(profile, chip):
    alone = profile("--task-time=off --model-execution=off --hccl=on", "--devices=2", chip=chip)
    rows = alone.csv("communication_statistic")
    assert [(row["Device_id"], row["Count"]) for row in rows] == [("0", "1"), ("1", "1")]
    assert all(ns(row["Total Time(us)"]) > 0 for row in rows)
    tasks = "SELECT size, srcRank, dstRank FROM COMMUNICATION_TASK_INFO ORDER BY 1, 2, 3"
    assert alone.sql(tasks) == profile("", "--devices=2", chip=chip).sql(tasks) != []
    assert [row["Task Type"] for row in alone.csv("op_summary")] == ["COMMUNICATION"] * 2


@pytest.mark.parametrize("chip", ["a2", "310b", "310", "310p", "910", "950"])
def test_without_ai_core_there_are_no_counter_columns(profile, chip):
    export = profile("--ai-core=off", chip=chip)
    rows = export.csv("op_summary")
    assert len(rows) == KERNELS
    assert [
        name for name in rows[0] if any(word in name for word in ("_ratio", "cycles", "_time", "util"))
    ] == []


@pytest.mark.parametrize(
    ("chip", "group", "column"),
    [
        ("a2", "", "aic_mac_ratio"),
        ("310b", "", "mac_exe_ratio"),
        ("a2", "PipeUtilization", "aic_mac_ratio"),
        ("a2", "ArithmeticUtilization", "aic_mac_fp16_ratio"),
        ("a2", "Memory", "aic_main_mem_read_bw(GB/s)"),
        ("a2", "MemoryL0", "aic_l0a_read_bw(GB/s)"),
        ("a2", "MemoryUB", "aiv_ub_read_bw_vector(GB/s)"),
        ("a2", "ResourceConflictRatio", "aiv_vec_bank_cflt_ratio"),
        ("a2", "L2Cache", "aic_r0_read_cache_hit"),
        ("a2", "MemoryAccess", "aic_read_main_memory_datas(KB)"),
        ("a2", "Custom:0x49,8", "aic_r49"),
    ],
)
def test_metric_groups(profile, chip, group, column):
    rows = profile(group and f"--aic-metrics={group}", chip=chip).csv("op_summary")
    assert column in rows[0]
    assert any(row[column] != "N/A" and float(row[column]) > 0 for row in rows)


def test_sampled_cores_replace_the_tasks_counters(profile):
    export = profile("--aic-mode=sample-based", "--steps=20")
    assert export.csv("ai_core_utilization")
    assert counter_columns(export) == []


@pytest.mark.parametrize(
    ("flag", "report"),
    [
        ("--aicpu=on", "aicpu"),
        ("--l2=on", "l2_cache"),
        ("--task-memory=on", "operator_memory"),
    ],
)
def test_a_switch_adds_its_report(profile, flag, report):
    assert profile(flag).csv(report)
    assert profile(flag.replace("=on", "=off")).path(report) is None


def test_cores_that_were_not_sampled_are_not_missed(profile):
    export = profile("--ai-core=off --sys-hardware-mem=on", program=None)
    assert export.csv("npu_mem")
    assert "core_utilization" not in export.process.stdout


def test_frequencies_set_the_number_of_samples(profile):
    def samples(flags):
        export = profile(f"--sys-hardware-mem=on {flags}", program=None)
        [(cores,)] = export.sql(
            "SELECT COUNT(DISTINCT timestampNs) FROM SAMPLE_PMU_TIMELINE WHERE coreId = 0"
        )
        return cores, len({row["timestamp(us)"] for row in export.csv("npu_mem")})

    (cores, memory), (few_cores, few_memory) = samples(""), samples("--aic-freq=5 --sys-hardware-mem-freq=5")
    assert cores > 5 * few_cores > 0
    assert memory > 3 * few_memory > 0
