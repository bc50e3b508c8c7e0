/* The part of a capture that --model-id, --iteration-id and --iteration-count ask for. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Zeroed, it selects everything. */
struct selection {
    bool has_model;
    uint64_t model;
    uint64_t iteration; /* The first, counting from 1; 0 for all. */
    uint64_t count;     /* With an iteration, at least 1. */
};
