#include "format/chip.h"

#include "format/cache_rates.h"
#include "format/metrics.h"

#include <string.h>

/* clang-format off */
#define COMMON_GROUPS \
    {"ArithmeticUtilization", 7, {0x49, 0x4a, 0x4b, 0x4c, 0x4d, 0x4e, 0x4f}}, \
    {"PipeUtilization", 8, {0x8, 0xa, 0x9, 0xb, 0xc, 0xd, 0x54, 0x55}}, \
    {"Memory", 8, {0x15, 0x16, 0x31, 0x32, 0xf, 0x10, 0x12, 0x13}}, \
    {"MemoryL0", 8, {0x1b, 0x1c, 0x21, 0x22, 0x27, 0x28, 0x29, 0x2a}}, \
    {"ResourceConflictRatio", 3, {0x64, 0x65, 0x66}}
#define MEMORY_UB {"MemoryUB", 8, {0x10, 0x13, 0x37, 0x38, 0x3d, 0x3e, 0x43, 0x44}}
#define L2_CACHE {"L2Cache", 6, {0x500, 0x502, 0x504, 0x506, 0x508, 0x50a}}
/* clang-format on */

static const struct event_group groups_910b[] = {
    COMMON_GROUPS,
    MEMORY_UB,
    L2_CACHE,
    {"PipeUtilizationExct", 8, {0x416, 0x417, 0x9, 0x302, 0xc, 0x303, 0x54, 0x55}},
    {"MemoryAccess", 8, {0x32, 0x3d, 0x3e, 0x206, 0x20c, 0x50c, 0x50d, 0x50e}},
    {0},
};

static const struct event_group groups_310b[] = {
    COMMON_GROUPS,
    L2_CACHE,
    {"MemoryUB", 7, {0x37, 0x38, 0x1a5, 0x1a6, 0x17f, 0x180, 0x191}},
    {"PipelineExecuteUtilization", 8, {0x12c, 0x49, 0x4a, 0x9, 0x302, 0xc, 0xd, 0x303}},
    {0},
};

static const struct event_group groups_hwts[] = {COMMON_GROUPS, MEMORY_UB, {0}};

static const struct event_group groups_950[] = {
    {"ArithmeticUtilization", 2, {0x323, 0x324}},
    {"PipeUtilization", 9, {0x501, 0x301, 0x1, 0x701, 0x202, 0x203, 0x34, 0x35, 0x714}},
    {"Memory", 8, {0x422, 0x423, 0x56f, 0x571, 0x570, 0x572, 0x707, 0x709}},
    {"MemoryL0", 7, {0x304, 0x703, 0x306, 0x705, 0x712, 0x30a, 0x308}},
    {"ResourceConflictRatio", 4, {0x540, 0x556, 0x502, 0x528}},
    {"MemoryUB", 7, {0x3, 0x5, 0x70c, 0x206, 0x204, 0x571, 0x572}},
    {"L2Cache", 6, {0x424, 0x425, 0x426, 0x42a, 0x42b, 0x42c}},
    {0},
};

static const char *const blank_310b[] = {
    "vec_time",
    "vec_ratio",
    "vec_fp32_ratio",
    "vec_fp16_ratio",
    "vec_int32_ratio",
    "vec_misc_ratio",
    "vec_bankgroup_cflt_ratio",
    "vec_bank_cflt_ratio",
    "vec_resc_cflt_ratio",
    "ub_read_bw",
    "ub_write_bw",
    "l0c_write_bw",
    NULL,
};

/* clang-format off */
#define BEFORE_STARS \
    .sampled_metrics = sampled_metrics, \
    .counters = 8, .groups = groups_hwts, .default_group = "PipeUtilization", .style = STYLE_OLDER, \
    .task_log_channel = 45, .task_pmu_channel = 43
