/* Where each communication operator's time went, and what it moved over which link: --analyze. */
#pragma once

#include "model/communication.h"

enum medium {
    MEDIUM_RDMA,
    MEDIUM_HCCS,
    MEDIUM_PCIE,
    MEDIUM_SDMA,
    MEDIUM_SIO,
    MEDIA,
    MEDIUM_LOCAL,
    MEDIUM_UNKNOWN
};

/* Null for an unknown one. */
const char *medium_name(enum medium medium);

/* Transfers summed: those of one size on one medium, or those between two ranks. */
struct transit {
    uint64_t key; /* The size, or source << 32 | destination. */
    enum medium medium;
    uint64_t count, size;
    int64_t duration;
};
typedef VEC(struct transit) transits;

struct op_times {
    int64_t start, elapsed, transit, waiting;
    int64_t synchronizing; /* The waiting before the first transfer. */
};

struct op_analysis {
    name title;
    struct group group;
    bool has_times;
    struct op_times times;
    transits packets; /* By medium and size. */
    transits links;   /* By ranks. */
};

struct analysis {
    VEC(struct op_analysis) ops;
    struct op_analysis total;
};

/* Of one device, or with null of all. An operator that ran on several has the links of all, and the times and
 * packets of the first. */
struct analysis analyze_communication(const struct profile *profile, const struct device *only);
void analysis_free(struct analysis *analysis);

/* A total is made by adding each operator, and merging once. */
void op_analysis_add(struct op_analysis *total, const struct op_analysis *op);
void op_analysis_merge(struct op_analysis *total);

/* SDMA also counts what went over HCCS, PCIe and SIO. */
struct traffic {
    uint64_t size;
    int64_t duration;
    double large_share; /* Of the packets, those large enough to fill the link. */
};
struct traffic traffic_on(const struct op_analysis *op, enum medium medium);

static inline int64_t idle_time(const struct op_times *times)
{
    return times->elapsed - times->transit - times->waiting;
}

static inline double quotient(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}
