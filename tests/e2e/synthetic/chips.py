"""What a capture says about its chip, and how that chip's records differ."""

from dataclasses import dataclass, field, replace

CUSTOM = "Custom:0x49,0x8,0x15,0x1b,0x64,0x10"

COMMON_GROUPS = {
    "ArithmeticUtilization": (0x49, 0x4A, 0x4B, 0x4C, 0x4D, 0x4E, 0x4F),
    "PipeUtilization": (0x8, 0xA, 0x9, 0xB, 0xC, 0xD, 0x54, 0x55),
    "Memory": (0x15, 0x16, 0x31, 0x32, 0xF, 0x10, 0x12, 0x13),
    "MemoryL0": (0x1B, 0x1C, 0x21, 0x22, 0x27, 0x28, 0x29, 0x2A),
    "ResourceConflictRatio": (0x64, 0x65, 0x66),
    "L2Cache": (0x500, 0x502, 0x504, 0x506, 0x508, 0x50A),
    CUSTOM: (0x49, 0x8, 0x15, 0x1B, 0x64, 0x10),
}


@dataclass(frozen=True)
class Chip:
    name: str
    platform: int
    driver: int
    host_mhz: str  # Of the host's counter; empty where the host logs nanoseconds.
    counter_mhz: str
    core_mhz: int
    cube_cores: int
    vector_cores: int
    split_cores: bool  # Cube and vector cores are separate, and a task may use both.
    ids: str  # A key of records.ID_ENCODINGS.
    names_kernels: bool  # task_track holds the kernel's name.
    logs_flips: bool
    default_group: str
    groups: dict  # The metric groups that a user can ask for, with their events.
    cube_groups: dict  # Groups for which the cube cores count other events: (name, events).
    blank_columns: tuple = ()  # PMU columns that are always N/A.
    dropped_columns: tuple = ()
    bandwidth_bits: dict = field(default_factory=dict)  # Where an event moves another amount than on 910B.
    flows_leave_at_enqueue: bool = False  # A kernel's flow starts at its task_track, not its node's start.
    dialect: str = "stars"  # Or one of older.py's.
    vector_lanes: tuple = (64, 64, 32)  # Operations in one cycle of fp32, of int32 and of the rest.

    def __str__(self):
        return self.name


A2 = Chip(
    name="910B",
    platform=5,
    driver=467992,
    host_mhz="100.000000",
    counter_mhz="50.000000",
    core_mhz=1800,
    cube_cores=24,
    vector_cores=48,
    split_cores=True,
    ids="expanded",
    names_kernels=True,
    logs_flips=True,
    default_group="PipeUtilization",
    groups={
        **COMMON_GROUPS,
        "MemoryUB": (0x10, 0x13, 0x37, 0x38, 0x3D, 0x3E, 0x43, 0x44),
        "MemoryAccess": (0x32, 0x3D, 0x3E, 0x206, 0x20C, 0x50C, 0x50D, 0x50E),
    },
    cube_groups={
        "PipeUtilization": ("PipeUtilizationExct", (0x416, 0x417, 0x9, 0x302, 0xC, 0x303, 0x54, 0x55))
    },
)

ASCEND_310B = Chip(
    name="310B",
    platform=7,
    driver=466701,
    host_mhz="48.000000",
    counter_mhz="48.000000",
    core_mhz=1250,
    cube_cores=1,
    vector_cores=1,
    split_cores=False,
    ids="plain",
    names_kernels=False,
    logs_flips=False,
    default_group="PipelineExecuteUtilization",
    groups={
        **COMMON_GROUPS,
        "MemoryUB": (0x37, 0x38, 0x1A5, 0x1A6, 0x17F, 0x180, 0x191),
        "PipelineExecuteUtilization": (0x12C, 0x49, 0x4A, 0x9, 0x302, 0xC, 0xD, 0x303),
    },
    cube_groups={},
    blank_columns=(
        "vec_time(us)",
        "vec_ratio",
        *(f"vec_{name}_ratio" for name in ("fp32", "fp16", "int32", "misc")),
        *(f"vec_{name}_cflt_ratio" for name in ("bankgroup", "bank", "resc")),
        *(f"{name}_bw(GB/s)" for name in ("ub_read", "ub_write", "l0c_write")),
    ),
    dropped_columns=("l2_read_bw(GB/s)", "l2_write_bw(GB/s)"),
    bandwidth_bits=dict.fromkeys(
        ("l1_write_bw", "l0b_read_bw", "l0c_read_bw_cube", "l0c_write_bw_cube"), 2048
    ),
    flows_leave_at_enqueue=True,
)

# The real counters of a 310 and a 310P run at 19.2 and 38.4 MHz, where few times fall on a tick.
ASCEND_910 = replace(
    ASCEND_310B,
    name="910",
    platform=1,
    driver=A2.driver,
    counter_mhz="100.000000",
    core_mhz=1000,
    cube_cores=32,
    vector_cores=0,
    names_kernels=True,
    logs_flips=True,
    default_group="PipeUtilization",
    groups={name: events for name, events in A2.groups.items() if name not in ("L2Cache", "MemoryAccess")},
    blank_columns=(),
    dialect="hwts",
)
ASCEND_310P = replace(
    ASCEND_910,
    name="310P",
    platform=4,
    counter_mhz="40",
    cube_cores=8,
    vector_cores=7,
    vector_lanes=(64, 16, 16),
)
ASCEND_310 = replace(
    ASCEND_910,
    name="310",
    platform=0,
    counter_mhz="20",
    core_mhz=680,
    cube_cores=2,
    logs_flips=False,
    dropped_columns=(),
    bandwidth_bits={
        **dict.fromkeys(("main_mem_read_bw", "main_mem_write_bw", "ub_write_bw_vector"), 2048),
        **dict.fromkeys(("ub_read_bw_scalar", "ub_write_bw_scalar"), 8192),
        "ub_read_bw_vector": 4096,
    },
    vector_lanes=(32, 64, 32),
    dialect="timeline",
)
PLATFORM_2 = replace(ASCEND_310P, name="platform-2", platform=2, logs_flips=False)
PLATFORM_3 = replace(ASCEND_310P, name="platform-3", platform=3)
OLDER_CHIPS = (ASCEND_310, ASCEND_310P, ASCEND_910)

LIKE_310B = tuple(replace(ASCEND_310B, name=f"platform-{number}", platform=number) for number in (8, 11))
A2_OLD_DRIVER = replace(A2, name="910B-old-driver", driver=466701, ids="plain", logs_flips=False)

CHIPS = (A2, ASCEND_310B)
CHIP_GROUPS = [(chip, group) for chip in CHIPS for group in chip.groups]
