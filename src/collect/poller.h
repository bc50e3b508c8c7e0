/* The one thread that reads the rings and the devices' channels, and writes the slices. */
#pragma once

#include "collect/device.h"
#include "collect/host_streams.h"
#include "collect/ring.h"
#include "format/profiler_abi.h"

#include <pthread.h>

struct poller {
    /* Set before the start. A device may be added at any time. */
    struct ledger *ledger;
    struct ring_pool *pool;
    struct host_streams *host;
    struct device *_Atomic devices[DEVICE_LIMIT];

    struct ring_reader reader;
    uint64_t counted[RECORD_KINDS]; /* Of the pool's drops, in the ledger. */
    pthread_t thread;
    atomic_bool stopping;
};

bool poller_start(struct poller *poller);
/* Returns when all that was reported before the call has been written. */
void poller_stop(struct poller *poller);
