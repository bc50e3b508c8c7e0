/* The faulting launch's memory, in a form that can be rebuilt at other addresses. */
#pragma once

#include "fault/report/analysis.h"

/* Tensors that overlapped share a region, and so overlap again. */
struct region {
    uint64_t address, size;
};

struct spot {
    size_t region;
    uint64_t offset;
};

struct load {
    const struct dump_tensor *tensor;
    struct spot to;
};

struct pointer {
    size_t word; /* Of the arguments. */
    struct spot to;
};

struct layout {
    arguments words;
    VEC(struct region) regions; /* The first is the argument block, into which tiling data can be packed. */
    VEC(struct load) loads;
    VEC(struct pointer) pointers;
    bool has_sync_address; /* The first argument is the runtime's, for signals between cores. */
    size_t stand_ins;      /* Pointers to memory that was not dumped, which get zeros. */
};

/* Returns null, or why the launch cannot be rebuilt. Call layout_free() either way. */
const char *layout_make(struct layout *layout, const struct analysis *analysis);
void layout_free(struct layout *layout);
