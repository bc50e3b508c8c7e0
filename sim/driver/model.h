/* How long work takes and what the counters see. It is a roofline with overheads: plausible, and the same
 * on every run, but no prediction of a card. */
#pragma once

#include "driver/hardware.h"

enum activity {
    CYCLES,
    /* Busy cycles of each pipe. */
    CYCLES_MAC,
    CYCLES_VECTOR,
    CYCLES_SCALAR,
    CYCLES_MTE1,
    CYCLES_MTE2,
    CYCLES_MTE3,
    CYCLES_FIXPIPE,
    /* Traffic with main memory. */
    BYTES_TO_L1,
    BYTES_FROM_L0C,
    BYTES_TO_UB,
    BYTES_FROM_UB,
    ACTIVITIES,
};

/* What each block does on one kind of core. */
struct core_load {
    uint32_t blocks; /* 0 if the task leaves these cores alone. */
    uint64_t activity[ACTIVITIES];
};

/* A task as it ran. Where one core holds both units, all of its load is in `cube`. */
struct sim_run {
    struct sim_span span;
    struct core_load cube, vector;
};

/* Fills in the loads, and returns the duration in ns. */
uint64_t model_work(const struct sim_work *work, struct sim_run *run);

/* What a counter of `event` shows after one block. */
uint64_t model_event(const struct core_load *load, uint16_t event);
