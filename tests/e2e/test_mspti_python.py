"""The Python packages mspti and mstx, on the simulated device."""

import csv
import re
import shutil
import subprocess
import sys
import textwrap

import pytest

from compiling import cc
from in_python import ROOT, environment, run_python

PRELUDE = """
import os, pickle, sys, threading, time
import mstx
from mspti import *
from python_device import Device, all_reduce, call
OK, INVALID = MsptiResult.MSPTI_SUCCESS, MsptiResult.MSPTI_ERROR_INVALID_PARAMETER

def watch(kind):
    monitor, got = kind(), []
    assert monitor.start(got.append) == OK
    return monitor, got
"""


@pytest.fixture
def python(build, sanitized, tmp_path):
    def run(body, prelude=PRELUDE, status=0, quiet=True, **changes):
        env = environment(build, sanitized, **changes)
        process = run_python(["-c", prelude + textwrap.dedent(body)], env, tmp_path, status)
        assert not (quiet and process.stderr), process.stderr
        return process

    return run


def test_kernels_agree_with_the_simulator(python, tmp_path):
    process = python(
        """
        monitor, got = watch(KernelMonitor)
        begin = time.time_ns()
        Device(1).run(5)
        assert monitor.stop() == OK
        assert pickle.loads(pickle.dumps(got)) == got
        assert len({kernel.correlation_id for kernel in got}) == 5
        for kernel in got:
            assert kernel.kind == MsptiActivityKind.MSPTI_ACTIVITY_KIND_KERNEL
            assert kernel.type.startswith("KERNEL") and abs(kernel.start - begin) < 60e9
            print(kernel.device_id, kernel.stream_id, kernel.name, kernel.end - kernel.start)
        """,
        CAIRN_SIM_LEDGER=tmp_path / "ledger",
    )
    ledger = [line.split() for line in (tmp_path / "ledger").read_text().splitlines()]
    got = [line.split() for line in process.stdout.splitlines()]
    assert [row[:3] for row in got] == [[row[0], row[1], row[6]] for row in ledger]
    assert [int(row[3]) for row in got] == pytest.approx([int(row[5]) for row in ledger], abs=21)


@pytest.mark.parametrize("preload", [(), ("libmspti.so",)])
def test_all_monitors_together(python, preload):
    python(
        """
        watched = [watch(kind) for kind in (KernelMonitor, HcclMonitor, CommunicationMonitor, MstxMonitor)]
        Device().run(2)
        all_reduce(4096)
        mstx.mark("done")
        assert [monitor.stop() for monitor, _ in watched] == [OK] * 4
        kernels, calls, operators, marks = (got for _, got in watched)
        assert [kernel.name for kernel in kernels] == ["scale"] * 2
        assert [mark.name for mark in marks] == ["done"]
        for records in calls, operators:
            assert sorted(record.device_id for record in records) == [0, 1], records
            assert all(record.start < record.end and record.comm_name for record in records), records
        for record in calls:
            assert record.name == "HcclAllReduce"
            assert abs(record.bandwidth * (record.end - record.start) - 4 * 4096) < 1
        for record in operators:
            assert record.data_type == MsptiCommunicationDataType.MSPTI_ACTIVITY_COMMUNICATION_FP32
            assert record.count == 4096 and "RING" in record.alg_type and "allreduce" in record.name.lower()
        """,
        preload=preload,
    )


def test_monitors_of_one_kind_each_get_their_own_time(python):
    python("""
        device = Device()
        first, early = watch(KernelMonitor)
        device.run(1)
        second, late = watch(KernelMonitor)
        device.run(2)
        assert (first.stop(), first.stop(), KernelMonitor().stop()) == (OK, OK, OK)
        device.run(4)
        second.stop()
        device.run(8)
        again, last = [], []
        assert first.start(again.append) == OK
        device.run(16)
        assert first.start(last.append) == OK
        device.run(32)
        first.stop()
        assert list(map(len, (early, late, again, last))) == [3, 6, 16, 32], (early, late, again, last)
        """)


def test_marks_ranges_and_domains(python):
    python("""
        monitor, marks, ranges = MstxMonitor(), [], []
        assert monitor.start(marks.append, ranges.append) == OK
        stream = Device(1).stream
        mstx.mark("数据")
        span = mstx.range_start(message="step", stream=stream.value)
        ender = threading.Thread(target=lambda: (call("aclrtSetDevice", 1), mstx.range_end(rangeId=span)))
        ender.start(), ender.join()
        assert monitor.disable_domain("default") == OK
        mstx.mark("unseen")
        assert monitor.enable_domain("default") == OK
        mstx.mark("seen")
        call("aclrtSynchronizeStream", stream)
        monitor.stop()
        assert [(mark.name, mark.domain) for mark in marks] == [("数据", "default"), ("seen", "default")]
        assert marks[0].object_id == MsptiObjectId(os.getpid(), threading.get_native_id(), -1, -1)
        host, device = sorted(ranges, key=lambda span: span.source_kind.value)
        assert host.name == "step" and host.object_id == marks[0].object_id
        assert marks[0].timestamp <= host.start <= host.end <= marks[1].timestamp
        assert (device.id, device.object_id.device_id, device.object_id.thread_id) == (host.id, 1, -1)
        assert device.start <= device.end
        """)


