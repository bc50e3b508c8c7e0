"""--parse, --summary-format, --reports, --clear and --layout."""

import json
import re
import shutil
from array import array

import pytest

from profiled import msprof
from reports import STAMP, Export, ns, read_csv, snapshot
from synthetic import Capture
from synthetic.capture import CUBE, US
from synthetic.workloads import model, operator


def lanes(timeline):
    return {event["args"]["name"] for event in timeline if event["name"] == "process_name"}


def test_parse_counts_a_sound_capture_and_writes_nothing(build, prof):
    capture = model(Capture())
    capture.write(prof)
    before = snapshot(prof)
    result = msprof(build, "--parse=on", f"--output={prof}")
    assert (result.returncode, result.stderr) == (0, "")
    assert f"host: {len(capture.calls)} API calls" in result.stdout
    assert f"{len(capture.kernels)} of them in op_summary" in result.stdout
    assert "It is sound" in result.stdout
    assert snapshot(prof) == before


def test_parse_names_damage(build, prof):
    model(Capture()).write(prof).slices_of("stars_soc")[0].cut(10)
    result = msprof(build, "--parse=on", f"--output={prof}")
    assert result.returncode == 0
    assert "stars_soc.data.0.slice_0 is cut short" in result.stderr
    assert msprof(build, "--parse=on", "--strict", f"--output={prof}").returncode == 1


def test_json_reports_hold_what_the_csv_files_do(export, prof, tmp_path):
    capture = model(Capture())
    capture.kernel('a "quoted",\\ name')
    capture.write(prof)
    as_csv = export(prof, dest=tmp_path / "csv")
    as_json = export(prof, "--summary-format=json", dest=tmp_path / "json")
    assert not list(as_json.directory.glob("*.csv"))
    for kind in ("op_summary", "op_statistic", "task_time", "api_statistic"):
        rows = json.loads(as_json.path(kind, "json").read_text(), parse_float=str, parse_int=str)
        assert rows == [{key: value.rstrip("\t") for key, value in row.items()} for row in as_csv.csv(kind)]
    first = json.loads(as_json.path("op_summary", "json").read_text())[0]
    assert (first["Block Num"], ns(first["Task Start Time(us)"])) == (8, capture.kernels[0].start)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            '{"json_process": {"ascend": true, "cann": false, "freq": true}}',
            {"Ascend Hardware", "AI Core Freq"},
        ),
        ('\ufeff{"json_process":\r\n{"CANN": true}}\r\n', {"CANN"}),
        ('{"json_process": {}}', {"Ascend Hardware", "AI Core Freq", "CANN", "Overlap Analysis"}),
    ],
)
def test_reports_chooses_the_lanes(export, prof, tmp_path, text, expected):
    model(Capture()).write(prof)
    (tmp_path / "lanes.json").write_bytes(text.encode())
    result = export(prof, f"--reports={tmp_path}/lanes.json")
    assert lanes(result.timeline) == expected
    assert result.csv("op_summary")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "No such file"),
        ("{", "is not JSON"),
        ("{}", "json_process"),
        ('{"json_process": {"ascnd": true}}', '"ascnd"; the lanes are ascend, '),
        ('{"json_process": {"ascend": "on"}}', "true or false"),
    ],
)
def test_a_bad_reports_file_is_refused(export, prof, tmp_path, text, cause):
    model(Capture()).write(prof)
    if text:
        (tmp_path / "lanes.json").write_text(text)
    result = export(prof, f"--reports={tmp_path}/lanes.json", status=2)
    assert cause in result.process.stderr
    assert not result.directory.exists()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--export=on", "--iteration-count=2"], "needs --iteration-id"),
        (["--export=on", "--iteration-id=0"], "from 1 to"),
        (["--export=on", "--model-id=one"], "whole number"),
        (["--export=on", "--rule=communication"], "needs --analyze=on"),
        (["--analyze=on", "--rule=matrix"], "communication,communication_matrix"),
        (["--parse=on", "--layout=split"], "needs --export=on"),
        (["--export=on", "--type=db", "--layout=split"], "--type=db"),
        (["--export=on", "--summary-format=xml"], "csv|json"),
    ],
)
def test_flags_that_do_not_go_together(build, tmp_path, flags, cause):
    result = msprof(build, f"--output={tmp_path}", *flags)
    assert result.returncode == 2
    assert cause in result.stderr


