/* What operators take from CANN's memory pools, and the memory plans of static graphs. */
#pragma once

#include "model/profile.h"

struct memory_event {
    int64_t time;
    uint64_t address;
    int64_t size; /* Negative for a release. */
    uint64_t allocated, reserved;
    name op;
    uint32_t thread, device;
    uint32_t release; /* Of an allocation: the event that ends it, or NONE. */
};

struct planned_block {
    int64_t size;
    uint64_t first_node, last_node;
    name op, model;
    uint32_t graph;
};

struct op_memory_of_host {
    VEC(struct memory_event) events; /* By time. */
    VEC(struct planned_block) plan;
};
