/* Correlation ids, which join a call to the records of what it caused, and the external ids that a thread has
 * pushed. A caller tells of both through its ring, so the poller knows how they stood at each record. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* On the poller, in the order of the thread's ring */

/* For a kernel or a collective that `thread` has launched: the id of the wrapped call that it is in, the
 * first time, else a new one, with its EXTERNAL_CORRELATION records. It becomes the thread's latest. */
uint64_t correlation_new(uint32_t thread);
/* For an API record. 0 if the thread has had none. */
uint64_t correlation_latest(uint32_t thread);

/* The thread has entered a wrapped call with that id, or, with 0, has left one that launches. */
void correlation_see_call(uint32_t thread, uint64_t id, bool launches);

enum { EXTERNAL_KINDS = 4 };

/* The tops of a thread's stacks. */
struct external_ids {
    uint64_t version;
    uint64_t tops[EXTERNAL_KINDS];
    uint32_t present; /* A bit for each stack that is not empty. */
};

void correlation_see_external(uint32_t thread, const struct external_ids *ids);

/* On any thread */

/* Unique in the process, and never 0. */
uint64_t correlation_take_id(void);
