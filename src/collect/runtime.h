/* What the collector asks of CANN's runtime, if the application has loaded one. */
#pragma once

#include <stdint.h>

/* Null if there is no such function. */
void *runtime_function(const char *name);

/* The number by which the application knows a device of the driver's. ASCEND_RT_VISIBLE_DEVICES sets it. */
uint32_t runtime_logical_id(uint32_t device);

/* Makes the context of aclrtSetDevice current on the calling thread, which must be one of ours. */
void runtime_enter_device(uint32_t device);