def test_many_buffers_keep_order_and_text(python):
    python("""
        assert MstxMonitor.set_buffer_size(1) == OK
        monitor, got = watch(MstxMonitor)
        texts = [f"request {i}" for i in range(45000)]
        for text in texts:
            mstx.mark(text)
        monitor.stop()
        assert [mark.name for mark in got] == texts
        """)


def test_periodic_flush(python):
    python("""
        monitor, arrived = MstxMonitor(), threading.Event()
        assert monitor.start(lambda mark: arrived.set()) == monitor.flush_period(5) == OK
        mstx.mark("one")
        assert arrived.wait(30)
        """)


@pytest.mark.parametrize("error", ["ValueError", "SystemExit"])
def test_an_exception_costs_no_other_record(python, error):
    process = python(
        f"""
        seen = []
        def fail(kernel):
            seen.append(kernel)
            raise {error}("from the callback")
        failing = KernelMonitor()
        failing.start(fail)
        other, got = watch(KernelMonitor)
        Device().run(5)
        assert failing.stop() == other.stop() == OK
        assert len(seen) == len(got) == 5
        """,
        quiet=False,
    )
    assert process.stderr.count(f"{error}: from the callback") == 1
    assert "raised for 5 records" in process.stderr


def test_ctrl_c_during_a_flush_is_raised_after_it(python):
    python("""
        monitor, got = MstxMonitor(), []
        def on_mark(mark):
            got.append(mark.name)
            if mark.name == "first":
                raise KeyboardInterrupt
        monitor.start(on_mark)
        mstx.mark("first"), mstx.mark("second")
        try:
            monitor.stop()
        except KeyboardInterrupt:
            got.append("raised")
        assert got == ["first", "second", "raised"], got
        """)


def test_a_callback_may_flush_start_and_stop(python):
    python("""
        monitor, kernels, seen, got = MstxMonitor(), KernelMonitor(), [], []
        def on_mark(mark):
            seen.extend([monitor.flush_all(), monitor.stop(), kernels.start(got.append)])
        monitor.start(on_mark)
        mstx.mark("first"), mstx.mark("second")
        monitor.flush_all()
        Device().run(2)
        kernels.stop()
        assert (seen, len(got)) == ([OK] * 3, 2), (seen, got)
        """)


def test_threads_start_and_stop_at_once(python):
    python("""
        def work(name):
            for _ in range(10):
                monitor, got = watch(MstxMonitor)
                mstx.mark(name)
                monitor.stop()
                assert name in [mark.name for mark in got]
        threads = [threading.Thread(target=work, args=(name,)) for name in "abc"]
        [thread.start() for thread in threads], [thread.join() for thread in threads]
        """)


@pytest.mark.parametrize(("ending", "status"), [("", 0), ("sys.exit(3)", 3), ("1 / 0", 1)])
def test_exit_delivers_what_is_left(python, ending, status):
    process = python(
        f"""
        KernelMonitor().start(lambda kernel: print(kernel.name))
        MstxMonitor().start(lambda mark: None)
        MstxMonitor.flush_period(1)
        def chatter():
            while True:
                mstx.mark("still here")
                time.sleep(0.0001)
        threading.Thread(target=chatter, daemon=True).start()
        Device().run(3)
        {ending}
        """,
        status=status,
        quiet=status != 1,
    )
    assert process.stdout == "scale\n" * 3


def test_a_forked_child_starts_its_own_monitors(python):
    python("""
        monitor, got = watch(MstxMonitor)
        mstx.mark("parent")
        if os.fork() == 0:
            mstx.mark("unwatched")
            assert monitor.start(got.append) == OK
            mstx.mark("child")
            monitor.stop()
            assert [mark.name for mark in got] == ["child"], got
            sys.exit(0)
        assert os.wait()[1] == 0
        monitor.stop()
        assert [mark.name for mark in got] == ["parent"]
        """)


def test_bad_arguments_are_named(python):
    process = python(
        """
        marks = MstxMonitor()
        results = [KernelMonitor().start(None), marks.start(None, None), marks.start(print, 5)]
        results += [marks.set_buffer_size(size) for size in (0, 257, "8")]
        results += [marks.flush_period(period) for period in (-1, 2**32, 0.5)]
        results += [marks.enable_domain(""), marks.disable_domain(None), marks.disable_domain("a\\0b")]
        assert results == [INVALID] * 12
        for error, arguments in (TypeError, [b"a"]), (TypeError, ["a", "b"]), (OverflowError, ["a", -1]):
            try:
                mstx.mark(*arguments)
                sys.exit(f"{arguments} passed")
            except error:
                pass
        """,
        quiet=False,
    )
    assert len(re.findall(r"^mspti: .*, not ", process.stderr, re.MULTILINE)) == 12


