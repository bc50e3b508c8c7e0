/* The traffic of PCIe, HCCS and the network ports, and the work of the media engines. All but PCIe are text.
 */
#include "base/number.h"
#include "model/sampler_reading.h"

static bool keep_pcie(struct device *device, const void *raw, void *context)
{
    (void)context;
    const struct pcie_record *record = raw;
    int64_t time = monotonic_time(device->side, record->time);
    /* Until the link has been measured, its minimum lies above its maximum. */
    if (time == BAD_TIME ||
        record->figures[PCIE_TX_POSTED][PCIE_MAX] < record->figures[PCIE_TX_POSTED][PCIE_MIN])
        return time != BAD_TIME;
    double *values = series_add(samples_of(device, SAMPLED_PCIE), time, 0);
    for (size_t measure = 0; measure < PCIE_MEASURES; measure++)
        for (size_t figure = 0; figure < PCIE_FIGURES; figure++)
            *values++ = record->figures[measure][figure];
    return true;
}

/* A line starts with the device's monotonic clock: "<seconds>:<ns>", or ns alone. */
static int64_t line_time(const struct side *side, struct text *line)
{
    struct text word = next_word(line);
    uint64_t time = 0, ns = 0;
    if (!parse_unsigned(text_cut(&word, ':'), &time))
        return BAD_TIME;
    if (word.size && (!parse_unsigned(word, &ns) || __builtin_mul_overflow(time, 1000000000, &time)))
        return BAD_TIME;
    return monotonic_time(side, time + ns);
}

/* Counters may be too large for a double, so a series holds how far each has come since the first line. */
struct totals {
    struct series series;
    uint64_t first[NETDEV_COUNTERS];
    const struct side *clock;
};

static bool keep_totals(struct totals *totals, int64_t time, struct text line)
{
    uint64_t numbers[NETDEV_COUNTERS];
    size_t width = totals->series.width;
    if (time == BAD_TIME || next_numbers(&line, numbers, width) < width)
        return false;
    if (!totals->series.count)
        memcpy(totals->first, numbers, width * sizeof *numbers);
    double *values = series_add(&totals->series, time, 0);
    for (size_t i = 0; i < width; i++)
        values[i] = (double)(int64_t)(numbers[i] - totals->first[i]);
    return true;
}

/* <time> <bytes sent> <bytes received> */
static bool keep_hccs(struct device *device, struct text line, void *totals)
{
    int64_t time = line_time(device->side, &line);
    return keep_totals(totals, time, line);
}

static void read_hccs(struct device *device)
{
    struct totals totals = {.series = {.width = 2}};
    read_sample_lines(device, "hccs.data", keep_hccs, &totals);
    series_sort_by_time(&totals.series);
    struct series *hccs = samples_of(device, SAMPLED_HCCS);
    if (totals.series.count == 1) /* It has no interval, and its rates are 0 like those of HBM's first. */
        memset(series_add(hccs, series_at(&totals.series, 0)->time, 0), 0, hccs->width * sizeof(double));
    bool was_busy = false;
    for (size_t i = 1; i < totals.series.count; i++) {
        const struct sample *now = series_at(&totals.series, i), *last = series_at(&totals.series, i - 1);
        double sent = now->values[0] - last->values[0], received = now->values[1] - last->values[1];
        if (sent < 0 || received < 0 || now->time == last->time) /* A counter has started again. */
            continue;
        double *rates = series_add(hccs, now->time, 0),
               per_byte = 1e12 / MEGABYTE / (double)(now->time - last->time);
        rates[0] = to_thousandths(sent * per_byte);
        rates[1] = to_thousandths(received * per_byte);
        was_busy = now->values[0] > 0 || now->values[1] > 0;
    }
    /* The vendor's figures for a busy link leave out the interval in which collection stops. */
    hccs->count -= was_busy && hccs->count > 1;
    series_free(&totals.series);
}

/* <host's monotonic ns> and the counters in the order of NETDEV_STATS */
static bool keep_netdev(struct device *device, struct text line, void *context)
{
    struct totals *totals = context;
    const struct side *side = device->side;
    uint64_t ns = 0;
    return next_numbers(&line, &ns, 1) &&
           keep_totals(totals,
                       monotonic_time(side, ns + totals->clock->epoch_offset - side->monotonic_origin), line);
}

