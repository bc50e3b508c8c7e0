#include "format/chip_sources.h"

/* clang-format off */
#define SERVER (HAS_L2_CACHE | HAS_HBM | HAS_LLC | HAS_INTERCONNECT)
#define NETWORK (HAS_NIC | HAS_ROCE)
#define STARS (HAS_BLOCK_LOG | HAS_DVPP | HAS_DVPP_ENGINES)
#define L2_OF_910B {"", 8, {0xf6, 0xfb, 0xfc, 0xbf, 0x90, 0x91, 0x9c, 0x9d}}

static const struct chip_sources rows[] = {
    {0, "310", HAS_DDR | HAS_NIC | HAS_DVPP, 64, 20, 0x6E, {0}},
    {1, "910", SERVER | NETWORK | HAS_DDR | HAS_DVPP, 64, 20, 0x6E,
     {"", 8, {0x5b, 0x59, 0x5c, 0x7d, 0x7e, 0x71, 0x79, 0x7c}}},
    {4, "310P", SERVER | HAS_DDR | HAS_DVPP_ENGINES | HAS_AICPU_AT_LEVEL_1, 64, 20, 0x6E,
     {"", 8, {0x78, 0x79, 0x77, 0x71, 0x6a, 0x6c, 0x74, 0x62}}},
    {5, "A2/A3", SERVER | NETWORK | STARS | HAS_SOC_PMU | HAS_TASK_LEVEL_3 | HAS_INSTRUCTION_SAMPLES,
     64, 20, UINT16_MAX, L2_OF_910B},
    {7, "310B", STARS | HAS_L2_CACHE | HAS_DDR | HAS_LLC | HAS_NIC, 64, 20, UINT16_MAX, L2_OF_910B},
    {15, "950", SERVER | NETWORK | STARS | HAS_SOC_PMU | HAS_TASK_LEVEL_3 | HAS_SHRUNK_BLOCK_LOG | HAS_UNIFIED_BUS |
                HAS_INSTRUCTION_TRACE | HAS_LOW_POWER | HAS_CCU | HAS_FAST_SAMPLING,
     32, 0, UINT16_MAX, {"", 6, {0x0, 0x81, 0x82, 0x83, 0x74, 0x75}}},
};
/* clang-format on */

const struct chip_sources *chip_sources(const struct chip *chip)
{
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (rows[i].platform == chip->platform)
            return &rows[i];
    return NULL;
}
