/* The part of a PyTorch profile that belongs to some of its steps. */
#pragma once

#include "model/torch.h"

/* Leaves what the host did in ProfilerStep#<first> to #<last>, and what the devices did in their spans.
 * Returns null, or why not, which the caller frees. */
char *narrow_to_torch_steps(struct profile *profile, uint64_t first, uint64_t last);

/* Leaves PyTorch's records of that time. `calls` is the number of the profile's. */
void narrow_torch_host(struct torch *torch, size_t calls, struct interval host);
