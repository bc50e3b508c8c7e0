"""The device's system samplers. The values follow from synthetic/samplers.py."""

import os
import random
import shutil
import struct

import pytest

from profiled import captures, msprof
from reports import Export, ns
from synthetic.samplers import ALL_MASTERS, CHIPS, DEVICE_MONOTONIC, MB, PERIOD_NS, Samplers

NOT_THE_VENDORS = ("!nic", "!roce")  # See docs/vendor-differences.md.


def table(export, kind):
    """The rows without Device_id, with numbers as floats."""

    def cell(text):
        return float(text) if text[0].isdigit() else text

    return [[cell(text) for text in list(row.values())[1:]] for row in export.csv(kind)]


def counter(export, lane, name):
    events = [event for event in export.lane(lane, "C") if event["name"] == name]
    return [{key: float(value) for key, value in event["args"].items()} for event in events]


def assert_whole(export):
    assert (export.process.stderr, export.report["losses"], export.report["notes"]) == ("", [], [])


def stream_path(prof, stream):
    return prof / f"device_0/data/{stream}.data.0.slice_0"


@pytest.fixture
def exported(export, prof):
    def run(chip, *streams, **options):
        Samplers(chip, **options).write(prof, streams)
        result = export(prof)
        assert_whole(result)
        return result

    return run


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_hbm(exported, version):
    result = exported("a2", "hbm", version=version)
    # The first of five samples has no interval, and counts as 0.
    expected = [
        ["Average", 2000, 1000],
        *([stack, 800 * (stack + 1), 400 * (stack + 1)] for stack in range(4)),
    ]
    assert table(result, "hbm") == expected
    assert counter(result, "HBM", "HBM 1/Write") == [{"Write(MB/s)": rate} for rate in (0, *[1000] * 4)]
    query = "SELECT timestampNs, bandwidth FROM HBM JOIN STRING_IDS ON id = type"
    query += " WHERE hbmId = 2 AND value = 'read'"
    assert result.sql(query)[1] == (Samplers("a2").epoch(2 * PERIOD_NS), pytest.approx(3000 * MB, abs=1))


@pytest.mark.parametrize(("chip", "read"), [("310b", 1600), ("310", 1600), ("910", 3200), ("310p", 3200)])
def test_ddr_counts_transfers_of_the_chips_width(exported, chip, read):
    result = exported(chip, "ddr")
    assert table(result, "ddr") == [["Average", read, read / 2]]
    assert counter(result, "DDR", "DDR/Write") == [{"Write(MB/s)": read / 2}] * 5
    assert result.sql("SELECT DISTINCT read FROM DDR") == [(pytest.approx(read * MB, abs=1),)]


def test_ddr_time_goes_on_past_32_bits(export, prof):
    Samplers("310b").write(prof, ["ddr"])
    times = [minutes * 60_000_000 for minutes in range(20, 200, 20)]
    stream_path(prof, "ddr").write_bytes(
        b"".join(struct.pack("<5I", us % 2**32, 1, 0, 0, ALL_MASTERS) for us in times)
    )
    assert export(prof).sql("SELECT timestampNs FROM DDR") == [
        (Samplers("310b").epoch(us * 1000),) for us in times
    ]


@pytest.mark.parametrize(
    ("chip", "version", "mode"), [("a2", "1.0", "read"), ("950", "2.0", "write"), ("310b", "1.0", "write")]
)
def test_llc(exported, chip, version, mode):
    result = exported(chip, "llc", version=version, llc=mode)
    assert table(result, "llc_read_write") == [
        [mode, unit, 75, 80] for unit in ("Average", *range(CHIPS[chip][1]))
    ]
    assert counter(result, "LLC", f"LLC 0 {mode.title()}/Hit Rate") == [{"Hit Rate(%)": 0.75}] * 5
    assert result.sql("SELECT hitRate, throughput FROM LLC")[-1] == (75, 100 * MB)


def test_llc_bandwidth_of_a_310(exported):
    result = exported("310", "llc")
    rows = [["BandWidth(MB/s)", 125, 31.25], ["Hit_Rate(%)", 50, 25], ["Hit_BandWidth(MB/s)", 62.5, 7.813]]
    assert table(result, "llc_bandwidth") == rows
    read = {"BandWidth(MB/s)": 100, "Hit Rate(%)": 50, "Hit BandWidth(MB/s)": 50}
    assert counter(result, "LLC Bandwidth", "LLC/Read") == [read] * 5


def test_llc_capacity_of_a_310(exported):
    result = exported("310", "llc", llc="capacity")
    assert table(result, "llc_ctrlcpu") == [["Used Capacity of LLC", 0, 5120, 10240, 15360, 30720]]
    assert result.csv("llc_aicpu")[0]["CPU0(KB)"] == "20480.0"
    assert counter(result, "LLC of AI CPU", "Core 1") == [{"Capacity(MB)": 5}] * 5


