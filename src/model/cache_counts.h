/* What the L2 cache and the address translation counted during each task. */
#pragma once

#include "model/profile.h"

enum cache_unit { CACHE_L2, CACHE_TLB, CACHE_PAGE_FAULTS, CACHE_UNITS };

struct cache_count {
    uint32_t stream, id;
    name op_name;
    uint64_t faults;
    double hit_rate, miss_rate; /* The L2 cache's second rate is that of victims. NaN if not counted. */
};

struct cache_counts_of_device {
    VEC(struct cache_count) units[CACHE_UNITS]; /* In the order of their records. */
};
