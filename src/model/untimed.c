/* Gives runs the counter records that have no time, only a stream and an id, which come again with every
 * replay and every wrap.
 *
 * Where nothing is lost, the nth record of an id is that of its nth run. Else pairs spread from what is
 * certain, since a stream runs in order: from an id whose runs and records are all there, and from the two
 * ends of the capture, as far as the ids agree and no gap is crossed. The rest stays without counters. */
#include "base/sort.h"
#include "model/dialect.h"
#include "model/edges.h"
#include "model/laps.h"
#include "model/loading.h"

/* Of one id on the stream in hand. */
struct id_tally {
    uint32_t launches, runs, records;
    uint32_t next_record; /* The first that is not yet dealt out. */
    bool replayable;
};

/* One kind of core on one stream. */
struct matching {
    const struct profile *profile;
    struct device *device;
    enum core_kind core;
    struct id_tally *by_id;
    indices runs, records; /* Into the device's tasks and untimed records. */
    indices later;         /* For each record, the next with its id. */
    indices record_of;     /* For each run, a place in `records`, or NONE. */
    bool *is_taken;        /* By the device's record. */
    const bool *on_core;   /* By work. */
};

DEFINE_SEARCH(gaps_before, int64_t, int64_t, *item < key)

static struct task *run_at(const struct matching *m, size_t run)
{
    return &m->device->tasks.items[m->runs.items[run]];
}

static const struct untimed_record *record_at(const struct matching *m, size_t place)
{
    return &m->device->untimed.records.items[m->records.items[place]];
}

static size_t log_gaps_before(const struct matching *m, int64_t time)
{
    return gaps_before(m->device->gap_times.items, m->device->gap_times.count, time);
}

static bool pair(struct matching *m, size_t run, size_t place)
{
    bool *is_taken = &m->is_taken[m->records.items[place]];
    if (m->record_of.items[run] != NONE || *is_taken || run_at(m, run)->id != record_at(m, place)->id)
        return false;
    m->record_of.items[run] = place;
    return *is_taken = true;
}

/* Whether it is known how often the id ran, and each time left a record. */
static bool has_all_records(const struct matching *m, const struct id_tally *id)
{
    if (id->records < id->runs || (!id->replayable && id->records < id->launches))
        return false;
    bool host_knows = !id->replayable && !m->profile->segment_ends.count && id->launches == id->records;
    return host_knows || !m->device->untimed.gaps[m->core] || !m->device->gaps;
}

static void pair_whole_ids(struct matching *m)
{
    for (size_t run = 0; run < m->runs.count; run++) {
        struct id_tally *id = &m->by_id[run_at(m, run)->id];
        if (id->runs == id->records && has_all_records(m, id)) {
            pair(m, run, id->next_record);
            id->next_record = m->later.items[id->next_record];
        }
    }
}

/* Whether nothing is missing between these and the run and the record before them. */
static bool continues(const struct matching *m, size_t run, size_t place)
{
    return record_at(m, place - 1)->gaps == record_at(m, place)->gaps &&
           log_gaps_before(m, run_at(m, run - 1)->start) == log_gaps_before(m, run_at(m, run)->end);
}

static void spread_pairs(struct matching *m)
{
    const uint32_t *record_of = m->record_of.items;
    for (size_t run = 1; run < m->runs.count; run++) {
        size_t place = (size_t)record_of[run - 1] + 1;
        if (record_of[run] == NONE && place < m->records.count && continues(m, run, place))
            pair(m, run, place);
    }
    for (size_t run = m->runs.count - 1; run; run--) {
        uint32_t place = record_of[run];
        if (record_of[run - 1] == NONE && place != NONE && place && continues(m, run, place))
            pair(m, run - 1, place - 1);
    }
}

/* No file need show that the last slices are gone, so the ends are the weakest evidence, and come last. They
 * serve only where the fronts are gone, as after ageing. */
static void pair_stream(struct matching *m)
{
    size_t last_run = m->runs.count - 1, last_place = m->records.count - 1;
    pair_whole_ids(m);
    bool has_front = !record_at(m, 0)->gaps && !log_gaps_before(m, run_at(m, 0)->end);
    if (has_front)
        pair(m, 0, 0);
    spread_pairs(m);
    if (record_at(m, last_place)->gaps == m->device->untimed.gaps[m->core] &&
        log_gaps_before(m, run_at(m, last_run)->start) == m->device->gaps &&
        (record_at(m, last_place)->gaps || m->device->gaps) && pair(m, last_run, last_place))
        spread_pairs(m);
    for (size_t run = 0; run < m->runs.count; run++)
        if (m->record_of.items[run] != NONE)
            run_at(m, run)->counters_at = m->records.items[m->record_of.items[run]] + 1;
}

