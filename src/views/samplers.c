#include "views/samplers.h"

const struct series *shown_series(struct catalog *catalog, const struct device *device, enum sampled kind)
{
    struct series rest = *sampled(device, kind);
    for (; rest.count && series_at(&rest, 0)->time < device->side->begin; rest.count--)
        rest.items += sample_size(&rest);
    return arena_copy(&catalog->arena, &rest, sizeof rest);
}

void add_sampler(struct catalog *catalog, const struct sampler_view *view)
{
    catalog->topic = view->topic;
    struct table *table = view->title ? add_database_table(catalog, view->title, view->sql_columns) : NULL;
    vec_each (device, &catalog->profile->devices) {
        const struct series *series = shown_series(catalog, device, view->kind);
        if (view->lane.title)
            add_counter_lane(catalog, arena_copy(&catalog->arena, &view->lane, sizeof view->lane), device,
                             series, view->counters);
        if (table)
            add_sample_rows(catalog, table, device, series, view->columns);
    }
}

void add_sampler_report(struct catalog *catalog, enum sampled kind, const char *stream, const char *title,
                        const char *columns, rows_fn *rows)
{
    struct table *report = add_report(catalog, title, columns);
    vec_each (device, &catalog->profile->devices) {
        add_rows(report, rows, sampled(device, kind)->count > 0, device, sampled(device, kind));
        if (stream && side_stream(device->side, stream))
            report->why_empty = "too few samples were taken; profile for longer, or sample more often";
    }
}
