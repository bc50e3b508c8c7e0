/* A task's AI Core metrics by column name, the same for a capture and for a CSV file. */
#pragma once

#include "capture/record_cache.h"
#include "model/profile.h"

struct task_metric {
    bool found;
    enum { METRIC_COUNTED, METRIC_CUBE_UTILIZATION, METRIC_MEMORY_BOUND } kind;
    uint32_t column[CORE_KINDS];      /* NONE where that kind of core lacks it. */
    uint32_t vec_column, mte2_column; /* For memory_bound. */
};

/* `title` is a column of op_summary, in any case, with or without its unit: "mac_ratio" also finds
 * aic_mac_ratio and mac_exe_ratio. Where both kinds of core have the column, as with "mte2_ratio" or
 * "total_cycles", each task gives the value of the kind that it used more, and "aic_" or "aiv_" in front
 * picks one. Where cores are not split, these prefixes are ignored. "aicore_time" and "aiv_time" are one
 * kind's, and "core_time" is either. "cube_utilization" is in percent, and "memory_bound" exists where
 * op_summary has it. */
struct task_metric find_task_metric(const struct profile *profile, const char *title);

/* For one thread, and fastest in the tasks' order. */
struct task_values {
    const struct profile *profile;
    const struct device *device;
    const struct task *task;
    struct record_cache cache;
    struct core_counts counts[CORE_KINDS];
    const double *listed; /* Its row of a CSV file. */
    enum core_kind busier;
};

struct task_values task_values_open(const struct profile *profile, const struct device *device);
void task_values_close(struct task_values *values);

/* Turns to one of the device's tasks. False if it has no metrics. */
bool task_values_read(struct task_values *values, const struct task *task);

/* Of the task that was read last, in op_summary's unit but not rounded. NaN for N/A, which includes a metric
 * that was not found. As in op_summary, a kind of core that the task did not use gives 0. */
double task_value(const struct task_values *values, struct task_metric metric);
