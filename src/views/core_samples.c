/* ai_core_utilization, ai_vector_core_utilization, the AI Core Utilization lane and the SAMPLE_PMU tables. */
#include "model/core_samples.h"

#include "base/number.h"
#include "views/series.h"
#include "views/task_metrics.h"
#include "views/views.h"

static const struct lane lane = {"AI Core Utilization", {COUNTED, COUNTED}};
static const char *const kind_titles[CORE_KINDS] = {"AIC", "AIV"};

/* One kind of core on one device, and for the timeline's table one of its cores. */
struct source {
    const struct sampled_kind *kind;
    const char *title;
    const struct sampled_core *core;
    size_t columns;
    const struct bound_metric *metrics[MAX_METRICS]; /* Of the report. */
    int mte2, mac, vec;                              /* The columns that memory_bound derives from, or -1. */
};

static bool is_sampled(const struct bound_metric *metric)
{
    return metric->formula != FORMULA_TIME && metric->formula != FORMULA_CYCLES;
}

static int find_ratio(const struct source *source, const char *pipe)
{
    for (size_t i = 0; i < source->columns; i++)
        if (is_pipe_ratio(source->metrics[i]->name, pipe))
            return (int)i;
    return -1;
}

static bool has_memory_bound(const struct source *source)
{
    return source->mte2 >= 0 && source->mac >= 0 && source->vec >= 0;
}

/* The report leaves out the bandwidths that the chip's reports of tasks lack. */
static bool is_reported(const struct chip *chip, const struct bound_metric *metric)
{
    struct text title = text_of(metric->name);
    if (!text_ends(title, "_bw_mte") && !(text_starts(title, "l2_") && text_ends(title, "_bw")))
        return is_sampled(metric) && metric->formula != FORMULA_CORE_TIME;
    for (const struct metric_group *group = chip->metrics; group->name; group++)
        for (const struct metric *known = group->metrics; known->name; known++)
            if (text_is(title, known->name))
                return true;
    return false;
}

static bool is_blank(const struct chip *chip, const struct bound_metric *metric)
{
    for (const char *const *blank = chip->blank_metrics; blank && *blank; blank++)
        if (strcmp(*blank, metric->name) == 0)
            return true;
    return false;
}

static const char *plan(struct catalog *catalog, const struct device *device, struct source *source)
{
    const char *columns = "Device_id,Core ID";
    for (size_t i = 0; i < source->kind->metrics.count; i++) {
        const struct bound_metric *metric = &source->kind->metrics.metrics[i];
        if (!is_reported(device->chip, metric))
            continue;
        source->metrics[source->columns++] = metric;
        columns = arena_text(&catalog->arena, "%s,%s%s", columns, metric->name, metric_unit(metric->formula));
    }
    source->mte2 = find_ratio(source, "mte2");
    source->mac = find_ratio(source, "mac");
    source->vec = find_ratio(source, "vec");
    return has_memory_bound(source) ? arena_text(&catalog->arena, "%s,memory_bound", columns) : columns;
}

static void emit_values(const struct range *range, const char *title, const double *values, struct row *row)
{
    const struct source *source = range->data;
    row_add(row, cell_integer(range->device->id));
    row_add(row, cell_text(title));
    for (size_t i = 0; i < source->columns; i++)
        row_add(row, cell_real(values[i]));
    if (has_memory_bound(source)) {
        double vec = values[source->vec], computing = isnan(vec) ? vec : fmax(values[source->mac], vec);
        row_add(row, cell_real(computing == 0 ? 0 : values[source->mte2] / computing));
    }
    row_end(row);
}

static char *numbered(char *room, const char *word, uint32_t number)
{
    *put_unsigned(stpcpy(room, word), number) = '\0';
    return room;
}

/* The average and memory_bound come from the values as they are printed. */
static void report_rows(const struct range *range, struct row *row)
{
    const struct source *source = range->data;
    double values[MAX_METRICS] = {0}, sums[MAX_METRICS] = {0};
    vec_each (core, &source->kind->cores) {
        for (size_t i = 0; i < source->columns; i++) {
            values[i] = rounded_exactly(metric_value(source->metrics[i], &core->total), 3);
            values[i] = is_blank(range->device->chip, source->metrics[i]) ? NAN : values[i];
            sums[i] += values[i];
        }
        char title[2 * NUMBER_ROOM];
        emit_values(range, numbered(title, "Core", core->id), values, row);
    }
    for (size_t i = 0; i < source->columns; i++)
        values[i] = rounded_exactly(sums[i] / (double)source->kind->cores.count, 3);
    emit_values(range, "Average", values, row);
}

/* The database has nanoseconds and bytes a second. */
static double database_scale(enum formula formula)
{
    return formula == FORMULA_CORE_TIME ? 1000 : formula == FORMULA_BANDWIDTH ? 0x1p30 : 1;
}

