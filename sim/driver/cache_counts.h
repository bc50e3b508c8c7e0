#pragma once

#include "driver/model.h"

/* A kernel's events in the L2 cache and the TLB, on whichever of their channels is started. */
void log_cache_counts(const struct sim_task *task, const struct sim_run *run);
