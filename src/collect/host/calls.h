/* --host-sys=osrt: a process's system calls, from the kernel's raw_syscalls tracepoints. */
#pragma once

#include "collect/settings.h"

#include <sys/types.h>

/* Whether the kernel lets us trace the process; if not, what to do about it. */
bool calls_can_trace(pid_t process, struct refusal *refusal);
