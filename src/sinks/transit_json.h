/* communication.json and communication_matrix.json. Each function creates `path`, and returns 0 or a negative
 * errno. */
#pragma once

#include "model/transit_steps.h"

/* As --analyze writes them. */
int write_transit_json(const struct profile *profile, const struct analysis *analysis, bool is_matrix,
                       const char *path);

/* As torch_npu writes them. */
int write_step_transit_json(const struct profile *profile, const struct transit_steps *steps, bool is_matrix,
                            const char *path);
