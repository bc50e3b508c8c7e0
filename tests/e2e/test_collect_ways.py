"""Profiling that acl.json or the environment asks for; children; the order of initialisation."""

import json
import random

import pytest

from compiling import cc
from profiled import captures, ledger

WITH_JSON = 'OK(aclInit("acl.json")); OK(aclrtSetDevice(0)); run("k"); usleep(50000); OK(aclFinalize());'
PLAIN = WITH_JSON.replace('"acl.json"', "NULL")


def write_json(app, **profiler):
    text = json.dumps({"dump": {}, "profiler": {"switch": "on", "output": "prof"} | profiler}, indent=2)
    (app.directory / "acl.json").write_text(text, encoding="utf-8-sig", newline="\r\n")


def options(**given):
    return {"PROFILING_MODE": "true", "PROFILING_OPTIONS": json.dumps({"output": "prof"} | given)}


def test_without_a_request_nothing_is_captured(app, tmp_path):
    write_json(app, switch="off")
    assert app.compile(WITH_JSON).run(PROFILING_MODE="false").stderr == ""
    assert not list(tmp_path.rglob("PROF_*"))


def test_acl_json_sets_the_switches(app):
    write_json(
        app, aic_metrics="MemoryUB", sys_hardware_mem_freq=100, ascendcl="off", instr_profiling_freq=500
    )
    assert app.compile(WITH_JSON).run().stderr == ""
    (export,) = app.exports()
    assert "aiv_ub_read_bw_vector(GB/s)" in export.csv("op_summary")[0]
    assert export.csv("hbm")
    assert {row["Level"] for row in export.csv("api_statistic")} - {"node"} == {"runtime"}


def test_acl_json_has_the_vendors_usual_outputs(app):
    app.compile(WITH_JSON)
    write_json(app, output="")
    app.run(ASCEND_WORK_PATH="work")
    app.run()
    write_json(app, output="bin/app/prof")
    assert "instead" in app.run().stderr
    assert (app.kernels("work/profiling_data"), app.kernels("bin")) == ([["k"]], [["k"], ["k"]])


@pytest.mark.parametrize(
    ("profiler", "named"),
    [
        ({"task_tim": "on"}, '"task_tim" is no option'),
        ({"delay": 1}, "only as msprof's --delay"),
        ({"l2": "yes"}, "off|on"),
        ({"switch": "yes"}, "off|on"),
        ({"output": "a$b"}, "character $"),
        ({"l2": ["on"]}, "cannot be read"),
    ],
)
def test_a_wrong_acl_json_fails_acl_init_with_the_cause(app, profiler, named):
    write_json(app, **profiler)
    assert named in app.compile('IS(aclInit("acl.json"), 100000); OK(aclInit(NULL));').run().stderr


def test_profiling_options_set_the_switches(app):
    app.compile(PLAIN).run(**options(task_trace="l0", training_trace="on", fp_point=""))
    app.run(**options(aic_metrics="Memory"))
    app.run(PROFILING_MODE="true")
    bare, with_metrics, usual = (export.csv("op_summary")[0] for export in app.exports() + app.exports("bin"))
    assert not [name for name in bare if name.startswith("aiv_")]
    assert "aiv_main_mem_read_bw(GB/s)" in with_metrics
    assert "aiv_vec_ratio" in usual


def test_the_graph_engine_can_hand_over_its_options(app):
    app.compile(r"""static char options[2][2048] = {"job", "{\"output\": \"prof\"}"};
        int (*init)(int, void *, int) = dlsym(dlopen("libprofapi.so", RTLD_NOW), "MsprofInit");
        OK(aclInit(NULL)); IS(init(2, options, 7), 3); OK(init(2, options, sizeof options));
        OK(aclrtSetDevice(0)); run("k"); IS(aclprofInit(TEXT("own")), 100042);""").run()
    assert app.kernels() == [["k"]]


def test_any_path_survives_json_and_cut_json_never_stops_the_program(app, tmp_path):
    app.compile('OK(aclInit(NULL)); OK(aclrtSetDevice(0)); run("k");')
    seeded = random.Random(4)
    for round_ in range(6):
        name = str(round_) + "".join(seeded.choices("a é性能😀{}:,", k=8))
        text = json.dumps(
            {"output": name, "dvpp_freq": 5}, ensure_ascii=round_ % 3 > 0, indent=round_ or None
        )
        cut = app.run(PROFILING_MODE="true", PROFILING_OPTIONS=text[: seeded.randrange(1, len(text))])
        assert cut.stderr.count("PROFILING_OPTIONS: ") == 1
        app.run(PROFILING_MODE="true", PROFILING_OPTIONS=text)
        assert len(captures(tmp_path / name)) == 1


def test_the_application_runs_when_the_collector_cannot_start(app):
    app.compile(PLAIN)
    assert (
        "runs unprofiled: --l2 is not available" in app.run(CAIRN_SIM_CHIP="310", **options(l2="on")).stderr
    )
    assert app.kernels() == []


