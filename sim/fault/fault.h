/* Simulated AI Core Errors, as the rest of the runtime sees them. */
#pragma once

#include "runtime/rt.h"

struct core_status;

/* Stands before the list of kernels, as text, in a .o that a fault saved. */
#define KERNEL_LIST_MARK "cairn-simulated-kernels\n"

/* Writes the logs, trace, dump and kernel files of a kernel that fails as `task`. */
const struct core_status *fault_raise(const struct sim_kernel *kernel, const struct sim_task *task,
                                      struct sim_arguments arguments);

/* Logs that `call` found the stream failed, and returns the ACL_ERROR_RT_* code. */
int32_t fault_noticed(const struct core_status *status, uint32_t stream, const char *call);
