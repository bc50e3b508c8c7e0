"""What a simulated AI Core Error writes, and where."""

import json
import subprocess

import pytest

from faulted import RAMP, TOKENS, fault, injected_kernel, only, run_at_home

BRIEF, FULL = "aic_err_brief_dump", "aic_err_norm_dump"


def folders(home):
    """Those that hold files, without the trace's own two levels."""
    return {
        str(path.parent.relative_to(home)).split("/trace_")[0] for path in home.rglob("*") if path.is_file()
    }


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, "ascend/log/debug/plog ascend/atrace"),
        ({"ASCEND_WORK_PATH": "w", "ASCEND_DUMP_PATH": "d"}, "w/log/debug/plog w/atrace"),
        ({"ASCEND_WORK_PATH": "w", "ASCEND_PROCESS_LOG_PATH": "p"}, "p/debug/plog w/atrace"),
        ({"ASCEND_GLOBAL_LOG_LEVEL": 4}, "ascend/atrace"),
        ({"ASCEND_SLOG_PRINT_TO_STDOUT": 1}, "ascend/atrace"),
    ],
)
def test_logs_and_traces_follow_the_variables(build, tmp_path, variables, expected):
    process = fault(build, tmp_path, **variables)
    assert folders(tmp_path) == set(expected.split())
    assert ("[ERROR] RUNTIME(" in process.stdout) == ("ASCEND_SLOG_PRINT_TO_STDOUT" in variables)


@pytest.mark.parametrize(
    ("variables", "root", "name"),
    [
        ({"ASCEND_DUMP_SCENE": BRIEF}, ".", "exception_info.*"),
        (
            {"ASCEND_DUMP_SCENE": BRIEF, "NPU_COLLECT_PATH": "n", "ASCEND_WORK_PATH": "w"},
            "w",
            "exception_info.*",
        ),
        ({"ASCEND_DUMP_SCENE": FULL, "ASCEND_DUMP_PATH": "d", "ASCEND_WORK_PATH": "w"}, "d", "GatherV2.*"),
        ({"NPU_COLLECT_PATH": "n", "ASCEND_DUMP_PATH": "d"}, "n", "GatherV2.*"),
        ({"NPU_COLLECT_PATH": "n", "ASCEND_DUMP_SCENE": "lite_exception"}, "n", "GatherV2.*"),
    ],
)
def test_dumps_follow_the_variables(build, tmp_path, variables, root, name):
    fault(build, tmp_path, "address", "--device=3", **variables)
    dump = only(tmp_path / root / "extra-info/data-dump/3", name)
    assert f"dump exception to file, file: {dump}\n" in only(tmp_path, "**/debug/plog/*").read_text()
    assert bool(list(tmp_path.glob("**/run/plog/*"))) == (name == "GatherV2.*")

    data = dump.read_bytes()
    payload = data[8 + int.from_bytes(data[:8], "little") :]
    inputs, tiling_size = RAMP.tobytes() + TOKENS.tobytes(), 32 * (name == "exception_info.*")
    assert payload.startswith(inputs)
    assert payload[len(inputs) + tiling_size :] == bytes(RAMP.nbytes)


def test_a_run_without_a_fault_writes_nothing(build, tmp_path):
    process = run_at_home([build / "examples/transformer", "--steps=1"], tmp_path, ASCEND_DUMP_SCENE=FULL)
    assert (process.returncode, list(tmp_path.iterdir())) == (0, [])


def test_an_unknown_cause_gets_the_list(build, tmp_path):
    process = run_at_home([build / "examples/transformer", "--fault=gremlin"], tmp_path)
    assert process.returncode == 2
    assert "'gremlin' is no cause. --fault takes address, assert," in process.stderr


def test_a_folder_that_cannot_be_made_is_named(build, tmp_path):
    (tmp_path / "extra-info").touch()
    stderr = fault(build, tmp_path, NPU_COLLECT_PATH=".").stderr
    assert f"cannot write {tmp_path}/extra-info/data-dump/0/GatherV2." in stderr
    assert "dump exception to file" not in only(tmp_path, "**/debug/plog/*").read_text()


def test_a_dump_path_that_is_no_folder_is_passed_over(build, tmp_path):
    (tmp_path / "taken").touch()
    process = fault(build, tmp_path, ASCEND_DUMP_SCENE=FULL, ASCEND_DUMP_PATH="taken", ASCEND_WORK_PATH="w")
    assert "ignoring ASCEND_DUMP_PATH=taken: Not a directory" in process.stderr
    assert only(tmp_path, "w/extra-info/data-dump/0/GatherV2.*").is_file()


