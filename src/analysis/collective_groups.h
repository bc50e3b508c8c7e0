/* Runs of communication operators, grouped by device, type, communicator and size. */
#pragma once

#include "analysis/spread.h"
#include "model/communication.h"

struct collective_group {
    const struct communication_op *op; /* One of them. */
    int device;
    struct spread spread;
    int64_t exposed_ns; /* While they ran and the device did not compute. */
};
typedef VEC(struct collective_group) collective_groups;

/* The longest total first. */
collective_groups group_collectives(const struct profile *profile);
