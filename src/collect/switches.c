#include "collect/switches.h"

#include "format/profiler_abi.h"

/* clang-format off */
#define OFF_OR_ON "off|on", TAKES_CHOICE, 0
#define ON_OR_OFF "off|on", TAKES_CHOICE, 1
#define HZ(usual, most) "HZ", TAKES_NUMBER, usual, 1, most, "Samples a second, 1 to " #most " (default: " #usual ")"

#define LEVEL_0 (SWITCH_TASK_TIME | SWITCH_TASK_TRACK)
#define LEVEL_1 (LEVEL_0 | SWITCH_TASK_L1)
#define LEVEL_2 (LEVEL_1 | SWITCH_TASK_L2)

const struct switch_row switch_table[SWITCH_COUNT] = {
    [ASCENDCL] = {"ascendcl", ON_OR_OFF, .help = "AscendCL calls (default: on)",
                  .bits = {0, SWITCH_ACL_API}, .keys = "acl"},
    [RUNTIME_API] = {"runtime-api", OFF_OR_ON, .help = "Runtime calls",
                     .bits = {0, SWITCH_RUNTIME_API}, .keys = "runtimeApi"},
    [GE_API] = {"ge-api", "off|l0|l1", TAKES_CHOICE, .help = "The graph engine's work on dynamic shapes; l1 in detail",
                .bits = {0, SWITCH_GE_API_L0, SWITCH_GE_API_L0 | SWITCH_GE_API_L1}},
    [MODEL_EXECUTION] = {"model-execution", ON_OR_OFF, .help = "Model runs (default: on). Task time implies it"},
    [HCCL] = {"hccl", OFF_OR_ON, .help = "Communication. Task time implies it",
              .bits = {0, SWITCH_HCCL}, .keys = "hcclTrace"},
    [TASK_TIME] = {"task-time", "off|on|l0|l1|l2|l3", TAKES_CHOICE, TASK_TIME_ON,
                   .help = "Tasks' device times (default: on, which is l1). l0 has no\n"
                           "operator types or shapes; l2 and l3 have more detail",
                   .choice_needs = {[TASK_TIME_L3] = HAS_TASK_LEVEL_3},
                   .bits = {0, LEVEL_1, LEVEL_0, LEVEL_1, LEVEL_2, LEVEL_2 | SWITCH_TASK_L3},
                   .keys = "taskTime|taskTrace|runtimeTrace|ts_memcpy"},
    [TASK_MEMORY] = {"task-memory", OFF_OR_ON, .help = "Operators' memory",
                     .bits = {0, SWITCH_TASK_MEMORY}, .keys = "taskMemory"},
    [TASK_BLOCK] = {"task-block", "off|on|all", TAKES_CHOICE,
                    .help = "Times and counters of each block of a task; on: a shorter log",
                    .needs = TASK_TIME, .chip_needs = HAS_BLOCK_LOG,
                    .choice_needs = {[BLOCKS_SHRUNK] = HAS_SHRUNK_BLOCK_LOG}, .keys = "taskBlock"},
    [AICPU] = {"aicpu", OFF_OR_ON, .help = "AI CPU operators in detail, and data preparation",
               .bits = {0, SWITCH_AICPU}, .keys = "aicpuTrace"},
    [L2] = {"l2", OFF_OR_ON, .help = "Each task's L2 cache hits",
            .chip_needs = HAS_L2_CACHE, .bits = {0, SWITCH_L2_CACHE}, .keys = "l2CacheTaskProfiling"},
    [DELAY] = {"delay", "SECONDS", TAKES_NUMBER, 0, 1, UINT32_MAX, "Start 1 to 4294967295 seconds after aclInit"},
    [DURATION] = {"duration", "SECONDS", TAKES_NUMBER, 0, 1, UINT32_MAX, "Stop 1 to 4294967295 seconds after the start"},
    [DYNAMIC] = {"dynamic", OFF_OR_ON, .help = "Collect on the commands start, stop and quit, typed or piped",
                 .keys = "dynamic"},
    [DOMAINS_INCLUDED] = {"mstx-domain-include", "NAME,NAME", TAKES_NAMES,
                          .help = "Only the mstx marks of these domains; one is called default", .needs = MSPROFTX},
    [DOMAINS_EXCLUDED] = {"mstx-domain-exclude", "NAME,NAME", TAKES_NAMES,
                          .help = "All mstx marks but those of these domains", .needs = MSPROFTX},
    [MSPROFTX] = {"msproftx", OFF_OR_ON, .help = "The application's marks and ranges (msproftx, mstx)",
                  .bits = {0, SWITCH_MSPROFTX}, .keys = "msproftx"},

    [AI_CORE] = {"ai-core", ON_OR_OFF, .help = "AI Core metrics (default: on)",
                 .bits = {0, SWITCH_CUBE_METRICS | SWITCH_VECTOR_METRICS}, .keys = "ai_core_profiling|aiv_profiling"},
    [AIC_MODE] = {"aic-mode", "task-based|sample-based", TAKES_CHOICE,
                  .help = "For each task (default), or sampled (without an application)", .needs = AI_CORE},
    [AIC_FREQ] = {"aic-freq", HZ(100, 100), AI_CORE, .keys = "aicore_sampling_interval|aiv_sampling_interval"},
    [AIC_METRICS] = {"aic-metrics", "GROUP", TAKES_METRICS,
                     .help = "PipeUtilization (default; on 310B PipelineExecuteUtilization),\n"
                             "ArithmeticUtilization, Memory, MemoryL0, MemoryUB,\n"
                             "ResourceConflictRatio, L2Cache, MemoryAccess, or Custom:0x8,0x9",
                     .needs = AI_CORE},
    [INSTR_PROFILING] = {"instr-profiling", OFF_OR_ON, .help = "The cores' bandwidth and latency, or their instructions",
                         .chip_needs = HAS_INSTRUCTION_SAMPLES | HAS_INSTRUCTION_TRACE,
                         .bits = {0, SWITCH_INSTRUCTIONS}, .keys = "instrProfiling"},
    [INSTR_FREQ] = {"instr-profiling-freq", "CYCLES", TAKES_NUMBER, 1000, 300, 30000,
                    "Cycles between samples, 300 to 30000 (default: 1000)", INSTR_PROFILING, HAS_INSTRUCTION_SAMPLES},

    [SYS_DEVICES] = {"sys-devices", "all|ID,ID", TAKES_DEVICES,
                     .help = "The devices to sample, beside those that an application opens"},
    [SYS_PERIOD] = {"sys-period", "SECONDS", TAKES_NUMBER, 0, 1, 30 * 24 * 3600,
                    "How long to sample (default: while the application runs)"},
    [HARDWARE_MEM] = {"sys-hardware-mem", OFF_OR_ON, .help = "Memory use, and HBM, DDR and LLC bandwidth",
                      .keys = "hardware_mem|memProfiling|hbmProfiling|ddr_profiling|msprof_llc_profiling"},
    [HARDWARE_MEM_FREQ] = {"sys-hardware-mem-freq", "HZ", TAKES_NUMBER, 50, 1, 10000,
                           "Samples a second, 1 to 100; on 950 to 10000 (default: 50)", HARDWARE_MEM,
                           .keys = "memInterval|hbmInterval|ddr_interval|llc_interval"},
    [LLC_PROFILING] = {"llc-profiling", "read|write", TAKES_CHOICE, .help = "Which LLC traffic (default: read)",
                       .needs = HARDWARE_MEM, .chip_needs = HAS_LLC},
    [SYS_PROFILING] = {"sys-profiling", OFF_OR_ON, .help = "The device's CPU and memory use", .keys = "sys_profiling"},
    [SYS_FREQ] = {"sys-sampling-freq", HZ(10, 10), SYS_PROFILING, .keys = "sys_sampling_interval"},
    [PID_PROFILING] = {"sys-pid-profiling", OFF_OR_ON, .help = "The same for each of its processes",
                       .keys = "pid_profiling"},
    [PID_FREQ] = {"sys-pid-sampling-freq", HZ(10, 10), PID_PROFILING, .keys = "pid_sampling_interval"},
    [CPU_PROFILING] = {"sys-cpu-profiling", OFF_OR_ON, .help = "Hot functions and counters of the device's CPUs",
                       .keys = "cpu_profiling|tsCpuProfiling|aiCtrlCpuProfiling"},
    [CPU_FREQ] = {"sys-cpu-freq", HZ(50, 50), CPU_PROFILING, .keys = "cpu_sampling_interval"},
    [IO_PROFILING] = {"sys-io-profiling", OFF_OR_ON, .help = "NIC and RoCE traffic",
                      .chip_needs = HAS_NIC, .keys = "io_profiling|nicProfiling|roceProfiling"},
    [IO_FREQ] = {"sys-io-sampling-freq", HZ(100, 100), IO_PROFILING,
                 .keys = "io_sampling_interval|nicInterval|roceInterval"},
    [INTERCONNECTION] = {"sys-interconnection-profiling", OFF_OR_ON, .help = "PCIe and HCCS traffic",
                         .chip_needs = HAS_INTERCONNECT,
                         .keys = "interconnection_profiling|pcieProfiling|hccsProfiling"},
    [INTERCONNECTION_FREQ] = {"sys-interconnection-freq", HZ(50, 50), INTERCONNECTION,
                              .keys = "interconnection_sampling_interval|pcieInterval|hccsInterval"},
    [DVPP_PROFILING] = {"dvpp-profiling", OFF_OR_ON, .help = "Use of the video and image engines",
                        .keys = "dvpp_profiling"},
    [DVPP_FREQ] = {"dvpp-freq", HZ(50, 100), DVPP_PROFILING, .keys = "dvpp_sampling_interval"},
    [SYS_LP] = {"sys-lp", ON_OR_OFF, .help = "Low-power data, on 950 (default: on)",
                .chip_needs = HAS_LOW_POWER, .keys = "sysLp"},
    [SYS_LP_FREQ] = {"sys-lp-freq", HZ(100, 100), SYS_LP, HAS_LOW_POWER},

    [HOST_SYS] = {"host-sys", "cpu|mem|disk|network|osrt", TAKES_LIST,
                  .help = "One process's use of the host: any of these, parted by commas"},
    [HOST_SYS_PID] = {"host-sys-pid", "PID", TAKES_NUMBER, 0, 1, INT32_MAX,
                      "That process (default: the application)", HOST_SYS},
    [HOST_USAGE] = {"host-sys-usage", "cpu|mem", TAKES_LIST, .help = "The whole host's use, and each process's"},
    [HOST_FREQ] = {"host-sys-usage-freq", HZ(50, 50), .keys = "hostProfilingSamplingInterval"},

    [STORAGE_LIMIT] = {"storage-limit", "SIZE", TAKES_NUMBER, 0, 200, UINT32_MAX,
                       "Raw data to keep, 200MB to 4294967295MB (default: 90% of the free space)", .unit = "MB"},
};
/* clang-format on */
