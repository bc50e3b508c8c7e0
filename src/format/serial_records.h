/* The records of the 950's scheduler. A task has a serial number that is unique in its process, and no record
 * names its stream. The layouts follow Ascend/msprof's readers. */
#pragma once

#include "format/device_records.h"

enum serial_func {
    SERIAL_PART_START = 22, /* Of one part of a fused task. */
    SERIAL_PART_END = 23,
    SERIAL_LOW_POWER = 29,
    SERIAL_BLOCK_START = 36,
    SERIAL_BLOCK_END = 37,
    SERIAL_TASK_PMU = 42,
};

/* The types that are not numbered as in enum sqe_type. */
enum serial_sqe_type {
    SERIAL_SQE_AIV = 1,
    SERIAL_SQE_FUSION = 2,
    SERIAL_SQE_HOST_CPU = 4,
    SERIAL_SQE_AI_CPU = 5,
    SERIAL_SQE_NOTIFY_RECORD = 6,
    SERIAL_SQE_NOTIFY_WAIT = 7,
};

enum { SERIAL_MASK = 0x7FFFFFFF, SERIAL_COUNTERS = 10 };

struct PACKED serial_head {
    uint16_t func : 6; /* enum stars_func or enum serial_func */
    uint16_t rolling_count : 4;
    uint16_t sqe_type : 6;
    uint16_t magic;
    uint32_t task;
};

enum fused_unit { FUSED_CPU, FUSED_AI_CPU, FUSED_AI_CORE, FUSED_CCU_0, FUSED_CCU_1 };

/* stars_soc.data */
struct PACKED serial_log_record {
    struct serial_head head;
    uint64_t time;
    /* The next four are for the parts of a fused task. */
    uint16_t units : 5; /* Bits by enum fused_unit. */
    uint16_t mission : 4;
    uint16_t unused0 : 7;
    uint16_t accelerator;
    uint8_t unused1[12];
};

/* ffts_profile.data: a task's counters on one kind of core, or those of one block. */
struct PACKED serial_pmu_record {
    struct serial_head head;
    uint64_t cycles;
    uint8_t context_type;
    uint8_t is_main : 1; /* Else it is the second kind of core of a mixed task. */
    uint8_t is_mixed : 1;
    uint8_t overflow : 1;
    uint8_t unused0 : 5;
    uint16_t unused1;
    uint8_t on_vector : 1;
    uint8_t unused2 : 7;
    uint8_t core;
    uint16_t unused3, sub_block, block;
    uint32_t unused4;
    uint64_t counters[SERIAL_COUNTERS];
    uint64_t start, end;
};

/* stars_soc_profile.data. The head's SQE type is the die. */
struct PACKED low_power_record {
    struct serial_head head;
    uint64_t time, unused0;
    uint16_t unused1[11];
    uint16_t core_mhz;
    uint16_t unused2[8];
};

static_assert(sizeof(struct serial_log_record) == 32, "stars_soc");
static_assert(sizeof(struct serial_pmu_record) == 128, "ffts_profile");
static_assert(sizeof(struct low_power_record) == 64, "stars_soc_profile");
