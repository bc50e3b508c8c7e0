"""The host's resources, OS calls, and CPU and memory use of the host and the devices."""

import shutil
from decimal import Decimal

import pytest

from synthetic import A2, CHIPS, Capture, system
from synthetic.chips import OLDER_CHIPS
from synthetic.workloads import model

SYSCALLS = """\
 9000.000 ( 0.004 ms): python/11 close(fd: 3                                     ) = 0
 9001.000 ( 0.030 ms): python/11 futex(uaddr: 0x7f, op: WAIT                     ) = 0
 9002.000 ( 0.010 ms): python/11 futex(uaddr: 0x7f, op: WAKE                     ) = 1
 9003.500 ( 0.050 ms): python/12 openat(dfd: CWD, filename: /a/1 b               ) = 3
 9004.000 ( 0.002 ms): read(fd: 3, buf: 0x7f, count: 8                           ) = 8
"""
PTHREAD_CALLS = """\
[pid 11] 1767225600.000100 libc.so->pthread_once(0x7f, 0) = 0 <0.000500>
[pid 12] 1767225600.002100 libc.so->pthread_mutex_lock(0x7f, 0) = 0 <0.000005>
[pid 13] 1767225600.003100 libc.so->pthread_cond_wait(0x7f, 0 <unfinished ...>
[pid 13] 1767225600.004100 <... pthread_cond_wait resumed> ) = 0 <0.000003>
"""
# The vendor reads a file in ten parts, and counts a sample again for each part that has none.
PERF = 10 * "".join(
    system.perf_sample(*sample)
    for sample in (
        (2, 300, "r11", "Sort::Run(int, int)+0x3c (/lib/libcpu_kernels.so)"),
        (3, 100, "r11", "[unknown] ([kernel.kallsyms])"),
        (2, 50, "r8", "memcpy+0x4 (/lib/libc.so)"),
        (0, 70, "r11", "operator++0x10 (/lib/libc.so)"),
        (1, 999, "r11", "idle+0x4 (/lib/libc.so)"),
    )
)


def write(prof, chip=A2, *, tasks=True, saved=str, slices=1, narrow=False):
    """`saved` changes each text as an editor might."""
    capture = model(Capture(chip)) if tasks else Capture(chip)
    files = capture.write(prof)
    system.describe_system(files)
    streams = system.host_streams(capture.clocks[None].monotonic + system.MS)
    streams |= {"host_syscall.data": SYSCALLS, "host_pthreadcall.data": PTHREAD_CALLS}
    cpus = system.framed(
        system.cpu_line("cpu ", 200 + 90 * i, 100, 1700 + 110 * i)
        + system.cpu_line("cpu0", 100 + 10 * i, 100, 800 + 90 * i)
        + system.cpu_line("cpu2", 100 + 80 * i, 0, 900 + 20 * i)
        for i in range(3)
    )
    memory = system.framed(system.meminfo(free) for free in (100, 201))
    processes = system.process_streams(41, "kworker/0:1", 3) | system.process_streams(42, "slogd", 3, 25)
    for device, own in (
        (None, streams | {"host_sys_cpu.data": cpus, "host_sys_mem.data": memory}),
        (0, {"SystemCpuUsage.data": cpus, "Memory.data": memory, "ai_ctrl_cpu.data": PERF}),
    ):
        for name, text in (own | processes).items():
            system.add_stream(files, device, name, saved(text), slices)
    samples = (system.scheduler_sample(pc, cycles, narrow) for pc, cycles in ((16, 60), (32, 20), (16, 20)))
    system.add_stream(files, 0, "tscpu.data", b"".join(samples), slices)
    return files


def table(result, kind):
    return [",".join(row.values()) for row in result.csv(kind)]


def tables(result):
    return {path.name[:-19]: path.read_text() for path in result.directory.glob("*.csv")}


def usage(result, lane, name=None):
    events = result.lane(lane, "C")
    return [event["args"]["Usage(%)"] for event in events if event["name"] == (name or lane)]


def test_host_resources(export, prof):
    begin = write(prof, tasks=False).capture.clocks[None].epoch
    result = export(prof)
    assert not result.report["losses"]
    assert table(result, "host_cpu_usage") == ["host,8,2,1"]
    assert table(result, "host_mem_usage") == ["host,1000000,160000.0,200000.0"]
    assert table(result, "host_disk_usage") == ["host,6144.0,7680.0,0.5,0.625"]
    assert table(result, "host_network_usage") == ["host,244140.625,52500.0,65625.0"]
    assert usage(result, "CPU Usage", "CPU 2") == [50] * 3
    assert usage(result, "CPU Usage", "CPU Avg") == [6.25] * 3
    assert usage(result, "Memory Usage") == [8, 12, 16]
    assert usage(result, "Network Usage")[0] == Decimal("5.12")
    assert result.sql("SELECT * FROM CPU_USAGE WHERE cpuId = 2")[1] == (begin + 101 * system.MS, 2, 50)
    assert result.sql("SELECT * FROM HOST_DISK_USAGE")[1] == (begin + 21 * system.MS, 2 << 20, 512, 1.5)
    assert result.sql("SELECT speed FROM HOST_NETWORK_USAGE")[0] == pytest.approx((12_800_000,))


