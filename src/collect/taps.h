/* Stands between a device's channels and the poller, with a thread that never touches the disk. It asks the
 * device for what it holds back, so that a kill loses little. While the poller is held up it moves the
 * driver's small buffers, which overrun without a word, into a backlog whose overflow can be counted. */
#pragma once

#include "collect/channels.h"
#include "collect/ledger.h"

struct taps;

/* Taps are numbered from 0 to `count` - 1. Null without memory or a thread. */
struct taps *taps_new(uint32_t device, size_t count);
void taps_free(struct taps *taps);

/* Once the driver has started the channel. `plan` must last. */
void tap_open(struct taps *taps, size_t number, const struct channel_plan *plan);

/* As prof_channel_read(), for one thread at a time. Counts losses in the ledger and in `lost`. */
int tap_read(struct taps *taps, size_t number, char *buffer, unsigned size, struct ledger *ledger,
             uint64_t *lost);

/* As halProfDataFlush(), between the timed flushes. */
int tap_flush(struct taps *taps, size_t number);

/* The driver stops no channel that is being flushed, so this comes before the stop. */
void tap_end_flushing(struct taps *taps, size_t number);
/* After the stop and the last read. */
void tap_close(struct taps *taps, size_t number);
