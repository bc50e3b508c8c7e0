/* A 310's llc_bandwidth, llc_aicpu and llc_ctrlcpu, with their lanes. */
#include "views/samplers.h"

static void bandwidth_report(const struct range *range, struct row *row)
{
    const struct series *lines = range->data;
    double all[DIRECTIONS], hits[DIRECTIONS];
    for (size_t way = 0; way < DIRECTIONS; way++) {
        all[way] = series_summary(lines, 0, lines->count, way * LLC_COUNTS + LLC_ALLOCATING).sum +
                   series_summary(lines, 0, lines->count, way * LLC_COUNTS + LLC_OTHER).sum;
        hits[way] = series_summary(lines, 0, lines->count, way * LLC_COUNTS + LLC_HITS).sum;
    }
    double seconds = (double)(series_at(lines, lines->count - 1)->time - series_at(lines, 0)->time) / 1e9;
    double per_line = seconds > 0 ? LLC_LINE_BYTES / MEGABYTE / seconds : 0;
    struct cell device = cell_integer(range->device->id);
    row_emit(row, device, cell_text("BandWidth(MB/s)"), cell_real(all[READING] * per_line),
             cell_real(all[WRITING] * per_line));
    row_emit(row, device, cell_text("Hit_Rate(%)"), cell_real(100 * hits[READING] / MAX(all[READING], 1)),
             cell_real(100 * hits[WRITING] / MAX(all[WRITING], 1)));
    row_emit(row, device, cell_text("Hit_BandWidth(MB/s)"), cell_real(hits[READING] * per_line),
             cell_real(hits[WRITING] * per_line));
}

static void view_bandwidth(struct catalog *catalog)
{
    static const struct counter counters[] = {
        {"LLC/Read",
         {{"BandWidth(MB/s)", LLC_BANDWIDTH, .decimals = 6},
          {"Hit Rate(%)", LLC_HIT_PERCENT, .decimals = 6},
          {"Hit BandWidth(MB/s)", LLC_HIT_BANDWIDTH, .decimals = 6}}},
        {"LLC/Write",
         {{"BandWidth(MB/s)", LLC_RATES + LLC_BANDWIDTH, .decimals = 6},
          {"Hit Rate(%)", LLC_RATES + LLC_HIT_PERCENT, .decimals = 6},
          {"Hit BandWidth(MB/s)", LLC_RATES + LLC_HIT_BANDWIDTH, .decimals = 6}}},
        {0},
    };
    static const struct sampler_view view = {
        SAMPLED_LLC_BANDWIDTH, "llc", {"LLC Bandwidth", {27, COUNTED}}, .counters = counters};
    add_sampler(catalog, &view);
    add_sampler_report(catalog, SAMPLED_LLC_LINES, NULL, "llc_bandwidth", "Device_id,Metric,l3c_rd,l3c_wr",
                       bandwidth_report);
}

static const struct cpu_kind {
    const char *report, *key, *usual_cpus;
    struct lane lane;
} cpu_kinds[] = {
    {"llc_aicpu", "ai_cpu", "4,5,6,7", {"LLC of AI CPU", {27, COUNTED}}},
    {"llc_ctrlcpu", "ctrl_cpu", "0,1,2,3", {"LLC of Ctrl CPU", {28, COUNTED}}},
};

/* A counter for each CPU of a kind, whose reading is that CPU's lines. */
struct cpus {
    size_t count;
    const size_t *columns; /* Of the report: as many as any device has CPUs. */
    struct counter counters[LLC_OWNERS + 1];
};

static struct cpus *find_cpus(struct catalog *catalog, const struct device *device,
                              const struct cpu_kind *kind)
{
    struct cpus *cpus = arena_zeroed(&catalog->arena, 1, sizeof *cpus);
    const char *listed = meta_text(side_device_info(device->side), kind->key);
    for (struct text rest = text_of(*listed ? listed : kind->usual_cpus);
         rest.size && cpus->count < LLC_OWNERS;) {
        struct text item = text_cut(&rest, ',');
        uint64_t cpu = 0;
        if (!next_numbers(&item, &cpu, 1) || cpu >= LLC_OWNERS)
            continue;
        cpus->counters[cpus->count] = (struct counter){arena_text(&catalog->arena, "Core %zu", cpus->count),
                                                       {{"Capacity(MB)", cpu, 6, LLC_LINE_BYTES / MEGABYTE}}};
        cpus->count++;
    }
    return cpus;
}

static void capacity_report(const struct range *range, struct row *row)
{
    const struct cpus *cpus = range->data;
    const struct series *owners = sampled(range->device, SAMPLED_LLC_OWNERS);
    row_add(row, cell_integer(range->device->id));
    row_add(row, cell_text("Used Capacity of LLC"));
    double total = 0;
    for (size_t i = 0; i < *cpus->columns; i++) {
        double lines = series_summary(owners, 0, owners->count, cpus->counters[i].readings[0].value).sum;
        row_add(row, i < cpus->count ? cell_real(lines * LLC_LINE_BYTES / 1024) : cell_none());
        total += i < cpus->count ? lines : 0;
    }
    row_emit(row, cell_real(total * LLC_LINE_BYTES / 1024));
}

static void view_capacity(struct catalog *catalog, const struct cpu_kind *kind)
{
    struct table *report = add_report(catalog, kind->report, "Device_id,Metric");
    size_t *columns = arena_zeroed(&catalog->arena, 1, sizeof *columns);
    vec_each (device, &catalog->profile->devices) {
        if (!sampled(device, SAMPLED_LLC_OWNERS)->count)
            continue;
        struct cpus *cpus = find_cpus(catalog, device, kind);
        cpus->columns = columns;
        *columns = MAX(*columns, cpus->count);
        add_rows(report, capacity_report, 1, device, cpus);
        add_counter_lane(catalog, &kind->lane, device, shown_series(catalog, device, SAMPLED_LLC_OWNERS),
                         cpus->counters);
    }
    for (size_t i = 0; i < *columns; i++)
        report->columns = arena_text(&catalog->arena, "%s,CPU%zu(KB)", report->columns, i);
    report->columns = arena_text(&catalog->arena, "%s,Total(KB)", report->columns);
}

void view_llc_text(struct catalog *catalog)
{
    view_bandwidth(catalog);
    for (size_t i = 0; i < COUNT_OF(cpu_kinds); i++)
        view_capacity(catalog, &cpu_kinds[i]);
}