static bool may_have_counters(const struct matching *m, const struct task *task)
{
    if (task->launch != NONE)
        return m->on_core[m->device->launches.items[task->launch].work];
    return task->device_type == SQE_AI_CORE || task->device_type == SQE_AIV;
}

static void tally_stream(struct matching *m, const struct by_stream *tasks, const struct by_stream *launches,
                         size_t stream)
{
    vec_reserve(&m->later, m->records.count);
    for (size_t place = m->records.count; place--;) {
        struct id_tally *id = &m->by_id[record_at(m, place)->id];
        m->later.items[place] = id->next_record;
        id->next_record = place;
        id->records++;
    }
    for (size_t i = 0;
         stream < launches->streams && i < launches->first[stream + 1] - launches->first[stream]; i++) {
        const struct launch *launch =
            &m->device->launches.items[launches->order[launches->first[stream] + i]];
        struct id_tally *id = &m->by_id[launch->id % ID_COUNT];
        if (id->records && m->on_core[launch->work]) {
            id->launches++;
            id->replayable |= m->profile->works.items[launch->work].replayable;
        }
    }
    m->runs.count = m->record_of.count = 0;
    for (size_t i = tasks->first[stream]; i < tasks->first[stream + 1]; i++) {
        const struct task *task = &m->device->tasks.items[tasks->order[i]];
        if (m->by_id[task->id].records && !task->counters_at && may_have_counters(m, task)) {
            m->by_id[task->id].runs++;
            vec_push(&m->runs, tasks->order[i]);
            vec_push(&m->record_of, NONE);
        }
    }
}

static uint32_t group_of(const struct untimed_record *record)
{
    return record->stream * CORE_KINDS + record->core;
}

DEFINE_SORT(sort_by_group, struct untimed_record, group_of(a) < group_of(b))

static bool *find_works_on_core(const struct profile *profile)
{
    bool *on_core = zeroed(profile->works.count, sizeof *on_core);
    for (size_t i = 0; i < profile->works.count; i++) {
        const struct work *work = &profile->works.items[i];
        /* Without its dictionary, a task's type is a number. */
        bool is_unnamed = strspn(name_string(profile, work->runtime_type), "0123456789") > 0;
        on_core[i] = (work->is_kernel || work->is_op || is_unnamed) &&
                     !strstr(name_string(profile, work->runtime_type), "AICPU");
    }
    return on_core;
}

void add_untimed(struct device *device, const struct counter_entry *entry, enum core_kind core,
                 uint16_t blocks)
{
    struct untimed_record kept = {.cycles = entry->cycles,
                                  .gaps = device->untimed.gaps[core],
                                  .stream = entry->ids.stream,
                                  .id = entry->ids.task,
                                  .blocks = blocks,
                                  .core = core,
                                  .overflow = entry->overflow};
    memcpy(kept.counters, entry->counters, sizeof kept.counters);
    vec_push(&device->untimed.records, kept);
}

uint64_t attach_untimed(const struct profile *profile, struct device *device, const struct by_stream *tasks)
{
    struct untimed_record *records = device->untimed.records.items;
    size_t count = device->untimed.records.count;
    if (!count)
        return 0;
    sort_by_group(records, count, NULL);
    bool *on_core = find_works_on_core(profile);
    struct by_stream launches = launches_by_stream(device);
    struct matching m = {profile, device, .by_id = zeroed(ID_COUNT, sizeof *m.by_id),
                         .is_taken = zeroed(count, sizeof *m.is_taken), .on_core = on_core};
    for (size_t from = 0, to = 0; from < count && records[from].stream < tasks->streams; from = to) {
        m.core = records[from].core;
        for (m.records.count = 0; to < count && group_of(&records[to]) == group_of(&records[from]); to++)
            vec_push(&m.records, to);
        tally_stream(&m, tasks, &launches, records[from].stream);
        if (m.runs.count)
            pair_stream(&m);
        for (size_t i = from; i < to; i++)
            m.by_id[records[i].id] = (struct id_tally){0};
    }
    uint64_t left = 0;
    struct edges edges = edges_of(device->side);
    for (size_t i = 0; i < count; i++) {
        left += !m.is_taken[i];
        edges_see(&edges, records[i].stream, m.is_taken[i]);
    }
    if (left < count)
        device->counter_stream = device->untimed.stream;
    free_by_stream(&launches);
    vec_free(&m.runs);
    vec_free(&m.records);
    vec_free(&m.later);
    vec_free(&m.record_of);
    free(m.is_taken);
    free(m.by_id);
    free(on_core);
    return left - edges_finish(&edges);
}
