/* The 310, whose firmware logs each change of a task's state, and its counters, as records of ts_track. */
#include "format/hwts_entries.h"
#include "model/dialect.h"
#include "model/sized_records.h"
#include "model/task_states.h"
#include "model/ts_track.h"

static void add_state(struct task_log *log, const struct timeline_record *record)
{
    struct log_entry entry;
    if (timeline_log_entry(record, &entry))
        log_add(log, &entry);
    add_task_state(log->device, record);
}

static void add_counters(struct device *device, const struct timeline_counter_record *record)
{
    struct counter_entry entry;
    timeline_counter_entry(record, &entry);
    add_untimed(device, &entry, CORE_CUBE, record->blocks);
}

struct reading {
    struct task_log *log;
    bool is_log; /* Else the stream is that of the counters' own channel. */
    bool has_counters;
};

static void take_record(void *context, const struct ts_head *record)
{
    const struct reading *reading = context;
    struct device *device = reading->log->device;
    if (!record) {
        device->untimed.gaps[CORE_CUBE] += reading->has_counters;
        if (reading->is_log) {
            log_gap(reading->log);
            vec_push(&device->ts_track->gap_times, reading->log->latest);
        }
    } else if (record->tag == TS_TIMELINE) {
        add_state(reading->log, (const void *)record);
    } else if (record->tag == TS_COUNTERS) {
        add_counters(device, (const void *)record);
    } else if (record->tag == TS_STEP || record->tag == TS_MEMCPY) {
        reading->log->impossible += !add_ts_record(device, (const void *)record);
    } else if (record->tag < TS_FIRST_STATUS || record->tag > TS_LAST_STATUS) {
        reading->log->unknown[record->tag]++;
    }
}

static void read_log(struct task_log *log)
{
    struct device *device = log->device;
    const struct side *side = device->side;
    const struct dialect *dialect = &timeline_dialect;
    const struct stream *own = side_stream(side, dialect->counters.name);
    bool by_task = strcmp(meta_text(side->sample, "ai_core_profiling_mode"), "task-based") == 0;
    read_sized_records(side, &dialect->log, &device->findings, take_record,
                       &(struct reading){log, true, !own});
    if (by_task)
        read_sized_records(side, &dialect->counters, &device->findings, take_record,
                           &(struct reading){log, false, true});
    device->untimed.stream = own ? own : side_stream(side, dialect->log.name);
    sort_step_points(device);
}

static void take_point(void *context, const struct ts_head *record)
{
    struct device *device = context;
    if (!record)
        vec_push(&device->ts_track->gap_times, INT64_MIN);
    else if (record->tag == TS_STEP)
        add_ts_record(device, (const void *)record);
}

static void read_points(struct device *device)
{
    read_sized_records(device->side, &timeline_dialect.log, &device->findings, take_point, device);
    sort_step_points(device);
}

static void counters_are_read(struct device *device)
{
    (void)device;
}

const struct dialect timeline_dialect = {
    .log = {"ts_track.data", 1, .effect = LOST_TASKS},
    .counters = {"aicore.data", 1, .effect = LOST_COUNTERS},
    .read_log = read_log,
    .read_points = read_points,
    .read_untimed = counters_are_read,
};
