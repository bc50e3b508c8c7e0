/* The vendor's settings object, which the modules are sent and sample.json holds. Its keys are those of
 * message/prof_params.h in hicann/runtime's collector. */
#pragma once

#include "collect/settings.h"

/* `device` is DEVICE_LIMIT for the host. `chip` is null where only the host is sampled. */
void sample_json_print(FILE *out, const struct settings *settings, const struct chip *chip, uint32_t device);
