/* The memory behind a pool of rings: a file named after the capture, so that it outlives a killed process. */
#pragma once

#include "collect/ring.h"

#include <limits.h>

#define RING_FULL_CAUSE "reported faster than the capture could be written"

struct ring_file {
    struct ring_pool *pool;
    int fd; /* -1 when no file system would do and the pool is anonymous memory. */
    char path[PATH_MAX];
};

/* Makes a pool with its reserve of blocks. `capture` is the capture's path. */
bool ring_file_create(struct ring_file *file, const char *capture);

/* Adds blocks, allocated and touched, until the reserve is back or there is no room. */
void ring_file_grow(struct ring_file *file);

/* Lets go of the memory. A forked child passes false, as the file is its parent's. */
void ring_file_close(struct ring_file *file, bool remove);

struct ring_leftovers {
    uint64_t unsaved[RECORD_KINDS], dropped[RECORD_KINDS];
};

enum ring_owner { RING_OWNER_FINISHED, RING_OWNER_RUNNING, RING_OWNER_DIED };

/* If the capture's process died, counts what its rings still hold and removes their file. */
enum ring_owner ring_file_reap(const char *capture, struct ring_leftovers *leftovers);
