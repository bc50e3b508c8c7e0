/* How old a device's records are, for ageing. */
#pragma once

#include "collect/channels.h"

/* The time of the latest of these whole records, on the host clock. UNDATED where they carry none. It asks
 * the driver, so it is for records that may have waited long. */
uint64_t device_time_of(uint32_t device, const struct channel_plan *plan, const char *records, size_t size);
