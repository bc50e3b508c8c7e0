#include "model/cache_counts.h"

#include "base/sort.h"
#include "format/cache_rates.h"
#include "format/core_records.h"
#include "model/counters.h"
#include "model/loading.h"

#include <math.h>

#define EFFECT "these tasks have no row in l2_cache or soc_pmu"
static const struct record_kind l2_kind = {"l2_cache.data", sizeof(struct l2_record), .effect = EFFECT};
static const struct record_kind soc_kind = {"socpmu.data", sizeof(struct soc_pmu_record), .effect = EFFECT};

/* For each sum of a cache_rates, its counters as bits. 0 if one of its events was not counted. */
struct bound_rates {
    unsigned requests, hits, misses;
};

static unsigned bind_sum(const struct event_sum *sum, const struct event_group *counted)
{
    unsigned bits = 0;
    for (size_t i = 0; i < sum->count; i++) {
        size_t at = 0;
        while (at < counted->count && counted->events[at] != sum->events[i])
            at++;
        if (at == counted->count)
            return 0;
        bits |= 1U << at;
    }
    return bits;
}

static struct bound_rates bind_rates(const struct cache_rates *rates, const char *list)
{
    if (!rates)
        return (struct bound_rates){0};
    struct event_group counted = parse_events(list, CACHE_COUNTERS);
    return (struct bound_rates){bind_sum(&rates->requests, &counted), bind_sum(&rates->hits, &counted),
                                bind_sum(&rates->misses, &counted)};
}

static double add_up(unsigned bits, const void *counters)
{
    uint64_t values[CACHE_COUNTERS];
    memcpy(values, counters, sizeof values);
    double sum = bits ? 0 : NAN;
    for (size_t i = 0; i < CACHE_COUNTERS; i++)
        sum += bits >> i & 1 ? (double)values[i] : 0;
    return sum;
}

static void add_count(struct device *device, enum cache_unit unit, struct cache_count count,
                      const struct bound_rates *rates, const void *counters)
{
    if (!device->cache_counts)
        device->cache_counts = arena_zeroed(&device->arena, 1, sizeof *device->cache_counts);
    double requests = add_up(rates->requests, counters), over = requests == 0 ? INFINITY : requests;
    count.hit_rate = add_up(rates->hits, counters) / over;
    count.miss_rate = add_up(rates->misses, counters) / over;
    memcpy(&count.faults, counters, sizeof count.faults);
    vec_push(&device->cache_counts->units[unit], count);
}

/* npuEvents is like "HA:0x0,0x81;SMMU:0x2,0x8a". */
static const char *tlb_events(const struct side *side)
{
    const char *list = strcasestr(meta_text(side->sample, "npuEvents"), "SMMU:");
    return list ? list + strlen("SMMU:") : "";
}

static void read_soc(struct device *device, const struct bound_rates rates[CACHE_UNITS])
{
    uint64_t unknown = 0;
    struct reader reader = reader_open(device->side, &soc_kind, &device->findings);
    for (const struct soc_pmu_record *record; (record = reader_next(&reader));) {
        bool is_wide = has_serials(device->chip);
        unsigned source = is_wide ? record->wide.unit : record->narrow.unit;
        struct cache_count count = {.stream = is_wide ? record->wide.stream : record->narrow.stream,
                                    .id = is_wide ? record->wide.task : record->narrow.task};
        enum cache_unit unit = source == SOC_L2    ? CACHE_L2
                               : source == SOC_TLB ? CACHE_TLB
                                                   : CACHE_PAGE_FAULTS;
        if (unit == CACHE_PAGE_FAULTS && source != SOC_PAGE_FAULTS)
            unknown++;
        else
            add_count(device, unit, count, &rates[unit],
                      (const char *)record + offsetof(struct soc_pmu_record, counters));
    }
    if (unknown)
        add_note(&device->findings, "%s: %llu records in %s are of a unit that this release does not know.",
                 device->side->name, (unsigned long long)unknown, soc_kind.name);
}

