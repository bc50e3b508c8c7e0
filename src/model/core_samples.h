/* The AI Cores' counters, sampled at a fixed interval. */
#pragma once

#include "model/profile.h"

struct core_sample {
    int64_t time;
    uint64_t cycles; /* That the core was busy since its last sample. */
};

struct sampled_core {
    uint8_t id;
    VEC(struct core_sample) samples; /* By time, and no two at once. */
    struct core_counts total;
};

struct core_samples_of_device {
    struct sampled_kind {
        VEC(struct sampled_core) cores; /* By id. */
        struct metric_set metrics;
        double mhz;
        int64_t period;
        bool has_own_columns; /* Other metrics than an earlier device's. */
    } kinds[CORE_KINDS];
};

/* Whether sample-based mode was asked for. */
bool samples_cores(const struct side *side, enum core_kind kind);

/* The share of the time before a sample that its core was busy, in percent. */
static inline double core_usage(const struct sampled_kind *kind, const struct sampled_core *core, size_t at)
{
    const struct core_sample *sample = &core->samples.items[at];
    int64_t interval = at ? sample->time - sample[-1].time : kind->period;
    return 1e5 * (double)sample->cycles / (kind->mhz * (double)interval);
}
