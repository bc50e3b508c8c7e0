/* Runs of communication operators, in groups. */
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

enum collective_key {
    COLLECTIVES_BY_TYPE, /* Type and communicator, over all devices. It leaves exposed_ns at 0. */
    COLLECTIVES_BY_SIZE, /* Device, type, communicator and size. */
};

/* The longest total first. */
collective_groups group_collectives(const struct profile *profile, enum collective_key by);
