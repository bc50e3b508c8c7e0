/* The formulas of each chip's metric groups, in the order of their columns. */
#include "format/metric_rows.h"

/* clang-format off */
#define ICACHE_MISS_RATE {"icache_miss_rate", FORMULA_QUOTIENT, ANY, {{0x55, 1}, {0x54, 1}}}

static const struct metric pipes[] = {
    PIPE("vec", VECTOR_ONLY, {0x8, 1}),
    PIPE("mac", CUBE_ONLY, {0xa, 1}),
    PIPE("scalar", ANY, {0x9, 1}),
    PIPE("mte1", CUBE_ONLY, {0xb, 1}),
    PIPE("mte2", ANY, {0xc, 1}),
    PIPE("mte3", ANY, {0xd, 1}),
    ICACHE_MISS_RATE,
    {0},
};

static const struct metric cube_pipes[] = {
    PIPE("mac", CUBE_ONLY, {0x416, 1}, {0x417, 1}),
    PIPE("scalar", ANY, {0x9, 1}),
    PIPE("mte1", CUBE_ONLY, {0x302, 1}),
    PIPE("mte2", ANY, {0xc, 1}),
    PIPE("fixpipe", CUBE_ONLY, {0x303, 1}),
    ICACHE_MISS_RATE,
    {0},
};

static const struct metric executing_pipes[] = {
    PIPE("vec_exe", ANY, {0x12c, 1}),
    PIPE("mac_exe", ANY, {0x49, 1}, {0x4a, 1}),
    PIPE("scalar_exe", ANY, {0x9, 1}),
    PIPE("mte1_exe", ANY, {0x302, 1}),
    PIPE("mte2_exe", ANY, {0xc, 1}),
    PIPE("mte3_exe", ANY, {0xd, 1}),
    PIPE("fixpipe_exe", ANY, {0x303, 1}),
    {0},
};

#define ARITHMETIC(fp32_lanes, int32_lanes, misc_lanes) \
    RATIO("mac_fp16_ratio", CUBE_ONLY, {0x49, 1}), \
    RATIO("mac_int8_ratio", CUBE_ONLY, {0x4a, 1}), \
    RATIO("vec_fp32_ratio", VECTOR_ONLY, {0x4b, 1}), \
    RATIO("vec_fp16_ratio", VECTOR_ONLY, {0x4c, 1}, {0x4d, 1}), \
    RATIO("vec_int32_ratio", VECTOR_ONLY, {0x4e, 1}), \
    RATIO("vec_misc_ratio", VECTOR_ONLY, {0x4f, 1}), \
    COUNT("cube_fops", CUBE_ONLY, {0x49, 8192}, {0x4a, 16384}), \
    COUNT("vector_fops", VECTOR_ONLY, {0x4c, 128}, {0x4d, 64}, {0x4b, fp32_lanes}, {0x4e, int32_lanes}, \
          {0x4f, misc_lanes})

static const struct metric arithmetic[] = {ARITHMETIC(64, 64, 32), {0}};
static const struct metric arithmetic_310[] = {ARITHMETIC(32, 64, 32), {0}};
static const struct metric arithmetic_310p[] = {ARITHMETIC(64, 16, 16), {0}};

#define UB_AND_L1(l1_write_bits) \
    BANDWIDTH("ub_read_bw", VECTOR_ONLY, {0x15, 1024}), \
    BANDWIDTH("ub_write_bw", VECTOR_ONLY, {0x16, 1024}), \
    BANDWIDTH("l1_read_bw", CUBE_ONLY, {0x31, 4096}), \
    BANDWIDTH("l1_write_bw", CUBE_ONLY, {0x32, l1_write_bits})
#define MAIN_MEMORY \
    BANDWIDTH("main_mem_read_bw", ANY, {0x12, 64}), \
    BANDWIDTH("main_mem_write_bw", ANY, {0x13, 64})
#define L2 \
    BANDWIDTH("l2_read_bw", ANY, {0xf, 2048}), \
    BANDWIDTH("l2_write_bw", ANY, {0x10, 2048})

static const struct metric memory_910b[] = {UB_AND_L1(1024), MAIN_MEMORY, L2, {0}};
static const struct metric memory_310b[] = {UB_AND_L1(2048), MAIN_MEMORY, {0}};

static const struct metric l0_910b[] = {L0(4096, 8192), {0}};
static const struct metric l0_310b[] = {L0(2048, 2048), {0}};

#define UB_SCALAR \
    BANDWIDTH("ub_read_bw_scalar", ANY, {0x37, 128}), \
    BANDWIDTH("ub_write_bw_scalar", ANY, {0x38, 128})

static const struct metric ub_910b[] = {
    BANDWIDTH("ub_read_bw_vector", VECTOR_ONLY, {0x43, 256}),
    BANDWIDTH("ub_write_bw_vector", VECTOR_ONLY, {0x44, 256}),
    UB_SCALAR,
    {0},
};