def test_clear_removes_only_what_the_vendors_parser_left(export, prof, tmp_path):
    model(Capture()).write(prof)
    raw = snapshot(prof)
    (prof / "host/sqlite").mkdir()
    (prof / "host/sqlite/runtime.db").write_text("x")
    (prof / "host/data/all_file.complete").touch()
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/keep").write_text("x")
    (prof / "device_0/sqlite").symlink_to(tmp_path / "mine")
    export(prof, "--clear=on", dest=tmp_path / "elsewhere")
    assert (prof / "host/sqlite/runtime.db").exists()
    export(prof, "--clear=on")
    assert {path: data for path, data in snapshot(prof).items() if re.match("host|device", str(path))} == raw
    assert (tmp_path / "mine/keep").exists()


def test_split_layout_has_each_devices_share_of_the_same_rows(export, prof, tmp_path):
    model(Capture(devices=(0, 3))).write(prof)
    merged = export(prof, dest=tmp_path / "merged")
    export(prof, "--layout=split")
    assert not list(Export(prof).directory.glob("*.csv"))
    for device in (0, 3):
        suffix = f"_{device}_4294967295_1_{STAMP}"
        summary, timeline = prof / f"device_{device}/summary", prof / f"device_{device}/timeline"
        kinds = ["api_statistic", "op_statistic", "op_summary", "task_time"]
        assert len(list(summary.glob("*.csv"))) == len(kinds)
        for kind in kinds:
            [path] = summary.glob(f"{kind}{suffix}.csv")
            assert read_csv(path) == [r for r in merged.csv(kind) if r["Device_id"] in (str(device), "host")]
        [whole], [tasks] = (timeline.glob(f"{kind}{suffix}.json") for kind in ("msprof", "task_time"))
        assert len(list(timeline.iterdir())) == 2
        assert lanes(json.loads(tasks.read_text())) == {"Ascend Hardware"}
        labels = {e["args"]["labels"] for e in json.loads(whole.read_text()) if e["name"] == "process_labels"}
        assert labels == {"CPU", f"NPU {device}"}


def test_split_layout_at_level_0_and_twice(export, prof):
    capture = Capture(level=0)
    operator(capture, CUBE, 10 * US)
    capture.write(prof)
    export(prof, "--layout=split")
    result = export(prof, "--layout=split")
    assert len(list(prof.glob("device_0/summary/op_summary_*"))) == 2
    assert not list(prof.glob("device_0/summary/op_statistic_*"))
    assert [absent["report"] for absent in result.report["absent"]] == ["op_statistic"]


def test_a_report_is_cut_at_a_million_rows(build, tmp_path, sanitized):
    if sanitized:
        pytest.skip("too slow under the sanitizers")
    (tmp_path / "lanes.json").write_text('{"json_process": {"freq": true}}')
    capture = Capture(level=0, metrics=None)
    operator(capture, CUBE, US)
    [piece] = capture.write(tmp_path / "PROF_1").slices_of("stars_soc")
    pair = piece.path.read_bytes()
    words = array("Q", pair * 1_000_005)  # The kernel runs again and again, as in a graph.
    for at in (1, 9):
        words[at::16] = array("Q", range(words[at], words[at] + 100 * 1_000_005, 100))
    piece.path.write_bytes(words)
    result = msprof(
        build, "--export=on", "--no-db", f"--reports={tmp_path}/lanes.json", f"--output={tmp_path}"
    )
    assert (result.returncode, result.stderr) == (0, "")
    first, second = sorted(tmp_path.glob("PROF_*/mindstudio_profiler_output/op_summary_*"))
    assert re.fullmatch(r"op_summary_slice_0_\d{14}\.csv", first.name)
    with first.open() as file:
        assert sum(1 for _ in file) == 1 + 1_000_000
    assert len(read_csv(second)) == 5
    shutil.rmtree(tmp_path)
