/* The formulas of the 950's metric groups, in the order of their columns. */
#include "format/metric_rows.h"

/* clang-format off */
#define BUSY_PIPES \
    PIPE("vec", VECTOR_ONLY, {0x501, 1}), \
    PIPE("mac", CUBE_ONLY, {0x301, 1}), \
    PIPE("scalar", ANY, {0x1, 1}), \
    PIPE("mte1", CUBE_ONLY, {0x701, 1}), \
    PIPE("mte2", ANY, {0x202, 1}), \
    PIPE("mte3", ANY, {0x203, 1})
#define FIXPIPE PIPE("fixpipe", CUBE_ONLY, {0x714, 1})
#define ICACHE {"icache_miss_rate", FORMULA_QUOTIENT, ANY, {{0x35, 1}, {0x34, 1}}}

static const struct metric pipes[] = {BUSY_PIPES, FIXPIPE, ICACHE, {0}};
static const struct metric sampled_pipes[] = {BUSY_PIPES, ICACHE, FIXPIPE, {0}};

static const struct metric arithmetic[] = {
    RATIO("mac_fp16_ratio", CUBE_ONLY, {0x323, 1}),
    RATIO("mac_int8_ratio", CUBE_ONLY, {0x324, 1}),
    COUNT("cube_fops", CUBE_ONLY, {0x323, 8192}, {0x324, 16384}),
    {0},
};

#define L1_AND_MAIN \
    BANDWIDTH("l1_read_bw", CUBE_ONLY, {0x707, 4096}), \
    BANDWIDTH("l1_write_bw", CUBE_ONLY, {0x709, 2048}), \
    BANDWIDTH("main_mem_read_bw", ANY, {0x422, 64}), \
    BANDWIDTH("main_mem_write_bw", ANY, {0x423, 64})

static const struct metric memory[] = {
    BANDWIDTH("ub_read_bw", VECTOR_ONLY, {0x56f, 1024}, {0x571, 256}),
    BANDWIDTH("ub_write_bw", VECTOR_ONLY, {0x570, 1024}),
    L1_AND_MAIN,
    {0},
};

static const struct metric sampled_memory[] = {
    BANDWIDTH("ub_read_bw", ANY, {0x56f, 1024}, {0x571, 1024}),
    BANDWIDTH("ub_write_bw", ANY, {0x570, 1024}, {0x572, 1024}),
    L1_AND_MAIN,
    {0},
};

static const struct metric l0[] = {
    BANDWIDTH("l0a_read_bw", CUBE_ONLY, {0x304, 4096}),
    BANDWIDTH("l0a_write_bw", CUBE_ONLY, {0x703, 4096}),
    BANDWIDTH("l0b_read_bw", CUBE_ONLY, {0x306, 2048}),
    BANDWIDTH("l0b_write_bw", CUBE_ONLY, {0x705, 2048}),
    BANDWIDTH("l0c_read_bw", VECTOR_ONLY, {0x712, 2048}),
    BANDWIDTH("l0c_read_bw_cube", CUBE_ONLY, {0x30a, 2048}),
    BANDWIDTH("l0c_write_bw_cube", CUBE_ONLY, {0x308, 2048}),
    {0},
};

#define UB_FIXPIPE BANDWIDTH("fixp2ub_write_bw", ANY, {0x70c, 2048})
#define UB_UNITS(vector_write_bits) \
    BANDWIDTH("ub_read_bw_vector", VECTOR_ONLY, {0x571, 256}), \
    BANDWIDTH("ub_write_bw_vector", VECTOR_ONLY, {0x572, vector_write_bits}), \
    BANDWIDTH("ub_read_bw_scalar", ANY, {0x3, 128}), \
    BANDWIDTH("ub_write_bw_scalar", ANY, {0x5, 128})

static const struct metric ub[] = {UB_UNITS(256), UB_FIXPIPE, {0}};
static const struct metric sampled_ub[] = {
    UB_FIXPIPE,
    BANDWIDTH("ub_write_bw_mte", ANY, {0x206, 128}),
    BANDWIDTH("ub_read_bw_mte", ANY, {0x204, 128}),
    UB_UNITS(128),
    {0},
};

static const struct metric conflicts[] = {
    RATIO("vec_bank_cflt_ratio", VECTOR_ONLY, {0x540, 1}, {0x556, 1}),
    {"vec_resc_cflt_ratio", FORMULA_QUOTIENT, VECTOR_ONLY, {{0x528, 1}, {0x502, 1}}},
    {0},
};

static const struct metric l2_cache[] = {
    COUNT("read_local_l2_hit", ANY, {0x424, 1}),
    COUNT("read_local_l2_miss", ANY, {0x425, 1}),
    COUNT("read_local_l2_victim", ANY, {0x426, 1}),
    COUNT("write_local_l2_hit", ANY, {0x42a, 1}),
    COUNT("write_local_l2_miss", ANY, {0x42b, 1}),
    COUNT("write_local_l2_victim", ANY, {0x42c, 1}),
    {0},
};

const struct metric_group metrics_950[] = {
    {"PipeUtilization", pipes}, {"ArithmeticUtilization", arithmetic}, {"Memory", memory}, {"MemoryL0", l0},
    {"MemoryUB", ub}, {"ResourceConflictRatio", conflicts}, {"L2Cache", l2_cache}, {0},
};

const struct metric_group sampled_metrics_950[] = {
    {"PipeUtilization", sampled_pipes}, {"Memory", sampled_memory}, {"MemoryUB", sampled_ub}, {0},
};
/* clang-format on */
