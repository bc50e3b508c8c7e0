/* The second reader's share of the collector, as a session is a capture's. Hold collection_lock(). */
#pragma once

#include "collect/second_reader.h"

/* Replaces what was wanted before. A null `reader` ends it. False if there is no poller. */
bool reading_want(const struct second_reader *reader, const struct reader_wants *wants);

/* Each of the runtime's notices, with or without a reader. */
void reading_notice_device(uint32_t id, bool is_open);

/* Returns when the reader has had all that was reported before the call, and that the devices have done. */
void reading_drain(void);

/* Lets go of the devices until the runtime announces them again. Returns the reader, if there is one. */
const struct second_reader *reading_finalize(void);
void reading_exit(void);

/* In a forked child, which goes on reading once it opens a device or asks for anything. */
void reading_abandon(void);
