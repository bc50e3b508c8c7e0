/* The tools' buffers: asking for them, filling them from the queues, and handing them back. */
#pragma once

#include "cairn_mspti.h"

/* A subscriber, known by its handle, comes or goes. Its buffer callbacks go at the next delivery. */
void buffers_add_subscriber(const void *subscriber);
void buffers_remove_subscriber(const void *subscriber);

msptiResult buffers_register(msptiBuffersCallbackRequestFunc request,
                             msptiBuffersCallbackCompleteFunc complete);

/* Moves what waits into buffers, on this thread. `flush` completes the last one too. Within a buffer
 * callback, it happens once that has returned. False if a tool has declined, so that records still wait. */
bool buffers_deliver(bool flush, bool in_background);

/* Ends delivery in the background, and gives a running callback a second to return. */
void buffers_stop_background(void);

/* Forgets the records that no tool has been handed, and returns their number. */
uint64_t buffers_discard(void);

/* Around fork(). The child starts without its parent's records. */
void buffers_lock(void);
void buffers_unlock(bool in_child);
