/* From the host's and the devices' counters to the wall clock. On the poller. */
#pragma once

#include "format/chip.h"
#include "format/clock.h"

/* Call now and then. It keeps reader_wall_ns() in step. */
void wall_clock_renew(void);

/* Null if the driver does not give the device's counter. */
const struct clock *wall_clock_of(uint32_t device, const struct chip *chip);
