"""The 950: serial task ids, ten counters, and the reports that only it has."""

import struct

import pytest

from profiled import raw
from reports import assert_sound, ns
from simulated import Run

LOG, PMU, TRACK = "<HHIQ16x", "<HHIQBBxxBB10x10QQQ", "<HHIIIQHHIQQ16s"
MAGIC, TASK_PMU, MHZ = 0x6BD3, 42, 1650
LOG_FILE, TRACK_FILE = "device_0/data/stars_soc.data.0", "host/data/aging.compact.task_track"


def bandwidth(bits):
    return bits * MHZ * 1e6 / 2**33


# By group: columns as functions of the counts of each event in a cycle.
FORMULAS = {
    "PipeUtilization": {
        "aic_mac_ratio": lambda r: r[0x301],
        "aic_fixpipe_ratio": lambda r: r[0x714],
        "aiv_vec_ratio": lambda r: r[0x501],
        "aiv_mte3_ratio": lambda r: r[0x203],
        "aiv_icache_miss_rate": lambda r: r[0x35] / r[0x34],
    },
    "ArithmeticUtilization": {"aic_mac_fp16_ratio": lambda r: r[0x323]},
    "Memory": {
        "aic_main_mem_read_bw(GB/s)": lambda r: bandwidth(64 * r[0x422]),
        "aic_l1_write_bw(GB/s)": lambda r: bandwidth(2048 * r[0x709]),
        "aiv_ub_read_bw(GB/s)": lambda r: bandwidth(1024 * r[0x56F] + 256 * r[0x571]),
    },
    "MemoryL0": {"aic_l0b_read_bw(GB/s)": lambda r: bandwidth(2048 * r[0x306])},
    "MemoryUB": {"aiv_ub_write_bw_vector(GB/s)": lambda r: bandwidth(256 * r[0x572])},
    "ResourceConflictRatio": {
        "aiv_vec_bank_cflt_ratio": lambda r: r[0x540] + r[0x556],
        "aiv_vec_resc_cflt_ratio": lambda r: r[0x528] / r[0x502] if r[0x502] else 0,
    },
    "L2Cache": {"aic_read_local_l2_hit": lambda r: r[0x424] * r["cycles"]},
}


def assert_kernels(run, export):
    rows = export.csv("op_summary")
    durations = {(row["Stream ID"], row["Task ID"]): ns(row["Task Duration(us)"]) for row in rows}
    assert durations == {ids: kernel["duration"] for ids, kernel in run.kernels.items()}
    assert {row["Context ID"] for row in rows} == {"N/A"}


@pytest.mark.parametrize("group", FORMULAS)
def test_metrics_follow_the_counters(build, tmp_path, group):
    run = Run(build, tmp_path, "950", f"--aic-metrics={group}")
    assert_kernels(run, run.export)
    rows = {int(row["Task ID"]): row for row in run.export.csv("op_summary")}
    records = run.records("ffts_profile.data.0", PMU)
    assert len(records) == 2 * (29 + 28 + 2 * 4)  # A mixed kernel has one for each kind of core.
    for head, _, task, cycles, _, _, on_vector, _, *counters, start, end in records:
        side, time = ("aiv", "aiv_time(us)") if on_vector else ("aic", "aicore_time(us)")
        assert (head & 63, int(rows[task][f"{side}_total_cycles"])) == (TASK_PMU, cycles)
        assert float(rows[task][time]) == round((end - start) / 1e9 * 1e6, 2)
        rates = {event: n / cycles for event, n in zip(run.events("aiv_profiling_events"), counters)}
        for column, formula in FORMULAS[group].items():
            if column.startswith(side):
                expected = formula(rates | {"cycles": cycles})
                assert float(rows[task][column]) == pytest.approx(expected, abs=0.00051), column


def test_ids_run_past_sixteen_bits_across_streams(build, tmp_path):
    run = Run(build, tmp_path, "950", "--no-db", program=("burst", "--tasks", "70000", "--threads", "2"))
    assert max(int(task) for _, task in run.kernels) >= 70000 - 1
    assert len({stream for stream, _ in run.kernels}) == 2
    assert_kernels(run, run.export)


def test_a_task_without_its_launch_has_no_stream(build, export, tmp_path):
    run = Run(build, tmp_path, "950")
    tracks = run.records("aging.compact.task_track", TRACK)
    lost = [track for track in tracks if track[10]][20]
    run.write(TRACK_FILE, b"".join(struct.pack(TRACK, *track) for track in tracks if track != lost))
    result = export(run.path)
    (row,) = [row for row in result.csv("task_time") if int(row["task_id"]) == lost[8]]
    assert (row["stream_id"], row["kernel_name"]) == ("65535", "N/A")
    assert [loss["records"] for loss in result.losses("task_track")] == [1]


def test_a3_is_read_as_a2_is(build, tmp_path):
    run = Run(build, tmp_path, "a3")
    assert len(run.export.csv("op_summary")) == len(run.kernels) == 124
    assert len(raw(run.path, "stars_soc.data.0")) % 64 == 0


