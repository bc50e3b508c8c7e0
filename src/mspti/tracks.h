/* The tasks that the runtime has put on streams, until the device is done with them. On the poller. */
#pragma once

#include "format/chip.h"
#include "mspti/activity.h"
#include "mspti/reader.h"

#include <sys/queue.h>

#define KINDS_OF_TASKS \
    (activity_bit(MSPTI_ACTIVITY_KIND_KERNEL) | activity_bit(MSPTI_ACTIVITY_KIND_COMMUNICATION) | \
     activity_bit(CAIRN_MSPTI_KIND_KERNEL_METRIC))

struct kept_track {
    struct track track;
    bool has_run, is_counted;
    uint64_t key;
    uint64_t wall_ns;
    struct kept_track *older; /* With the same key, as ids wrap. */
    TAILQ_ENTRY(kept_track) by_age;
};

/* Never 0. Its bits 32 to 47 are clear. */
static inline uint64_t task_key(uint32_t device, struct task_ids ids)
{
    return (uint64_t)(device + 1) << 48 | (ids.stream << 16 | ids.task);
}

/* Null for a chip that we do not know. */
const struct chip *tracks_chip(uint32_t device);
bool tracks_have_expanded_ids(void);
/* Whether any were forgotten for want of room. */
bool tracks_have_overflowed(void);

/* A listener's on_host. */
void tracks_see(const struct ring_entry *entry, const void *record);
/* The host time of the track that was seen last. */
uint64_t tracks_latest(void);

/* The track of a task that started then, or null. */
struct kept_track *tracks_find(uint64_t key, uint64_t start_ns);
/* The same for counters that do not say when. */
struct kept_track *tracks_find_uncounted(uint64_t key);

/* Its task has ended. A graph's track stays, and so does a kernel's while its counters may come. */
void tracks_finish(struct kept_track *kept, bool awaits_counters);

/* In a forked child, nothing is freed. */
void tracks_forget(bool in_child);
