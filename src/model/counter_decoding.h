/* What the join of counters and runs needs of counters.c. */
#pragma once

#include "format/task_entries.h"
#include "model/counters.h"

/* Fills the cycles and counters, and marks those that cannot be true. */
void decode_counts(const struct device *device, const struct task *task, const struct counter_entry *record,
                   struct core_counts *counts);

/* The same for a task whose record is in device->untimed, with its core's time. */
void untimed_counts(const struct device *device, const struct task *task, uint32_t host_blocks,
                    struct core_counts *counts);

/* From the record's start to its end, or NAN. */
double recorded_time_us(const struct device *device, const struct counter_entry *entry);
