"""Text from a capture stays text in every output."""

import pytest

from synthetic import Capture

FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1+1", "\r=1+1", '=CONCAT("a","b")', "\uff1d1+1"]
AWKWARD = ['a,b "c"', "back\\slash", "算子/层:0", "a:b:c", "a\rb", "%s%n", "x'); --", "😀", "k" * 70_000]
NOT_UTF8 = [b"a\xff\xfez", b"a\xe4\xb8z", b"a\xc0\xafz", b"a\xed\xa0\x80z", b"a\xf5\x80\x80\x80z", b"a\x00z"]
CONTROLS = [b"a" + bytes([byte]) + b"z" for byte in (*range(1, 10), 11, 12, *range(14, 32), 127)]


@pytest.fixture
def export_names(export, prof):
    def run(names):
        capture = Capture()
        for name in names:
            capture.kernel(name, op_type=name)
        return export(capture.write(prof))

    return run


def timeline_names(export):
    return [event["name"] for event in sorted(export.lane("Ascend Hardware"), key=lambda event: event["ts"])]


def database_names(export):
    rows = export.sql(
        """SELECT value FROM COMPUTE_TASK_INFO JOIN TASK USING (globalTaskId)
           JOIN STRING_IDS ON id = name ORDER BY startNs"""
    )
    return [name for (name,) in rows]


def test_no_csv_cell_is_a_formula(export, prof):
    capture = Capture()
    for name in FORMULAS:
        capture.kernel(name, op_type=name)
        capture.call(name, 1000)
    result = export(capture.write(prof))
    quoted = ["'" + name for name in FORMULAS]
    assert [(row["Op Name"], row["OP Type"]) for row in result.csv("op_summary")] == list(zip(quoted, quoted))
    assert [row["kernel_name"] for row in result.csv("task_time")] == [name + "_kernel" for name in quoted]
    assert {row["OP Type"] for row in result.csv("op_statistic")} == set(quoted)
    assert {row["API Name"] for row in result.csv("api_statistic")} >= set(quoted)
    assert timeline_names(result) == database_names(result) == FORMULAS


def test_awkward_names_come_back_unchanged(export_names):
    result = export_names(AWKWARD)
    assert [row["Op Name"] for row in result.csv("op_summary")] == AWKWARD
    assert timeline_names(result) == database_names(result) == AWKWARD


def test_control_characters_are_escaped_in_json(export_names):
    assert timeline_names(export_names(CONTROLS)) == [name.decode() for name in CONTROLS]


def test_any_bytes_give_valid_utf8(export_names):
    result = export_names(NOT_UTF8)
    for names in (
        timeline_names(result),
        database_names(result),
        [r["Op Name"] for r in result.csv("op_summary")],
    ):
        assert [name[0] for name in names] == ["a"] * len(NOT_UTF8)
        assert [name[-1] for name in names[:-1]] == ["z"] * (len(NOT_UTF8) - 1)


def test_names_cannot_steer_the_terminal(export_names):
    text = export_names(["Red\x1b[31m\x07"]).process.stdout
    assert "Red" in text
    assert not {"\x1b", "\x07"} & set(text)


def test_the_report_is_valid_json_for_a_path_that_is_not_utf8(export, tmp_path):
    capture = Capture()
    capture.kernel("MatMul")
    gbk = "性能".encode("gbk").decode(errors="surrogateescape")
    assert export(capture.write(tmp_path / gbk)).report["kernels"] == 1


def test_metadata_saved_by_a_windows_editor(export, prof):
    capture = Capture()
    task = capture.kernel("MatMul")
    capture.write(prof)
    for path in prof.glob("*/*"):
        if path.is_file() and path.suffix != ".done":
            path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert export(prof).sql("SELECT startNs, endNs FROM TASK") == [(task.start, task.end)]
