/* The hardware task scheduler of the 910 and the 310P. Its firmware logs some tasks in ts_track instead. */
#include "format/hwts_entries.h"
#include "model/dialect.h"
#include "model/ts_track.h"

#define HWTS_KIND(name, type, effect) \
    { \
        name, sizeof(type), STARS_MAGIC, offsetof(struct hwts_head, magic), effect \
    }

static const struct record_kind vector_log = HWTS_KIND("hwts.aiv_data", struct hwts_record, LOST_TASKS);
static const struct record_kind vector_counters =
    HWTS_KIND("aiVectorCore.data", struct hwts_counter_record, LOST_COUNTERS);

struct continuity {
    uint32_t reader_gaps;
    int count; /* Of the record before, or -1. */
};

/* Records are numbered modulo 16, which shows most of those that the device itself dropped. `head` is null
 * at the end. */
static bool follows_gap(struct continuity *last, const struct reader *reader, const struct hwts_head *head)
{
    bool skips = head && last->count >= 0 && (unsigned)(head->rolling_count - last->count) % 16 > 1;
    bool is_gap = skips || reader->gaps != last->reader_gaps;
    *last = (struct continuity){reader->gaps, head ? head->rolling_count : -1};
    return is_gap;
}

static void read_hwts(struct task_log *log, const struct record_kind *kind)
{
    struct continuity last = {.count = -1};
    struct reader reader = reader_open(log->device->side, kind, &log->device->findings);
    log->latest = INT64_MIN;
    for (;;) {
        const struct hwts_record *record = reader_next(&reader);
        if (follows_gap(&last, &reader, record ? &record->head : NULL))
            log_gap(log);
        if (!record)
            return;
        struct log_entry entry;
        hwts_log_entry(record, &entry);
        log_add(log, &entry);
    }
}

static void read_firmware_tasks(struct task_log *log)
{
    struct device *device = log->device;
    bool found = false;
    vec_each (record, take_ts_records(device, TS_TASK_TYPE)) {
        struct log_entry entry;
        if (!firmware_log_entry(record, device->chip, &entry))
            continue;
        found = true;
        log_add(log, &entry);
    }
    if (found)
        vec_append(&log->gap_times, device->ts_track->gap_times.items, device->ts_track->gap_times.count);
}

static void read_log(struct task_log *log)
{
    read_hwts(log, &hwts_dialect.log);
    read_hwts(log, &vector_log);
    if (log->device->chip->firmware_logs)
        read_firmware_tasks(log);
}

static void read_core(struct device *device, const struct record_kind *kind, enum core_kind core)
{
    struct continuity last = {.count = -1};
    struct reader reader = reader_open(device->side, kind, &device->findings);
    vec_reserve(&device->untimed.records, device->untimed.records.count + most_records(device->side, kind));
    for (;;) {
        const struct hwts_counter_record *record = reader_next(&reader);
        device->untimed.gaps[core] += follows_gap(&last, &reader, record ? &record->head : NULL);
        if (!record)
            return;
        struct counter_entry entry;
        hwts_counter_entry(record, &entry);
        add_untimed(device, &entry, core, 0);
        device->untimed.stream = reader.stream;
    }
}

/* Both kinds of core share one set of columns, so the vector cores must have counted the same events. */
static void read_counters(struct device *device)
{
    const struct side *side = device->side;
    read_core(device, &hwts_dialect.counters, CORE_CUBE);
    if (strcmp(meta_text(side->sample, "aiv_profiling_mode"), "task-based") != 0)
        return;
    if (!device->untimed.records.count || strcmp(meta_text(side->sample, "ai_core_profiling_events"),
                                                 meta_text(side->sample, "aiv_profiling_events")) == 0)
        read_core(device, &vector_counters, CORE_VECTOR);
}

const struct dialect hwts_dialect = {
    .log = HWTS_KIND("hwts.data", struct hwts_record, LOST_TASKS),
    .counters = HWTS_KIND("aicore.data", struct hwts_counter_record, LOST_COUNTERS),
    .read_log = read_log,
    .read_untimed = read_counters,
};
