"""The wrappers of libmspti.so: callbacks, correlation ids, and the records of memory calls and of HCCL's."""

import os
import re
import subprocess
import time
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from compiling import compile_on_simulator

ENTER, EXIT = 0, 1
RUNTIME, HCCL = 1, 2
WITHOUT_PRELOAD = 6
Callback = namedtuple("Callback", "site domain id function correlation data result symbol size")
Memory = namedtuple("Memory", "correlation operation bytes address device start end")
Hccl = namedtuple("Hccl", "device name bytes comm start end")
PROGRAMS = Path(__file__).parent / "programs"


def rows(output, title, make=lambda *fields: fields):
    found = [line.split("|")[1:] for line in output.splitlines() if line.startswith(f"{title}|")]
    return [make(*(int(field) if field.lstrip("-").isdigit() else field for field in row)) for row in found]


def entries(output, title="callback"):
    return [callback for callback in rows(output, title, Callback) if callback.site == ENTER]


@pytest.fixture(scope="module")
def link(build, sanitized, tmp_path_factory):
    """Gives a function that runs the program, linked with those libraries in that order."""

    def compiled(source, *libraries):
        directory, lib64 = tmp_path_factory.mktemp("calls"), build / "sim/lib64"
        compile_on_simulator(build, PROGRAMS / source, directory / "app", *libraries)

        def run(*arguments, preload="libmspti.so", status=0, **env):
            env = os.environ | env | {"LD_LIBRARY_PATH": str(lib64), "LD_PRELOAD": preload}
            env["ASAN_OPTIONS"] += ":verify_asan_link_order=0"
            process = subprocess.run(
                [directory / "app", *arguments],
                env=env,
                capture_output=True,
                text=True,
                timeout=60,
                check=False,
            )
            assert process.returncode == status, process.stdout + process.stderr
            return process.stdout + process.stderr

        return run

    return compiled


@pytest.fixture(scope="module")
def run(link):
    return link("mspti_calls.c", "-Wl,--no-as-needed", "-lascendcl", "-lhccl", "-lmspti")


@pytest.fixture(scope="module")
def runtime(run):
    return run("runtime")


@pytest.fixture(scope="module")
def hccl(run):
    return run("hccl")


def test_the_manuals_program_sees_one_entry_and_one_exit(run):
    seen = [callback[:4] for callback in rows(run("manual"), "callback", Callback)]
    assert seen == [(ENTER, RUNTIME, 4, "aclrtCreateContext"), (EXIT, RUNTIME, 4, "aclrtCreateContext")]


def test_the_manuals_program_as_printed_sees_nothing(run):
    assert run("manual-disabled") == ""


def test_all_46_calls_have_the_vendors_ids(runtime, hccl):
    ids = {(c.domain, c.function): c.id for c in entries(runtime + hccl)}
    acl = """SetDevice 1 ResetDevice 2 CreateContext 5 DestroyContext 6 CreateStream 7 DestroyStream 8
        SynchronizeStream 9 LaunchKernel 10 LaunchKernelV2 10 LaunchKernelWithConfig 10
        LaunchKernelWithHostArgs 10 Malloc 15 MallocWithCfg 15 MallocForTaskScheduler 15 MallocCached 15
        Free 16 MallocHost 17 FreeHost 18 MemFlush 20 MemInvalidate 21 Memcpy 22 MemcpyAsync 24 Memcpy2d 25
        Memcpy2dAsync 26 Memset 27 MemsetAsync 28 GetMemInfo 29 ReserveMemAddress 30 ReleaseMemAddress 31
        MallocPhysical 32 FreePhysical 33 MemExportToShareableHandle 34 MemImportFromShareableHandle 35
        MemSetPidToShareableHandle 36"""
    collectives = """AllReduce Broadcast AllGather ReduceScatter Reduce AlltoAll AlltoAllV Barrier Scatter
        Send Recv BatchSendRecv"""
    expected = {(RUNTIME, f"aclrt{name}"): int(number) for name, number in re.findall(r"(\w+) (\d+)", acl)}
    expected |= {(HCCL, f"Hccl{name}"): i for i, name in enumerate(collectives.split(), 1)}
    assert len(expected) == 46
    assert ids == expected


def test_the_ids_that_the_vendor_never_sends(run):
    output = run("finer")
    assert [(c.id, c.function[5:]) for c in entries(output)] == [
        (3, "SetDevice"),
        (4, "CreateContext"),
        (13, "LaunchKernelV2"),
        (14, "LaunchKernelWithConfig"),
        (11, "LaunchKernelWithHostArgs"),
        (19, "MallocCached"),
        (23, "Memcpy"),
    ]
    assert [(c.id, c.symbol) for c in entries(output, "other")] == [(12, "a")]


def test_a_callback_has_parameters_result_and_correlation(runtime):
    callbacks = rows(runtime, "callback", Callback)
    for number, (entry, left) in enumerate(zip(callbacks[::2], callbacks[1::2]), 1):
        assert (entry.site, entry.data, entry.result) == (ENTER, number, -1)
        assert left._replace(site=ENTER, result=-1) == entry
    assert len({c.correlation for c in callbacks} - {0}) == len(callbacks) / 2
    mallocs = [(c.size, c.result) for c in callbacks if c.function == "aclrtMalloc" and c.site == EXIT]
    assert mallocs == [(100, 0), (0, 107000)]