static const struct metric ub_310b[] = {
    BANDWIDTH("ub_read_bw_vector", ANY, {0x17f, 256}, {0x180, 256}),
    BANDWIDTH("ub_write_bw_vector", ANY, {0x191, 256}),
    UB_SCALAR,
    {0},
};

#define JOINT(name, event, bits) {name, FORMULA_JOINT_BANDWIDTH, ANY, {{event, bits}}}

static const struct metric memory_310[] = {
    JOINT("ub_read_bw", 0x15, 1024), JOINT("ub_write_bw", 0x16, 1024),
    JOINT("l1_read_bw", 0x31, 4096), JOINT("l1_write_bw", 0x32, 1024),
    JOINT("l2_read_bw", 0xf, 2048), JOINT("l2_write_bw", 0x10, 2048),
    JOINT("main_mem_read_bw", 0x12, 2048), JOINT("main_mem_write_bw", 0x13, 2048),
    {0},
};

static const struct metric l0_310[] = {
    JOINT("l0a_read_bw", 0x1b, 4096), JOINT("l0a_write_bw", 0x1c, 4096),
    JOINT("l0b_read_bw", 0x21, 4096), JOINT("l0b_write_bw", 0x22, 2048),
    JOINT("l0c_read_bw", 0x27, 2048), JOINT("l0c_write_bw", 0x29, 2048),
    JOINT("l0c_read_bw_cube", 0x28, 8192), JOINT("l0c_write_bw_cube", 0x2a, 8192),
    {0},
};

static const struct metric ub_310[] = {
    JOINT("ub_read_bw_mte", 0x3d, 1024), JOINT("ub_write_bw_mte", 0x3e, 1024),
    JOINT("ub_read_bw_vector", 0x43, 4096), JOINT("ub_write_bw_vector", 0x44, 2048),
    JOINT("ub_read_bw_scalar", 0x37, 8192), JOINT("ub_write_bw_scalar", 0x38, 8192),
    {0},
};

static const struct metric conflicts[] = {
    RATIO("vec_bankgroup_cflt_ratio", VECTOR_ONLY, {0x64, 1}),
    RATIO("vec_bank_cflt_ratio", VECTOR_ONLY, {0x65, 1}),
    RATIO("vec_resc_cflt_ratio", VECTOR_ONLY, {0x66, 1}),
    {0},
};

static const struct metric l2_cache[] = {
    COUNT("write_cache_hit", ANY, {0x500, 1}),
    COUNT("write_cache_miss_allocate", ANY, {0x502, 1}),
    COUNT("r0_read_cache_hit", ANY, {0x504, 1}),
    COUNT("r0_read_cache_miss_allocate", ANY, {0x506, 1}),
    COUNT("r1_read_cache_hit", ANY, {0x508, 1}),
    COUNT("r1_read_cache_miss_allocate", ANY, {0x50a, 1}),
    {0},
};

static const struct metric memory_access[] = {MEMORY_ACCESS("GM", "L0C", "L1", "UB"), {0}};

#define SHARED_GROUPS \
    {"PipeUtilization", pipes}, {"ArithmeticUtilization", arithmetic}, \
    {"ResourceConflictRatio", conflicts}, {"L2Cache", l2_cache}

const struct metric_group metrics_910b[] = {
    SHARED_GROUPS, {"PipeUtilizationExct", cube_pipes}, {"MemoryAccess", memory_access},
    {"Memory", memory_910b}, {"MemoryL0", l0_910b}, {"MemoryUB", ub_910b}, {0},
};

#define OLDER_GROUPS {"PipeUtilization", pipes}, {"ResourceConflictRatio", conflicts}
#define HWTS_MEMORY {"Memory", memory_310b}, {"MemoryL0", l0_310b}, {"MemoryUB", ub_910b}

const struct metric_group metrics_310[] = {
    OLDER_GROUPS, {"ArithmeticUtilization", arithmetic_310},
    {"Memory", memory_310}, {"MemoryL0", l0_310}, {"MemoryUB", ub_310}, {0},
};

const struct metric_group metrics_910[] = {OLDER_GROUPS, HWTS_MEMORY, {"ArithmeticUtilization", arithmetic}, {0}};

const struct metric_group metrics_310p[] = {
    OLDER_GROUPS, HWTS_MEMORY, {"ArithmeticUtilization", arithmetic_310p}, {0},
};

const struct metric_group metrics_310b[] = {
    SHARED_GROUPS, {"PipelineExecuteUtilization", executing_pipes},
    {"Memory", memory_310b}, {"MemoryL0", l0_310b}, {"MemoryUB", ub_310b}, {0},
};
/* clang-format on */
