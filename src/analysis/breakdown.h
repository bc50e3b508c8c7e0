/* Where a device's time went: the sums of the timeline's Overlap Analysis lanes. */
#pragma once

#include "model/profile.h"

/* Nanoseconds. COMPUTING, EXPOSED and FREE add up to `total`. COMMUNICATION is EXPOSED plus what computing
 * hides. */
struct breakdown {
    struct interval span;
    int64_t total;
    int64_t ns[OVERLAP_KINDS];
};

/* Over the device's window, from its first task to its last. */
struct breakdown breakdown_of(const struct device *device);

/* The same from its first operator to its last, without the tasks that set up and tear down. */
struct breakdown breakdown_of_operators(const struct device *device);

/* Over a stretch such as a step. What lies before the first task or behind the last is free. */
struct breakdown breakdown_within(const struct device *device, struct interval span);
