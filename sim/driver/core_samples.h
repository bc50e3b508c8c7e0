/* Sample-based AI Core metrics. Each kernel adds its load to the periods that it runs in. */
#pragma once

#include "driver/model.h"
#include "driver/sampler.h"

/* For a row of channel.c: the scheduler's one channel, or on older chips that of the cube or vector cores. */
void start_core_samples(struct channel *channel, uint32_t device);
void sample_cores(const struct sim_sample *sample);

void add_to_core_samples(const struct sim_task *task, const struct sim_run *run);
