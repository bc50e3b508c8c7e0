/* Durations summed by what ran. */
#pragma once

#include "model/profile.h"

struct durations {
    uint64_t count;
    double total; /* Exact up to 104 days. */
    int64_t least, most;
};

static inline void durations_add(struct durations *sum, struct durations more)
{
    sum->least = sum->count ? MIN(sum->least, more.least) : more.least;
    sum->most = MAX(sum->most, more.most);
    sum->count += more.count;
    sum->total += more.total;
}

static inline struct durations one_duration(int64_t ns)
{
    return (struct durations){1, (double)ns, ns, ns};
}

/* By work, over one device or with null over all. The caller frees it. */
struct durations *total_works(const struct profile *profile, const struct device *only);

/* Whether its time is part of op_statistic's whole. */
bool counts_as_operator(const struct profile *profile, const struct work *work);

/* Tasks of these types are part of that whole, but have no row. */
bool is_bookkeeping(const struct profile *profile, name task_type);

struct op_total {
    name key[3];
    struct durations durations;
};
typedef VEC(struct op_total) op_totals;

/* Sets up to three names that a work is grouped by, or returns false to leave it out. */
typedef bool op_key_fn(const struct profile *profile, const struct work *work, name key[3]);

/* Over one device, or with null over all. The longest total comes first. */
op_totals total_ops(const struct profile *profile, const struct device *only, op_key_fn *key_of);
