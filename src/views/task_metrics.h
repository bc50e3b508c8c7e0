/* The AI Core metrics of a task as cells, for op_summary and for the database. */
#pragma once

#include "views/catalog.h"

struct metric_columns {
    size_t count;
    bool for_database; /* It has every metric of both kinds of core, no units, and times in nanoseconds. */
    struct {
        const char *title;
        enum core_kind core;
        const struct bound_metric *metric;
    } items[CORE_KINDS * MAX_METRICS];
};

/* There are none unless some task has counters. */
void find_metric_columns(struct catalog *catalog, struct metric_columns *columns, bool for_database);

void add_metric_cells(const struct metric_columns *columns, const struct core_counts counts[CORE_KINDS],
                      struct row *row);

/* Whether a column is <pipe>_ratio or <pipe>_exe_ratio. */
static inline bool is_pipe_ratio(const char *column, const char *pipe)
{
    struct text title = text_of(column);
    return text_is(text_cut(&title, '_'), pipe) && (text_is(title, "ratio") || text_is(title, "exe_ratio"));
}
