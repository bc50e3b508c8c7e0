/* What the AI Cores and the memory system count apart from the task log: samples of the cores' counters, and
 * each task's L2 cache and TLB events. The layouts follow Ascend/msprof's readers. */
#pragma once

#include "format/host_records.h"

/* A sample is this head, the chip's counters as uint64_t, and the tail. Counts are since the last sample. */
struct PACKED core_sample_head {
    uint8_t mode; /* Never 0: zeros pad a buffer. */
    uint8_t unused[7];
};

struct PACKED core_sample_tail {
    uint64_t cycles;
    uint64_t time; /* The device's monotonic ns, or on the 950 counts of its clock. */
    uint8_t counters, core;
    uint8_t unused[6];
};

static inline uint32_t core_sample_tail_at(uint32_t counters)
{
    return sizeof(struct core_sample_head) + counters * sizeof(uint64_t);
}

static inline uint32_t core_sample_size(uint32_t counters)
{
    return core_sample_tail_at(counters) + sizeof(struct core_sample_tail);
}

enum { CACHE_COUNTERS = 8 };

/* l2_cache.data */
struct PACKED l2_record {
    uint16_t task_type, stream, task, unused;
    uint64_t counters[CACHE_COUNTERS];
};

enum soc_unit { SOC_L2 = 1, SOC_TLB = 2, SOC_PAGE_FAULTS = 4 };

/* socpmu.data */
struct PACKED soc_pmu_record {
    union {
        struct PACKED {
            uint8_t unused[8];
            uint16_t task_type, stream, task, unit;
        } narrow;
        struct PACKED { /* Where task ids have 32 bits. */
            uint8_t unused[6];
            uint16_t unit, task_type, stream;
            uint32_t task;
        } wide;
    };
    uint64_t counters[CACHE_COUNTERS];
};

static_assert(sizeof(struct l2_record) == 72, "l2_cache");
static_assert(sizeof(struct soc_pmu_record) == 80, "socpmu");