def test_block_detail_has_the_first_and_the_last_block(build, tmp_path):
    run = Run(build, tmp_path, "950", "--task-block=all")
    starts = {}
    for head, _, task, _, _, _, on_vector, core, *_, start, _ in run.records("ffts_profile.data.0", PMU):
        if head & 63 != TASK_PMU:
            starts.setdefault((task, on_vector), []).append((start, core))
    expected = {
        (task, 2 * on_vector + thread): pick(blocks)[1]
        for (task, on_vector), blocks in starts.items()
        for thread, pick in ((1, min), (2, max))
    }
    events = run.export.lane("Block Detail")
    assert len(expected) == 4 * 65
    assert {
        (event["args"]["Task Id"], event["tid"]): event["args"]["Core Id"] for event in events
    } == expected


def test_each_die_has_its_clock_and_each_port_its_traffic(build, tmp_path):
    flags = "--sys-lp=on", "--sys-interconnection-profiling=on"
    run = Run(build, tmp_path, "950", *flags, program=("transformer", "--steps", "60"))
    assert run.export.sql("SELECT DISTINCT dieId, freq FROM AICORE_FREQ ORDER BY 1") == [(0, MHZ), (1, MHZ)]
    assert {event["name"] for event in run.export.lane("AI Core Freq", "C")} == {
        "AI Core Freq Die 0",
        "AI Core Freq Die 1",
    }
    samples = run.records("ub.data.0", "<4xH10xQQ96x")
    assert samples
    assert [
        tuple(map(int, (row["PortId"], *list(row.values())[3:]))) for row in run.export.csv("ub")
    ] == samples
    assert run.export.sql("SELECT portId, rxUdmaBind, txUdmaBind FROM UB") == samples
    assert {event["name"] for event in run.export.lane("Ub", "C")} == {"UB Port000", "UB Port001"}


