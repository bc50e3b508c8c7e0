/* The device's record of when each task started and ended. */
#include "base/sort.h"
#include "model/dialect.h"
#include "model/edges.h"
#include "model/loading.h"
#include "model/samplers.h"

DEFINE_SORT(sort_tasks, struct task, a->start < b->start)
DEFINE_SORT(sort_ends, struct task_end, a->time < b->time)
DEFINE_SORT(sort_times, int64_t, *a < *b)
DEFINE_SEARCH(gaps_before, int64_t, int64_t, *item < key)

bool read_id_encoding(const struct capture *capture, bool *expanded, struct findings *findings)
{
    static const struct record_kind kind = HOST_KIND("compact.expand_stream_spec", struct stream_spec_record,
                                                     "the encoding of task ids is inferred from the tasks");
    bool found = false;
    struct reader reader = reader_open(&capture->host, &kind, findings);
    for (const struct stream_spec_record *record; (record = reader_next(&reader)); found = true)
        *expanded = record->expanded;
    return found;
}

/* In the older encoding a kernel's first word never has bit 15 alone of its flags. In the newer, it has for
 * 4,096 of every 16,384 tasks. */
bool guess_id_encoding(const struct side *side)
{
    if (side->chip->dialect != DIALECT_STARS)
        return false;
    struct findings ignored = {0};
    struct reader reader = reader_open(side, &stars_dialect.log, &ignored);
    bool expanded = false;
    const struct stars_log_record *record = NULL;
    for (size_t seen = 0; !expanded && seen < 4 * 16384 && (record = reader_next(&reader)); seen++)
        expanded = record->head.func == STARS_TASK_START && (record->head.id_a & 0xB000) == 0x8000 &&
                   (record->head.sqe_type == SQE_AI_CORE || record->head.sqe_type == SQE_AIV);
    reader_close(&reader);
    findings_free(&ignored);
    return expanded;
}

/* Starts that wait for their end, newest first in each bucket, chained through their `launch`. */
struct open_tasks {
    struct task *tasks;
    uint32_t *buckets;
    size_t mask;
};

static uint32_t *bucket(const struct open_tasks *open, uint32_t id, uint32_t stream, uint32_t context)
{
    return &open->buckets[(id + stream * 97 + context * 13) & open->mask];
}

/* The latest start before the end. Earlier starts of the same task have lost their own ends. */
static struct task *take_start(struct open_tasks *open, const struct task_end *end)
{
    uint32_t *same_moment = NULL;
    struct task *found = NULL;
    for (uint32_t *link = bucket(open, end->id, end->stream, end->context); *link != NONE;) {
        struct task *task = &open->tasks[*link];
        bool is_same = task->id == end->id && task->stream == end->stream && task->context == end->context;
        if (is_same && task->start < end->time) {
            found = found ? found : task;
            *link = task->launch;
            continue;
        }
        same_moment = is_same ? link : same_moment; /* Either an empty run, or the next replay. */
        link = &task->launch;
    }
    if (!found && same_moment) {
        found = &open->tasks[*same_moment];
        *same_moment = found->launch;
    }
    return found;
}

static void drop_unpaired(struct device *device, size_t ends)
{
    size_t starts = device->tasks.count, aged = 0;
    uint32_t *trailing = NULL; /* By stream. */
    device->tasks.count = 0;
    for (size_t i = 0; i < starts; i++) {
        struct task task = device->tasks.items[i];
        task.launch = NONE;
        if (task.end == BAD_TIME && device->side->aged_until && task.start <= device->side->aged_until) {
            aged++; /* Its slice has outlived the next. */
            continue;
        }
        if (task.end == BAD_TIME) {
            trailing = trailing ? trailing : zeroed(UINT16_MAX + 1, sizeof *trailing);
            trailing[task.stream]++;
            device->unfinished++;
            continue;
        }
        device->tasks.items[device->tasks.count++] = task;
        if (trailing) {
            device->unfinished -= trailing[task.stream];
            trailing[task.stream] = 0;
        }
    }
    free(trailing);
    device->unpaired = starts - aged + ends - 2 * device->tasks.count;
}

