#include "model/ts_track.h"

#include "base/sort.h"

static const struct record_kind kind = {
    "ts_track.data", sizeof(struct ts_record), sizeof(struct ts_record), offsetof(struct ts_record, size),
    "steps and marks may be missing, and wraps of task ids are inferred from the ids"};

DEFINE_SORT(sort_points, struct step_point, a->time < b->time)

bool records_flips(const struct device *device)
{
    enum { FIRST_DRIVER_WITH_FLIPS = 0x072211 };
    return !device->chip->lacks_flips &&
           meta_integer(device->side->info, "drvVersion", 0) >= FIRST_DRIVER_WITH_FLIPS;
}

static void add_flip(struct device *device, const struct ts_record *record, int64_t time)
{
    struct task_ids ids = stars_ids(record->flip.stream, record->flip.task, device->expanded_ids, true);
    vec_push(&device->device_flips,
             {time, ids.stream, ids.task, record->flip.number, record->flip.number == FLIP_STREAM_DESTROYED});
}

static struct step_point step_point(const struct device *device, const struct ts_record *record, int64_t time,
                                    uint32_t gaps)
{
    if (has_serials(device->chip))
        return (struct step_point){time,
                                   record->step.index,
                                   record->step.model,
                                   record->wide_step.task,
                                   record->wide_step.stream,
                                   record->wide_step.point,
                                   gaps};
    uint16_t stream = record->step.stream & (device->expanded_ids ? 0x7FFF : 0x7FF);
    return (struct step_point){
        time, record->step.index, record->step.model, record->step.task, stream, record->step.point, gaps};
}

bool add_ts_record(struct device *device, const struct ts_record *record)
{
    int64_t time = epoch_ns(&device->side->clock, record->time);
    if (record->tag != TS_FLIP && record->tag != TS_STEP)
        vec_append(&device->ts_track->by_tag[record->tag], record, 1);
    else if (time == BAD_TIME)
        return false;
    else if (record->tag == TS_FLIP)
        add_flip(device, record, time);
    else
        vec_push(&device->ts_track->points,
                 step_point(device, record, time, device->ts_track->gap_times.count));
    return true;
}

void sort_step_points(struct device *device)
{
    sort_points(device->ts_track->points.items, device->ts_track->points.count, NULL);
}

void read_ts_track(struct device *device)
{
    struct ts_track_of_device *track = device->ts_track = zeroed(1, sizeof *track);
    if (device->chip->dialect == DIALECT_TIMELINE)
        return;
    struct reader reader = reader_open(device->side, &kind, &device->findings);
    uint64_t impossible = 0, last = 0;
    for (;;) {
        const struct ts_record *record = reader_next(&reader);
        while (track->gap_times.count < reader.gaps)
            vec_push(&track->gap_times, last ? epoch_ns(&device->side->clock, last) : INT64_MIN);
        if (!record)
            break;
        last = record->time;
        impossible += !add_ts_record(device, record);
    }
    sort_step_points(device);
    device->has_all_flips =
        !reader.gaps && !impossible && side_stream(device->side, kind.name) && records_flips(device);
    lose_records(device->side, &kind, &device->findings, impossible, "has records with impossible times");
}

const ts_records *take_ts_records(struct device *device, uint8_t tag)
{
    device->ts_track->is_taken[tag] = true;
    return &device->ts_track->by_tag[tag];
}

static void finish(struct host_loading *host)
{
    vec_each (device, &host->profile->devices) {
        struct ts_track_of_device *track = device->ts_track;
        for (size_t tag = 0; track && tag < COUNT_OF(track->by_tag); tag++) {
            if (track->by_tag[tag].count && !track->is_taken[tag])
                add_note(&device->findings,
                         "%s: %zu records of type %zu in %s are not exported by this release.",
                         device->side->name, track->by_tag[tag].count, tag, kind.name);
            vec_free(&track->by_tag[tag]);
        }
    }
}

void free_ts_track(struct device *device)
{
    for (size_t tag = 0; tag < COUNT_OF(device->ts_track->by_tag); tag++)
        vec_free(&device->ts_track->by_tag[tag]);
    vec_free(&device->ts_track->points);
    vec_free(&device->ts_track->gap_times);
    free(device->ts_track);
}

static void release(struct profile *profile)
{
    vec_each (device, &profile->devices)
        free_ts_track(device);
}

const struct subject ts_track_subject = {.finish = finish, .release = release};
