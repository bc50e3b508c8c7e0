/* The part of a capture that is asked for: a model and its iterations, or a stretch of time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Zeroed, it selects everything. */
struct selection {
    bool has_model;
    uint64_t model;
    uint64_t iteration; /* The first, counting from 1; 0 for all. */
    uint64_t count;     /* With an iteration, at least 1. */
    bool by_time;       /* narrow_to_times() has set it. */
};

struct profile;

/* Takes from a loaded profile the tasks that were not asked for, and sets each device's `window`. Reports
 * made of tasks follow by themselves, and so does every lane of the timeline. Other rows follow
 * through in_window(), and a subject that keeps indices of tasks through its `narrow`. Returns null, or why
 * the selection is refused, which the caller frees. */
char *narrow_profile(struct profile *profile, struct selection selection);

struct interval;

/* The same by time, with an interval for each device. A task stays if it starts at or after `start` and
 * before `end`. A call stays if it overlaps an interval, or launched a task that stays. */
void narrow_to_times(struct profile *profile, const struct interval *times);
