/* Channels that write once a period. No thread runs them: whenever the reader polls, flushes or stops, they
 * write the samples that have fallen due. Each is a row of `kinds` in channel.c, with its function here. */
#pragma once

#include "driver/channel.h"

struct sim_sample {
    struct channel *channel;
    uint32_t device;
    uint64_t index; /* From 0, which falls one period after the start. */
    uint64_t period_ns;
    uint64_t since_start_ns;
    uint64_t monotonic_ns; /* The device's monotonic clock. */
    uint64_t ticks;        /* Its counter. */
};

typedef void sampler_fn(const struct sim_sample *sample);

/* For text channels. At most 1 KiB at a time. */
void sample_print(const struct sim_sample *sample, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* A load from 0 to 1 that wanders from sample to sample, the same on every run. Each `source` has its own. */
double sample_load(const struct sim_sample *sample, uint32_t source);
