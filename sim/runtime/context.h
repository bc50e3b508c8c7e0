/* Devices, their contexts, and the streams that those own. */
#pragma once

#include "runtime/stream.h"

/* The stream that a handle stands for in the calling thread's context; returns an ACL_ERROR_RT_* code. */
int32_t context_stream(void *handle, struct stream **stream);

/* Null on a thread that has none. */
struct context *context_current(void);

/* Puts a task on a device's control stream, if the device is open. */
void device_control(uint32_t device, enum sim_task_kind kind);
