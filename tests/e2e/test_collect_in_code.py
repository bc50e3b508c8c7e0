"""A program that profiles itself with the aclprof calls. The results are those of CANN's source."""

import json

import pytest

from profiled import captures

OPEN = 'OK(aclInit(NULL)); OK(aclrtSetDevice(0)); OK(aclprofInit(TEXT("prof")));'


def around(config, body='run("k");', before=""):
    return f"""{OPEN} {before} aclprofConfig *c = {config};
        OK(aclprofStart(c)); {body} OK(aclprofStop(c)); OK(aclprofFinalize());"""


def test_each_start_gives_a_capture_of_what_ran_until_its_stop(app):
    process = app.compile(f"""{OPEN}
        aclprofConfig *c = on(0, ACL_AICORE_PIPE_UTILIZATION, USUAL | ACL_PROF_MSPROFTX);
        run("before"); OK(aclprofWarmup(c)); run("warming"); mark("early"); OK(chdir("/"));
        OK(aclprofStart(c)); run("first"); mark("one"); OK(aclprofStop(c)); run("between"); mark("between");
        OK(aclprofStart(c)); run("second"); mark("two"); OK(aclprofStop(c)); run("after");
        OK(aclprofDestroyConfig(c)); OK(aclprofFinalize()); OK(aclFinalize());""").run()
    assert process.stderr == ""
    assert app.kernels() == [["first"], ["second"]]
    for export, mark in zip(app.exports(), ["one", "two"], strict=True):
        assert [row["message"] for row in export.csv("msprof_tx")] == [mark]
        assert float(export.csv("op_summary")[0]["aiv_vec_ratio"]) > 0
        assert export.report["losses"] == []


def test_the_vendors_parser_reads_such_a_capture(app, vendor_export, assert_same_export, export, tmp_path):
    app.compile(around("on(0, ACL_AICORE_MEMORY_UB, USUAL)")).run()
    (capture,) = captures(tmp_path / "prof")
    export(capture, dest=tmp_path / "ours")
    vendor_export(capture)
    assert_same_export(capture, tmp_path / "ours", "op_summary")


@pytest.mark.parametrize(
    ("config", "column", "level", "calls"),
    [
        ("on(0, ACL_AICORE_ARITHMETIC_UTILIZATION, USUAL)", "aiv_vec_fp32_ratio", "level1", {"acl"}),
        (
            "on(0, ACL_AICORE_MEMORY_UB, USUAL | ACL_PROF_RUNTIME_API)",
            "aiv_ub_read",
            "level1",
            {"acl", "runtime"},
        ),
        ("on(0, ACL_AICORE_NONE, USUAL | ACL_PROF_OP_ATTR)", None, "level1", {"acl"}),
        ("on(0, ACL_AICORE_PIPE_UTILIZATION, ACL_PROF_TASK_TIME_L0)", None, "level0", set()),
        ("on(0, ACL_AICORE_NONE, ACL_PROF_TASK_TIME_L2)", None, "level2", set()),
        ("NULL", "aiv_vec_ratio", "level1", {"acl"}),
    ],
)
def test_the_config_decides_what_the_reports_hold(app, config, column, level, calls):
    app.compile(around(config)).run()
    (export,) = app.exports()
    (row,) = export.csv("op_summary")
    assert any(name.startswith(column or "aiv_") for name in row) == bool(column)
    assert json.loads((export.root / "device_0/sample.json").read_text())["prof_level"] == level
    rows = export.csv("api_statistic") if export.path("api_statistic") else []
    assert {row["Level"] for row in rows} - {"node"} == calls


def test_set_config_turns_samplers_on_and_moves_the_output(app):
    before = """OK(aclprofSetConfig(ACL_PROF_SYS_HARDWARE_MEM_FREQ, TEXT("100")));
        OK(aclprofSetConfig(ACL_PROF_HOST_SYS, TEXT("cpu")));
        OK(aclprofSetConfig(ACL_PROF_HOST_SYS, TEXT("mem")));
        OK(aclprofSetConfig(ACL_PROF_STORAGE_LIMIT, TEXT("200MB")));
        OK(aclprofSetConfig(ACL_PROF_PATH, TEXT("b")));"""
    app.compile(around("NULL", 'run("k"); usleep(150000);', before)).run()
    (export,) = app.exports("b")
    assert all(export.csv(report) for report in ("hbm", "npu_mem", "host_cpu_usage", "host_mem_usage"))


@pytest.mark.parametrize(
    ("before", "devices"), [("", ["2"]), ("OK(aclprofRegisterDeviceCallback());", ["0", "2"])]
)
def test_the_configs_devices_are_profiled_even_if_they_open_later(app, before, devices):
    body = 'run("zero"); OK(aclrtSetDevice(2)); run("two");'
    app.compile(around("on(2, ACL_AICORE_NONE, USUAL)", body, before)).run()
    assert sorted(row["Device_id"] for row in app.exports()[0].csv("op_summary")) == devices


def test_a_config_names_logical_devices(app):
    app.compile(around("on(0, ACL_AICORE_NONE, USUAL)")).run(ASCEND_RT_VISIBLE_DEVICES="5")
    assert [row["Device_id"] for row in app.exports()[0].csv("op_summary")] == ["5"]


def test_marks_need_no_device(app):
    app.compile("""OK(aclprofInit(TEXT("prof")));
        OK(aclprofStart(aclprofCreateConfig(NULL, 0, ACL_AICORE_NONE, NULL, ACL_PROF_MSPROFTX)));
        mark("alone");""").run()
    assert [row["message"] for row in app.exports()[0].csv("msprof_tx")] == ["alone"]


