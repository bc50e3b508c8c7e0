/* The members of a report's data. Times are nanoseconds, and points in time count from the input's origin. */
#pragma once

#include "analysis/steps.h"
#include "sinks/html/page.h"
#include "sinks/html/report.h"

/* Bytes of the page. They add up to 9.6 MB, which leaves room for the scripts and what each device adds. */
enum {
    ROOM_FOR_OPERATORS = 600000, /* For each of three groupings. */
    ROOM_FOR_SPANS = 5400000,
    ROOM_FOR_LABELS = 1000000,
    ROOM_FOR_STEPS = 400000,
    ROOM_FOR_A_LIST = 100000, /* For each of ten. */
};

json_t *report_operators(const struct profile *profile);
/* Null without PyTorch's records. */
json_t *report_torch(const struct profile *profile);
/* It offers to zoom to the median and the slowest of `steps`. */
json_t *report_timeline(const struct report_input *input, const struct steps *steps);
json_t *report_memory(const struct report_input *input);
json_t *report_communication(const struct profile *profile);

/* Null for N/A. */
static inline json_t *report_name(const struct profile *profile, name id)
{
    return id == NAME_NA ? json_null() : page_text(name_text(profile, id));
}

/* Adds count, total, mean, least, p50, p90, p99 and most. Returns `row`. */
json_t *with_spread(json_t *row, const struct spread *spread);
