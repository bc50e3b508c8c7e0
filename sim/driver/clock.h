#pragma once

#include <stdint.h>

/* The frequency of the CPU's counter, or 0 where it does not tick steadily. */
uint64_t host_counter_khz(void);

/* Rounds up, so that no task takes no time. */
uint64_t ns_to_ticks(uint64_t ns);

/* What the host's clock read when the device's read `ticks`. */
uint64_t host_count_at(uint32_t device, uint64_t ticks);
