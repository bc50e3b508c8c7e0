"""Real captures give the vendor's own export. They are not in the repository, so these may skip."""

import pytest

from reports import assert_sound, ns, read_csv

SOUND = ["a2-small", "a2-matmul", "a2-contexts", "a2-pytorch", "310b-level1"]


@pytest.fixture
def export_real(export, shared, tmp_path):
    def run(name):
        (capture,) = (path.parent for path in (shared / "captures" / name).rglob("host"))
        return export(capture, dest=tmp_path), shared / "captures" / name / "expected"

    return run


@pytest.mark.parametrize("name", SOUND)
def test_every_table_agrees(export_real, assert_same_export, name):
    result, expected = export_real(name)
    assert_same_export(expected, result.root)
    assert_sound(result)


def test_metrics_that_were_asked_for_and_never_came(export_real, assert_same_export):
    result, expected = export_real("310b-no-metrics")
    assert_same_export(expected, result.root)


def test_impossible_counters_differ_only_in_what_derives_from_them(export_real, assert_same_export):
    result, expected = export_real("a2-level1-2025")
    assert_same_export(expected, result.root, "!op_summary", "!db:TASK_PMU_INFO")
    (ours,), (theirs,) = result.csv("op_summary"), read_csv(expected / "op_summary.csv")
    assert list(ours) == list(theirs)
    derived = [column for column in ours if column.startswith("aiv_") and column != "aiv_total_cycles"]
    assert [ours[column] for column in derived if column != "aiv_icache_miss_rate"] == ["N/A"] * 9
    for column in ours.keys() - {*derived, "Task Start Time(us)"}:
        assert ours[column] == theirs[column] or float(ours[column]) == float(theirs[column]), column
    assert abs(ns(ours["Task Start Time(us)"]) - ns(theirs["Task Start Time(us)"])) <= 1
    assert result.sql("SELECT max(value) FROM TASK_PMU_INFO") == [(7613128287051,)]


def test_a_crashed_run_gives_its_calls(export_real):
    result, _ = export_real("310b-crashed")
    calls = sum(int(row["Count"]) for row in result.csv("api_statistic"))
    assert len(result.lane("CANN")) == calls > 0
    assert result.report["status"] == "partial"
    assert result.process.stderr
