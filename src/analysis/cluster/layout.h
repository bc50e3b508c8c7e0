/* What cluster_analysis_output needs of a rank beyond its operators: its steps as torch_npu times them, and
 * the job's layout as the program declared it in profiler_metadata.json. */
#pragma once

#include "analysis/cluster/summary.h"

/* Fills both lists of step times, `declared`, `declared_ranks`, `is.directory` and `is.distributed_args`.
 * `groups` is filled before. */
void summarize_layout(struct rank_summary *summary, const struct profile *profile,
                      const struct device *device);