static void read_netdev(const struct profile *profile, struct device *device)
{
    const struct side *host = &profile->capture->host;
    struct totals totals = {.series = {.width = NETDEV_COUNTERS}, .clock = host->fault ? device->side : host};
    read_sample_lines(device, "netdev_stats.data", keep_netdev, &totals);
    series_sort_by_time(&totals.series);
    const unsigned byte_counters = 1 << 2 | 1 << 3 | 1 << 13 | 1 << 14; /* Each is followed by its rate. */
    for (size_t i = 1; i < totals.series.count; i++) {
        const struct sample *now = series_at(&totals.series, i), *last = series_at(&totals.series, i - 1);
        if (now->time == last->time)
            continue;
        double *values = series_add(samples_of(device, SAMPLED_NETDEV), now->time, 0);
        for (size_t counter = 0; counter < NETDEV_COUNTERS; counter++) {
            double added = *values++ = MAX(now->values[counter] - last->values[counter], 0);
            if (byte_counters >> counter & 1)
                *values++ = added / ((double)(now->time - last->time) / 1e9);
        }
    }
    series_free(&totals.series);
}

static double share(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

/* <time> <speed> <six figures received> <six figures sent> [<port> [<type>]] */
static bool keep_port(struct device *device, struct text line, void *series)
{
    int64_t time = line_time(device->side, &line);
    double values[PORT_WIDTH];
    if (time == BAD_TIME || !parse_decimal(next_word(&line), &values[PORT_SPEED]))
        return false;
    double speed = values[PORT_SPEED];
    for (double *way = values + PORT_RX; way < values + PORT_WIDTH; way += PORT_VALUES) {
        for (size_t i = 0; i < PORT_LOAD; i++)
            if (!parse_decimal(next_word(&line), &way[i]))
                return false;
        way[PORT_LOAD] = speed > 0 ? rounded(trunc(way[PORT_BYTE_RATE]) * 8 / (speed * MEGABYTE), 3) : NAN;
        way[PORT_ERROR_SHARE] = share(way[PORT_ERRORS], way[PORT_PACKETS]);
        way[PORT_DROPPED_SHARE] = share(way[PORT_DROPPED], way[PORT_PACKETS]);
    }
    uint64_t port = 0;
    struct text word = next_word(&line);
    if (word.size && (!parse_unsigned(word, &port) || port > UINT32_MAX))
        return false;
    memcpy(series_add(series, time, port), values, sizeof values);
    return true;
}

/* <time> [<unit>] <engine type> <engine> <time> <frames> <use>%, which are totals, and five figures for the
 * process and for the last period. Reports use no time of it, so samples stay in the file's order. */
static bool keep_dvpp(struct device *device, struct text line, void *context)
{
    (void)context;
    enum { WORDS = DVPP_WIDTH + 5, KEY_BITS = 10 };
    struct text words[WORDS + 1];
    size_t count = 0;
    next_word(&line);
    while (count <= WORDS && (words[count] = next_word(&line)).size)
        count++;
    if (count != WORDS && count != WORDS - 1)
        return false;
    double values[DVPP_WIDTH] = {0};
    uint32_t key = 0;
    for (size_t skipped = WORDS - count, i = skipped; i < DVPP_WIDTH; i++) {
        if (!parse_decimal(text_cut(&words[i - skipped], '%'), &values[i]) ||
            (i <= DVPP_ENGINE && values[i] >= 1 << KEY_BITS))
            return false;
        key = i <= DVPP_ENGINE ? key << KEY_BITS | (uint32_t)values[i] : key;
    }
    memcpy(series_add(samples_of(device, SAMPLED_DVPP), device->side->begin, key), values, sizeof values);
    return true;
}

void read_link_traffic(const struct profile *profile, struct device *device)
{
    read_samples(device, "pcie.data", sizeof(struct pcie_record), keep_pcie, NULL);
    read_hccs(device);
    read_sample_lines(device, "nic.data", keep_port, samples_of(device, SAMPLED_NIC));
    read_sample_lines(device, "roce.data", keep_port, samples_of(device, SAMPLED_ROCE));
    read_netdev(profile, device);
}

void read_media_engines(struct device *device)
{
    read_sample_lines(device, "dvpp.data", keep_dvpp, NULL);
}
