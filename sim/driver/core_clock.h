#pragma once

#include "driver/sampler.h"

/* Logs the AI Core clock as it is now. It never changes. */
void core_clock_log(struct channel *channel, uint32_t device);

/* The 950 samples the clock of each die among its other power readings. */
void sample_die_clock(const struct sim_sample *sample, uint32_t die);
