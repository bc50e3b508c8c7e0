#include "model/core_samples.h"

#include "base/sort.h"
#include "format/core_records.h"
#include "model/counters.h"
#include "model/loading.h"
#include "model/series.h"

DEFINE_SORT(sort_samples, struct core_sample, a->time < b->time)
DEFINE_SEARCH(cores_below, struct sampled_core, uint8_t, item->id < key)

enum { USUAL_PERIOD_MS = 10 };

static const struct {
    const char *stream, *on, *mode, *period, *mhz;
} keys[CORE_KINDS] = {
    {"aicore.data", "ai_core_profiling", "ai_core_profiling_mode", "aicore_sampling_interval",
     "aic_frequency"},
    {"aiVectorCore.data", "aiv_profiling", "aiv_profiling_mode", "aiv_sampling_interval", "aiv_frequency"},
};

bool samples_cores(const struct side *side, enum core_kind kind)
{
    return strcmp(meta_text(side->sample, keys[kind].mode), "sample-based") == 0 &&
           (strcmp(meta_text(side->sample, keys[kind].on), "off") != 0 ||
            side_stream(side, keys[kind].stream));
}

static struct sampled_core *core_of(struct sampled_kind *kind, uint8_t id)
{
    size_t at = cores_below(kind->cores.items, kind->cores.count, id);
    if (at == kind->cores.count || kind->cores.items[at].id != id) {
        vec_push(&kind->cores, {0});
        struct sampled_core *place = &kind->cores.items[at];
        memmove(place + 1, place, (kind->cores.count - 1 - at) * sizeof *place);
        *place = (struct sampled_core){.id = id, .total.rated_mhz = kind->mhz};
    }
    return &kind->cores.items[at];
}

static void add_sample(struct sampled_kind *kind, const char *record, const struct core_sample_tail *tail,
                       int64_t time)
{
    struct sampled_core *core = core_of(kind, tail->core);
    vec_push(&core->samples, {time, tail->cycles});
    core->total.cycles += tail->cycles;
    for (size_t i = 0; i < MIN(tail->counters, kind->metrics.counters); i++) {
        uint64_t count = 0;
        memcpy(&count, record + sizeof(struct core_sample_head) + i * sizeof count, sizeof count);
        core->total.counters[i] += count;
    }
}

/* `of` is CORE_KINDS for a stream that has both, told apart by the cores' ids. */
static void read_samples(struct device *device, const char *stream, enum core_kind of)
{
    const struct chip *chip = device->chip;
    struct record_kind layout = {stream, core_sample_size(chip->counters),
                                 .effect = "these samples are missing from the cores' utilization"};
    uint64_t impossible = 0;
    struct reader reader = reader_open(device->side, &layout, &device->findings);
    for (const char *record; (record = reader_next(&reader));) {
        if (!((const struct core_sample_head *)record)->mode)
            continue;
        const struct core_sample_tail *tail = (const void *)(record + core_sample_tail_at(chip->counters));
        int64_t time = has_serials(chip) ? epoch_ns(&device->side->clock, tail->time)
                                         : monotonic_time(device->side, tail->time);
        enum core_kind kind = of != CORE_KINDS                    ? of
                              : tail->core > chip->last_cube_core ? CORE_VECTOR
                                                                  : CORE_CUBE;
        if (time == BAD_TIME || tail->counters > chip->counters)
            impossible++;
        else
            add_sample(&device->core_samples->kinds[kind], record, tail, time);
    }
    lose_records(device->side, &layout, &device->findings, impossible,
                 "has samples with an impossible time or number of counters");
}

/* The sampled reports have their own formulas for some groups, and all columns on both kinds of core. */
static void bind_sampled(struct device *device, enum core_kind core)
{
    struct chip chip = *device->chip;
    chip.split_cores = false;
    chip.blank_metrics = NULL;
    struct event_group events = counted_events(device, core);
    for (const struct metric_group *group = chip.sampled_metrics; group->name; group++)
        if (strcmp(group->name, events.name) == 0)
            chip.metrics = chip.sampled_metrics;
    bind_events(device, &chip, core, &device->core_samples->kinds[core].metrics);
}

/* A sample with the time of the one before it adds to that. */
static void finish_core(struct sampled_core *core)
{
    sort_samples(core->samples.items, core->samples.count, NULL);
    size_t kept = 1;
    for (size_t i = 1; i < core->samples.count; i++)
        if (core->samples.items[i].time == core->samples.items[kept - 1].time)
            core->samples.items[kept - 1].cycles += core->samples.items[i].cycles;
        else
            core->samples.items[kept++] = core->samples.items[i];
    core->samples.count = kept;
    core->total.core_time_us = core_time_us(core->total.cycles, core->total.rated_mhz, 1, 1);
}

static void read_device(const struct profile *profile, struct device *device)
{
    (void)profile;
    const struct side *side = device->side;
    if (!samples_cores(side, CORE_CUBE) && !samples_cores(side, CORE_VECTOR))
        return;
    device->core_samples = arena_zeroed(&device->arena, 1, sizeof *device->core_samples);
    for (enum core_kind core = 0; core < CORE_KINDS; core++) {
        struct sampled_kind *kind = &device->core_samples->kinds[core];
        int64_t ms = meta_integer(side->sample, keys[core].period, 0);
        kind->period = (ms > 0 && ms <= INT32_MAX ? ms : USUAL_PERIOD_MS) * 1000000;
        kind->mhz = meta_real(side_device_info(side), keys[core].mhz, 0);
        kind->mhz = kind->mhz > 0 ? kind->mhz : device->rated_mhz;
        bind_sampled(device, core);
    }
    bool shares_stream =
        device->chip->dialect == DIALECT_STARS || device->chip->dialect == DIALECT_WIDE_STARS;
    if (shares_stream)
        read_samples(device, "ffts_profile.data", CORE_KINDS);
    for (enum core_kind core = 0; core < CORE_KINDS; core++) {
        if (!shares_stream && samples_cores(side, core))
            read_samples(device, keys[core].stream, core);
        vec_each (sampled, &device->core_samples->kinds[core].cores)
            finish_core(sampled);
    }
}

static bool has_samples(const struct profile *profile)
{
    vec_each (device, &profile->devices)
        for (size_t kind = 0; device->core_samples && kind < CORE_KINDS; kind++)
            if (device->core_samples->kinds[kind].cores.count)
                return true;
    return false;
}

/* A report has one set of columns. */
static void finish(struct host_loading *host)
{
    for (enum core_kind core = 0; core < CORE_KINDS; core++) {
        const struct metric_set *first = NULL;
        vec_each (device, &host->profile->devices) {
            struct sampled_kind *kind = device->core_samples ? &device->core_samples->kinds[core] : NULL;
            if (!kind || !kind->cores.count)
                continue;
            first = first ? first : &kind->metrics;
            /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-*): the sets start as zeros. */
            kind->has_own_columns = memcmp(first, &kind->metrics, sizeof *first) != 0;
            if (kind->has_own_columns)
                add_note(
                    &device->findings,
                    "%s samples other events than the first device, so its metrics are only in the database.",
                    device->side->name);
        }
    }
}

static void release(struct profile *profile)
{
    vec_each (device, &profile->devices)
        for (size_t kind = 0; device->core_samples && kind < CORE_KINDS; kind++) {
            vec_each (core, &device->core_samples->kinds[kind].cores)
                vec_free(&core->samples);
            vec_free(&device->core_samples->kinds[kind].cores);
        }
}

const struct subject core_samples_subject = {
    .read_device = read_device, .finish = finish, .has_records = has_samples, .release = release};
