"""Marks and ranges, from the application's calls to the reports."""

import json
import subprocess

import pytest

from compiling import compile_on_simulator
from profiled import captures, ledger, msprof
from reports import Export, assert_sound, ns
from synthetic import A2, ASCEND_310B, Capture
from synthetic.capture import US
from synthetic.memory import INSTANT, ON_STREAM, PUSHED, RANGE, mark, point

PROGRAM = r"""
#include <acl/acl.h>
#include <acl/acl_prof.h>
#include <mstx/ms_tools_ext.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define MUST(condition) ((condition) ? (void)0 : exit(puts(#condition) | 1))
static aclrtStream stream;
static void open_device(void) { MUST(!aclInit(NULL) && !aclrtSetDevice(0) && !aclrtCreateStream(&stream)); }
%s
int main(void) { run(); MUST(!aclrtSynchronizeStream(stream)); return aclFinalize(); }
"""


@pytest.fixture
def profile(build, tmp_path):
    def run(source, *flags):
        (tmp_path / "app.c").write_text(PROGRAM % source, encoding="utf-8")
        libraries = "-lascendcl", "-lmsprofiler", "-lms_tools_ext"
        compile_on_simulator(build, tmp_path / "app.c", tmp_path / "app", *libraries)
        process = msprof(build, "--simulate", f"--output={tmp_path}", *flags, tmp_path / "app")
        assert process.returncode == 0, process.stdout + process.stderr
        return Export(captures(tmp_path)[0], process)

    return run


def by_message(export):
    return {row["message"]: row for row in export.csv("msprof_tx")}


def span(row, side=""):
    return ns(row[f"{side}Start_time(us)"]), ns(row[f"{side}End_time(us)"])


def test_the_examples_ranges_enclose_their_tasks(build, tmp_path):
    process = msprof(build, "--simulate", f"--output={tmp_path}", "--msproftx=on", build / "examples/marks")
    result = Export(captures(tmp_path)[0], process)
    assert_sound(result)
    rows = result.csv("msprof_tx")
    assert sorted((row["message"], row["event_type"], row["domain"], row["Device_id"]) for row in rows) == [
        *[("compute", "start/end", "default", "0")] * 3,
        ("done", "marker", "default", "host"),
        *[("downloaded", "marker", "copies", "0")] * 3,
        ("idle", "marker_ex", "default", "0"),
        *[("step", "push/pop", "N/A", "host")] * 3,
        ("steps", "marker", "N/A", "host"),
        ("steps", "start/end", "N/A", "host"),
        *[("upload", "start/end", "copies", "0")] * 3,
    ]
    assert [row["category"] for row in rows if row["message"] == "step"] == ["0", "1", "2"]
    ranges = [span(row, "Device ") for row in rows if row["message"] == "compute"]
    kernels = [ns(row["Task Start Time(us)"]) for row in result.csv("op_summary")]
    assert [start < kernel < end for (start, end), kernel in zip(ranges, kernels, strict=True)] == [True] * 3
    flows = [event for event in result.timeline if event.get("cat") == "MsTx"]
    starts, ends = ({event["id"] for event in flows if event["ph"] == phase} for phase in "sf")
    assert (len(ends), len(starts - ends)) == (10, 1)
    assert len(result.sql("SELECT * FROM MSTX_EVENTS JOIN TASK USING (connectionId)")) == 10
    alone = json.loads(result.path("msprof_tx", "json").read_text())
    assert sum(event["ph"] == "X" for event in alone) == 26


def test_without_the_flag_marks_succeed_and_the_user_is_told(build, tmp_path):
    process = msprof(build, "--simulate", f"--output={tmp_path}", build / "examples/marks", "--steps", "1")
    assert (process.returncode, process.stderr.count("--msproftx=on")) == (0, 1)
    assert not Export(captures(tmp_path)[0]).path("msprof_tx")
    assert subprocess.run([build / "examples/marks", "--steps", "1"], check=False).returncode == 0


def test_ranges_end_on_other_threads_and_start_before_the_device(profile):
    result = profile(
        r"""
        enum { COUNT = 5000 };
        static mstxRangeId ids[COUNT];
        static void *start_all(void *unused) {
            char text[16];
            for (int i = 0; i < COUNT; i++) sprintf(text, "r%d", i), ids[i] = mstxRangeStartA(text, NULL);
            return unused;
        }
        static void run(void) {
            mstxRangeId all = mstxRangeStartA("all", NULL);
            open_device();
            pthread_t thread;
            MUST(!pthread_create(&thread, NULL, start_all, NULL) && !pthread_join(thread, NULL));
            for (int i = COUNT - 1; i >= 0; i--) mstxRangeEnd(ids[i]);
            mstxRangeEnd(all), mstxRangeEnd(all), mstxRangeEnd(0);
            mstxRangeStartA("endless", NULL);
        }""",
        "--msproftx=on",
    )
    rows = result.csv("msprof_tx")
    assert [row["message"] for row in rows] == ["all"] + [f"r{i}" for i in range(5000)]
    ends = [span(row)[1] for row in rows]
    assert ends == sorted(ends, reverse=True)
    assert ledger(result.root)["notes"] == ["ranges that were started and never ended are in no report: 1"]


