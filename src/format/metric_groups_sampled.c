/* Before the 950: the groups whose sampled reports have other columns or weights than those of tasks. */
#include "format/metric_rows.h"

/* clang-format off */
static const struct metric memory[] = {
    BANDWIDTH("ub_read_bw", ANY, {0x15, 1024}),
    BANDWIDTH("ub_write_bw", ANY, {0x16, 1024}),
    BANDWIDTH("l1_read_bw", ANY, {0x31, 4096}),
    BANDWIDTH("l1_write_bw", ANY, {0x32, 1024}),
    BANDWIDTH("l2_read_bw", ANY, {0xf, 2048}),
    BANDWIDTH("l2_write_bw", ANY, {0x10, 2048}),
    BANDWIDTH("main_mem_read_bw", ANY, {0x12, 64}),
    BANDWIDTH("main_mem_write_bw", ANY, {0x13, 64}),
    {0},
};

static const struct metric l0[] = {L0(4096, 8192), {0}};

#define UB(mte_read, mte_write, vector_write, ...) \
    BANDWIDTH("ub_read_bw_vector", ANY, __VA_ARGS__), \
    BANDWIDTH("ub_write_bw_vector", ANY, {vector_write, 128}), \
    BANDWIDTH("ub_read_bw_scalar", ANY, {0x37, 128}), \
    BANDWIDTH("ub_write_bw_scalar", ANY, {0x38, 128}), \
    BANDWIDTH("ub_read_bw_mte", ANY, {mte_read, 128}), \
    BANDWIDTH("ub_write_bw_mte", ANY, {mte_write, 128})

static const struct metric ub[] = {UB(0x3d, 0x3e, 0x44, {0x43, 256}), {0}};
static const struct metric ub_310b[] = {UB(0x1a5, 0x1a6, 0x191, {0x17f, 256}, {0x180, 256}), {0}};

static const struct metric memory_access[] = {MEMORY_ACCESS("gm", "l0c", "l1", "ub"), {0}};

const struct metric_group sampled_metrics[] = {
    {"Memory", memory}, {"MemoryL0", l0}, {"MemoryUB", ub}, {"MemoryAccess", memory_access}, {0},
};

const struct metric_group sampled_metrics_310b[] = {
    {"Memory", memory}, {"MemoryL0", l0}, {"MemoryUB", ub_310b}, {0},
};
/* clang-format on */
