/* Correlation ids, which join a call to the records of what it caused, and the external ids that a thread has
 * pushed. A caller tells of both through its ring, so the poller knows how they stood at each record. */
#pragma once

#include "mspti/reader.h"

/* On the poller, in the order of the thread's ring */

/* For a kernel or a collective that the thread has launched: the id of the wrapped call that it is in, the
 * first time, else a new one, with its EXTERNAL_CORRELATION records. It becomes the thread's latest. */
uint64_t correlation_new(uint32_t thread_id);
/* For an API record. 0 if the thread has had none. */
uint64_t correlation_latest(uint32_t thread_id);

extern const struct listener correlation_listener;

/* On a caller's thread */

/* Unique in the process, and never 0. */
uint64_t correlation_take_id(void);
/* Around a wrapped call. Only one that launches need leave. */
void correlation_enter(uint64_t id, bool launches);
void correlation_leave(void);
