/* The one way to start and stop collection in a running process, any number of times. Each start gives a new
 * capture. Any thread may call; exit and fork are taken care of. */
#pragma once

#include "collect/ledger.h"
#include "collect/settings.h"

#include <limits.h>

/* Collects from those of `devices` (a bit for each, or ALL_DEVICES) that are open or open later. The capture
 * is made when the first of them is open, or at once for no devices. Takes over `settings`, also when it
 * refuses. */
bool collection_start(struct settings settings, uint64_t devices, struct refusal *refusal);

/* Completes the capture. Unless null, `capture` gets its path, which is empty if no device was opened.
 * False if collection was not started. */
bool collection_stop(char *capture);

/* From a start to its stop, even if the capture could not be made. */
bool collection_is_started(void);

/* The runtime's notices, which must all come here, started or not. They may repeat. */
void collection_notice_device(uint32_t id, bool is_open);
/* A bit for each. */
uint64_t collection_open_devices(void);

/* Makes one step of several calls. Recursive, as a module may open a device while it handles a command. */
void collection_lock(void);
void collection_unlock(void);
/* The capture's, or null if there is none. Valid while the lock is held. */
struct ledger *collection_ledger(void);
