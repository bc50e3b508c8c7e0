/* Records that wait for a buffer. The poller adds them, so a slow tool never holds it up. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* There is one for each tool that has registered buffer callbacks. The first is open from the start. */
enum { QUEUE_LIMIT = 16 };

/* Each record is followed by its strings, and holds their sizes in place of the pointers. */
struct chunk {
    struct chunk *next;
    size_t room, used;
    size_t records; /* Those not yet read. */
    uint8_t bytes[];
};

/* Adds a record to each open queue, or counts it as dropped. True if a queue was empty before. */
bool queue_add(const void *record);

/* All that waits, oldest first. It counts against the limit until each chunk is released. */
struct chunk *queue_take(int queue);
/* Returns the next chunk. */
struct chunk *queue_release(int queue, struct chunk *chunk);

void queue_set_open(int queue, bool is_open);

/* Around fork(). */
void queue_lock(void);
void queue_unlock(bool in_child);
