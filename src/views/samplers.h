/* What the views of the device's samplers share. */
#pragma once

#include "model/samplers.h"
#include "views/series.h"
#include "views/views.h"

/* clang-format off */
#define VALUE_COLUMN(index, ...) {COLUMN_VALUE, {NULL, index, __VA_ARGS__}}
/* clang-format on */

/* For the timeline and the database, which begin when collection does. */
const struct series *shown_series(struct catalog *catalog, const struct device *device, enum sampled kind);

/* A lane and a database table with all of each device's samples. The table's `title` may be null. */
struct sampler_view {
    enum sampled kind;
    const char *topic;
    struct lane lane; /* No title for no lane. */
    const struct counter *counters;
    const char *title, *sql_columns;
    const struct column *columns;
};

void add_sampler(struct catalog *catalog, const struct sampler_view *view);

/* A report whose `rows` function writes all of a device's rows at once, and is given the series. */
void add_sampler_report(struct catalog *catalog, enum sampled kind, const char *stream, const char *title,
                        const char *columns, rows_fn *rows);