@pytest.mark.parametrize(("chip", "mean"), [("a2", 10_000), ("910", 1750)])
def test_pcie(export, prof, chip, mean):
    """An A2's last sample sums up the run. Rates above 2^32 B/s stay whole."""
    Samplers(chip).write(prof, ["pcie"])
    with stream_path(prof, "pcie").open("ab") as file:
        file.write(struct.pack("<Q22I", DEVICE_MONOTONIC + 6 * PERIOD_NS, 0, *[10_000] * 21))
    result = export(prof)
    assert table(result, "pcie")[0][::3] == ["Tx_p_avg(MB/s)", round(mean * 1e6 / MB, 3)]
    assert counter(result, "PCIe", "PCIe_nonpost_latency")[0] == {"Tx": 0.4, "Rx": 0}
    assert result.sql("SELECT txPostAvg, txNonpostLatencyMin FROM PCIE") == [(10**8, 200)] * 5 + [
        (10**10, 10_000)
    ]


def test_one_hccs_sample_has_no_rate(exported):
    assert table(exported("a2", "hccs", samples=1), "hccs") == [
        ["Tx (MB/s)", 0, 0, 0],
        ["Rx (MB/s)", 0, 0, 0],
    ]


def test_the_shortest_simulated_run_has_rates(build, tmp_path):
    flags = "--simulate", "--sys-hardware-mem=on", "--sys-hardware-mem-freq=1", f"--output={tmp_path}"
    assert msprof(build, *flags, build / "examples/marks").returncode == 0
    assert all(rate > 0 for rate in table(Export(captures(tmp_path)[0]), "hbm")[0][1:])


def test_hccs(exported):
    result = exported("a2", "hccs")
    assert table(result, "hccs") == [["Tx (MB/s)", 5000, 5000, 5000], ["Rx (MB/s)", 2500, 2500, 2500]]
    assert result.sql("SELECT txThroughput, rxThroughput FROM HCCS") == [(5000 * MB, 2500 * MB)] * 3


@pytest.mark.parametrize(("stream", "lane"), [("nic", "NIC"), ("roce", "RoCE")])
def test_ports(exported, stream, lane):
    result = exported("910", stream)
    assert [row[1:] for row in table(result, stream)] == [
        [10_000, 10, 50_000, 1, 2, 2, 25_000, 0, 1, 0],
        [0] * 9 + [1],
    ]
    assert ns(result.csv(stream)[0]["Timestamp(us)"]) == Samplers("910").epoch(PERIOD_NS)
    rx = {
        "Rx Bandwidth Efficiency": 0.1,
        "Rx Packets": 50_000,
        "Rx Error Rate": 0.01,
        "Rx Dropped Rate": 0.02,
    }
    assert (counter(result, lane, "Port 0/Rx"), counter(result, lane, "Port 1/Rx")) == ([rx] * 5, [])
    assert result.sql(f"SELECT bandwidth, rxBytes FROM {lane} WHERE funcId = 0")[-1] == (10_000 * MB, 125_000)


def test_netdev_stats_are_differences_of_large_counters(exported):
    rows = exported("a2", "netdev_stats").sql(
        "SELECT macTxPfcPkt, macTxByte, macTxBandwidth, nicRxBandwidth FROM NETDEV_STATS"
    )
    assert rows == [(1000, 3000, 150_000, 750_000)] * 4


@pytest.mark.parametrize(("chip", "unit"), [("310", 0), ("a2", 1)])
def test_dvpp(exported, chip, unit):
    expected = [[unit, kind, engine, 20_000, 12, 25] for kind in ("JPEGD", "VPC") for engine in (0, 1)]
    assert table(exported(chip, "dvpp"), "dvpp") == expected


def test_soc_samples_of_an_a2(exported):
    result = exported("a2", "qos", "stars_soc_profile")
    assert counter(result, "QoS", "QoS 1:B") == [{"value": 200}] * 5
    assert counter(result, "SIO", "rsp_rx") == [{"die 0": 100, "die 1": 100}] * 4
    assert counter(result, "Acc PMU", "read_bandwidth") == [{"value": 4}] * 5
    assert counter(result, "Stars Chip Trans", "PA Link Tx") == [{"PA Link Tx": 40, "PA Link ID": 2}] * 5
    assert result.sql("SELECT DISTINCT l2BufferBwLevel, mataBwLevel FROM SOC_BANDWIDTH_LEVEL") == [(4, 100)]
    assert result.sql("SELECT * FROM ACC_PMU")[1][:5] == (1, 3, 2, 6, 5)


def test_soc_samples_of_a_950(exported):
    result = exported("950", "stars_soc_profile")
    assert counter(result, "QoS", "QoS 0:A") == [{"die 0": 100, "die 1": 100}] * 5
    assert counter(result, "SIO", "dat_tx") == [{"U-DIE0": 400, "U-DIE1": 400}] * 4
    assert counter(result, "Stars Chip Trans", "PCIE Read Bandwidth") == [{"U-Die0": 40}, {"U-Die1": 40}] * 5