static void summary_rows(const struct range *range, struct row *row)
{
    const struct source *source = range->data;
    const struct metric_set *set = &source->kind->metrics;
    range_each (core, range, &source->kind->cores)
        for (const struct bound_metric *metric = set->metrics; metric < set->metrics + set->count; metric++) {
            char title[sizeof metric->name + sizeof "(KB)"];
            stpcpy(stpcpy(title, metric->name), metric->formula == FORMULA_KILOBYTES ? "(KB)" : "");
            if (is_sampled(metric))
                row_emit(row, cell_integer(range->device->id), cell_text(title),
                         cell_real(metric_value(metric, &core->total) * database_scale(metric->formula)),
                         cell_integer(core->id), cell_text(source->title));
        }
}

static void timeline_rows(const struct range *range, struct row *row)
{
    const struct source *source = range->data;
    const struct sampled_core *core = source->core;
    for (size_t i = range->from; i < range->to; i++)
        if (core->samples.items[i].time >= range->device->side->begin)
            row_emit(row, cell_integer(range->device->id), cell_time(core->samples.items[i].time),
                     cell_unsigned(core->samples.items[i].cycles),
                     cell_real(core_usage(source->kind, core, i)), cell_real(source->kind->mhz),
                     cell_integer(core->id), cell_text(source->title));
}

static void emit_usage(const struct range *range, const char *title, int64_t time, double usage,
                       struct event *event)
{
    if (time < range->device->side->begin)
        return;
    /* On whole microseconds of the host's monotonic clock, as the vendor has them. */
    int64_t origin = range->device->side->epoch_offset;
    counter_begin(event, lane_pid(range->profile, &lane, range->device), cell_text(title),
                  origin + (time - origin + 500) / 1000 * 1000);
    event_arg(event, "Utilization(%)", cell_decimals(usage, 6));
    event_end(event);
}

/* An item is the n-th sample of every core. */
static void usage_events(const struct range *range, struct event *event)
{
    const struct sampled_kind *kind = range->data;
    for (size_t i = range->from; i < range->to; i++) {
        double sum = 0, count = 0;
        int64_t time = 0;
        vec_each (core, &kind->cores) {
            if (i >= core->samples.count)
                continue;
            char title[2 * NUMBER_ROOM];
            double usage = core_usage(kind, core, i);
            time = core->samples.items[i].time;
            emit_usage(range, numbered(title, "Core ", core->id), time, usage, event);
            sum += usage;
            count++;
        }
        emit_usage(range, "Average", time, sum / count, event);
    }
}

static void add_usage_lane(struct catalog *catalog, const struct device *device,
                           const struct sampled_kind *kind)
{
    size_t longest = 0;
    vec_each (core, &kind->cores)
        longest = MAX(longest, core->samples.count);
    add_lane(catalog, &lane, device);
    add_events(catalog, usage_events, longest, device, kind);
}

static void add_kind(struct catalog *catalog, enum core_kind core, struct table *timeline,
                     struct table *summary)
{
    struct table *report =
        add_report(catalog, core == CORE_CUBE ? "ai_core_utilization" : "ai_vector_core_utilization", "");
    vec_each (device, &catalog->profile->devices) {
        if (!device->core_samples)
            continue;
        const struct sampled_kind *kind = &device->core_samples->kinds[core];
        if (samples_cores(device->side, core) && (core == CORE_CUBE || device->chip->split_cores))
            report->why_empty =
                "the device sent no samples: the program may have ended within one sampling interval";
        if (!kind->cores.count)
            continue;
        struct source *sources = arena_zeroed(&catalog->arena, kind->cores.count, sizeof *sources);
        for (size_t i = 0; i < kind->cores.count; i++) {
            sources[i] = (struct source){kind, kind_titles[core], .core = &kind->cores.items[i]};
            add_rows(timeline, timeline_rows, sources[i].core->samples.count, device, &sources[i]);
        }
        add_rows(summary, summary_rows, kind->cores.count, device, sources);
        if (!kind->has_own_columns) {
            report->columns = plan(catalog, device, sources);
            add_rows(report, report_rows, 1, device, sources);
        }
        if (core == CORE_CUBE)
            add_usage_lane(catalog, device, kind);
    }
}

void view_core_samples(struct catalog *catalog)
{
    catalog->topic = NULL;
    struct table *timeline = add_database_table(catalog, "SAMPLE_PMU_TIMELINE",
                                                "deviceId INTEGER,timestampNs INTEGER,totalCycle INTEGER,"
                                                "usage NUMERIC,freq NUMERIC,coreId INTEGER,coreType INTEGER");
    struct table *summary =
        add_database_table(catalog, "SAMPLE_PMU_SUMMARY",
                           "deviceId INTEGER,metric INTEGER,value NUMERIC,coreId INTEGER,coreType INTEGER");
    for (enum core_kind core = 0; core < CORE_KINDS; core++)
        add_kind(catalog, core, timeline, summary);
}
