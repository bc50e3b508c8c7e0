/* Whether two series of durations differ by more than their noise. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct runs {
    int64_t *durations; /* In the order in which they ran. */
    size_t count;
};

struct estimate {
    double before, after; /* Nanoseconds for one run. */
    double change;        /* log(after / before) */
    double error;         /* Its standard error. */
    double freedom;       /* The error's degrees of freedom. With 0 it is unknown. */
};

/* The mean sees a change in a few of the runs. The typical run, a trimmed geometric mean, sees past spikes.
 */
enum measure { MEASURE_MEAN, MEASURE_TYPICAL, MEASURES };

/* Neither series is empty. */
void estimate_shift(struct runs before, struct runs after, struct estimate estimates[MEASURES]);

/* The chance that noise alone gives so large a change, in either direction, by Student's t. */
double chance_of(double change, double error, double freedom);
