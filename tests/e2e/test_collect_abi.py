"""The collector as CANN's modules see it. Each test's program plays a module over the simulated driver."""

import os
import resource
import struct
import subprocess
from pathlib import Path

import pytest

from compiling import compile_on_simulator
from profiled import captures, dropped, ledger, msprof, raw, ring_files

SOURCES = Path(__file__).resolve().parents[2] / "src"
API_STREAM = "aging.api_event.data"

PRELUDE = r"""
#include "format/driver_abi.h"
#include "format/profiler_abi.h"
#include <dlfcn.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define OPEN(device) MsprofNotifySetDevice(0, device, true)
#define CLOSE(device) MsprofNotifySetDevice(0, device, false)
#define MODULE(name) \
    int32_t name(uint32_t what, void *data, uint32_t size) { \
        static const char *const types[] = {"init", "start", "stop", "finalize"}; \
        struct profiler_command *command = data; \
        if (what != 1 || size != 5424 || strlen(command->settings) != command->settings_length) abort(); \
        printf(#name " %s", types[command->type]); \
        for (uint32_t i = 0; i < command->device_count; i++) printf(" %u", command->devices[i]); \
        if (command->switches) printf(" %" PRIX64, command->switches); \
        return puts("") < 0; \
    }
MODULE(runtime) MODULE(acl) MODULE(ge) MODULE(hccl)

void report(uint64_t first, uint64_t count) {
    for (uint64_t item = first; item < first + count; item++) {
        uint64_t now = MsprofSysCycleTime();
        MsprofReportApi(1, &(struct api_record){{HOST_MAGIC, LEVEL_ACL, 1, 1}, 0, now, now + 1, item});
    }
}
"""
DEFAULT = "C0000000A4000847"


@pytest.fixture
def program(build, tmp_path):
    """Compiles the body of a main()."""

    def compile_body(body):
        source, binary = tmp_path / "main.c", tmp_path / "main"
        source.write_text(f"{PRELUDE} int main(void) {{ setbuf(stdout, NULL); {body} }}")
        flags = f"-I{SOURCES}", f"-L{build}/lib/cairn/collect", "-lcairn_collector", "-lascend_hal", "-ldl"
        return compile_on_simulator(build, source, binary, *flags)

    return compile_body


@pytest.fixture
def run(build, program, tmp_path):
    """Runs a body under msprof. Gives the process, whose `lines` are what the body printed."""

    def run_body(body):
        printed = tmp_path / "printed"
        binary = program(f'freopen("{printed}", "w", stdout); setbuf(stdout, NULL); {body}')
        process = msprof(build, "--simulate", "--no-db", binary, cwd=tmp_path)
        process.lines = printed.read_text().splitlines()
        assert process.returncode != 99, process.stderr
        return process

    return run_body


def items(capture):
    return [item for (item,) in struct.iter_unpack("<32xQ", raw(capture, API_STREAM))]


def test_modules_are_commanded_in_the_vendors_order(run):
    process = run("""
        MsprofRegisterCallback(MODULE_HCCL, hccl); MsprofRegisterCallback(MODULE_GE, ge);
        MsprofRegisterCallback(MODULE_ACL, acl); MsprofRegisterCallback(MODULE_RUNTIME, runtime);
        MsprofRegisterCallback(MODULE_RUNTIME, runtime);
        OPEN(1); OPEN(1); OPEN(0x80000001); CLOSE(1); MsprofFinalize();""")
    starting, stopping = ["runtime", "acl", "ge", "hccl"], ["ge", "acl", "runtime", "hccl"]
    assert process.lines == [
        *(f"{module} init" for module in starting),
        *(f"{module} start 1 {DEFAULT}" for module in starting),
        *(f"{module} stop 1 {DEFAULT}" for module in stopping),
        *(f"{module} finalize" for module in stopping),
    ]


def test_a_late_module_is_started_and_at_exit_only_the_runtime_is_called(run, tmp_path):
    process = run("OPEN(0); MsprofRegisterCallback(MODULE_HCCL, hccl); report(0, 3);")
    assert process.lines == [f"hccl init 0 {DEFAULT}", f"hccl start 0 {DEFAULT}"]
    [capture] = captures(tmp_path)
    assert items(capture) == [0, 1, 2]
    assert (capture / "host/end_info").exists()
    assert (capture / "device_0/end_info.0").exists()


def test_records_are_sorted_into_streams_by_registered_name(run, tmp_path):
    run("""
        static char bytes[VARIABLE_SIZE_LIMIT + 1];
        struct host_head *head = (void *)bytes;
        OPEN(0); report(0, 1);
        MsprofRegTypeInfo(5000, 900, "../new"); MsprofRegTypeInfo(5500, 4, "context_id_info");
        MsprofStr2Id("two\\nlines", 9);
        *head = (struct host_head){HOST_MAGIC, 5000, 900, 1};
        MsprofReportCompactInfo(0, bytes, 64);
        MsprofReportAdditionalInfo(1, bytes, 30);
        MsprofReportAdditionalInfo(1, bytes, VARIABLE_SIZE_LIMIT);
        if (MsprofReportAdditionalInfo(1, bytes, sizeof bytes) == 0) abort();
        head->type = 901; MsprofReportCompactInfo(1, bytes, 64);
        *head = (struct host_head){HOST_MAGIC, 5500, 4, 1}; MsprofReportAdditionalInfo(1, bytes, 256);
        head->level = 10000; MsprofReportBatchAdditionalInfo(1, bytes, 256);""")
    [capture] = captures(tmp_path)
    sizes = {
        "unaging.compact.___new": 64,
        "aging.additional.___new": 256,
        "aging.variable.___new": 65536,
        "aging.compact.unnamed_5000_901": 64,
        "aging.additional.context_id_info": 512,
    }
    assert {stream: len(raw(capture, stream)) for stream in sizes} == sizes
    assert raw(capture, "unaging.additional.hash_dic").endswith(b":two lines\n")
    assert b"5000_900:../new\n" in raw(capture, "unaging.additional.type_info_dic")


