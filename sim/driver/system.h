/* The samplers of the device's memory, links and engines. Their loads are made up, and follow no task. */
#pragma once

#include "driver/sampler.h"

sampler_fn sample_hbm, sample_ddr, sample_llc, sample_pcie, sample_hccs, sample_port, sample_dvpp, sample_soc;

void start_soc_samples(struct channel *channel, uint32_t device);
