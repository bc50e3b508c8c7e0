#pragma once

#include "driver/hardware.h"

/* The dialect of the 910 and the 310P. */
void hwts_log_task(const struct sim_task *task, const struct sim_run *run);

/* The dialect of the 310. */
void timeline_log_task(const struct sim_task *task, const struct sim_run *run);
