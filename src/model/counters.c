#include "model/counters.h"

#include "base/number.h"
#include "base/sort.h"
#include "model/counter_decoding.h"
#include "model/dialect.h"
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

void decode_counts(const struct device *device, const struct task *task, const struct counter_entry *record,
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

double recorded_time_us(const struct device *device, const struct counter_entry *entry)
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

void untimed_counts(const struct device *device, const struct task *task, uint32_t host_blocks,
                    struct core_counts *counts)
{
    const struct untimed_record *record = &device->untimed.records.items[task->counters_at - 1];
    struct counter_entry entry = {.overflow = record->overflow, .cycles = record->cycles};
    memcpy(entry.counters, record->counters, sizeof record->counters);
    *counts = (struct core_counts){.rated_mhz = device->rated_mhz};
    decode_counts(device, task, &entry, counts);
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
    decode_counts(device, task, &entry, &counts[first]);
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
