/* The room that one run's captures may take, shared by all its processes. Any thread may claim. */
#pragma once

#include "collect/settings.h"

#include <time.h>

/* Charged for each slice beside its bytes: its .done file, and the rest of its last block. */
enum { SLICE_OVERHEAD = 8 << 10 };

/* Around a capture. Outside, every claim succeeds. */
void storage_join(const struct settings *settings);
void storage_leave(void);
/* In a forked child. */
void storage_abandon(void);

/* Makes room for `size` bytes, by ageing if need be. False if nothing more can be aged. The last of the
 * room is only for what `is_vital`, such as dictionaries. */
bool storage_claim(size_t size, bool is_vital);
/* For a claim that could not be written. */
void storage_refund(size_t size);

/* Rises each time that the run has written a part of its room. Only closed slices can be aged, so every
 * process then closes its own, however little they hold. */
uint64_t storage_generation(void);

/* A reading of the host clock in epoch time, as the export will place it: a step of the system's clock does
 * not move it. The present, if the reading is not of this capture. */
struct timespec storage_date(uint64_t count);

/* Ages the run back within `limit_mb`, after a dead process's records were added. No process of it may run.
 */
void storage_settle(const char *output, const char *run_tag, uint64_t limit_mb);

/* Removes the run's account, unless a process still uses it. For after a kill. */
void storage_tidy(const char *output, const char *run_tag);
