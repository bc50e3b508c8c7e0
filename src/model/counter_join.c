/* Gives each run its records of counters, and accounts for the runs and records that stay alone. */
#include "base/sort.h"
#include "model/counter_decoding.h"
#include "model/dialect.h"
#include "model/edges.h"
#include "model/loading.h"

struct attaching {
    const struct profile *profile;
    struct device *device;
    const struct by_stream *tasks;
    uint32_t *hints;
};

struct moment {
    const struct task *tasks;
    int64_t time;
};

DEFINE_SEARCH(started_by, uint32_t, struct moment, key.tasks[*item].start <= key.time)

/* The run with the record's ids during which it ended. */
static struct task *find_task(const struct attaching *a, const struct counter_entry *record)
{
    enum { NEAR = 4 };
    struct task_ids ids = record->ids;
    if (ids.stream >= a->tasks->streams)
        return NULL;
    const uint32_t *order = a->tasks->order + a->tasks->first[ids.stream];
    size_t count = a->tasks->first[ids.stream + 1] - a->tasks->first[ids.stream], from = a->hints[ids.stream];
    struct moment end = {a->device->tasks.items, epoch_ns(&a->device->side->clock, record->end)};
    size_t found = from + started_by(order + from, MIN(NEAR, count - from), end);
    if (found == from + NEAR || (from && end.tasks[order[from - 1]].start > end.time))
        found = started_by(order, count, end);
    a->hints[ids.stream] = found;
    uint16_t context = record->context;
    int64_t start = epoch_ns(&a->device->side->clock, record->start);
    for (size_t others = 0; found-- && others < NEAR;) {
        struct task *task = &a->device->tasks.items[order[found]];
        if (task->id == ids.task && task->context == context)
            return (start == BAD_TIME ? end.time : MIN(start, end.time)) <= task->end ? task : NULL;
        others += task->id != ids.task || task->context == NO_CONTEXT;
    }
    return NULL;
}

static struct block_sum *second_core_of(struct device *device, const struct task *task)
{
    if (!device->block_sum_of)
        device->block_sum_of = zeroed(device->tasks.count, sizeof *device->block_sum_of);
    uint32_t *at = &device->block_sum_of[task - device->tasks.items];
    if (!*at) {
        vec_push(&device->block_sums, {0});
        *at = device->block_sums.count;
    }
    return &device->block_sums.items[*at - 1];
}

static void set_second_core(struct device *device, const struct task *task,
                            const struct counter_entry *record)
{
    struct block_sum *sum = second_core_of(device, task);
    sum->time_us = recorded_time_us(device, record);
    sum->cycles = record->cycles;
    memcpy(sum->counters, record->counters, sizeof sum->counters);
}

static void add_block(const struct attaching *a, const struct task *task, const struct counter_entry *record)
{
    struct device *device = a->device;
    uint32_t wanted = task_work(a->profile, device, task)->mix_blocks;
    bool is_second_core = (record->core == CORE_VECTOR) == (task->device_type != SUBTYPE_MIX_AIV);
    if (!wanted || !is_second_core || !device->chip->split_cores)
        return;
    struct block_sum *sum = second_core_of(device, task);
    if (sum->blocks == wanted)
        return;
    sum->blocks++;
    sum->cycles += record->cycles;
    for (size_t i = 0; i < MAX_COUNTERS; i++)
        sum->counters[i] += record->counters[i];
}

static bool was_asked_for(const struct side *side)
{
    return strcmp(meta_text(side->sample, "ai_core_profiling"), "on") == 0 &&
           strcmp(meta_text(side->sample, "ai_core_profiling_mode"), "task-based") == 0;
}

static void account_for_uncounted(const struct profile *profile, struct device *device)
{
    bool *is_counted = zeroed(profile->works.count, sizeof *is_counted);
    vec_each (task, &device->tasks)
        is_counted[task_work(profile, device, task) - profile->works.items] |= task->counters_at != 0;
    struct edges edges = edges_of(device->side);
    /* The log and the counters are read one after the other, so their slices part at different tasks. */
    edges.front |= device->side->aged_until != 0;
    uint64_t count = 0;
    vec_each (task, &device->tasks) {
        const struct work *work = task_work(profile, device, task);
        if (!work->is_op || !is_counted[work - profile->works.items])
            continue;
        count += !task->counters_at;
        edges_see(&edges, task->stream, task->counters_at);
    }
    free(is_counted);
    uint64_t at_edges = edges_finish(&edges);
    lose_records(device->side, &dialect_of(device->chip)->counters, &device->findings, count - at_edges,
                 "lacks the counters of these kernels, whose other runs have them");
    if (at_edges)
        add_note(&device->findings,
                 "%s: kernels at the capture's start or end have no metrics (%llu in all).",
                 device->side->name, (unsigned long long)at_edges);
}

