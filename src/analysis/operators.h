/* Runs of operators, grouped by type, name or shape. They are those that op_statistic counts. */
#pragma once

#include "analysis/spread.h"
#include "model/profile.h"

enum operator_key {
    BY_TYPE,  /* Type and core. Where level 0 gives no type, it is read from the name. */
    BY_NAME,  /* Name, type and core. */
    BY_SHAPE, /* Type as above, core, and the inputs' shapes and data types. */
    OPERATOR_KEYS
};

struct operator_group {
    const struct work *work; /* One of them, for the names that its key holds. */
    struct text title;       /* The type, or BY_NAME the name. No null need follow it. */
    struct spread spread;
    int64_t *durations; /* spread.count of them, in no order. */
};

struct operator_groups {
    VEC(struct operator_group) all; /* The longest total first. */
    double total;                   /* Of all of them. */
    uint32_t *group_of;             /* By work: an index into `all`, or NONE. */
    int64_t *durations;
};

/* Over one device, or with null over all. */
struct operator_groups group_operators(const struct profile *profile, const struct device *only,
                                       enum operator_key key);
void operator_groups_free(struct operator_groups *groups);

/* The title that a work has BY_TYPE. */
struct text operator_type(const struct profile *profile, const struct work *work);
