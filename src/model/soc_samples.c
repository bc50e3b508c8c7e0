/* What the scheduler samples of the chip: QoS flows, links between dies and chips, and levels of bandwidth.
 */
#include "format/serial_records.h"
#include "model/core_clock.h"
#include "model/sampler_reading.h"

#include <stdio.h>

#define ADD_SAMPLE(device, kind, time, key, ...) \
    memcpy(series_add(samples_of(device, kind), time, key), (double[]){__VA_ARGS__}, \
           sizeof((double[]){__VA_ARGS__}))

static bool is_wide(const struct device *device)
{
    return device->chip->dialect == DIALECT_WIDE_STARS;
}

static bool keep_link(struct device *device, const struct soc_record *record, int64_t time)
{
    uint32_t type = record->head.sqe_type, link = record->unit & 63;
    if (is_wide(device)) {
        if (record->wide_link[0] != UINT64_MAX && record->wide_link[1] != UINT64_MAX)
            ADD_SAMPLE(device, SAMPLED_PCIE_LINK, time, type, (double)record->wide_link[0],
                       (double)record->wide_link[1]);
        return true;
    }
    if (type != LINK_PA && type != LINK_PCIE)
        return false;
    ADD_SAMPLE(device, type == LINK_PA ? SAMPLED_PA_LINK : SAMPLED_PCIE_LINK, time, link,
               (double)record->link[0], (double)record->link[1]);
    return true;
}

static void keep_sio(struct device *device, const struct soc_record *record, int64_t time)
{
    bool wide = is_wide(device);
    double *sizes =
        series_add(samples_of(device, SAMPLED_SIO), time, wide ? record->head.sqe_type : record->unit);
    for (size_t i = 0; i < SIO_CHANNELS; i++) {
        sizes[i] = wide ? record->wide_sio.received[i] : record->sio[i];
        sizes[SIO_CHANNELS + i] = wide ? record->wide_sio.sent[i] : record->sio[SIO_CHANNELS + i];
    }
}

bool keep_soc_sample(struct device *device, const void *raw)
{
    const struct soc_record *record = raw;
    int64_t time = epoch_ns(&device->side->clock, record->time);
    if (time == BAD_TIME)
        return false;
    switch (record->head.func) {
    case SOC_QOS: {
        double *flows = series_add(samples_of(device, SAMPLED_QOS), time, record->head.sqe_type);
        for (size_t i = 0; i < QOS_FLOWS; i++)
            flows[i] = i < COUNT_OF(record->qos.flows) ? (double)record->qos.flows[i] : NAN;
        return true;
    }
    case SOC_SIO:
        keep_sio(device, record, time);
        return true;
    case SOC_ACCELERATOR:
        ADD_SAMPLE(device, SAMPLED_ACCELERATOR, time, record->unit,
                   (double)record->accelerator.read_bandwidth, (double)record->accelerator.write_bandwidth,
                   (double)record->accelerator.read_outstanding,
                   (double)record->accelerator.write_outstanding);
        return true;
    case SOC_CHIP_LINK:
        return keep_link(device, record, time);
    case SOC_BANDWIDTH:
        ADD_SAMPLE(device, SAMPLED_SOC_LEVELS, time, 0, record->level.l2_buffer, record->level.mata);
        return true;
    default:
        return false;
    }
}

static bool keep_record(struct device *device, const void *raw, void *context)
{
    const struct soc_record *record = raw;
    uint64_t *unknown = context;
    if (epoch_ns(&device->side->clock, record->time) == BAD_TIME)
        return false;
    if (record->head.func == SERIAL_LOW_POWER && has_serials(device->chip))
        add_die_clock(device, raw);
    else
        unknown[record->head.func] += !keep_soc_sample(device, record);
    return true;
}

static bool keep_qos(struct device *device, const void *raw, void *context)
{
    (void)context;
    const struct qos_record *record = raw;
    int64_t time = epoch_ns(&device->side->clock, record->time);
    if (time == BAD_TIME)
        return false;
    double *flows = series_add(samples_of(device, SAMPLED_QOS), time, NONE);
    for (size_t i = 0; i < QOS_FLOWS; i++)
        flows[i] = record->flows[i];
    return true;
}

/* A die's first sample has no interval, and goes. */
static void find_sio_rates(struct series *sio)
{
    series_sort_by_time(sio);
    series_sort_by_key(sio);
    size_t kept = 0;
    int64_t last_time = 0;
    uint32_t last_die = NONE;
    series_each (sample, sio) {
        double ns = sample->key == last_die ? (double)(sample->time - last_time) : 0;
        last_time = sample->time;
        last_die = sample->key;
        if (ns <= 0)
            continue;
        for (size_t i = 0; i < sio->width; i++)
            sample->values[i] = sample->values[i] * (1e9 / MEGABYTE) / ns;
        memmove(series_at(sio, kept++), sample, sample_size(sio));
    }
    sio->count = kept;
}

static void find_busiest(struct series *accelerators, struct series *busiest)
{
    series_sort_by_time(accelerators);
    series_each (sample, accelerators) {
        double *most = gathered_sample(busiest, sample->time, 0, 0);
        for (size_t i = 0; i < busiest->width; i++)
            most[i] = MAX(most[i], sample->values[i]);
    }
}

void read_soc_samples(struct device *device)
{
    uint64_t unknown[64] = {0};
    read_samples(device, "stars_soc_profile.data", sizeof(struct soc_record), keep_record, unknown);
    for (size_t func = 0; func < COUNT_OF(unknown); func++) {
        char what[16];
        snprintf(what, sizeof what, "type %zu", func);
        note_unknown_samples(device, "stars_soc_profile.data", unknown[func], what);
    }
    read_samples(device, "qos.data", sizeof(struct qos_record), keep_qos, NULL);
    if (sampled(device, SAMPLED_QOS)->count && !*meta_text(device->side->sample, "qosEvents"))
        add_note(&device->findings,
                 "%s: %zu QoS samples are not exported, since sample.json's qosEvents names no flow.",
                 device->side->name, sampled(device, SAMPLED_QOS)->count);
    find_sio_rates(samples_of(device, SAMPLED_SIO));
    find_busiest(samples_of(device, SAMPLED_ACCELERATOR), samples_of(device, SAMPLED_BUSIEST));
}
