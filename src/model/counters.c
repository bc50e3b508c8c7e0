#include "model/counters.h"

#include "base/number.h"
#include "base/sort.h"
#include "model/dialect.h"
#include "model/edges.h"
#include "model/loading.h"

#include <math.h>

/* Marks counts that all cores together could not reach in the task's time, with a wide margin. */
static uint32_t find_unsound(const struct device *device, const struct task *task,
                             const struct core_counts *counts)
{
    double cores = MAX(device->cores[CORE_CUBE] + device->cores[CORE_VECTOR], 64);
    double most =
        ((double)(task->end - task->start) / 1000 + 100) * MAX(device->rated_mhz, 2000) * cores * 16;
    uint32_t unsound = (double)counts->cycles > most ? UNSOUND_CYCLES : 0;
    for (size_t i = 0; i < MAX_COUNTERS; i++)
        unsound |= ((double)counts->counters[i] > most) << i;
    return unsound;
}

static void decode(const struct device *device, const struct task *task, const struct counter_entry *record,
                   struct core_counts *counts)
{
    counts->cycles = record->cycles;
    for (size_t i = 0; i < device->metrics[record->core].counters; i++)
        counts->counters[i] = record->counters[i];
    counts->unsound = record->overflow ? UINT32_MAX : find_unsound(device, task, counts);
}

DEFINE_SEARCH(changes_until, struct clock_change, int64_t, item->time <= key)

static double clock_at(const struct device *device, int64_t time)
{
    size_t count = changes_until(device->clock_changes.items, device->clock_changes.count, time);
    return count && device->clock_changes.items[count - 1].mhz ? device->clock_changes.items[count - 1].mhz
                                                               : device->rated_mhz;
}

static double recorded_time_us(const struct device *device, const struct counter_entry *entry)
{
    const struct clock *clock = &device->side->clock;
    uint64_t counts = entry->end - entry->start;
    /* A tenth of all times are ties at two decimals. They fall as the vendor's double lies. */
    double us = (double)clock_span(clock, counts) / 1e9 * 1e6;
    return counts <= clock->reach ? rounded_exactly(us, 2) : NAN;
}

/* A time that only looks like a tie once it is scaled goes to its own side, as in the vendor's older
 * exporter. */
static double to_hundredths(double us)
{
    double scaled = us * 100, error = fma(us, 100, -scaled);
    bool seems_tie = scaled - floor(scaled) == 0.5 && error != 0;
    return (seems_tie ? floor(scaled) + (error > 0) : nearbyint(scaled)) / 100;
}

static void untimed_counts(const struct device *device, const struct task *task, uint32_t host_blocks,
                           struct core_counts *counts)
{
    const struct untimed_record *record = &device->untimed.records.items[task->counters_at - 1];
    struct counter_entry entry = {.overflow = record->overflow, .cycles = record->cycles};
    memcpy(entry.counters, record->counters, sizeof record->counters);
    *counts = (struct core_counts){.rated_mhz = device->rated_mhz};
    decode(device, task, &entry, counts);
    double time = core_time_us(record->cycles, device->rated_mhz,
                               record->blocks ? record->blocks : host_blocks, device->cores[record->core]);
    counts->core_time_us = record->blocks ? time : to_hundredths(time);
}

