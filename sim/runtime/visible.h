/* ASCEND_RT_VISIBLE_DEVICES. The application counts the visible devices from 0; the driver, the collector and
 * all records use the driver's ids. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool visible_to_driver(int32_t logical, uint32_t *device);
int32_t visible_from_driver(uint32_t device);
