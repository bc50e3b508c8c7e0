/* The part of a chip's row that says what can be collected from it, and how its channels are set up.
 * Follows profimpl/platform and the jobs of hicann/runtime's collector. */
#pragma once

#include "format/chip.h"

enum chip_source {
    HAS_L2_CACHE = 1 << 0,
    HAS_SOC_PMU = 1 << 1,
    HAS_BLOCK_LOG = 1 << 2,
    HAS_SHRUNK_BLOCK_LOG = 1 << 3, /* Of a task's first and last block only. */
    HAS_TASK_LEVEL_3 = 1 << 4,
    HAS_HBM = 1 << 5,
    HAS_DDR = 1 << 6,
    HAS_LLC = 1 << 7, /* Through the driver. The 310 has it only through perf on the device. */
    HAS_NIC = 1 << 8,
    HAS_ROCE = 1 << 9,
    HAS_INTERCONNECT = 1 << 10, /* PCIe and HCCS. */
    HAS_UNIFIED_BUS = 1 << 11,
    HAS_DVPP = 1 << 12,         /* One channel for all engines. */
    HAS_DVPP_ENGINES = 1 << 13, /* A channel for each engine. */
    HAS_INSTRUCTION_SAMPLES = 1 << 14,
    HAS_INSTRUCTION_TRACE = 1 << 15,
    HAS_LOW_POWER = 1 << 16,
    HAS_CCU = 1 << 17,
    HAS_FAST_SAMPLING = 1 << 18, /* Channel 52 takes periods in microseconds, and QoS settings. */
    HAS_AICPU_AT_LEVEL_1 = 1 << 19,
};

struct chip_sources {
    int platform;
    const char *name; /* As users call it. */
    uint32_t has;     /* enum chip_source */
    uint16_t task_record_size, ts_track_period_ms;
    uint16_t highest_event; /* For --aic-metrics=Custom. */
    struct event_group l2_events;
};

/* Null for a chip whose captures we read, but cannot make. */
const struct chip_sources *chip_sources(const struct chip *chip);

static inline bool chip_has_stars(const struct chip *chip)
{
    return chip->dialect == DIALECT_STARS || chip->dialect == DIALECT_WIDE_STARS;
}

static inline bool chip_has(const struct chip *chip, uint32_t any_of)
{
    return chip_sources(chip)->has & any_of;
}
