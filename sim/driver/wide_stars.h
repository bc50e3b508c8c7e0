#pragma once

#include "driver/hardware.h"

/* The 950's scheduler. */
void wide_stars_log_task(const struct sim_task *task, const struct sim_run *run);
