/* What the device's CPUs report. */
#pragma once

#include "driver/model.h"
#include "driver/sampler.h"

/* Does nothing unless the AI CPU's channel is open. */
void log_aicpu_run(const struct sim_task *task, struct sim_span span);

/* The agent samples as it starts, and then at the periods that it was given. */
void start_agent_files(struct channel *channel, uint32_t device);
sampler_fn sample_agent_files;

void start_scheduler_cpu(struct channel *channel, uint32_t device);
sampler_fn sample_scheduler_cpu;
