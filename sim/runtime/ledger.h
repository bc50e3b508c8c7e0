/* The truth to check a profile against: a line for each kernel, in the file that CAIRN_SIM_LEDGER names. */
#pragma once

#include "driver/hardware.h"

void ledger_add(const struct sim_task *task, const char *kernel, struct sim_span span);
