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

/* The pieces of a cluster's files. Each appends a member to the object that `text` ends in, and the first
 * leaves its own open. */
void transit_json_object(bytes *text, const char *key);
void transit_json_link(bytes *text, const struct transit *link, const char *op_title);
void transit_json_times(bytes *text, const char *key, const struct op_analysis *op, bool is_total);
