/* The samplers of a device's memory. They count what the program has allocated. */
#pragma once

#include "driver/sampler.h"

sampler_fn sample_application_memory, sample_device_memory, sample_module_memory;

void start_memory_sampler(struct channel *channel, uint32_t device);