static void read_device(const struct profile *profile, struct device *device)
{
    (void)profile;
    const struct side *side = device->side;
    const char *lists[] = {meta_text(side->sample, "l2CacheTaskProfilingEvents"), tlb_events(side)};
    struct bound_rates rates[CACHE_UNITS] = {bind_rates(device->chip->l2_rates, lists[CACHE_L2]),
                                             bind_rates(&tlb_rates, lists[CACHE_TLB])};
    struct reader reader = reader_open(side, &l2_kind, &device->findings);
    for (const struct l2_record *record; (record = reader_next(&reader));)
        add_count(device, CACHE_L2, (struct cache_count){.stream = record->stream, .id = record->task},
                  &rates[CACHE_L2], (const char *)record + offsetof(struct l2_record, counters));
    read_soc(device, rates);
    for (size_t unit = CACHE_L2; device->cache_counts && unit <= CACHE_TLB; unit++)
        if (device->cache_counts->units[unit].count && !(rates[unit].requests && rates[unit].misses))
            add_note(&device->findings,
                     "%s: the rates in %s are N/A, because the events \"%s\" do not give them.", side->name,
                     unit == CACHE_L2 ? "l2_cache" : "soc_pmu", lists[unit]);
}

/* A launch with its operator's name, or a record with its index. */
struct keyed {
    uint64_t ids;
    uint32_t value;
};
typedef VEC(struct keyed) keyed_list;

DEFINE_SORT(sort_keyed, struct keyed, a->ids < b->ids)

static uint64_t key_of(uint32_t stream, uint32_t id)
{
    return (uint64_t)stream << 32 | id;
}

static size_t run_length(const keyed_list *list, size_t from, uint64_t ids)
{
    size_t end = from;
    while (end < list->count && list->items[end].ids == ids)
        end++;
    return end - from;
}

/* The records have no time. Those with one stream and id take its launches in turn. Where their numbers
 * differ, as in a graph's replays or an aged capture, they take a name only if all the launches have it. */
static void name_counts(struct cache_count *counts, size_t count, const keyed_list *launches)
{
    keyed_list records = {0};
    for (uint32_t i = 0; i < count; i++)
        vec_push(&records, {key_of(counts[i].stream, counts[i].id), i});
    sort_keyed(records.items, records.count, NULL);
    for (size_t at = 0, next = 0, length = 0; at < records.count; at += length) {
        uint64_t ids = records.items[at].ids;
        while (next < launches->count && launches->items[next].ids < ids)
            next++;
        length = run_length(&records, at, ids);
        size_t launched = run_length(launches, next, ids);
        name shared = launched ? launches->items[next].value : NAME_NA;
        for (size_t i = 1; i < launched; i++)
            shared = launches->items[next + i].value == shared ? shared : NAME_NA;
        for (size_t i = 0; i < length; i++)
            counts[records.items[at + i].value].op_name =
                length == launched ? launches->items[next + i].value : shared;
    }
    vec_free(&records);
}

static void join_device(const struct profile *profile, struct device *device, const struct by_stream *tasks)
{
    (void)tasks;
    if (!device->cache_counts)
        return;
    keyed_list launches = {0};
    int64_t last_time = BAD_TIME;
    vec_each (launch, &device->launches) {
        const struct work *work = &profile->works.items[launch->work];
        uint64_t ids = key_of(launch->stream, launch->id);
        if (!work->is_op)
            continue;
        if (launches.count && launch->time == last_time && vec_last(&launches)->ids == ids)
            launches.count--; /* Another context of the same task. */
        vec_push(&launches, {ids, work->op_name});
        last_time = launch->time;
    }
    sort_keyed(launches.items, launches.count, NULL);
    for (size_t unit = 0; unit < CACHE_UNITS; unit++)
        name_counts(device->cache_counts->units[unit].items, device->cache_counts->units[unit].count,
                    &launches);
    vec_free(&launches);
}

static bool has_counts(const struct profile *profile)
{
    vec_each (device, &profile->devices)
        if (device->cache_counts)
            return true;
    return false;
}

static void release(struct profile *profile)
{
    vec_each (device, &profile->devices)
        for (size_t unit = 0; device->cache_counts && unit < CACHE_UNITS; unit++)
            vec_free(&device->cache_counts->units[unit]);
}

const struct subject cache_counts_subject = {
    .read_device = read_device, .join_device = join_device, .has_records = has_counts, .release = release};
