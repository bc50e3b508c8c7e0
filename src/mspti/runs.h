/* Pairs the starts and ends of tasks, and finds the track of each run and of its counters. On the poller. */
#pragma once

#include "format/clock.h"
#include "format/task_entries.h"
#include "mspti/reader.h"

struct source {
    uint32_t device;
    const struct chip *chip;
    const struct clock *clock;
    const struct listener *to;
};

void runs_log(const struct source *source, const struct log_entry *entry);
/* `blocks` is 0 unless the record has them. */
void runs_count(const struct source *source, const struct counter_entry *entry, uint16_t blocks);

/* The runtime may report a track after its task has run, so what found none is tried again for a while. */
void runs_retry(const struct listener *to, bool is_drain);

void runs_forget(bool in_child);