static void pair_ends(struct device *device, const struct task_log *log)
{
    const int64_t *gap_times = device->gap_times.items;
    struct open_tasks open = {.tasks = device->tasks.items, .mask = 63};
    while (open.mask < device->tasks.count / 64)
        open.mask = open.mask * 2 + 1;
    open.buckets = memset(resize(NULL, open.mask + 1, sizeof *open.buckets), 0xFF,
                          (open.mask + 1) * sizeof *open.buckets);
    size_t next = 0, aged = 0;
    /* Until a stream has a whole task, an end's start may have aged away, or have come before collection. */
    bool lacks_front = device->side->aged_until || edges_of(device->side).front;
    bool *is_whole = lacks_front ? zeroed(UINT16_MAX + 1, sizeof *is_whole) : NULL;
    vec_each (end, &log->ends) {
        for (; next < device->tasks.count && open.tasks[next].start <= end->time; next++) {
            struct task *task = &open.tasks[next];
            uint32_t *first = bucket(&open, task->id, task->stream, task->context);
            task->launch = *first;
            *first = next;
        }
        struct task *task = take_start(&open, end);
        aged += !task && is_whole && !is_whole[end->stream];
        if (!task)
            continue;
        if (is_whole && task->start > device->side->aged_until)
            is_whole[end->stream] = true;
        task->end = end->time;
        task->spans_gap = gaps_before(gap_times, device->gaps, task->start) !=
                          gaps_before(gap_times, device->gaps, task->end);
    }
    free(open.buckets);
    free(is_whole);
    drop_unpaired(device, log->ends.count - aged);
}

void log_gap(struct task_log *log)
{
    vec_push(&log->gap_times, log->latest);
}

inline void log_add(struct task_log *log, const struct log_entry *entry)
{
    if (entry->what == LOG_IGNORED || entry->what == LOG_UNKNOWN) {
        log->unknown[entry->type] += entry->what == LOG_UNKNOWN;
        return;
    }
    int64_t time = epoch_ns(&log->device->side->clock, entry->time);
    if (time == BAD_TIME)
        log->impossible++;
    else if (entry->what == LOG_END)
        vec_push(&log->ends, {time, entry->ids.task, entry->ids.stream, entry->context});
    else
        vec_push(&log->device->tasks, {.start = time,
                                       .end = BAD_TIME,
                                       .device_type = entry->type,
                                       .id = entry->ids.task,
                                       .stream = entry->ids.stream,
                                       .context = entry->context,
                                       .batch = log->gap_times.count});
    log->latest = MAX(log->latest, time);
}

static void read_one_stream(struct task_log *log, const struct dialect *dialect)
{
    struct device *device = log->device;
    struct reader reader = reader_open(device->side, &dialect->log, &device->findings);
    for (;;) {
        const void *record = reader_next(&reader);
        while (log->gap_times.count < reader.gaps)
            log_gap(log);
        if (!record)
            return;
        struct log_entry entry;
        dialect->decode_log(device, record, &entry);
        if (entry.what == LOG_UNKNOWN && dialect->log.size == sizeof(struct soc_record) &&
            keep_soc_sample(log->device, record))
            continue;
        if (entry.what == LOG_IGNORED && dialect->keep_ignored)
            dialect->keep_ignored(device, record);
        log_add(log, &entry);
    }
}

/* A gap in any of the streams counts for all. */
static void read_several_streams(struct task_log *log, const struct dialect *dialect)
{
    dialect->read_log(log);
    sort_times(log->gap_times.items, log->gap_times.count, NULL);
    vec_each (task, &log->device->tasks)
        task->batch = gaps_before(log->gap_times.items, log->gap_times.count, task->start);
}

void read_task_log(struct device *device)
{
    const struct side *side = device->side;
    const struct dialect *dialect = dialect_of(device->chip);
    struct task_log log = {device, .latest = INT64_MIN};
    size_t most = dialect->log.size > 1 ? most_records(side, &dialect->log) / 2 : 0;
    vec_reserve(&device->tasks, most + 64);
    vec_reserve(&log.ends, most + 64);
    (dialect->read_log ? read_several_streams : read_one_stream)(&log, dialect);
    device->gaps = log.gap_times.count;
    vec_append(&device->gap_times, log.gap_times.items, log.gap_times.count);
    sort_tasks(device->tasks.items, device->tasks.count, NULL);
    sort_ends(log.ends.items, log.ends.count, NULL);
    pair_ends(device, &log);
    vec_free(&log.ends);
    vec_free(&log.gap_times);
    lose_records(side, &dialect->log, &device->findings, log.impossible, "has records with impossible times");
    for (size_t func = 0; func < COUNT_OF(log.unknown); func++)
        if (log.unknown[func])
            add_note(&device->findings,
                     "%s: %llu records of type %zu in %s are not exported by this release.", side->name,
                     (unsigned long long)log.unknown[func], func, dialect->log.name);
}
