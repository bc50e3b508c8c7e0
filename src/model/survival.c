/* Which iterations still have their tasks. The storage limit removes the oldest slices of each stream, and
 * the step points, being few, outlast the tasks between them. */
#include "base/sort.h"
#include "format/hwts_records.h"
#include "format/serial_records.h"
#include "model/dialect.h"
#include "model/loading.h"
#include "model/steps.h"

DEFINE_SEARCH(over_by, struct interval, int64_t, item->end <= key)

static bool has_all_slices(const struct side *side, const char *kind)
{
    vec_each (stream, &side->streams)
        vec_each (slice, &stream->slices)
            if (strcmp(stream->kind, kind) == 0 &&
                (!slice->present || slice->size < slice->declared ||
                 slice->number != (uint64_t)(slice - stream->slices.items)))
                return false;
    return true;
}

enum { LOG_TIME_AT = offsetof(struct stars_log_record, time) };
static_assert(offsetof(struct hwts_record, time) == LOG_TIME_AT &&
                  offsetof(struct serial_log_record, time) == LOG_TIME_AT,
              "every task log has its time there");

/* The times between the records on either side of each gap, in order. */
static intervals find_gaps(const struct side *side, const struct record_kind *kind, size_t time_at)
{
    intervals gaps = {0};
    if (has_all_slices(side, kind->name))
        return gaps;
    struct findings ignored = {0};
    struct reader reader = reader_open(side, kind, &ignored);
    int64_t latest = INT64_MIN;
    uint32_t seen = 0;
    for (const char *record; (record = reader_next(&reader));) {
        bool ends_batch = reader.next == reader.end;
        if (seen == reader.gaps && !ends_batch) /* A gap lies between two of the reader's batches. */
            continue;
        uint64_t count = 0;
        memcpy(&count, record + time_at, sizeof count);
        int64_t time = epoch_ns(&side->clock, count);
        if (time == BAD_TIME)
            continue;
        if (seen != reader.gaps && latest < time)
            vec_push(&gaps, {latest, time});
        seen = reader.gaps;
        latest = MAX(latest, time);
    }
    if (seen != reader.gaps)
        vec_push(&gaps, {latest, INT64_MAX});
    findings_free(&ignored);
    return gaps;
}

static void mark(struct device *device, intervals gaps, enum survival worst)
{
    vec_each (iteration, &device->steps->iterations) {
        size_t at = over_by(gaps.items, gaps.count, iteration->start);
        if (at == gaps.count || gaps.items[at].start >= iteration->end)
            continue;
        bool is_within = gaps.items[at].start < iteration->start && iteration->end < gaps.items[at].end;
        iteration->survival = MAX(iteration->survival, is_within ? worst : SURVIVES_IN_PART);
    }
    vec_free(&gaps);
}

void find_survival(const struct capture *capture, struct device *device)
{
    if (!device->steps->iterations.count)
        return;
    if (device->chip->dialect !=
        DIALECT_TIMELINE) /* Else points and tasks are in one stream, and go together. */
        mark(device, find_gaps(device->side, &dialect_of(device->chip)->log, LOG_TIME_AT), SURVIVES_NOT);
    mark(device, find_gaps(&capture->host, &track_kind, offsetof(struct info_head, time)), SURVIVES_IN_PART);
}
