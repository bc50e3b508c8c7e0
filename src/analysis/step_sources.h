/* The ways to find steps. Each appends to `all` in order of start, and sets `origin` if it found any. */
#pragma once

#include "analysis/steps.h"

void add_torch_steps(struct steps *steps, const struct profile *profile, const struct device *device);
void add_replay_steps(struct steps *steps, const struct profile *profile, const struct device *device);
void add_sequence_steps(struct steps *steps, const struct profile *profile, const struct device *device);

/* With a null `range`, those of the name that repeats and covers most time. */
void add_range_steps(struct steps *steps, const struct profile *profile, const struct device *device,
                     const char *range);
