/* The overlap analysis, summed for each of PyTorch's steps as in step_trace_time.csv. A section counts whole
 * where it starts. */
#pragma once

#include "model/transit_steps.h"

#define STEP_TIME_TITLES \
    "Computing,Communication(Not Overlapped),Overlapped,Communication,Free,Stage,Bubble," \
    "Communication(Not Overlapped and Exclude Receive),Preparing"
enum { STEP_TIMES = 9 };

struct step_times {
    struct step_span span;
    int64_t ns[STEP_TIMES]; /* Beside the titles. */
};
typedef VEC(struct step_times) step_time_list;

/* Of the steps in which the device worked. Without steps, or without PyTorch, all is one NO_STEP. */
step_time_list step_times_of(const struct profile *profile, const struct device *device);

/* torch_npu's analysis.db bounds steps by what was launched in them, and leaves out the free time at their
 * edges. Both need profile->torch. */
step_spans spans_by_launches(const struct profile *profile);
step_time_list step_times_by_launches(const struct profile *profile, const struct device *device);

#define WHOLE_CAPTURE_SPAN ((struct step_span){NO_STEP, {INT64_MIN, INT64_MAX}})