#define LIKE_310P .llc_slices = 4, .wide_ddr = true, .l2_rates = &l2_rates_310p, BEFORE_STARS, .counter_khz = 38400, .dialect = DIALECT_HWTS, .metrics = metrics_310p
#define LIKE_310B \
    .llc_slices = 1, \
    .sampled_metrics = sampled_metrics_310b, .l2_rates = &l2_rates_910b, \
    .counter_khz = 48000, .counters = 8, .groups = groups_310b, .default_group = "PipelineExecuteUtilization", \
    .metrics = metrics_310b, .style = STYLE_OLDER, .task_log_channel = 50, .task_pmu_channel = 53
#define LIKE_950 \
    .llc_slices = 4, \
    .sampled_metrics = sampled_metrics_950, .last_cube_core = 35, .l2_rates = &l2_rates_950, \
    .counter_khz = 1000000, .dialect = DIALECT_WIDE_STARS, .counters = 10, .split_cores = true, \
    .groups = groups_950, .default_group = "PipeUtilization", .metrics = metrics_950, \
    .task_log_channel = 50, .task_pmu_channel = 53, .core_clock_stream = "lpmFreqConv", .aicpu_with_task_time = true
/* clang-format on */

/* The vendor has no product name for some platforms, and its database calls them UNKNOWN. */
static const struct chip chips[] = {
    {
        .platform = 0,
        .product = "Ascend310",
        BEFORE_STARS,
        .counter_khz = 19200,
        .dialect = DIALECT_TIMELINE,
        .lacks_flips = true,
        .metrics = metrics_310,
    },
    {
        .platform = 1,
        .product = "Ascend910A",
        .llc_slices = 4,
        .wide_ddr = true,
        .l2_rates = &l2_rates_910,
        BEFORE_STARS,
        .counter_khz = 100000,
        .dialect = DIALECT_HWTS,
        .firmware_logs = FIRMWARE_LOGS_AI_CPU,
        .untyped_tasks = true,
        .metrics = metrics_910,
    },
    {.platform = 2, .product = "UNKNOWN", .lacks_flips = true, LIKE_310P},
    {.platform = 3, .product = "UNKNOWN", LIKE_310P},
    {
        .platform = 4,
        .product = "Ascend310P",
        .firmware_logs = FIRMWARE_LOGS_SCHEDULING,
        LIKE_310P,
        .core_clock_stream = "lpmFreqConv",
    },
    {
        .platform = 5,
        .product = "Ascend910B",
        .llc_slices = 2,
        .pcie_accumulates = true,
        .counter_khz = 50000,
        .counters = 8,
        .split_cores = true,
        .sampled_metrics = sampled_metrics,
        .last_cube_core = 24,
        .l2_rates = &l2_rates_910b,
        .groups = groups_910b,
        .default_group = "PipeUtilization",
        .metrics = metrics_910b,
        .task_log_channel = 50,
        .task_pmu_channel = 53,
        .core_clock_stream = "lpmInfoConv",
        .aicpu_with_task_time = true,
    },
    {
        .platform = 7,
        .product = "Ascend310B",
        LIKE_310B,
        .blank_metrics = blank_310b,
        .core_clock_stream = "lpmFreqConv",
    },
    {.platform = 8, .product = "UNKNOWN", LIKE_310B, .blank_metrics = blank_310b},
    {.platform = 11, .product = "UNKNOWN", .lacks_flips = true, LIKE_310B, .blank_metrics = blank_310b},
    {
        .platform = 15,
        .product = "Ascend950",
        LIKE_950,
    },
    {.platform = 16, .product = "UNKNOWN", LIKE_950},
};

const struct chip *chip_find(int platform)
{
    for (size_t i = 0; i < sizeof chips / sizeof *chips; i++)
        if (chips[i].platform == platform)
            return &chips[i];
    return NULL;
}

const struct event_group *chip_group(const struct chip *chip, const char *name)
{
    for (const struct event_group *group = chip->groups; group->name; group++)
        if (strcmp(group->name, name) == 0)
            return group;
    return NULL;
}

const struct event_group *chip_cube_group(const struct chip *chip, const struct event_group *group)
{
    const struct event_group *extended = chip_group(chip, "PipeUtilizationExct");
    return extended && strcmp(group->name, "PipeUtilization") == 0 ? extended : group;
}
