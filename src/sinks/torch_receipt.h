/* The account of converting one *_ascend_pt directory. It is JSON, so that it can travel between processes.
 */
#pragma once

#include "sinks/torch_output.h"

/* `failure` is null if `output` was written. */
json_t *torch_receipt(const struct profile *profile, const struct torch_output *output,
                      const struct findings *findings, const char *failure);

/* For a directory that was not even read. */
json_t *torch_refusal(const char *directory, const char *failure);

/* Losses and failures go to stderr. */
void print_torch_troubles(const json_t *receipt);

/* Without `in_full`, the files are counted and not listed. */
void print_torch_receipt(const json_t *receipt, bool in_full);

bool torch_receipt_failed(const json_t *receipt);
