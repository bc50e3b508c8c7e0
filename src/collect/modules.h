/* CANN's modules, and the commands that switch their reporting on and off. */
#pragma once

#include "format/profiler_abi.h"

/* A module that registers after a START is brought up to date from another thread, because it may hold a lock
 * that its callback needs. */
bool modules_register(uint32_t module, module_callback callback);

/* Calls the modules in the order that they expect, holding no lock. At exit all but the runtime may be gone.
 */
enum audience { TO_ALL, TO_RUNTIME, TO_OTHERS };
void modules_send(const struct profiler_command *command, enum audience audience);

/* Around fork(). The child starts as if no command had been sent. */
void modules_lock(void);
void modules_unlock(bool in_child);