bool task_counts(const struct profile *profile, const struct device *device, const struct task *task,
                 struct record_cache *cache, struct core_counts counts[CORE_KINDS])
{
    if (!task->counters_at || !device->counter_stream)
        return false;
    if (device->untimed.records.count) {
        untimed_counts(device, task, task_work(profile, device, task)->blocks, &counts[CORE_CUBE]);
        counts[CORE_VECTOR] = (struct core_counts){.is_idle = true};
        return true;
    }
    struct counter_entry entry;
    dialect_of(device->chip)->decode_counters(device, cached_record(cache, task->counters_at - 1), &entry);
    const struct work *work = task_work(profile, device, task);
    enum core_kind first = entry.core, second = !first;
    counts[first] = counts[second] = (struct core_counts){.rated_mhz = device->rated_mhz};
    counts[second].is_idle = true;
    decode(device, task, &entry, &counts[first]);
    double mhz = work->blocks ? clock_at(device, epoch_ns(&device->side->clock, entry.end)) : 0;
    counts[first].core_time_us = core_time_us(entry.cycles, mhz, work->blocks, device->cores[first]);
    uint32_t sum_at = device->block_sum_of ? device->block_sum_of[task - device->tasks.items] : 0;
    if (sum_at) {
        const struct block_sum *sum = &device->block_sums.items[sum_at - 1];
        counts[second].is_idle = false;
        counts[second].cycles = sum->cycles;
        memcpy(counts[second].counters, sum->counters, sizeof sum->counters);
        counts[second].unsound = find_unsound(device, task, &counts[second]);
        counts[second].core_time_us = core_time_us(sum->cycles, mhz, work->mix_blocks, device->cores[second]);
    }
    if (dialect_of(device->chip)->times_cores) {
        counts[first].core_time_us = recorded_time_us(device, &entry);
        counts[second].core_time_us = sum_at ? device->block_sums.items[sum_at - 1].time_us : 0;
    }
    for (size_t core = 0; device->rounds_core_time && core < CORE_KINDS; core++)
        counts[core].core_time_us = to_hundredths(counts[core].core_time_us);
    return true;
}

double cube_utilization_of(const struct device *device, const struct task *task,
                           const struct core_counts *cube)
{
    double available =
        device->rated_mhz * device->cores[CORE_CUBE] * (double)(task->end - task->start) / 1000;
    if (cube->unsound & UNSOUND_CYCLES)
        return NAN;
    return available > 0 ? 100 * (double)cube->cycles / available : 0;
}

double memory_bound_of(double mte2, double mac, double vec)
{
    if (!isfinite(mac))
        return NAN;
    double computing = fmax(rounded(mac, 3), isfinite(vec) ? rounded(vec, 3) : 0);
    return computing == 0 ? 0 : rounded(mte2, 3) / computing;
}

struct event_group parse_events(const char *list, size_t most)
{
    struct event_group group = {0};
    for (char *end = NULL; group.count < most; list = end + (*end == ',')) {
        unsigned long event = strtoul(list, &end, 16);
        if (end == list)
            break;
        group.events[group.count++] = event;
    }
    return group;
}

struct event_group counted_events(const struct device *device, enum core_kind core)
{
    const json_t *sample = device->side->sample;
    struct event_group group = parse_events(
        meta_text(sample, core == CORE_CUBE ? "ai_core_profiling_events" : "aiv_profiling_events"),
        device->chip->counters);
    group.name = meta_text(sample, core == CORE_CUBE ? "ai_core_metrics" : "aiv_metrics");
    return group;
}

void bind_events(struct device *device, const struct chip *chip, enum core_kind core, struct metric_set *set)
{
    struct event_group group = counted_events(device, core);
    if (!metrics_bind(set, chip, core, &group) && group.count)
        add_note(&device->findings,
                 "%s: the metric group \"%s\" is unknown on this chip, so its counters are given as read.",
                 device->side->name, group.name);
    bool lacks_events = false;
    for (size_t i = 0; i < set->count; i++)
        lacks_events |= set->metrics[i].uncounted;
    for (size_t i = 0; lacks_events && i < group.count; i++)
        if (!is_known_event(device->chip, group.events[i]))
            add_note(&device->findings,
                     "%s: event 0x%x, counter %zu of %u in %s, is unknown on this chip and is in no report. "
                     "Metrics whose events were not counted are N/A.",
                     device->side->name, group.events[i], i + 1, (unsigned)group.count, group.name);
}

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

const struct device *metrics_device(const struct profile *profile)
{
    vec_each (device, &profile->devices)
        if (device->counter_stream)
            return device;
    return NULL;
}

void drop_other_metrics(struct profile *profile)
{
    const struct device *first = metrics_device(profile);
    if (!first)
        return;
    vec_each (device, &profile->devices) {
        /* The sets are zeroed before they are filled, so their padding is equal. */
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-*) */
        if (!device->counter_stream || memcmp(device->metrics, first->metrics, sizeof first->metrics) == 0)
            continue;
        lose_records(device->side, &dialect_of(device->chip)->counters, &device->findings, UNKNOWN_COUNT,
                     "counts other events than the first device, and a report has one set of columns");
        device->counter_stream = NULL;
    }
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
            decode(device, task, &entry, &counts);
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