def test_a_second_session_gets_its_own_capture_with_the_old_names(run, tmp_path):
    run("""
        MsprofStr2Id("kept", 4);
        OPEN(0); report(0, 2); MsprofFinalize(); report(2, 2); OPEN(0); report(4, 2); MsprofFinalize();""")
    assert [items(capture) for capture in captures(tmp_path)] == [[0, 1], [4, 5]]
    assert all(b":kept\n" in raw(capture, "unaging.additional.hash_dic") for capture in captures(tmp_path))


def test_a_forked_child_leaves_its_parents_capture_alone(run, tmp_path):
    run("""
        OPEN(0); report(0, 2);
        if (fork() == 0) { report(100, 2); exit(0); }
        wait(NULL);
        if (fork() == 0) { OPEN(1); report(200, 2); exit(0); }
        wait(NULL);
        report(2, 2);""")
    assert [items(capture) for capture in captures(tmp_path)] == [[0, 1, 2, 3], [200, 201]]


def test_after_a_kill_each_host_record_is_saved_or_counted(run, tmp_path):
    process = run("OPEN(0); report(0, 1000); usleep(200000); report(1000, 99000); raise(SIGKILL);")
    assert process.returncode == 137
    [capture] = captures(tmp_path)
    data = raw(capture, API_STREAM)
    saved = [item for (item,) in struct.iter_unpack("<32xQ", data[: len(data) // 40 * 40])]
    assert saved == list(range(len(saved)))
    assert len(saved) + dropped(capture, "api_event") >= 100000
    assert any("ended abruptly" in note for note in ledger(capture)["notes"])
    assert ring_files(capture) == []


def test_a_child_that_dies_just_after_the_application_is_accounted_for(run, tmp_path):
    process = run("""
        int ready[2]; char byte;
        if (pipe(ready)) abort();
        if (fork() == 0) { OPEN(0); report(0, 5); close(ready[1]); usleep(200000); raise(SIGKILL); }
        close(ready[1]); return read(ready[0], &byte, 1);""")
    assert "still runs" not in process.stderr
    assert "ended abruptly" in process.stderr + process.stdout
    assert ring_files(captures(tmp_path)[0]) == []


def test_records_that_cannot_be_written_are_counted_and_the_application_goes_on(build, program, tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_001, 100_001))

    environment = {
        "CAIRN_OUTPUT": str(tmp_path),
        "LD_LIBRARY_PATH": f"{build}/lib/cairn/collect:{build}/sim/lib64",
    }
    binary = program("OPEN(0); report(0, 100); usleep(200000); report(100, 9900);")
    subprocess.run([binary], env=os.environ | environment, preexec_fn=limit_files, check=True)
    [capture] = captures(tmp_path)
    assert len(items(capture)) + dropped(capture, API_STREAM) == 10000
    assert {drop["cause"] for drop in ledger(capture)["dropped"]} == {"cannot write: File too large"}


def test_a_channel_that_another_profiler_holds_is_named(run, tmp_path):
    run("""
        struct stars_log_config config = {.tasks = 1};
        prof_drv_start(0, CHANNEL_STARS_LOG, &(struct channel_start){0, 0, 1, &config, sizeof config});
        OPEN(0); report(0, 1);""")
    [note] = ledger(captures(tmp_path)[0])["notes"]
    assert "no task times were collected" in note
    assert "error 30" in note


def test_loading_libprofapi_by_name_finds_the_collector(run):
    process = run("""
        int (*init)(int, const char *, int) = dlsym(dlopen("libprofapi.so", RTLD_NOW), "ProfAclInit");
        printf("%d %d\\n", init(0, ".", 1), init(0, ".", 1));""")
    assert process.lines == ["100042 100042"]
    assert process.stderr.count("already profiling") == 1


def test_the_application_sees_only_the_vendors_names(build, sanitized):
    library = build / "lib/cairn/collect/libcairn_collector.so"
    names = [
        line.split()[-1]
        for line in subprocess.check_output(["nm", "-D", "--defined-only", library], text=True).splitlines()
    ]
    names = [name for name in names if "cairn_mspti_" not in name]  # For libmspti.so.
    assert len(names) == 76
    assert all(name.lower().startswith(("msprof", "adprof", "prof", "initinjection")) for name in names)
    if not sanitized:
        dynamic = subprocess.check_output(["readelf", "-d", library], text=True)
        needed = {line.split("[")[1].split(".so")[0] for line in dynamic.splitlines() if "NEEDED" in line}
        assert {name for name in needed if not name.startswith("ld-")} <= {
            "libc",
            "libm",
            "libdl",
            "libpthread",
        }