def test_mstx_waits_for_a_profiler(python):
    python(
        """
        import mstx
        assert (mstx.mark("a"), mstx.range_start("b"), mstx.range_end(0)) == (None, 0, None)
        assert mstx.get_tool_id() == 0
        import mspti
        monitor, got = mspti.MstxMonitor(), []
        monitor.start(got.append)
        mstx.mark("c")
        monitor.stop()
        assert [mark.name for mark in got] == ["c"] and mstx.get_tool_id() != 0
        """,
        prelude="",
    )


def test_msprof_gets_the_same_records(build, sanitized, tmp_path):
    program = """
kernels, got = watch(KernelMonitor)
marks, named = watch(MstxMonitor)
Device().run(4)
mstx.mark("shared")
kernels.stop(), marks.stop()
assert (len(got), len(named)) == (4, 1)
"""
    (tmp_path / "app.py").write_text(PRELUDE + program)
    command = [build / "bin/msprof", "--simulate", "--msproftx=on", "--output=out", sys.executable, "app.py"]
    env = environment(build, sanitized)
    subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, timeout=60, check=True)
    (summary,), (marks,) = (tmp_path.glob(f"out/*/*/{name}_*.csv") for name in ("task_time", "msprof_tx"))
    assert [row["kernel_name"] for row in csv.DictReader(summary.read_text().splitlines())].count(
        "scale"
    ) == 4
    assert "shared" in marks.read_text()


def test_where_the_library_is_found(python, build):
    def load(**changes):
        body = "import mspti; print(open('/proc/self/maps').read())"
        return python(body, prelude="", **{"LD_LIBRARY_PATH": ""} | changes)

    ours, simulators = f"{build}/lib/libmspti.so", f"{build}/sim/lib64/libmspti.so"
    assert ours in load(PATH=build / "bin", LD_LIBRARY_PATH=build / "sim/lib64").stdout
    assert simulators in load(PATH=build / "bin", CAIRN_MSPTI_LIBRARY=simulators).stdout
    assert simulators not in load(preload=[ours], CAIRN_MSPTI_LIBRARY=simulators).stdout
    for path, cause in ("/missing/libmspti.so", "/missing/libmspti.so"), ("libm.so.6", "is not Cairn's"):
        message = load(CAIRN_MSPTI_LIBRARY=path, status=1, quiet=False).stderr.splitlines()[-1]
        assert message.startswith("ImportError") and cause in message and "CAIRN_MSPTI_LIBRARY" in message


def test_a_late_import_is_refused_where_records_would_be_missed(python, tmp_path):
    body = """
        import mspti
        for kind in mspti.MstxMonitor, mspti.KernelMonitor, mspti.HcclMonitor:
            print(kind().start(print).value, end="")
        """
    late = python(body, prelude="import ctypes; ctypes.CDLL('libhccl.so')", quiet=False)
    assert late.stdout == "006" and "libhccl.so was loaded first" in late.stderr
    assert python(body, prelude="import python_device", preload=["libmspti.so"]).stdout == "000"

    flags = "-shared", "-fPIC", "-Wl,-soname,libprofapi.so", "-o", tmp_path / "other.so"
    cc(*flags, "-xc", "-", text="int MsprofReportApi(void) { return 0; }")
    other = python(body, prelude="import ctypes; ctypes.CDLL('./other.so')", quiet=False)
    assert other.stdout == "066" and "libprofapi.so was loaded first" in other.stderr


def test_constants_match_the_header(python, build, tmp_path):
    body = """
        import enum, mspti
        for kind in vars(mspti).values():
            for member in kind if isinstance(kind, enum.EnumMeta) else ():
                print(f'_Static_assert({member.name} == {member.value}, "");')
        """
    assertions = python(body, prelude="").stdout
    assert assertions.count("\n") == 51
    (tmp_path / "check.c").write_text("#include <mspti.h>\n" + assertions)
    cc("-fsyntax-only", f"-I{build}/include", tmp_path / "check.c")


def test_pip_installs_both_packages(python, tmp_path):
    setuptools = pytest.importorskip("setuptools")
    if int(setuptools.__version__.split(".")[0]) < 61:
        pytest.skip("this setuptools does not read pyproject.toml")
    source, site = shutil.copytree(ROOT / "python", tmp_path / "source"), tmp_path / "site"
    flags = ["--no-build-isolation", "--no-index", "--no-cache-dir", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", "install", *flags, "--target", site, source], check=True)
    assert (site / "mspti/py.typed").exists() and (site / "mstx/py.typed").exists()
    body = "import mstx, mspti.monitor.kernel_monitor as module; print(module.__file__, mstx.__file__)"
    assert python(body, prelude="", PYTHONPATH=site).stdout.count(str(site)) == 2
