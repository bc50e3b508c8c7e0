/* What the makers of activity records need: whether a kind is wanted, and where a record goes. */
#pragma once

#include "cairn_mspti.h"

#include <stdatomic.h>

/* A bit for each kind that is being collected. libmspti.so reads it too. */
extern __attribute__((visibility("default"))) _Atomic uint32_t cairn_mspti_kinds;

/* Kernel metrics take the bit of the invalid kind. */
static inline uint32_t activity_bit(msptiActivityKind kind)
{
    return kind == CAIRN_MSPTI_KIND_KERNEL_METRIC ? 1 : UINT32_C(1) << kind;
}

static inline uint32_t activity_kinds(void)
{
    return atomic_load_explicit(&cairn_mspti_kinds, memory_order_relaxed);
}

static inline bool activity_is_on(msptiActivityKind kind)
{
    return activity_kinds() & activity_bit(kind);
}

/* Queues a record of the type that its kind names, if that kind is on. Its strings are copied, so they need
 * last only for this call; a null one becomes "". Any thread may call, and no user's code runs. */
void activity_emit(const void *record);

/* Counts records that were lost before they could be emitted. */
void activity_drop(uint64_t count);

/* Enables or disables a valid kind, the kernel metrics too. Not from the poller. */
msptiResult activity_switch(msptiActivityKind kind, bool on);

/* By 1 or -1. Collection rests once the last subscriber has left, until another comes or a kind is enabled.
 */
void activity_count_subscriber(int change);