def test_a_launch_its_kernel_and_its_api_record_share_an_id(runtime):
    launches = {c.correlation: c.symbol for c in entries(runtime) if c.id == 10}
    assert list(launches.values()) == list("cvma")
    assert dict(rows(runtime, "kernel")) == launches
    called = {
        (c.correlation, c.function) for c in entries(runtime) if c.function[5:] in ("LaunchKernel", "Free")
    }
    assert len(called) == 6
    assert called <= set(rows(runtime, "api"))


def test_the_first_kernels_are_kept_when_their_records_overtake_the_hosts(run, sanitized):
    """A mixed kernel's ids can be read only after the host's record of their encoding. Load races them."""
    with ThreadPoolExecutor(12) as pool:
        outputs = pool.map(lambda _: run("runtime"), range(12 if sanitized else 150))
    assert {"".join(name for _, name in rows(output, "kernel")) for output in outputs} == {"cvma"}


def test_memory_records_of_the_calls_that_succeed(runtime):
    records = rows(runtime, "memory", Memory)
    sizes = [100, 200, 300, 400]
    assert [(m.operation, m.bytes) for m in records] == [
        *((0, size) for size in sizes),
        *((1, size) for size in sizes),
        (0, 4096),
        (1, 4096),
    ]
    assert [m.address for m in records[:4]] == [m.address for m in records[4:8]]
    calls = {c.correlation: c.function for c in entries(runtime)}
    assert [calls[m.correlation] for m in records[3:5]] == ["aclrtMallocCached", "aclrtFree"]
    assert all(m.device == 1 and m.start <= m.end and abs(time.time_ns() - m.start) < 600e9 for m in records)


def test_memset_and_memcpy_records(runtime):
    sets, copies = ([row[1:] for row in rows(runtime, title)] for title in ("memset", "memcpy"))
    stream = sets[1][-1]
    assert stream >= 0
    assert sets == [(7, 90, 0, -1), (8, 80, 1, stream)]
    assert copies == [(1, 8, 0, -1), (2, 9, 0, -1), (4, 10, 1, stream), (5, 6, 0, -1), (3, 4, 1, stream)]


@pytest.mark.parametrize("chip", ["a2", "950"])
def test_hccl_records_have_bandwidth_and_device_times(run, chip):
    records = rows(run("hccl", CAIRN_SIM_CHIP=chip), "hccl", Hccl)
    for rank, pair, uneven in (0, "Send", 3), (1, "Recv", 4):
        own = sorted((r for r in records if r.device == rank), key=lambda r: r.start)
        elements = {
            "AllReduce": 1,
            "Broadcast": 2,
            "AllGather": 6,
            "ReduceScatter": 8,
            "Reduce": 5,
            "AlltoAll": 12,
            "AlltoAllV": uneven,
            "Scatter": 14,
            pair: 8,
            "BatchSendRecv": 18,
        }
        assert [(r.name, r.bytes) for r in own] == [(f"Hccl{name}", 4 * n) for name, n in elements.items()]
        assert all(a.start < a.end <= b.start for a, b in zip(own, own[1:]))
    assert {r.comm for r in records} == {"group_name_0"}


def test_external_ids_are_per_thread_and_may_precede_collection(run):
    output = run("external")

    def external_ids(correlation):
        return {kind: value for other, kind, value in rows(output, "external") if other == correlation}

    by_fill = {value: external_ids(correlation) for correlation, value, *_ in rows(output, "memset")}
    assert by_fill == {1: {2: 10}, 2: {2: 20, 3: 30}, 3: {4: 40}, 4: {2: 10, 3: 30}, 5: {}}
    assert [external_ids(correlation) for correlation, _ in rows(output, "kernel")] == [{3: 30}] * 4


def test_a_callback_may_make_calls_and_unsubscribe(run):
    output = run("leaving")
    assert [c.site for c in rows(output, "leaver", Callback)] == [ENTER]
    assert [c.site for c in rows(output, "callback", Callback)] == [ENTER, EXIT] * 2


def test_a_callback_may_fork_and_the_child_keeps_its_external_ids(run):
    output = run("forking")
    assert [value for _, value, *_ in rows(output, "memset")] == [2, 1]
    assert [row[1:] for row in rows(output, "external")] == [(2, 10)] * 2


def test_linking_is_enough_if_libmspti_comes_first(link, run):
    first = link("mspti_calls.c", "-Wl,--as-needed", "-lmspti", "-lascendcl", "-lhccl")
    assert len(entries(first("manual", preload=""))) == 1
    assert run("manual", preload="", status=1).endswith(f"gave {WITHOUT_PRELOAD}\n")


def test_acl_is_found_where_it_was_loaded_locally_or_not_at_all(link):
    local = link("mspti_local.c", "-lmspti", "-ldl")
    assert local("libascendcl.so") == local() == "result 0, 2 callbacks\n"