def test_the_kernels_files_name_it(build, tmp_path):
    kernel = injected_kernel(fault(build, tmp_path, NPU_COLLECT_PATH=tmp_path))
    saved = tmp_path / "extra-info/data-dump/0"
    description = json.loads(only(saved, "*.json").read_text())
    assert description["kernelList"] == [{"kernelName": kernel}]
    assert [tensor["dtype"] for tensor in description["supportInfo"]["inputs"]] == ["float32", "int32"]
    for name in (f"{kernel}_host.o", description["binFileName"] + ".o"):
        symbols = subprocess.run(["readelf", "-Ws", saved / name], capture_output=True, text=True, check=True)
        assert (symbols.stdout.split()[-1], symbols.stderr) == (kernel, "")


@pytest.mark.parametrize(("cause", "status"), [("address", 507035), ("timeout", 507014), ("ecc", 0)])
def test_the_saved_kernel_fails_again_unless_the_hardware_did(build, app, tmp_path, cause, status):
    kernel = injected_kernel(fault(build, tmp_path, cause, NPU_COLLECT_PATH=tmp_path))
    app.compile(f"""
        aclrtBinHandle binary; aclrtFuncHandle named, keyed; aclrtEvent event;
        OK(aclInit(NULL) || aclrtSetDevice(0) || aclrtCreateEvent(&event));
        OK(aclrtBinaryLoadFromFile("extra-info/data-dump/0/{kernel}_host.o", NULL, &binary));
        OK(aclrtBinaryGetFunction(binary, "{kernel.removesuffix("_mix_aic")}", &named));
        IS(aclrtBinaryGetFunctionByEntry(binary, 0, &keyed), ACL_ERROR_RT_PARAM_INVALID);
        OK(aclrtBinaryGetFunctionByEntry(binary, 100, &keyed) || keyed != named);
        OK(aclrtLaunchKernel(named, 2, NULL, 0, NULL) || aclrtRecordEvent(event, NULL));
        IS(aclrtSynchronizeStream(NULL), {status});
        IS(aclrtSynchronizeEvent(event), {status});
        IS(aclrtSynchronizeDevice(), {status});
        const char *message = aclGetRecentErrMsg();
        puts(message ? message : "");
        OK(aclGetRecentErrMsg());
    """)
    assert (f"fault kernel_name={kernel}," in app.run(ASCEND_WORK_PATH=str(tmp_path)).stdout) == bool(status)


@pytest.mark.parametrize(
    ("variables", "root"),
    [({}, "asked"), ({"ASCEND_WORK_PATH": "w"}, "w"), ({"ASCEND_DUMP_SCENE": BRIEF}, ".")],
)
def test_acl_json_asks_for_the_dump_of_a_programs_own_kernel(app, tmp_path, variables, root):
    unset = dict.fromkeys(
        ("ASCEND_WORK_PATH", "ASCEND_DUMP_PATH", "ASCEND_DUMP_SCENE", "NPU_COLLECT_PATH"), ""
    )
    (tmp_path / "acl.json").write_text(json.dumps({"dump": {"dump_scene": BRIEF, "dump_path": "asked"}}))
    app.compile("""
        aclrtBinHandle binary; aclrtFuncHandle kernel; uint64_t arguments[] = {0xabc, 0};
        OK(aclInit("acl.json") || aclrtSetDevice(0));
        IS(aclrtBinaryLoadFromData(TEXT("mine cube 5 gremlin"), NULL, &binary), ACL_ERROR_RT_PARAM_INVALID);
        OK(aclrtBinaryLoadFromData(TEXT("mine cube 5 Conflict"), NULL, &binary));
        OK(aclrtBinaryGetFunction(binary, "mine", &kernel));
        OK(aclrtLaunchKernel(kernel, 1, arguments, sizeof arguments, NULL));
        IS(aclrtSynchronizeStream(NULL), 507015);
    """).run(ASCEND_PROCESS_LOG_PATH="logs", HOME=str(tmp_path), **(unset | variables))
    assert only(tmp_path / root, "extra-info/data-dump/0/*").name == "mine_host.o"
    assert "args(0 to 2) after execute:0xabc, 0, " in only(tmp_path, "logs/debug/plog/*").read_text()
