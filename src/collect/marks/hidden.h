/* Points on a stream that time a call for MSPTI. They make no marker, and a capture's reports leave them out.
 */
#pragma once

#include "collect/marks/marks.h"

#define MARK_ID_HIDDEN (MARK_ID_MSPTI_ONLY | MARK_ID_UNCAPTURED >> 1)

/* Queues the start or the end of a bracket whose `key` is from mark_new_id(). False if the runtime refuses.
 */
static inline bool hidden_point_put(uint64_t key, bool is_end, void *stream)
{
    return mark_put_point(MARK_ID_HIDDEN | key << 1 | is_end, POINT_MARK, stream);
}

/* For the index of a point that has come back in ts_track. False if it is not one of these. */
static inline bool hidden_point_read(uint64_t index, uint64_t *key, bool *is_end)
{
    *key = (index & ~MARK_ID_HIDDEN) >> 1;
    *is_end = index & 1;
    return (index & MARK_ID_HIDDEN) == MARK_ID_HIDDEN;
}
