/* A loop on all cores. It uses threads of its own, not OpenMP: launchers such as torchrun set
 * OMP_NUM_THREADS=1, and with OMP_PROC_BIND merely loading OpenMP pins the process and so the application
 * that it starts. */
#pragma once

#include <stddef.h>

enum { MAX_WORKERS = 16 };

/* Calls `work` once for each index, starting them in order. `worker` is below MAX_WORKERS, and no two calls
 * that run at once share one. */
void parallel_for(size_t count, void (*work)(void *context, size_t index, unsigned worker), void *context);

/* The same on this thread, for work too small to pay for starting others. */
void serial_for(size_t count, void (*work)(void *context, size_t index, unsigned worker), void *context);
