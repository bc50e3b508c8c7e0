#pragma once

#include "views/timeline.h"

/* Adds a copy's size, bandwidth and direction to its task's event, where the capture has them. */
void add_copy_args(struct event *event, const struct device *device, const struct task *task);

/* Adds the scheduler's copies to a 310's task_time, and their time to `all`, which must last. */
void add_copy_totals(struct table *table, const struct device *device, double *all);
