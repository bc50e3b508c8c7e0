"""Sample-based AI Core metrics, l2_cache, soc_pmu, page faults and voltages."""

import sqlite3
import struct
from contextlib import closing

import pytest

from profiled import raw
from reports import assert_sound
from simulated import Run

SAMPLED = "--aic-mode=sample-based"
LONG = ("transformer", "--steps", "15")

# The stream of samples, the cube cores and their clock, and a column with its events.
CHIPS = {
    "310": ("aicore.data.0", 2, 680, "mac_ratio", [0xA]),
    "310p": ("aicore.data.0", 8, 1080, "mac_ratio", [0xA]),
    "910": ("aicore.data.0", 32, 1000, "mac_ratio", [0xA]),
    "310b": ("ffts_profile.data.0", 1, 1250, "mac_exe_ratio", [0x49, 0x4A]),
    "a2": ("ffts_profile.data.0", 20, 1650, "mac_ratio", [0x416, 0x417]),
    "950": ("ffts_profile.data.0", 28, 1650, "mac_ratio", [0x301]),
}
SLOW = ("310", "310b", "310p")


def sampled_run(build, directory, chip, *flags):
    return Run(build, directory, chip, SAMPLED, *flags, program=(*LONG[:2], "2") if chip in SLOW else LONG)


def sample_layout(chip):
    return f"<B7x{10 if chip == '950' else 8}QQQBB6x"


@pytest.mark.parametrize("chip", CHIPS)
def test_utilization_follows_the_samples(build, tmp_path, chip):
    stream, cores, mhz, column, events = CHIPS[chip]
    run = sampled_run(build, tmp_path, chip)
    places = [1 + run.events("ai_core_profiling_events").index(event) for event in events]
    samples = [
        [s for s in run.records(stream, sample_layout(chip)) if s[-1] == core] for core in range(cores)
    ]
    ratios = [sum(s[at] for s in own for at in places) / sum(s[-4] for s in own) for own in samples]
    assert 0 < ratios[0] < 1
    *rows, average = run.export.csv("ai_core_utilization")
    assert [row["Core ID"] for row in rows] == [f"Core{core}" for core in range(cores)]
    assert [float(row[column]) for row in rows] == pytest.approx(ratios, abs=0.00051)
    assert float(average[column]) == pytest.approx(sum(ratios) / cores, abs=0.0011)

    usage = pytest.approx([100 * s[-4] / (mhz * 10_000) for s in samples[0]], abs=0.001)
    lane = run.export.lane("AI Core Utilization", "C")
    assert [float(event["args"]["Utilization(%)"]) for event in lane if event["name"] == "Core 0"] == usage
    assert len(lane) == (cores + 1) * len(samples[0])
    query = "SELECT usage FROM SAMPLE_PMU_TIMELINE JOIN STRING_IDS ON id = coreType"
    query += " WHERE coreId = 0 AND value = 'AIC'"
    assert [value for (value,) in run.export.sql(query)] == usage
    assert run.export.sql("SELECT count(DISTINCT coreId) >= ? FROM SAMPLE_PMU_SUMMARY", cores) == [(1,)]
    assert "total_cycles" not in "".join(run.export.csv("op_summary")[0])


@pytest.mark.parametrize(("chip", "first", "count"), [("a2", 25, 40), ("950", 36, 56), ("310p", 0, 7)])
def test_vector_cores_have_their_own_report(build, tmp_path, chip, first, count):
    rows = sampled_run(build, tmp_path, chip).export.csv("ai_vector_core_utilization")
    assert [row["Core ID"] for row in rows] == [*(f"Core{first + i}" for i in range(count)), "Average"]


def test_a_first_sample_spans_one_interval_and_padding_is_passed_over(build, export, tmp_path):
    run = sampled_run(build, tmp_path, "310b")
    layout = sample_layout("310b")
    first, *rest = run.records("ffts_profile.data.0", layout)
    half_busy = struct.pack(layout, *first[:-4], 1250 * 5000, *first[-3:])
    others = b"".join(struct.pack(layout, *sample) for sample in rest)
    run.write("device_0/data/ffts_profile.data.0", half_busy + bytes(96) + others)
    result = export(run.path)
    assert_sound(result)
    usage = result.sql("SELECT usage FROM SAMPLE_PMU_TIMELINE")
    assert (usage[0], len(usage)) == ((50,), 1 + len(rest))


# The places of requests, hits and victims among the counters.
L2 = {
    "910": ([1], [0], [2]),
    "310p": ([0, 1], [4], [3]),
    "310b": ([1, 2], None, [6]),
    "a2": ([1, 2], None, [6]),
    "950": ([0], None, [4, 5]),
}


def unit_records(run, chip, unit):
    if chip == "950":
        return [r[1:] for r in run.records("socpmu.data.0", "<6xH2xHI8Q") if r[0] == unit]
    if chip == "a2":
        return [r[:2] + r[3:] for r in run.records("socpmu.data.0", "<10xHHH8Q") if r[2] == unit]
    return run.records("l2_cache.data.0", "<2xHH2x8Q")


