/* tscpu.data: samples of the scheduler CPU's counters. The firmware's source is not public: these follow
 * Ascend/msprof's readers. */
#pragma once

#include "format/host_records.h"

#define SCHEDULER_SAMPLE_MAGIC 0xABABABABU

enum { CPU_CYCLES_EVENT = 0x11, HIGHEST_CPU_EVENT = 0xEC };

struct PACKED event_count {
    uint64_t event, count;
};

struct PACKED scheduler_sample_64 {
    uint32_t magic, unused0;
    uint64_t stack[20];
    uint32_t unused1[2];
    uint64_t pc, time;
    struct event_count counts[7];
};

/* From a 32-bit scheduler. */
struct PACKED scheduler_sample_32 {
    uint32_t magic, unused0;
    uint32_t stack[20];
    uint32_t unused1, pc;
    uint64_t time;
    struct event_count counts[5];
};

static_assert(sizeof(struct scheduler_sample_64) == 304, "tscpu");
static_assert(sizeof(struct scheduler_sample_32) == 184, "tscpu");
