/* One kernel's durations and metrics, gathered from runs of a program that each counted another group. */
#pragma once

#include "analysis/spread.h"
#include "model/profile.h"

struct kernel_metric {
    const char *group, *title; /* The title is op_summary's. */
    bool is_pipe;              /* The share of cycles in which a pipe was busy. */
    VEC(double) values;        /* Ascending, after kernel_finish(). */
};

/* Launches that can be compared: those of one name, input shapes, data types and number of blocks. */
struct kernel_variant {
    const char *title, *shapes, *data_types, *core;
    uint32_t blocks;
    uint64_t dropped;
    VEC(int64_t) durations;
    VEC(struct kernel_metric) metrics;
    /* From kernel_finish(). */
    struct spread spread;
    const struct kernel_metric *limit; /* The busiest pipe, or null. */
};

enum { USUAL_WARMUP = 5 };

struct kernel_study {
    const char *wanted; /* An operator's name or type or a kernel's name; failing those, a part of one. */
    int64_t warmup; /* Launches to drop, of each variant on each device. Below 0: USUAL_WARMUP, or half. */
    struct arena arena;
    struct intern keys;
    VEC(struct kernel_variant) variants; /* After kernel_finish(), the longest total first. */
};

/* Returns how many launches match, warm-up included. */
uint64_t kernel_take(struct kernel_study *study, const struct profile *profile, const char *group);
void kernel_finish(struct kernel_study *study);
void kernel_free(struct kernel_study *study);

static inline double metric_median(const struct kernel_metric *metric)
{
    return metric->values.items[(metric->values.count - 1) / 2];
}