def assert_rates(run, report, records, requests, rates):
    names = {(row["Stream ID"], row["Task ID"]): row["Op Name"] for row in run.export.csv("op_summary")}
    rows = run.export.csv(report)
    assert len(rows) == len(records) == 2 * 61
    for row, (stream, task, *counts) in zip(rows, records):
        assert (row["Stream Id"], row["Task Id"]) == (str(stream), str(task))
        assert row["Op Name"] == names[row["Stream Id"], row["Task Id"]]
        over = sum(counts[at] for at in requests)
        for column, places in rates.items():
            if places:
                rate = sum(counts[at] for at in places) / over if over else 0
                assert float(row[column]) == pytest.approx(rate, abs=5.1e-7)
            else:
                assert row[column] == "N/A"


@pytest.mark.parametrize("chip", L2)
def test_l2_and_tlb_rates(build, tmp_path, chip):
    run = Run(build, tmp_path, chip, "--l2=on")
    requests, hits, victims = L2[chip]
    assert_rates(
        run, "l2_cache", unit_records(run, chip, 1), requests, {"Hit Rate": hits, "Victim Rate": victims}
    )
    if chip in ("a2", "950"):
        assert_rates(
            run, "soc_pmu", unit_records(run, chip, 2), [1], {"TLB Hit Rate": [3, 4], "TLB Miss Rate": [0]}
        )


def add_page_faults(run):
    stream, task, *_ = unit_records(run, "a2", 1)[0]
    faults = struct.pack("<10xHHHQ56x", stream, task, 4, 17)
    run.write("device_0/data/socpmu.data.0", raw(run.path, "socpmu.data.0") + faults)


def test_page_faults_and_events_that_give_no_rates(build, export, tmp_path):
    run = Run(build, tmp_path, "a2", "--l2=on")
    add_page_faults(run)
    run.change_settings("0x9c", "0x1")
    result = export(run.path)
    (row,) = result.csv("page_fault")
    assert (row["Page Fault Num"], row["Op Name"]) == ("17", result.csv("l2_cache")[0]["Op Name"])
    assert {row["Victim Rate"] for row in result.csv("l2_cache")} == {"N/A"}
    assert any("l2_cache are N/A" in note for note in result.report["notes"])


def test_voltages_hold_from_start_to_end(build, tmp_path):
    lane = Run(build, tmp_path, "a2").export.lane("Voltage Info", "C")
    levels = [(event["name"], event["args"]["mV"]) for event in lane]
    assert levels == 2 * [("Aicore Voltage", 850)] + 2 * [("Bus Voltage", 800)]


def mend_total_time(capture):
    """The vendor takes these microseconds for milliseconds."""
    for path in capture.glob("msprof_*.db"):
        with closing(sqlite3.connect(path)) as db, db:
            total_time = "(SELECT id FROM STRING_IDS WHERE value = 'total_time')"
            db.execute(f"UPDATE SAMPLE_PMU_SUMMARY SET value = value / 1000.0 WHERE metric = {total_time}")


SAMPLED_GROUPS = [
    *((chip, None) for chip in CHIPS),
    *((chip, group) for chip in ("310", "310b", "a2", "950") for group in ("Memory", "MemoryUB")),
    *(("a2", group) for group in ("MemoryAccess", "ArithmeticUtilization", "Custom:0x8,0x49")),
    ("310p", "ArithmeticUtilization"),
    ("910", "MemoryL0"),
    ("950", "ResourceConflictRatio"),
]


@pytest.mark.parametrize(("chip", "group"), SAMPLED_GROUPS)
def test_the_vendor_agrees_on_samples(
    build, export, vendor_export, assert_same_export, tmp_path, chip, group
):
    run = sampled_run(build, tmp_path, chip, *([f"--aic-metrics={group}"] if group else []))
    run.change_settings("0x422,0x423", "0x400,0x401")
    theirs = run.raw_copy(tmp_path / "theirs")
    vendor_export(theirs)
    mend_total_time(theirs)
    assert_same_export(theirs, export(run.path, dest=tmp_path / "again").root, "!dp")


@pytest.mark.parametrize("chip", L2)
def test_the_vendor_agrees_on_caches(build, export, vendor_export, assert_same_export, tmp_path, chip):
    run = Run(build, tmp_path, chip, "--l2=on")
    if chip == "a2":
        add_page_faults(run)
    theirs = run.raw_copy(tmp_path / "theirs")
    vendor_export(theirs)
    assert_same_export(theirs, export(run.path, dest=tmp_path / "again").root, "!dp")


def test_an_unknown_event_is_named_and_the_other_metrics_stay(build, export, tmp_path):
    run = Run(build, tmp_path, "a2")
    before = run.export.csv("op_summary")
    run.change_settings("0xd,", "0x778,")
    result = export(run.path)
    (note,) = result.report["notes"]
    assert "event 0x778, counter 6 of 8 in PipeUtilization, is unknown" in note
    lost = {"aiv_mte3_time(us)": "N/A", "aiv_mte3_ratio": "N/A"}
    assert result.csv("op_summary")[0] == before[0] | lost
