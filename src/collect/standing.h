/* The records that the runtime reports once for as long as it is switched on: a graph's tasks, and how ids
 * are coded. They are kept for whichever of a capture and the second reader comes later. On the poller. */
#pragma once

#include "collect/ring.h"

/* Passes over all others. */
void standing_keep(const struct ring_entry *entry, const void *record);

/* False if there were too many to keep. */
bool standing_visit(ring_visitor *visit, void *context);

void standing_forget(void);
