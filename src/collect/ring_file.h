/* The memory behind a pool of rings: a file named after the capture, so that it outlives a killed process. */
#pragma once

#include "collect/ring.h"

#include <limits.h>

struct ring_file {
    struct ring_pool *pool;
    int fd; /* -1 when no file system would do and the pool is anonymous memory. */
    uint64_t block_limit;
    char path[PATH_MAX];
};

/* Makes a pool with its reserve of blocks, and starts it. `capture` is the capture's path. */
bool ring_file_create(struct ring_file *file, const char *capture);

/* Lets go of a stopped pool's memory. A forked child passes false, as the file is its parent's. */
void ring_file_close(struct ring_file *file, bool remove);

struct ring_leftovers {
    uint64_t unsaved[RECORD_KINDS], dropped[RECORD_KINDS];
};

enum ring_owner { RING_OWNER_FINISHED, RING_OWNER_RUNNING, RING_OWNER_DIED };

/* If the capture's process died, counts what its rings still hold and removes their file. */
enum ring_owner ring_file_reap(const char *capture, struct ring_leftovers *leftovers);
