/* The ways in which chips write down their tasks and counters. A chip's row names its dialect, and the
 * pairing and the joins see only what a dialect decodes. */
#pragma once

#include "capture/reader.h"
#include "format/device_records.h"
#include "model/profile.h"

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
    enum { COUNTED_TASK, COUNTED_BLOCK, COUNTED_UNKNOWN } what;
    struct task_ids ids;
    uint16_t context;    /* Or NO_CONTEXT. */
    enum core_kind core; /* On which the task, or the block, ran. */
    bool overflow;
    uint64_t start, end; /* Counts of the device clock, in a dialect that has them. */
    uint64_t cycles, counters[MAX_COUNTERS];
};

#define LOST_TASKS "these tasks are missing from every report"
#define LOST_COUNTERS "these tasks have N/A for their metrics"

struct dialect {
    struct record_kind log, counters;
    void (*decode_log)(const struct device *device, const void *record, struct log_entry *entry);
    void (*decode_counters)(const struct device *device, const void *record, struct counter_entry *entry);
};

extern const struct dialect stars_dialect;

const struct dialect *dialect_of(const struct chip *chip);
