"""The PMU columns of op_summary, in order, as they follow from a task's counters."""

from collections import defaultdict
from fnmatch import fnmatchcase

from .capture import Counters

# Where cube and vector cores are separate, each side omits the units that it lacks.
LACKING = {
    "aic": ("vec*", "ub_*_bw(GB/s)", "ub_*_vector(GB/s)", "l0c_*_bw(GB/s)"),
    "aiv": ("mac_*", "mte1_*", "cube_fops", "l1_*", "l0a_*", "l0b_*", "l0c_*_cube(GB/s)"),
}


def _columns(chip, group, counters, time):
    fp32, int32, misc = chip.vector_lanes
    # A 310 gives the bandwidth of all its cores together, and the others that of one.
    mhz = counters.cycles / time if chip.dialect == "timeline" and time else chip.core_mhz
    r = defaultdict(int, counters.events)

    def share(count):
        return count / counters.cycles if counters.cycles else 0

    def ratios(**counts):
        return {f"{name}_ratio": share(count) for name, count in counts.items()}

    def pipes(**counts):
        return {
            column: value
            for name, count in counts.items()
            for column, value in ((f"{name}_time(us)", share(count) * time), (f"{name}_ratio", share(count)))
        }

    def bandwidths(bits, **counts):
        return {
            f"{name}(GB/s)": share(count) * chip.bandwidth_bits.get(name, bits) * mhz * 1e6 / 2**33
            for name, count in counts.items()
        }

    icache = {"icache_miss_rate": r[0x55] / r[0x54] if r[0x54] else 0}
    return {
        "PipeUtilization": pipes(vec=r[0x8], mac=r[0xA], scalar=r[0x9], mte1=r[0xB], mte2=r[0xC], mte3=r[0xD])
        | icache,
        "PipeUtilizationExct": pipes(mac=r[0x416] + r[0x417], scalar=r[0x9], mte1=r[0x302])
        | pipes(mte2=r[0xC], fixpipe=r[0x303])
        | icache,
        "PipelineExecuteUtilization": pipes(vec_exe=r[0x12C], mac_exe=r[0x49] + r[0x4A], scalar_exe=r[0x9])
        | pipes(mte1_exe=r[0x302], mte2_exe=r[0xC], mte3_exe=r[0xD], fixpipe_exe=r[0x303]),
        "ArithmeticUtilization": ratios(mac_fp16=r[0x49], mac_int8=r[0x4A], vec_fp32=r[0x4B])
        | ratios(vec_fp16=r[0x4C] + r[0x4D], vec_int32=r[0x4E], vec_misc=r[0x4F])
        | {"cube_fops": 8192 * r[0x49] + 16384 * r[0x4A]}
        | {"vector_fops": 128 * r[0x4C] + 64 * r[0x4D] + fp32 * r[0x4B] + int32 * r[0x4E] + misc * r[0x4F]},
        "Memory": bandwidths(1024, ub_read_bw=r[0x15], ub_write_bw=r[0x16])
        | bandwidths(4096, l1_read_bw=r[0x31])
        | bandwidths(1024, l1_write_bw=r[0x32])
        | bandwidths(64, main_mem_read_bw=r[0x12], main_mem_write_bw=r[0x13])
        | bandwidths(2048, l2_read_bw=r[0xF], l2_write_bw=r[0x10]),
        "MemoryL0": bandwidths(4096, l0a_read_bw=r[0x1B], l0a_write_bw=r[0x1C], l0b_read_bw=r[0x21])
        | bandwidths(2048, l0b_write_bw=r[0x22], l0c_read_bw=r[0x27], l0c_write_bw=r[0x29])
        | bandwidths(8192, l0c_read_bw_cube=r[0x28], l0c_write_bw_cube=r[0x2A]),
        # A chip counts either 0x43 and 0x44, or 0x17f, 0x180 and 0x191.
        "MemoryUB": (
            bandwidths(1024, ub_read_bw_mte=r[0x3D], ub_write_bw_mte=r[0x3E])
            if chip.dialect == "timeline"
            else {}
        )
        | bandwidths(256, ub_read_bw_vector=r[0x43] + r[0x17F] + r[0x180])
        | bandwidths(256, ub_write_bw_vector=r[0x44] + r[0x191])
        | bandwidths(128, ub_read_bw_scalar=r[0x37], ub_write_bw_scalar=r[0x38]),
        "ResourceConflictRatio": ratios(
            vec_bankgroup_cflt=r[0x64], vec_bank_cflt=r[0x65], vec_resc_cflt=r[0x66]
        ),
        "L2Cache": {
            f"{port}_cache_{outcome}": r[first + offset]
            for port, first in (("write", 0x500), ("r0_read", 0x504), ("r1_read", 0x508))
            for outcome, offset in (("hit", 0), ("miss_allocate", 2))
        },
        "MemoryAccess": {
            "read_main_memory_datas(KB)": (r[0x50D] + r[0x50E]) / 8,
            "write_main_memory_datas(KB)": r[0x50C] / 8,
            "GM_to_L1_datas(KB)": (r[0x32] - r[0x206]) / 4,
            "L0C_to_L1_datas(KB)": r[0x206] / 8,
            "L0C_to_GM_datas(KB)": (r[0x20C] - r[0x206]) / 8,
            "GM_to_UB_datas(KB)": r[0x3E] / 8,
            "UB_to_GM_datas(KB)": r[0x3D] / 8,
        },
        "Custom": {f"r{event:x}": count for event, count in counters.events.items()},
    }[group.partition(":")[0]]