def test_texts_stay_whole_and_bad_calls_fail(profile):
    text = "é" + "前向" * 200
    result = profile(
        r"""
        static void run(void) {
            open_device();
            uint64_t tool = 0;
            mstxGetToolId(&tool);
            mstxMarkA("TEXT", stream), mstxMarkA("=1+1,\"x\"", NULL), mstxMarkA(NULL, NULL);
            mstxDomainMarkA(NULL, "no domain", NULL);
            void *stamp = aclprofCreateStamp();
            MUST(tool == MSTX_TOOL_MSPROF_ID && aclprofPop() && aclprofPush(NULL));
            MUST(aclprofSetStampTraceMessage(stamp, "TEXT", 128) && aclprofMarkEx("abc", 2, stream));
            MUST(!aclprofSetStampTraceMessage(stamp, "outer", 5) && !aclprofPush(stamp));
            MUST(!aclprofSetStampTraceMessage(stamp, "inner", 5) && !aclprofPush(stamp));
            MUST(!aclprofPop() && !aclprofPop());
            aclprofDestroyStamp(stamp);
        }""".replace("TEXT", text),
        "--msproftx=on",
    )
    rows = by_message(result)
    assert set(rows) == {text, '\'=1+1,"x"', "outer", "inner"}
    assert (
        span(rows["outer"])[0] <= span(rows["inner"])[0] <= span(rows["inner"])[1] <= span(rows["outer"])[1]
    )
    raw = next(result.root.glob("host/data/*.msproftx.slice_0")).read_bytes()
    pieces = [raw[at + 100 : at + 256].rstrip(b"\0").decode() for at in range(0, len(raw), 256)]
    assert "".join(pieces).startswith(text)


@pytest.mark.parametrize(
    ("flag", "kept"),
    [
        ("--mstx-domain-include=io, data loader", {"io", "data loader"}),
        ("--mstx-domain-exclude=io,default", {"io2", "data loader"}),
    ],
)
def test_domains_are_chosen_by_their_whole_name(profile, flag, kept):
    source = r"""
        static void run(void) {
            mstxMarkA("early", NULL);
            mstxDomainHandle_t io = mstxDomainCreateA("io");
            open_device();
            mstxDomainMarkA(io, "m", stream);
            mstxDomainMarkA(mstxDomainCreateA("io2"), "m", stream);
            mstxDomainMarkA(mstxDomainCreateA("data loader"), "m", stream);
        }"""
    result = profile(source, "--msproftx=on", flag)
    assert {row["domain"] for row in result.csv("msprof_tx")} == kept
    assert len(result.sql("SELECT * FROM TASK WHERE connectionId > 4000000000")) == 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--mstx-domain-include=a"], "needs --msproftx=on"),
        (["--msproftx=on", "--mstx-domain-include=a", "--mstx-domain-exclude=b"], "not both"),
        (["--msproftx=on", "--mstx-domain-include=" + "a" * 256], "255 bytes"),
    ],
)
def test_wrong_domain_flags_are_refused(build, tmp_path, flags, cause):
    process = msprof(build, "--simulate", f"--output={tmp_path}", *flags, build / "examples/marks")
    assert (process.returncode, cause in process.stderr) == (2, True)


def as_the_vendor_collects(chip):
    capture = Capture(chip)
    capture.kernel("Add")
    mark(capture, b"stamp", 200 * US, 240 * US, PUSHED, payload=77)
    mark(capture, b"old range", 300 * US, 320 * US, RANGE, number=1, domain="comm")
    point(capture, 1, 11, 330 * US)
    point(capture, 1, 11, 370 * US, task=901)
    mark(capture, b"ex", 400 * US, 400 * US, ON_STREAM, number=2, domain=12345, segment=9)
    point(capture, 2, 11, 410 * US, stream=5)
    mark(capture, b"tail", 500 * US, 500 * US, INSTANT, number=3, segment=1)
    mark(capture, b"x" * 155, 500 * US, 500 * US, INSTANT, number=3)
    return capture


def test_the_vendors_forms_are_read(export, prof):
    as_the_vendor_collects(A2).write(prof)
    result = export(prof)
    assert_sound(result)
    rows = by_message(result)
    assert set(rows) == {"stamp", "old range", "ex", "x" * 155 + "tail"}
    assert (rows["stamp"]["payload_value"], rows["ex"]["domain"]) == ("77", "invalid")
    start, end = span(rows["old range"], "Device ")
    assert end - start == 40 * US


def test_a_graph_repeats_its_marks_at_each_replay(export, prof):
    capture = Capture(A2)
    mark(capture, b"range", 200 * US, 210 * US, RANGE, number=1)
    mark(capture, b"mark", 220 * US, 220 * US, INSTANT, number=2)
    for time in (300 * US, 400 * US):
        point(capture, 1, 12, time)
        point(capture, 1, 12, time + 20 * US)
        point(capture, 2, 11, time + 30 * US)
    point(capture, 9, 11, 500 * US)
    capture.write(prof)
    events = [(event["name"], event["dur"]) for event in export(prof).lane("Ascend Hardware")]
    assert events == [("range", 20), ("mark", 0), ("range", 20), ("mark", 0), ("N/A", 0)]


def test_damaged_marks_are_counted(export, prof):
    capture = Capture(A2)
    mark(capture, b"rest", 200 * US, 200 * US, INSTANT, number=1, segment=1)
    mark(capture, b"new form", 210 * US, 210 * US, INSTANT, form=7)
    mark(capture, b"backwards", 230 * US, 220 * US, RANGE)
    mark(capture, b"bad \xff", 240 * US, 240 * US, INSTANT)
    capture.write(prof)
    result = export(prof)
    assert set(by_message(result)) == {"rest", "bad \ufffd"}
    assert [loss["records"] for loss in result.losses("msproftx")] == [1, 1, 1]


@pytest.mark.parametrize("chip", [A2, ASCEND_310B], ids=str)
def test_the_vendor_agrees_on_its_own_forms(export, vendor_export, assert_same_export, prof, tmp_path, chip):
    as_the_vendor_collects(chip).write(prof)
    vendor_export(prof)
    assert_same_export(prof, export(prof, dest=tmp_path / "ours").root)