def test_msprof_beats_the_other_ways(app):
    write_json(app, output="json", aic_metrics="MemoryUB")
    app.compile(WITH_JSON).run_under_msprof(**options(output="options"))
    assert "aiv_vec_ratio" in app.exports()[0].csv("op_summary")[0]
    assert app.kernels("json") == app.kernels("options") == []


def test_the_vendors_launcher_sets_the_switches_and_is_told_of_the_capture(app, tmp_path):
    config = {
        "result_dir": str(tmp_path / "prof"),
        "msprofBinPid": 4242,
        "taskTime": "l0",
        "ai_core_metrics": "MemoryUB",
        "hardware_mem": "on",
        "hardware_mem_sampling_interval": 10000,
        "host_mem_profiling": "on",
        "sysLp": "on",
        "hcclTrace": "",
        "isCancel": False,
        "profiling_period": -1,
    }
    assert app.compile(PLAIN).run(PROFILER_SAMPLECONFIG=json.dumps(config)).stderr == ""
    (export,) = app.exports()
    assert (tmp_path / "prof/4242_profiling_output_record").read_text() == export.root.name + "\n"
    assert "aiv_ub_read_bw_vector(GB/s)" in export.csv("op_summary")[0]
    assert export.csv("hbm") and export.csv("host_mem_usage")
    written = json.loads((export.root / "device_0/sample.json").read_text())
    assert (written["prof_level"], written["hbmInterval"]) == ("level0", 10)


def test_the_settings_of_real_captures_are_understood(app, shared, tmp_path):
    app.compile(PLAIN)
    for name, chip in (
        ("a2-small", "a2"),
        ("a2-level1-2025", "a2"),
        ("a2-contexts", "a2"),
        ("310b-level1", "310b"),
    ):
        real = json.loads(next((shared / "captures" / name).rglob("device_*/sample.json")).read_text())
        config = json.dumps(real | {"result_dir": name})
        assert app.run(PROFILER_SAMPLECONFIG=config, CAIRN_SIM_CHIP=chip).stderr == ""
        ours = json.loads((captures(tmp_path / name)[0] / "device_0/sample.json").read_text())
        keys = "ai_core_profiling_events", "aiv_profiling_events", "hardware_mem"
        assert [ours[key] for key in keys] == [real[key] for key in keys], name


CHILDREN = """if (argc > 1) { OK(aclInit("acl.json")); OK(aclrtSetDevice(2)); run("spawned"); return 0; }
    OK(aclInit("acl.json"));
    if (!fork()) { OK(aclrtSetDevice(3)); run("forked_early"); exit(0); } join();
    OK(aclrtSetDevice(0)); run("parent");
    if (!fork()) { OK(aclrtSetDevice(1)); run("forked"); exit(0); } join();
    if (!fork()) { OK(aclrtSetDevice(0)); run("same_device"); exit(0); } join();
    if (!fork()) exit(aclFinalize()); join();
    if (!fork()) execl(argv[0], "app", "child", NULL); join();
    OK(system("true")); run("parent_again");"""


@pytest.mark.parametrize("way", ["msprof", "acl.json", "environment"])
def test_each_child_that_opens_a_device_gets_its_own_capture(app, way):
    write_json(app, switch="on" if way == "acl.json" else "off")
    app.compile(CHILDREN)
    if way == "msprof":
        app.run_under_msprof()
    else:
        app.run(**options() if way == "environment" else {})
    expected = [["forked"], ["forked_early"], ["parent", "parent_again"], ["same_device"], ["spawned"]]
    assert sorted(app.kernels()) == expected


@pytest.mark.parametrize("way", ["msprof", "acl.json", "aclprof"])
@pytest.mark.parametrize("device_first", [False, True])
def test_metrics_come_in_either_order_and_the_wrong_one_is_reported(app, way, device_first):
    write_json(app, switch="on" if way == "acl.json" else "off")
    calls = ['OK(aclInit("acl.json"));', "OK(aclrtSetDevice(0));"][:: -1 if device_first else 1]
    calls += ['OK(aclprofInit(TEXT("prof"))); OK(aclprofStart(NULL));'] * (way == "aclprof")
    app.compile("".join(calls) + 'run("k");')
    process = app.run_under_msprof() if way == "msprof" else app.run()
    (export,) = app.exports()
    assert float(export.csv("op_summary")[0]["aiv_vec_ratio"]) > 0
    told = process if way == "msprof" else export.process
    for text in str(ledger(export.root)["notes"]), told.stdout + told.stderr:
        assert ("aclrtSetDevice before aclInit" in text) == device_first


def test_under_torch_npu_msprof_says_what_it_cannot_see(app, tmp_path):
    cc("-shared", "-xc", "/dev/null", "-o", tmp_path / "libtorch_npu.so")
    process = app.compile('OK(!dlopen("./libtorch_npu.so", RTLD_NOW));' + PLAIN).run_under_msprof()
    assert (
        "msprof switches torch_npu.profiler off and sees no framework operators"
        in process.stdout + process.stderr
    )
