/* What groups of operators made of the AI Core: how busy each pipe was, and how much arithmetic they did. */
#pragma once

#include "analysis/operators.h"

enum { PIPES = 7 };

/* Such as "mac_ratio". */
extern const char *const pipe_ratios[PIPES];

struct core_use {
    double counted_ns, counted_runs; /* Of the runs that have counters. */
    double busy_ns[PIPES];           /* Each run's ratio times its duration. NaN if it was not counted. */
    double operations;               /* Of cube and vector units. 0 if they were not counted. */
};

/* Fills use[key][group] for the first `count` groups of each key. The arrays start zeroed. */
void measure_core_use(const struct profile *profile, const struct operator_groups groups[OPERATOR_KEYS],
                      size_t count, struct core_use *const use[OPERATOR_KEYS]);
