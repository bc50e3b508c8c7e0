#include "views/task_metrics.h"

#include "model/counters.h"
#include "views/views.h"

static const char *title_of(struct catalog *catalog, const struct device *device, enum core_kind core,
                            const struct bound_metric *metric, bool for_database)
{
    char title[METRIC_TITLE_SIZE];
    metric_title(title, device->chip, core, metric, for_database);
    return arena_text(&catalog->arena, "%s", title);
}

void find_metric_columns(struct catalog *catalog, struct metric_columns *columns, bool for_database)
{
    *columns = (struct metric_columns){.for_database = for_database};
    const struct device *device = metrics_device(catalog->profile);
    for (enum core_kind core = 0; device && core < CORE_KINDS; core++)
        for (size_t i = 0; i < device->metrics[core].count; i++) {
            const struct bound_metric *metric = &device->metrics[core].metrics[i];
            if (metric->absent && !for_database)
                continue;
            columns->items[columns->count].title = title_of(catalog, device, core, metric, for_database);
            columns->items[columns->count].core = core;
            columns->items[columns->count++].metric = metric;
        }
}

void add_metric_cells(const struct metric_columns *columns, const struct core_counts counts[CORE_KINDS],
                      struct row *row)
{
    struct cell *cell = row->cells + row->count;
    row->count += columns->count;
    for (size_t i = 0; i < columns->count; i++, cell++) {
        const struct bound_metric *metric = columns->items[i].metric;
        const struct core_counts *core = &counts[columns->items[i].core];
        uint64_t raw = 0;
        if (metric_is_raw(metric, core, &raw)) {
            *cell = cell_unsigned(raw);
            continue;
        }
        bool in_ns = columns->for_database &&
                     (metric->formula == FORMULA_TIME || metric->formula == FORMULA_CORE_TIME);
        double value = core->is_idle ? 0 : metric_value(metric, core);
        *cell = cell_real(in_ns ? value * 1000 : value);
    }
}

static void rows(const struct range *range, struct row *row)
{
    struct record_cache cache = counter_cache(range->device);
    range_each (task, range, &range->device->tasks) {
        struct core_counts counts[CORE_KINDS];
        if (!task_counts(range->profile, range->device, task, &cache, counts))
            continue;
        row_add(row, cell_unsigned(task_global_id(range->device, task)));
        add_metric_cells(range->data, counts, row);
        row_end(row);
    }
    record_cache_close(&cache);
}

void view_task_metrics(struct catalog *catalog)
{
    struct metric_columns *columns = arena_zeroed(&catalog->arena, 1, sizeof *columns);
    find_metric_columns(catalog, columns, true);
    const char **titles = arena_zeroed(&catalog->arena, columns->count, sizeof *titles);
    for (size_t i = 0; i < columns->count; i++)
        titles[i] = columns->items[i].title;
    struct table *table =
        add_database_table(catalog, "TASK_PMU_INFO", "globalTaskId INTEGER,name INTEGER,value NUMERIC");
    table->value_names = titles;
    table->value_count = columns->count;
    vec_each (device, &catalog->profile->devices)
        if (device->counter_stream)
            add_rows(table, rows, device->tasks.count, device, columns);
}
