/* How a set of durations is spread. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Nanoseconds. A percentile is the nearest rank, and so a duration that did occur. */
struct spread {
    size_t count;
    double total, mean, deviation; /* The deviation is the population's. */
    int64_t least, p50, p90, p99, most;
};

/* With more values than this, several spreads are worth finding side by side. */
enum { WORTH_THREADS = 50000 };

/* Reorders the values. Without any, all is zero. */
struct spread spread_of(int64_t *values, size_t count);

/* The value that sorting would put at `rank`, counting from 0. Reorders the values. */
int64_t value_of_rank(int64_t *values, size_t count, size_t rank);