def add_rare_records(run):
    """What the simulator never writes. Returns the stream and id of the task that they belong to."""
    tracks = [list(track) for track in run.records("aging.compact.task_track", TRACK)]
    simt = next(track for track in tracks if track[9] == 66)
    simt[4], simt[9], simt[11] = 40, 120, struct.pack("<6H4x", 2, 3, 4, 32, 8, 1)
    stream, task = simt[7:9]
    run.write(TRACK_FILE, b"".join(struct.pack(TRACK, *track) for track in tracks))
    names = "unaging.additional.type_info_dic"
    run.write(f"host/data/{names}", raw(run.path, names) + b"5000_120:KERNEL_SIMT\n")

    start = next(record[3] for record in run.records("stars_soc.data.0", LOG) if record[2] == task)
    parts = ((22, 0, 4), (23, 400, 4), (22, 500, 16 | 3 << 5), (23, 1200, 16 | 3 << 5))
    fused = b"".join(
        struct.pack("<HHIQHH12x", func | 2 << 10, MAGIC, task, start + time, units, 7)
        for func, time, units in parts
    )
    run.write(LOG_FILE, raw(run.path, "stars_soc.data.0") + fused)

    delays = [0] * 13 + [250, 100, 50]
    loop = struct.pack("<16HQHQQHI", *[0] * 16, 0, 0, start + 2000, start, 5, task)
    wait = struct.pack("<16HQHQQHI", *delays, start + 3000, 9, start, start, 0, task)
    run.write("device_0/data/ccu0.instr.0", loop + wait)
    statistics = bytearray(2816)
    for offset, mean in ((20, 2000), (256 + 20, 4000), (2560 + 128 + 24, 1000)):  # Channels 1, 13 and 124.
        struct.pack_into("<QIII", statistics, offset, start, mean, mean // 2, mean * 2)
    run.write("device_0/data/ccu1.stat.0", statistics)
    peers = struct.pack("<16H16I80x", 1, 13, *[0xFFFF] * 14, 1, 2, *[0xFFFFFFFF] * 14)
    for kind, instruction, detail in (("group", 5, 1 << 20), ("wait_signal", 9, 6 << 32)):
        note = struct.pack("<HHIIIQ", 0x5A5A, 5500, 0, simt[3], 232, simt[5])
        note += struct.pack("<34xHIBxH4BQ", stream, task, 1, instruction, 0, 0, 3, 4, detail)
        run.write(f"host/data/aging.additional.ccu_{kind}_info", note + peers)
    return stream, task


def test_simt_fused_tasks_and_the_ccu(build, export, tmp_path):
    run = Run(build, tmp_path, "950")
    stream, task = add_rare_records(run)
    result = export(run.path)
    assert_sound(result)
    (simt,) = [event["args"] for event in result.lane("Ascend Hardware") if "Grid Dim" in event["args"]]
    assert (simt["Task Id"], simt["Grid Dim"], simt["Block Dim"]) == (task, "2,3,4", "32,8,1")
    dims = "SELECT s.value FROM COMPUTE_TASK_INFO JOIN STRING_IDS s ON s.id IN (gridDim, blockDim)"
    assert set(result.sql(dims)) == {("N/A",), ("2,3,4",), ("32,8,1",)}

    core, ccu = result.lane("Fusion Task")
    assert (core["args"]["Fusion Task Type"], ns(core["dur"]), ns(ccu["dur"])) == ("AICORE", 400, 700)
    assert (ccu["args"]["Task Type"], ccu["args"]["Mission Id"], ccu["args"]["Ccu Die Id"]) == (
        "FUSION",
        3,
        1,
    )

    loop, wait = result.lane("CCU")
    assert (loop["args"]["Physic Stream Id"], loop["args"]["Bandwidth (MB/s)"]) == (stream, 500000)
    assert (loop["args"]["Reduce Op Type"], loop["args"]["Output Data Type"]) == ("SUM", "FP32")
    assert (ns(wait["dur"]), wait["args"]["Notify Rank ID"], wait["args"]["Mask"]) == (1000, 2, 6)
    assert (wait["args"]["Maximum Delay Channel"], wait["args"]["Maximum Channel Delay"]) == (13, 4000)
    assert [ns(row["Notify Duration(us)"]) for row in result.csv("ccu_mission")[-3:]] == [1000, 400, 200]
    averages = {row["Channel Id"]: float(row["Avg Bandwidth(MB/s)"]) for row in result.csv("ccu_channel")}
    assert averages == {"1": 1953.125, "13": 976.563, "124": 3906.25}


def add_dpu_records(run):
    tracks = run.records("aging.compact.task_track", TRACK)
    *head, time, _, _, _, _, kernel, rest = next(track for track in tracks if track[10])
    named = struct.pack(TRACK, *head, time, 0x1002, 6, 70000, 1, kernel, rest)
    run.write(TRACK_FILE, raw(run.path, "aging.compact.task_track") + named)
    ended = struct.pack("<HHIIIQ", *head, time + 100_000)
    run.write(
        "host/data/aging.compact.dpu_track", ended + struct.pack("<HHII4xQ16x", 0x1002, 6, 70000, 1, time)
    )
    transfer = struct.pack("<3Q4I6Q", kernel, 0, kernel, 0, 1, 2, 0, 77, time, 12, 0, 0, 4096)
    transfer += struct.pack("<2I4H5B123x", 70001, 5, 7, 1, 0, 0x1002, 2, 3, 1, 1, 1)
    run.write("host/data/aging.additional.dpu_hccl_info", ended + transfer)


def test_dpu_tasks_have_a_lane(build, export, tmp_path):
    run = Run(build, tmp_path, "950")
    add_dpu_records(run)
    result = export(run.path)
    assert_sound(result)
    kernel, transfer = [event for event in result.lane("CANN") if "Physic Stream Id" in event["args"]]
    assert kernel["name"] == transfer["name"] == next(iter(run.kernels.values()))["name"]
    assert (kernel["tid"], kernel["args"]["Task Id"], kernel["args"]["Task Type"]) == (6, 70000, "AI_CPU")
    assert [transfer["args"][key] for key in ("OP Type", "Data Type", "Size(Byte)")] == ["MAX", "FP16", 4096]
    assert result.metadata("process_labels", "labels")[kernel["pid"], 0] == "DPU 2"


def older_memory_events(run):
    run.change_settings("0x422,0x423", "0x400,0x401")


def platform_16(run):
    for path in run.path.glob("*/info.json*"):
        path.write_text(path.read_text().replace('"platform_version":"15"', '"platform_version":"16"'))


def test_platform_16_is_read_as_15_is(build, export, tmp_path):
    run = Run(build, tmp_path, "950")
    expected = run.export.csv("op_summary")
    platform_16(run)
    result = export(run.path)
    assert (result.csv("op_summary"), result.sql("SELECT name FROM NPU_INFO")) == (expected, [("UNKNOWN",)])


VENDOR_CASES = {
    **{group: ([f"--aic-metrics={group}"], None) for group in FORMULAS},
    "Memory": (["--aic-metrics=Memory"], older_memory_events),
    "custom": (["--aic-metrics=Custom:0x501,0x301,0x1"], None),
    "level-0": (["--task-time=l0"], None),
    "blocks": (["--task-block=all"], None),
    "system": (["--sys-lp=on", "--sys-interconnection-profiling=on"], None),
    "rare": ([], add_rare_records),
    "dpu": ([], add_dpu_records),
}


@pytest.mark.parametrize("case", VENDOR_CASES)
def test_the_vendor_agrees(build, export, vendor_export, assert_same_export, tmp_path, case):
    flags, change = VENDOR_CASES[case]
    run = Run(
        build, tmp_path, "950", *flags, program=("transformer", "--steps", "20" if case == "system" else "2")
    )
    if change:
        change(run)
    theirs = run.raw_copy(tmp_path / "theirs")
    vendor_export(theirs)
    differing = "!db:CCU", "!db:DPU_TASK", "!dp", "!timeline:Block Detail:X"
    assert_same_export(theirs, export(run.path, dest=tmp_path / "again").root, *differing)