def test_steps_reach_the_step_report(app):
    body = """aclrtStream s; OK(aclrtCreateStream(&s));
        for (int i = 0; i < 3; i++) {
            aclprofStepInfo *step = aclprofCreateStepInfo();
            OK(aclprofGetStepTimestamp(step, ACL_STEP_START, s)); run("k");
            IS(aclprofGetStepTimestamp(step, ACL_STEP_START, s), 100000);
            OK(aclprofGetStepTimestamp(step, ACL_STEP_END, s)); OK(aclrtSynchronizeStream(s));
            aclprofDestroyStepInfo(step);
        }"""
    app.compile(around("NULL", body)).run()
    assert [row["Iteration ID"] for row in app.exports()[0].csv("step_trace")] == ["1", "2", "3"]


def test_wrong_calls_get_the_vendors_results_and_a_reason(app):
    process = app.compile("""OK(aclInit(NULL)); OK(aclrtSetDevice(0));
        aclprofConfig *c = on(0, 1, USUAL), *other = on(0, 1, ACL_PROF_ACL_API);
        uint32_t twice[] = {1, 1};
        OK(on(8, 1, USUAL) || aclprofCreateConfig(twice, 2, 1, NULL, 1));
        OK(aclprofCreateConfig(NULL, 0, 1, NULL, 1));
        OK(aclprofStop(c));
        OK(aclprofFinalize()); IS(aclprofWarmup(c), 100043); IS(aclprofWarmup(NULL), 100000);
        IS(aclprofInit(NULL, 1), 100000);
        IS(aclprofInit("prof", 3), 100000); IS(aclprofDestroyConfig(NULL), 100000);
        IS(aclprofInit(TEXT("a;b")), 100003); IS(aclprofInit(TEXT("bin/app/prof")), 100003);
        OK(aclprofInit(TEXT("prof"))); IS(aclprofInit(TEXT("prof")), 100002);
        IS(aclprofSetConfig(0, TEXT("1")), 100000); IS(aclprofSetConfig(ACL_PROF_DVPP_FREQ, "10", 1), 100000);
        IS(aclprofSetConfig(ACL_PROF_DVPP_FREQ, TEXT("101")), 100010);
        IS(aclprofSetConfig(2, TEXT("1")), 100010);
        IS(aclprofSetConfig(ACL_PROF_LOW_POWER_FREQ, TEXT("10")), 100010);
        IS(aclprofStart(on(0, 1, 0x100000)), 200007); IS(aclprofStart(on(0, 99, USUAL)), 100000);
        IS(aclprofStart(on(0, ACL_AICORE_PIPE_EXECUTE_UTILIZATION, USUAL)), 100000);
        OK(aclprofWarmup(c)); IS(aclprofWarmup(c), 148047);
        OK(aclprofStart(c));
        OK(aclprofStart(c)); IS(aclprofStart(other), 100010); IS(aclprofStop(other), 100010);
        run("k"); OK(aclprofStop(c)); OK(aclprofStop(c)); OK(aclprofFinalize());""").run()
    assert "1 to 100" in process.stderr
    assert "the choices are ArithmeticUtilization" in process.stderr
    assert app.kernels() == [["k"]]


@pytest.mark.parametrize(
    ("chip", "names"), [("a2", "ATTR AICORE_SHAPE MemoryAccess"), ("310b", "ATTR AICORE_SHAPE")]
)
def test_features_have_the_layout_that_torch_npu_reads(app, chip, names):
    process = app.compile("""size_t count; void *list = NULL;
        OK(aclprofGetSupportedFeatures(&count, &list)); IS(count, 2);
        IS(aclprofGetSupportedFeaturesV2(&count, &list), 100000);
        list = NULL; OK(aclprofGetSupportedFeaturesV2(&count, &list));
        for (char *at = list; count--; at += 272) { OK(strcmp(at + 112, "all")); puts(at + 8); }""").run(
        CAIRN_SIM_CHIP=chip
    )
    assert process.stdout.split() == names.split()


def test_the_graph_engines_calls_and_a_start_without_init_work(app):
    app.compile("""OK(aclInit(NULL)); OK(aclrtSetDevice(0));
        struct { uint32_t count, devices[65], metrics; uint64_t bits; } config = {2, {0, 64}, 0xFF, 0x802};
        int (*start)(int, void *) = dlsym(dlopen("libprofapi.so", RTLD_NOW), "ProfAclStart");
        OK(start(1, &config)); run("k"); OK(aclFinalize());""").run()
    assert app.kernels(".") == [["k"]]


def test_a_forked_child_starts_and_stops_its_own_capture(app):
    child = 'OK(aclrtSetDevice(1)); OK(aclprofStart(NULL)); run("child"); OK(aclprofStop(NULL));'
    app.compile(around("NULL", f'if (!fork()) {{ {child} exit(0); }} join(); run("parent");')).run()
    assert sorted(app.kernels()) == [["child"], ["parent"]]


def test_under_msprof_the_calls_are_refused_and_everything_is_captured(app, tmp_path):
    process = app.compile("""OK(aclInit(NULL)); OK(aclrtSetDevice(0)); run("before");
        IS(aclprofInit(TEXT("own")), 100042); IS(aclprofStart(NULL), 100042); IS(aclprofStop(NULL), 100042);
        IS(aclprofFinalize(), 100042); run("after");""").run_under_msprof()
    assert process.stderr.count("switches the in-code profiler off") == 1
    assert app.kernels() == [["before", "after"]]
    assert not (tmp_path / "own").exists()
