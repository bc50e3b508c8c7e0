/* Kernel metrics: the group that is asked for, and a kernel's counters as records. */
#pragma once

#include "collect/settings.h"
#include "format/task_entries.h"
#include "mspti/reader.h"

/* Hold collection_lock(). */
const char *metrics_group(void);

/* The rest is for the poller. */

struct counted_task {
    uint32_t device;
    uint16_t blocks;   /* 0 unless the record has them. */
    uint64_t start_ns; /* 0 unless the record has it. */
    double span_us;
    struct counter_entry entry;
};

/* What the device's cores count from now on, which under a capture is the capture's group. */
void metrics_choose(uint32_t device, const struct chip *chip, const struct event_group *counted);

void metrics_emit(const struct counted_task *counted, const struct track *track, uint64_t key);
