/* A sampled series as a lane of counters and as rows of a table, each described by data. */
#pragma once

#include "model/series.h"
#include "views/timeline.h"

/* One of a sample's values, as an argument of an event or a cell of a row. */
struct reading {
    const char *key; /* The argument's name. A row needs none. */
    uint8_t value;
    uint8_t decimals; /* With 0 it is cut to a whole number. */
    double scale;     /* What it is multiplied by, unless 0. */
};

enum { MAX_READINGS = 8 };

/* An event for each sample. One whose first reading is NAN is left out. */
struct counter {
    const char *title;                     /* Under 80 bytes. A '#' stands for the sample's key. */
    struct reading readings[MAX_READINGS]; /* Ends with a null key. */
};

struct cell reading_cell(const struct reading *reading, const struct sample *sample);

/* In all of these, `device` is null for the host, and nothing is copied. */

/* Names a lane. */
void add_lane(struct catalog *catalog, const struct lane *lane, const struct device *device);

/* `counters` ends with a null title. */
void add_counters(struct catalog *catalog, const struct lane *lane, const struct device *device,
                  const struct series *series, const struct counter *counters);

/* Both, unless the series is empty. */
void add_counter_lane(struct catalog *catalog, const struct lane *lane, const struct device *device,
                      const struct series *series, const struct counter *counters);

/* What a column holds. */
struct column {
    enum { COLUMN_END, COLUMN_DEVICE, COLUMN_TIME, COLUMN_KEY, COLUMN_VALUE, COLUMN_TEXT } kind;
    struct reading reading; /* For COLUMN_TEXT, its key is the text. */
};

/* A row for each sample. `columns` ends with COLUMN_END. */
void add_sample_rows(struct catalog *catalog, struct table *table, const struct device *device,
                     const struct series *series, const struct column *columns);
