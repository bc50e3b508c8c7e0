/* What the cores counted during a task. The counters stay on disk until a report asks for them. */
#pragma once

#include "capture/record_cache.h"
#include "model/profile.h"

/* For one thread. End with record_cache_close(). */
static inline struct record_cache counter_cache(const struct device *device)
{
    return (struct record_cache){.side = device->side, .stream = device->counter_stream};
}

/* The first device with counters, or null. All that have counters have its metrics. */
const struct device *metrics_device(const struct profile *profile);

/* False if the task has no counters. A kind of core that it did not use has zeros. */
bool task_counts(const struct profile *profile, const struct device *device, const struct task *task,
                 struct record_cache *cache, struct core_counts counts[CORE_KINDS]);

/* The percentage of all cube cores' cycles that the task used, or NaN. */
double cube_utilization_of(const struct device *device, const struct task *task,
                           const struct core_counts *cube);

/* From the ratios as they are printed, so that a reader can work it out from the row. NaN without `mac`. */
double memory_bound_of(double mte2, double mac, double vec);

/* From a list in hexadecimal, as sample.json has them. `most` is at most MAX_COUNTERS. */
struct event_group parse_events(const char *list, size_t most);

/* What sample.json says that a kind of core counts, and its metrics by the formulas of `chip`. */
struct event_group counted_events(const struct device *device, enum core_kind core);
void bind_events(struct device *device, const struct chip *chip, enum core_kind core, struct metric_set *set);
