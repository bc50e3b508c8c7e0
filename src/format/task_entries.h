/* The records of tasks and of their counters in one form for all chips, and the STARS dialects' decoders. */
#pragma once

#include "format/metrics.h"
#include "format/serial_records.h"

#include <string.h>

enum { NO_CONTEXT = UINT16_MAX };

/* The device_type of a task whose record names none that we know. */
enum { TYPE_UNKNOWN = 63 };

/* A record of the task log. */
struct log_entry {
    enum { LOG_START, LOG_END, LOG_IGNORED, LOG_UNKNOWN } what;
    uint64_t time; /* A count of the device clock. */
    struct task_ids ids;
    uint16_t context; /* Or NO_CONTEXT. */
    uint8_t type;     /* The task's device_type, or for LOG_UNKNOWN the record's type. */
};

/* A record of counters. */
struct counter_entry {
    enum { COUNTED_TASK, COUNTED_BLOCK, COUNTED_SECOND_CORE, COUNTED_UNKNOWN } what;
    struct task_ids ids;
    uint16_t context;    /* Or NO_CONTEXT. */
    enum core_kind core; /* On which the task, or the block, ran. */
    uint8_t core_id;     /* Of a block, in a dialect that keeps blocks. */
    bool overflow;
    uint64_t start, end; /* Counts of the device clock, in a dialect that has them. */
    uint64_t cycles, counters[MAX_COUNTERS];
};

static inline void stars_log_entry(const void *data, bool expanded, struct log_entry *entry)
{
    const struct stars_log_record *record = data;
    unsigned func = record->head.func;
    bool is_context = func == STARS_CONTEXT_START || func == STARS_CONTEXT_END;
    if (!is_context && func > STARS_TASK_END) {
        *entry = (struct log_entry){LOG_UNKNOWN, .type = func};
        return;
    }
    *entry = (struct log_entry){
        .what = func == STARS_TASK_END || func == STARS_CONTEXT_END ? LOG_END : LOG_START,
        .time = record->time,
        .ids = stars_head_ids(&record->head, expanded),
        .context = is_context ? record->context : NO_CONTEXT,
        .type = is_context ? record->subtype : record->head.sqe_type,
    };
}

static inline enum core_kind stars_main_core(const struct chip *chip, const struct stars_pmu_record *record)
{
    bool is_cube = record->ffts_type == FFTS_CUBE ||
                   (record->ffts_type == FFTS_PLUS &&
                    (record->subtype == SUBTYPE_AIC || record->subtype == SUBTYPE_MIX_AIC));
    return is_cube || !chip->split_cores ? CORE_CUBE : CORE_VECTOR;
}

static inline void stars_counter_entry(const void *data, const struct chip *chip, bool expanded,
                                       struct counter_entry *entry)
{
    const struct stars_pmu_record *record = data;
    bool is_block = record->head.func == STARS_BLOCK_PMU;
    *entry = (struct counter_entry){
        .what = is_block                              ? COUNTED_BLOCK
                : record->head.func == STARS_TASK_PMU ? COUNTED_TASK
                                                      : COUNTED_UNKNOWN,
        .ids = stars_head_ids(&record->head, expanded),
        .context = record->ffts_type == FFTS_PLUS ? record->context : NO_CONTEXT,
        .core = !is_block           ? stars_main_core(chip, record)
                : record->on_vector ? CORE_VECTOR
                                    : CORE_CUBE,
        .overflow = record->overflow,
        .start = record->start,
        .end = record->end,
        .cycles = record->cycles,
    };
    memcpy(entry->counters, record->counters, sizeof record->counters);
}

/* In the numbering of enum sqe_type, so that nothing else need know this one. */
static inline uint8_t serial_common_type(unsigned type)
{
    switch (type) {
    case SERIAL_SQE_AIV:
        return SQE_AIV;
    case SERIAL_SQE_AI_CPU:
        return SQE_AI_CPU;
    case SERIAL_SQE_FUSION:
        return SQE_FUSION;
    case SERIAL_SQE_HOST_CPU:
        return SQE_HOST_AI_CPU;
    default:
        return type;
    }
}

static inline void serial_log_entry(const void *data, struct log_entry *entry)
{
    const struct serial_log_record *record = data;
    unsigned func = record->head.func;
    if (func == SERIAL_PART_START || func == SERIAL_PART_END)
        *entry = (struct log_entry){.what = LOG_IGNORED};
    else if (func > STARS_TASK_END)
        *entry = (struct log_entry){LOG_UNKNOWN, .type = func};
    else
        *entry = (struct log_entry){.what = func == STARS_TASK_END ? LOG_END : LOG_START,
                                    .time = record->time,
                                    .ids.task = record->head.task,
                                    .context = NO_CONTEXT,
                                    .type = serial_common_type(record->head.sqe_type)};
}

/* The stream is left 0. */
static inline void serial_counter_entry(const void *data, struct counter_entry *entry)
{
    const struct serial_pmu_record *record = data;
    *entry = (struct counter_entry){
        .what = record->head.func == STARS_BLOCK_PMU   ? COUNTED_BLOCK
                : record->head.func != SERIAL_TASK_PMU ? COUNTED_UNKNOWN
                : record->is_main                      ? COUNTED_TASK
                                                       : COUNTED_SECOND_CORE,
        .ids.task = record->head.task,
        .context = NO_CONTEXT,
        .core = record->on_vector ? CORE_VECTOR : CORE_CUBE,
        .core_id = record->core,
        .overflow = record->overflow,
        .start = record->start,
        .end = record->end,
        .cycles = record->cycles,
    };
    memcpy(entry->counters, record->counters, sizeof record->counters);
}
