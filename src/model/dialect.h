/* The ways in which chips write down their tasks and counters. A chip's row names its dialect, and the
 * pairing and the joins see only what a dialect decodes. */
#pragma once

#include "capture/reader.h"
#include "format/device_records.h"
#include "format/names.h"
#include "format/task_entries.h"
#include "model/profile.h"

struct task_end {
    int64_t time;
    uint32_t id;
    uint16_t stream, context;
};

/* The task log while it is read. */
struct task_log {
    struct device *device;
    VEC(struct task_end) ends;
    VEC(int64_t) gap_times;
    int64_t latest;
    uint64_t impossible, unknown[UINT8_MAX + 1];
};

void log_add(struct task_log *log, const struct log_entry *entry);
void log_gap(struct task_log *log);

/* Keeps a record that has no time. `blocks` is 0 where only the host gives them. */
void add_untimed(struct device *device, const struct counter_entry *entry, enum core_kind core,
                 uint16_t blocks);

/* Gives the runs device->untimed. Returns how many records are left over. */
struct by_stream;
uint64_t attach_untimed(const struct profile *profile, struct device *device, const struct by_stream *tasks);

#define LOST_TASKS "these tasks are missing from every report"
#define LOST_COUNTERS "these tasks have N/A for their metrics"

struct dialect {
    struct record_kind log, counters;
    void (*decode_log)(const struct device *device, const void *record, struct log_entry *entry);
    void (*decode_counters)(const struct device *device, const void *record, struct counter_entry *entry);

    /* The rest may be unset. */
    void (*read_log)(struct task_log *log);      /* In place of decode_log, for a log in several streams. */
    void (*read_points)(struct device *device);  /* Where the log holds the step points: those alone. */
    void (*read_untimed)(struct device *device); /* In place of decode_counters: fills device->untimed. */
    const struct named *type_names;              /* In place of sqe_type_names. */
    bool times_cores; /* A core's time is that of its record, and not worked out from cycles. */
    void (*keep_ignored)(struct device *device, const void *record);
    /* In place of adding blocks up for a mixed task's second core. */
    void (*keep_block)(struct device *device, const struct task *task, const struct counter_entry *entry);
};

extern const struct dialect stars_dialect, wide_stars_dialect, hwts_dialect, timeline_dialect;

const struct dialect *dialect_of(const struct chip *chip);
