#pragma once

#include "driver/hardware.h"

/* Every chip's firmware notes these in ts_track, beside the task's own records. */
void log_step_point(const struct sim_task *task, uint64_t time);
