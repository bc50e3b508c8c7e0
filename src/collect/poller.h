/* The one thread that reads the rings and the devices' channels, for a capture's slices and for the second
 * reader. It runs while there is either. For one thread at a time. */
#pragma once

#include "collect/device.h"
#include "collect/host_streams.h"
#include "collect/ring_file.h"

/* `rings` were just made. False with errno set. */
bool poller_add_capture(struct ring_file *rings, struct host_streams *host, struct ledger *ledger);
/* Returns when all that was reported before the call has been written. The rings may then be closed. */
void poller_remove_capture(struct ring_file *rings);

bool poller_add_reader(const struct second_reader *reader);
void poller_remove_reader(void);

/* Returns when all that is in the rings and the open channels has been read. */
void poller_drain(void);

/* Made on first need, and kept while the poller runs. Null without memory. */
struct device *poller_device(uint32_t id);

/* In a forked child, which has no poller. */
void poller_abandon(void);