def _side(capture, task, side):
    chip = capture.chip
    group, events = capture.group(side)
    is_main = side == task.kind.side or not chip.split_cores
    blocks = task.blocks if is_main else task.mix_blocks
    if chip.dialect == "timeline":  # The device gives the count, at any level.
        blocks = capture.device_blocks.get(task, 0)
    # The other side of a mixed task is the sum of its blocks, whose number only level 1 gives.
    counters = task.pmu.get(side) if is_main or blocks else None
    counters = counters or Counters(0, dict.fromkeys(events, 0))
    waves = -(-blocks // (chip.cube_cores if side == "aic" else chip.vector_cores))
    time = counters.cycles / chip.core_mhz / blocks * waves if blocks else 0
    columns = {"total_cycles": counters.cycles} | _columns(chip, group, counters, time)
    if chip.split_cores:
        kept = [name for name in columns if not any(fnmatchcase(name, lacks) for lacks in LACKING[side])]
        columns = {f"{side}_{name}": columns[name] for name in kept}
    return {"aicore_time(us)" if side == "aic" else "aiv_time(us)": time} | columns


def pmu_columns(capture, task):
    """None stands for N/A."""
    chip = capture.chip
    columns = _side(capture, task, "aic") | (_side(capture, task, "aiv") if chip.split_cores else {})
    columns = {
        name: None if name in chip.blank_columns else value
        for name, value in columns.items()
        if name not in chip.dropped_columns
    }
    for infix in ("", "_exe"):
        if f"mte2{infix}_ratio" in columns:
            mte2, mac, vec = (
                round(columns[f"{pipe}{infix}_ratio"] or 0, 3) for pipe in ("mte2", "mac", "vec")
            )
            columns["memory_bound"] = mte2 / max(mac, vec) if mac or vec else 0
    if {"mac_ratio", "aic_mac_ratio"} & columns.keys():
        cycles = columns.get("aic_total_cycles", columns.get("total_cycles"))
        columns["cube_utilization(%)"] = (
            100 * cycles / (chip.core_mhz * chip.cube_cores) / (task.duration / 1000)
        )
        if not chip.split_cores and not round(columns["mac_ratio"], 3):
            columns["cube_utilization(%)"] = 0
    return columns if task.pmu else dict.fromkeys(columns)
