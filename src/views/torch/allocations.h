/* What the memory reports and the memory tables of the database share. */
#pragma once

#include "model/op_memory.h"
#include "model/torch.h"

/* A block of torch_npu's own allocator, as indices into torch->memory. */
struct torch_allocation {
    uint32_t taken;
    uint32_t freed, returned; /* Its free and its block free, or NONE. */
    name op;                  /* That asked for it, or NAME_EMPTY. */
};

/* In order of time, in `arena`. */
const struct torch_allocation *find_allocations(const struct profile *profile, struct arena *arena,
                                                size_t *count);

/* One of PyTorch's NPU records or of GE's, with the other's latest for that device. */
struct memory_level {
    uint32_t torch, ge; /* Indices into torch->memory and op_memory->events, or NONE. */
    bool is_ge;         /* Which of the two is the record. One of the workspace has no other. */
};

/* In order of time, in `arena`. */
const struct memory_level *find_memory_levels(const struct profile *profile, struct arena *arena,
                                              size_t *count);

/* For GE's events, which a choice of steps leaves in the profile. */
bool in_chosen_steps(const struct profile *profile, int64_t time);

/* A process may know its only device by another number than the machine does. */
static inline int machine_device(const struct profile *profile, int recorded)
{
    return profile->devices.count == 1 ? profile->devices.items[0].id : recorded;
}
