#pragma once

#include "driver/hardware.h"

/* Where hwts is the task log, the firmware runs the copies to and from the host, and notes them in ts_track.
 * False for any other task. */
bool log_link_copy(const struct sim_task *task, uint64_t received, struct sim_span span);
