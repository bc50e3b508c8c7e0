#pragma once

#include "driver/channel.h"

/* Logs the AI Core clock as it is now. It never changes. */
void core_clock_log(struct channel *channel, uint32_t device);
