#pragma once

#include "driver/sampler.h"

void sample_unified_bus(const struct sim_sample *sample);
