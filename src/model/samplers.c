#include "base/number.h"
#include "base/parallel.h"
#include "capture/lines.h"
#include "model/core_clock.h"
#include "model/sampler_reading.h"

static const struct samplers_of_device empty = {{
    [SAMPLED_HBM] = {DIRECTIONS},
    [SAMPLED_DDR] = {DIRECTIONS},
    [SAMPLED_LLC] = {2},
    [SAMPLED_LLC_LINES] = {DIRECTIONS * LLC_COUNTS},
    [SAMPLED_LLC_BANDWIDTH] = {DIRECTIONS * LLC_RATES},
    [SAMPLED_LLC_OWNERS] = {LLC_OWNERS},
    [SAMPLED_PCIE] = {PCIE_RX_LATENCY + 1},
    [SAMPLED_HCCS] = {2},
    [SAMPLED_NIC] = {PORT_WIDTH},
    [SAMPLED_ROCE] = {PORT_WIDTH},
    [SAMPLED_NETDEV] = {NETDEV_WIDTH},
    [SAMPLED_DVPP] = {DVPP_WIDTH},
    [SAMPLED_QOS] = {QOS_FLOWS},
    [SAMPLED_SIO] = {2 * SIO_CHANNELS},
    [SAMPLED_ACCELERATOR] = {4},
    [SAMPLED_BUSIEST] = {4},
    [SAMPLED_SOC_LEVELS] = {2},
    [SAMPLED_PA_LINK] = {2},
    [SAMPLED_PCIE_LINK] = {2},
}};

const struct series *sampled(const struct device *device, enum sampled kind)
{
    return &(device->samplers ? device->samplers : &empty)->series[kind];
}

struct series *samples_of(struct device *device, enum sampled kind)
{
    if (!device->samplers)
        device->samplers = arena_copy(&device->arena, &empty, sizeof empty);
    return &device->samplers->series[kind];
}

void read_samples(struct device *device, const char *stream, uint32_t size,
                  bool (*keep)(struct device *device, const void *record, void *context), void *context)
{
    struct record_kind kind = {stream, size, .effect = SAMPLES_LOST};
    uint64_t impossible = 0;
    struct reader reader = reader_open(device->side, &kind, &device->findings);
    for (const void *record; (record = reader_next(&reader));)
        impossible += !keep(device, record, context);
    lose_records(device->side, &kind, &device->findings, impossible, "has records with impossible times");
}

void read_sample_lines(struct device *device, const char *stream,
                       bool (*keep)(struct device *device, struct text line, void *context), void *context)
{
    struct lines lines;
    lines_open(&lines, device->side, side_stream(device->side, stream), SAMPLES_LOST, &device->findings);
    for (struct text line; lines_next(&lines, &line);) {
        struct text words = line, first = next_word(&words);
        if (first.size && *first.data >= '0' && *first.data <= '9')
            lines.malformed += !keep(device, line, context);
    }
}

double *gathered_sample(struct series *series, int64_t time, uint32_t key, double blank)
{
    enum { REACH = 32 };
    for (size_t back = 1; back <= MIN(series->count, REACH); back++) {
        struct sample *sample = series_at(series, series->count - back);
        if (sample->key == key && sample->time == time)
            return sample->values;
    }
    double *values = series_add(series, time, key);
    for (size_t i = 0; i < series->width; i++)
        values[i] = blank;
    return values;
}

bool parse_decimal(struct text text, double *value)
{
    uint64_t whole = 0, part = 0;
    if (!parse_unsigned(text_cut(&text, '.'), &whole) || (text.size && !parse_unsigned(text, &part)))
        return false;
    *value = (double)whole + (part ? (double)part / pow(10, (double)text.size) : 0);
    return true;
}

void note_unknown_samples(struct device *device, const char *stream, uint64_t count, const char *what)
{
    if (count)
        add_note(&device->findings, "%s: %llu record%s of %s in %s %s not exported by this release.",
                 device->side->name, (unsigned long long)count, plural(count), what, stream,
                 count == 1 ? "is" : "are");
}

enum { MEMORY_GROUP, LINK_GROUP, MEDIA_GROUP, SOC_GROUP, GROUPS };

/* The groups fill different series, so each needs only findings of its own to run beside the others. */
struct group_reading {
    const struct profile *profile;
    struct device parts[GROUPS];
};

static void read_group(void *context, size_t group, unsigned worker)
{
    (void)worker;
    struct group_reading *reading = context;
    if (group == MEMORY_GROUP)
        read_memory_traffic(&reading->parts[group]);
    else if (group == LINK_GROUP)
        read_link_traffic(reading->profile, &reading->parts[group]);
    else if (group == MEDIA_GROUP)
        read_media_engines(&reading->parts[group]);
    else
        read_soc_samples(&reading->parts[group]);
}

static void sort_series(void *context, size_t kind, unsigned worker)
{
    (void)worker;
    series_sort_by_time(samples_of(context, kind));
}

static void read_device(const struct profile *profile, struct device *device)
{
    samples_of(device, SAMPLED_HBM);
    struct group_reading reading = {.profile = profile};
    for (size_t group = 0; group < GROUPS; group++)
        reading.parts[group] = (struct device){
            .side = device->side, .chip = device->chip, .id = device->id, .samplers = device->samplers};
    if (has_serials(device->chip)) /* The dies' clocks are among the scheduler's samples. */
        reading.parts[SOC_GROUP].core_clock = core_clock_of(device);
    bool is_large = side_bytes(device->side, NULL) > 1 << 20;
    (is_large ? parallel_for : serial_for)(GROUPS, read_group, &reading);
    (is_large ? parallel_for : serial_for)(SAMPLED_KINDS, sort_series, device);
    for (size_t group = 0; group < GROUPS; group++)
        findings_take(&device->findings, &reading.parts[group].findings);
}

static bool has_samples(const struct profile *profile)
{
    bool found = false;
    vec_each (device, &profile->devices)
        for (enum sampled kind = 0; kind < SAMPLED_KINDS; kind++)
            found |= sampled(device, kind)->count > 0;
    return found;
}

static void release(struct profile *profile)
{
    vec_each (device, &profile->devices)
        for (enum sampled kind = 0; kind < SAMPLED_KINDS; kind++)
            series_free(samples_of(device, kind));
}

const struct subject samplers_subject = {
    .read_device = read_device, .has_records = has_samples, .release = release};
