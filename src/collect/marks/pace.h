/* A loop can make marks faster than MSPTI delivers them. Its thread is then slowed, so that none is dropped.
 * Each pause is bounded, since the thread may be the very one that delivers, or a tool may decline buffers.
 */
#pragma once

#include "collect/ring.h"

#include <stddef.h>

/* How many bytes may wait, in the rings and again in the reader, before threads pause. */
enum { BACKLOG_FOR_BURSTS = 192 << 20, BACKLOG_FOR_FLAT_MEMORY = 12 << 20 };
extern _Atomic size_t marks_backlog_limit;
extern atomic_bool marks_reader_is_behind;

/* Called once for each block that a thread fills. */
void marks_keep_pace(const struct ring_pool *pool);
