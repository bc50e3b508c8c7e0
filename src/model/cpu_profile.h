/* Where a device's CPUs spend their cycles (--sys-cpu-profiling). */
#pragma once

#include "model/profile.h"

enum profiled_cpu { PROFILED_AI, PROFILED_CONTROL, PROFILED_SCHEDULER, PROFILED_CPUS };

/* Sums by key. */
struct tally {
    struct intern keys;
    VEC(uint64_t) sums;
};

struct cpu_profile_of_device {
    struct intern texts;
    struct tally events[PROFILED_CPUS]; /* A key is a uint64_t event. */
    /* A key is a struct cpu_function, or on the scheduler, which has no symbols, a uint64_t address. */
    struct tally cycles[PROFILED_CPUS];
};

struct cpu_function {
    uint32_t function, module; /* Ids in `texts`. */
};

/* Null for an event that we do not know. */
const char *cpu_event_name(uint64_t event);