def test_samples_in_the_task_log_are_exported(export, prof):
    Samplers("310b").write(prof, ["stars_soc_profile"])
    stream_path(prof, "stars_soc_profile").rename(stream_path(prof, "stars_soc"))
    assert len(export(prof).sql("SELECT * FROM ACC_PMU")) == 10


def test_the_older_timeline_counts_its_lanes_through_the_devices(exported):
    result = exported("310b", "ddr", "nic", devices=(0, 1))
    names, order = (
        result.metadata("process_name", "name"),
        result.metadata("process_sort_index", "sort_index"),
    )
    counted = sorted((order[key], name) for key, name in names.items() if order[key] >= 20)
    assert counted == [(20, "DDR"), (21, "NIC"), (22, "DDR"), (23, "NIC")]


def test_a_capture_without_a_host_exports(export, prof):
    Samplers("a2").write(prof)
    shutil.rmtree(prof / "host")
    result = export(prof)
    assert_whole(result)
    assert (len(result.csv("hbm")), len(result.sql("SELECT * FROM NETDEV_STATS"))) == (5, 4)


def test_damage_is_counted_and_the_rest_exported(export, prof):
    Samplers("a2").write(prof)
    with stream_path(prof, "hccs").open("ab") as file:
        file.write(b"5:1 many bytes\n")
    with stream_path(prof, "hbm").open("ab") as file:
        file.write(struct.pack("<QQII", 2**63, 1, 0, 0))
    with stream_path(prof, "stars_soc_profile").open("ab") as file:
        file.write(struct.pack("<HHIQ48x", 31, 0x6BD3, 0, Samplers("a2").ticks(0)))
    result = export(prof, status=None)
    assert [[loss["records"] for loss in result.losses(name)] for name in ("hccs", "hbm")] == [[1], [1]]
    assert "1 record of type 31 in stars_soc_profile.data" in str(result.report["notes"])
    assert (table(result, "hccs")[0][1], table(result, "hbm")[0][1]) == (5000, 2000)


@pytest.mark.parametrize("chip", CHIPS)
def test_slices_may_end_anywhere(export, prof, tmp_path, chip):
    samplers, chance = Samplers(chip, seed=2), random.Random(3)
    samplers.write(prof)
    whole = export(prof, dest=tmp_path / "whole")
    for path in (stream_path(prof, stream) for stream in samplers.streams):
        data, cut = path.read_bytes(), chance.randrange(1, path.stat().st_size)
        os.truncate(path, cut)
        path.with_suffix(".slice_1").write_bytes(data[cut:])
    sliced = export(prof, dest=tmp_path / "sliced")
    assert_whole(sliced)
    assert sliced.timeline == whole.timeline


@pytest.mark.parametrize("chip", CHIPS)
def test_random_damage_never_crashes(export, prof, chip):
    samplers, chance = Samplers(chip, 30, seed=4), random.Random(5)
    samplers.write(prof)
    for path in (stream_path(prof, stream) for stream in samplers.streams):
        path.write_bytes(
            bytes(chance.randrange(256) if chance.random() < 0.02 else byte for byte in path.read_bytes())
        )
    result = export(prof, status=None)
    assert result.process.returncode in (0, 3) and result.timeline and result.report["losses"]


@pytest.mark.parametrize(
    ("chip", "flags", "reports"),
    [
        (
            "a2",
            ["--sys-io-profiling=on", "--sys-interconnection-profiling=on"],
            ["hbm", "pcie", "hccs", "nic", "roce"],
        ),
        ("310b", ["--llc-profiling=write"], ["ddr", "llc_read_write"]),
    ],
)
def test_the_simulated_driver_samples(build, tmp_path, chip, flags, reports):
    program = build / "examples/transformer", "--steps", "40"
    run = msprof(
        build,
        f"--simulate={chip}",
        f"--output={tmp_path}",
        "--sys-hardware-mem=on",
        "--dvpp-profiling=on",
        *flags,
        *program,
    )
    assert run.returncode == 0, run.stderr
    result = Export(captures(tmp_path)[0])
    assert all(result.csv(report) for report in reports)
    assert [row["All Utilization(%)"] for row in result.csv("dvpp")] == [
        "10.0",
        "20.0",
        "30.0",
        "40.0",
        "50.0",
    ]
    times = [time for (time,) in result.sql("SELECT timestampNs FROM LLC WHERE llcId = 0")]
    assert {later - time for time, later in zip(times, times[1:])} == {PERIOD_NS}


VENDOR_CASES = [(chip, {}) for chip in CHIPS] + [("310b", {"devices": (0, 1)})]
VENDOR_CASES += [("310", {"llc": "capacity"}), ("a2", {"version": "2.0", "llc": "write", "devices": (0, 3)})]


@pytest.mark.parametrize(("chip", "options"), VENDOR_CASES, ids=str)
def test_both_parsers_agree(export, vendor_export, assert_same_export, prof, tmp_path, chip, options):
    Samplers(chip, 8, seed=1, **options).write(prof)
    vendor_export(prof)
    assert_same_export(prof, export(prof, dest=tmp_path / "ours").root, *NOT_THE_VENDORS)