struct left_out {
    uint64_t orphans, unsound;
};

static void attach_by_time(const struct profile *profile, struct device *device,
                           const struct by_stream *tasks, struct left_out *left)
{
    const struct dialect *dialect = dialect_of(device->chip);
    struct attaching a = {profile, device, tasks, zeroed(tasks->streams, sizeof(uint32_t))};
    struct edges edges = edges_of(device->side);
    struct reader reader = reader_open(device->side, &dialect->counters, &device->findings);
    for (const void *record; (record = reader_next(&reader));) {
        struct counter_entry entry;
        dialect->decode_counters(device, record, &entry);
        bool is_block = entry.what == COUNTED_BLOCK;
        struct task *task = entry.what == COUNTED_UNKNOWN ? NULL : find_task(&a, &entry);
        if (!is_block && entry.what != COUNTED_UNKNOWN)
            edges_see(&edges, entry.ids.stream, task);
        if (is_block && task && dialect->keep_block) {
            dialect->keep_block(device, task, &entry);
        } else if (entry.what == COUNTED_SECOND_CORE && task) {
            set_second_core(device, task, &entry);
        } else if (is_block && task) {
            add_block(&a, task, &entry);
        } else if (task && !task->counters_at &&
                   (!device->counter_stream || reader.stream == device->counter_stream)) {
            device->counter_stream = reader.stream;
            task->counters_at = reader_offset(&reader) + 1;
            struct core_counts counts = {0};
            decode_counts(device, task, &entry, &counts);
            left->unsound += counts.unsound != 0;
        } else {
            left->orphans += !is_block;
        }
    }
    left->orphans -= edges_finish(&edges);
    free(a.hints);
}

static void attach_by_order(const struct profile *profile, struct device *device,
                            const struct by_stream *tasks, struct left_out *left)
{
    left->orphans = attach_untimed(profile, device, tasks);
    vec_each (task, &device->tasks) {
        struct core_counts counts = {0};
        if (task->counters_at)
            untimed_counts(device, task, 0, &counts);
        left->unsound += counts.unsound != 0;
    }
}

void attach_counters(const struct profile *profile, struct device *device, const struct by_stream *tasks)
{
    const struct side *side = device->side;
    const struct dialect *dialect = dialect_of(device->chip);
    if (!was_asked_for(side))
        return;
    device->rounds_core_time = device->chip->style == STYLE_OLDER ||
                               text_starts(text_of(meta_text(side->sample, "ai_core_metrics")), "Custom");
    if (dialect->read_untimed)
        dialect->read_untimed(device);
    enum core_kind first = device->untimed.records.count ? device->untimed.records.items[0].core : CORE_CUBE;
    bind_events(device, device->chip, first, &device->metrics[CORE_CUBE]);
    if (device->chip->split_cores)
        bind_events(device, device->chip, CORE_VECTOR, &device->metrics[CORE_VECTOR]);
    struct left_out left = {0};
    (dialect->read_untimed ? attach_by_order : attach_by_time)(profile, device, tasks, &left);
    account_for_uncounted(profile, device);
    /* Ageing leaves the counters of some older tasks. What the log lacks of later ones, the join reports. */
    char *file = formatted("%s/data/%s.%d", side->name, dialect->counters.name, device->id);
    add_loss(&device->findings, file, side_lacks_task_times(side) || side->aged_until ? 0 : left.orphans,
             "these counters are in no report",
             dialect->read_untimed
                 ? "has counters, without times, whose runs are missing or cannot be told apart"
                 : "has counters of tasks that the task log lacks");
    free(file);
    if (left.unsound)
        add_note(&device->findings,
                 "%s: impossible or overflowed cycles or counters in %llu of its tasks. They are given as "
                 "read, and what "
                 "derives from them is N/A.",
                 side->name, (unsigned long long)left.unsound);
    if (!side_stream(side, dialect->counters.name) && !device->untimed.records.count && device->tasks.count)
        add_note(
            &device->findings, "%s: AI Core metrics were asked for and none came. %s", side->name,
            edges_of(side).front
                ? "Perhaps no kernel used an AI Core between the start and the stop."
                : "Either no kernel used an AI Core, or the program called aclrtSetDevice before aclInit.");
}
