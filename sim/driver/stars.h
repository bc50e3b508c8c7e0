#pragma once

#include "driver/hardware.h"

/* The dialect of chips with the STARS scheduler and 64-byte log records. */
void stars_log_task(const struct sim_task *task, const struct sim_run *run);

uint8_t stars_sqe_type(enum sim_task_kind kind);
