/* The traffic of HBM, DDR and the last-level cache. */
#include "model/sampler_reading.h"

struct event_count {
    int64_t time;
    uint64_t count;
    uint32_t event, unit;
};

static struct event_count first_version(const struct side *side, const struct event_count_record *record)
{
    return (struct event_count){time_since_start(side, record->us_since_start), record->count, record->event,
                                record->unit};
}

static int64_t stated_time(const struct side *side, uint64_t epoch)
{
    return monotonic_time(side, epoch - side->monotonic_origin);
}

/* The vendor holds these samplers' times in doubles, in steps of 256 ns, which is finer than a sampler's own
 * microseconds. Rates agree with its rates only over the same intervals. */
static double interval_before(const struct side *side, const struct series *by_key, size_t index)
{
    const struct sample *sample = series_at(by_key, index), *last = series_at(by_key, index ? index - 1 : 0);
    int64_t shift = has_sampler_clock(side) ? 0 : side->epoch_offset % 256;
    return last->key == sample->key ? (double)(sample->time - shift) - (double)(last->time - shift) : 0;
}

static bool keep_hbm(struct device *device, const void *record, void *context)
{
    const struct hbm_record_v2 *newer = record;
    const bool *is_newer = context;
    struct event_count read = *is_newer ? (struct event_count){stated_time(device->side, newer->time),
                                                               newer->count, newer->event, newer->unit}
                                        : first_version(device->side, record);
    if (read.time != BAD_TIME)
        gathered_sample(samples_of(device, SAMPLED_HBM), read.time, read.unit, NAN)[read.event != READING] =
            (double)read.count;
    return read.time != BAD_TIME;
}

static void read_hbm(struct device *device)
{
    bool is_newer = has_sampler_clock(device->side);
    read_samples(device, "hbm.data",
                 is_newer ? sizeof(struct hbm_record_v2) : sizeof(struct event_count_record), keep_hbm,
                 &is_newer);
    struct series *hbm = samples_of(device, SAMPLED_HBM);
    series_sort_by_time(hbm);
    series_sort_by_key(hbm);
    for (size_t i = 0; i < hbm->count; i++) {
        double ns = interval_before(device->side, hbm, i), *values = series_at(hbm, i)->values;
        for (size_t way = 0; way < DIRECTIONS; way++)
            values[way] =
                ns > 0 ? values[way] * (HBM_BYTES_PER_COUNT / MEGABYTE) / ns * 1e9 : values[way] * 0;
    }
}

static bool keep_ddr(struct device *device, const void *raw, void *context)
{
    const struct ddr_record *record = raw;
    int64_t *us = context; /* 32 bits of them last 71 minutes. */
    *us = *us < 0 ? record->us_since_start : *us + (int32_t)(record->us_since_start - (uint32_t)*us);
    int64_t time = time_since_start(device->side, *us);
    if (time == BAD_TIME)
        return false;
    double *counts = gathered_sample(samples_of(device, SAMPLED_DDR), time, 0, 0);
    if (record->master == ALL_MASTERS)
        counts[record->direction != READING] += record->count;
    return true;
}

static void read_ddr(struct device *device)
{
    int64_t us = -1, last = device->side->clock.anchor_ns;
    read_samples(device, "ddr.data", sizeof(struct ddr_record), keep_ddr, &us);
    struct series *ddr = samples_of(device, SAMPLED_DDR);
    series_sort_by_time(ddr);
    double bits = device->chip->wide_ddr ? 256 : 128;
    series_each (sample, ddr) {
        double ns = (double)(sample->time - last);
        for (size_t way = 0; way < DIRECTIONS; way++)
            sample->values[way] = ns > 0 ? sample->values[way] * bits / (ns * MEGABYTE * 8) * 1e9 : 0;
        last = sample->time;
    }
}

struct llc_reading {
    bool is_newer;
    const uint8_t *events; /* Null if the mode is not known. */
    struct series counts;
    uint64_t unknown;
};

static bool keep_llc(struct device *device, const void *record, void *context)
{
    struct llc_reading *reading = context;
    const struct llc_record_v2 *newer = record;
    struct event_count read = reading->is_newer
                                  ? (struct event_count){stated_time(device->side, newer->time), newer->count,
                                                         newer->event, newer->unit}
                                  : first_version(device->side, record);
    const uint8_t *event = reading->events && read.event <= UINT8_MAX
                               ? memchr(reading->events, (int)read.event, LLC_EVENTS)
                               : NULL;
    if (!event || read.unit >= device->chip->llc_slices)
        reading->unknown += read.count > 0;
    else if (read.time != BAD_TIME)
        gathered_sample(&reading->counts, read.time, read.unit, NAN)[event - reading->events] =
            (double)read.count;
    return read.time != BAD_TIME;
}

static void read_llc(struct device *device)
{
    const char *mode = llc_mode(device);
    struct llc_reading reading = {has_sampler_clock(device->side),
                                  strcmp(mode, "read") == 0    ? llc_events[READING]
                                  : strcmp(mode, "write") == 0 ? llc_events[WRITING]
                                                               : NULL,
                                  .counts = {.width = LLC_EVENTS}};
    read_samples(device, "llc.data", sizeof(struct event_count_record), keep_llc, &reading);
    note_unknown_samples(
        device, "llc.data", reading.unknown,
        "a slice that the chip lacks, or an event that sample.json's llc_profiling does not name,");
    series_sort_by_time(&reading.counts);
    series_sort_by_key(&reading.counts);
    for (size_t i = 0; i < reading.counts.count; i++) {
        const struct sample *sample = series_at(&reading.counts, i);
        const double *n = sample->values;
        double *values = series_add(samples_of(device, SAMPLED_LLC), sample->time, sample->key);
        values[LLC_HIT_RATE] = to_thousandths((n[2] + n[3] + n[4] + n[5]) * 1000 / (n[6] + n[7]));
        /* The vendor's formula has the line's size twice. */
        values[LLC_THROUGHPUT] = to_thousandths((n[0] + n[1]) * (LLC_LINE_BYTES * LLC_LINE_BYTES / MEGABYTE) *
                                                1e12 / interval_before(device->side, &reading.counts, i));
    }
    series_free(&reading.counts);
}

void read_memory_traffic(struct device *device)
{
    read_hbm(device);
    read_ddr(device);
    if (device->chip->llc_slices)
        read_llc(device);
    else
        read_llc_text(device);
}