def test_os_calls(export, prof):
    capture = write(prof).capture
    result = export(prof)
    assert [row.removeprefix(f"host,{capture.pid},") for row in table(result, "os_runtime_statistic")] == [
        "12,openat,0.5,50.000,1,50.0,50.000,50.000",
        "11,futex,0.4,40.000,2,20.0,30.000,10.000",
        "12,pthread_mutex_lock,0.05,5.000,1,5.0,5.000,5.000",
        "13,pthread_cond_wait,0.03,3.000,1,3.0,3.000,3.000",
        f"{capture.pid},read,0.02,2.000,1,2.0,2.000,2.000",
    ]
    start = capture.clocks[None].epoch + 3_500_000
    query = (
        "SELECT globalTid, startNs, endNs FROM OSRT_API JOIN STRING_IDS ON id = name WHERE value = 'openat'"
    )
    assert result.sql(query) == [(capture.pid << 32 | 12, start, start + 50_000)]
    assert len(result.lane("OS Runtime API")) == 6


def test_calls_and_threads_that_the_vendor_misreads(export, prof):
    files = write(prof)
    trace = """\
 9000.000 (         ): python/11 futex(uaddr: 0x7f, op: WAIT) ...
 9001.000 ( 0.010 ms): kw/0:1 x/12 sched_yield(                     ) = 0
 9000.000 (2000.000 ms): python/11  ... [continued]: futex()) = 0
"""
    system.add_stream(files, None, "host_syscall.data", trace)
    cpu = system.host_streams(files.capture.clocks[None].monotonic)["host_cpu.data"]
    system.add_stream(files, None, "host_cpu.data", cpu.replace("python", "a) b c"))
    result = export(prof)
    calls = [(row["Thread ID"], row["Name"], row["Time(us)"]) for row in result.csv("os_runtime_statistic")]
    assert calls[:2] == [("11", "futex", "2000000.000"), ("12", "sched_yield", "10.000")]
    assert usage(result, "CPU Usage", "CPU 2") == [50] * 3


def test_cpu_and_memory_use(export, prof):
    write(prof)
    result = export(prof)
    assert result.process.stderr == ""
    assert table(result, "cpu_usage") == [
        "host,host,13.182,4.545,0.0,0.0,0.0,82.273",
        "0,aicpu,16.364,0.0,0.0,0.0,0.0,83.636",
        "0,ctrlcpu,10.0,9.091,0.0,0.0,0.0,80.909",
    ]
    assert [row["User(%)"] for row in result.csv("cpu_load")] == ["45.0", "80.0", "10.0"]
    assert table(result, "process_cpu_usage")[2:] == ["0,42,slogd,1.236", "0,41,kworker/01,1.039"]
    assert table(result, "process_cpu_load")[:2] == ["host,42,slogd,25.0", "host,41,kworker/01,5.0"]
    assert table(result, "sys_mem") == [f"{side},1000000,150,30,40,50,60,70,16,4" for side in ("host", 0)]
    assert table(result, "process_mem")[2:] == ["0,42,slogd,1043,201,30", "0,41,kworker/01,1042,201,30"]


@pytest.mark.parametrize("narrow", [False, True])
def test_cpu_events_and_functions(export, prof, narrow):
    write(prof, narrow=narrow)
    result = export(prof)
    assert table(result, "ai_cpu_pmu_events") == ["0,0x11,Cpu_cycles,4000", "0,0x8,Inst_retired,500"]
    assert table(result, "ai_cpu_top_function") == [
        "0,Sort::Run(int, int),/lib/libcpu_kernels.so,3000,75.0",
        "0,unknown,[kernel.kallsyms],1000,25.0",
    ]
    assert table(result, "ctrl_cpu_top_function") == ["0,operator+,/lib/libc.so,700,100.0"]
    assert table(result, "ts_cpu_pmu_events") == ["0,0x11,Cpu_cycles,100", "0,0x8,Inst_retired,50"]
    assert table(result, "ts_cpu_top_function") == ["0,0x10,80,80.0", "0,0x20,20,20.0"]


@pytest.mark.parametrize(
    "options",
    [
        {"saved": lambda text: "\ufeff" + text.replace("\n", "\r\n")},
        {"saved": lambda text: text.replace("\n", "\r\n"), "slices": 3},
        {"saved": str.rstrip},
    ],
    ids=["crlf-bom", "cut-anywhere", "no-last-newline"],
)
def test_text_as_users_save_it(export, prof, options):
    write(prof)
    clean = export(prof)
    expected = tables(clean), clean.timeline
    shutil.rmtree(prof)
    write(prof, **options)
    result = export(prof)
    assert (tables(result), result.timeline) == expected
    assert result.process.stderr == ""


def test_damaged_lines_are_counted(export, prof):
    files = write(prof)
    cpu = system.host_streams(files.capture.clocks[None].monotonic)["host_cpu.data"]
    system.add_stream(files, None, "host_cpu.data", cpu.replace("11 (python) S", "11 python", 1))
    result = export(prof, status=None)
    assert [loss["records"] for loss in result.losses("host_cpu")] == [1]
    assert usage(result, "CPU Usage", "CPU 2") == [50] * 2


def test_no_interval_spans_a_lost_slice(export, prof):
    files = write(prof)
    cpu = system.host_streams(files.capture.clocks[None].monotonic, 30)["host_cpu.data"]
    system.add_stream(files, None, "host_cpu.data", cpu, 3)
    (prof / "host/data/host_cpu.data.slice_1").unlink()
    result = export(prof, status=None)
    assert result.losses("host_cpu")
    shares = usage(result, "CPU Usage", "CPU 2")
    assert set(shares) == {50}
    assert 16 <= len(shares) <= 19


@pytest.mark.parametrize("chip", CHIPS + OLDER_CHIPS, ids=str)
def test_the_vendor_agrees(export, vendor_export, assert_same_export, prof, tmp_path, chip):
    write(prof, chip)
    vendor_export(prof)
    assert_same_export(prof, export(prof, dest=tmp_path / "ours").root)
