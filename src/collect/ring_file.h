/* The memory behind a pool of rings: a file named after the capture, so that it outlives a killed process. */
#pragma once

#include "collect/ring.h"

#include <limits.h>
#include <sys/types.h>

struct ring_file {
    struct ring_pool *pool;
    int fd;       /* -1 when no file system would do and the pool is anonymous memory. */
    bool is_lent; /* The poller goes on reading the pool, and frees it. */
    uint64_t block_limit;
    char path[PATH_MAX];
};

/* Makes a pool with its reserve of blocks, and starts it. `capture` is the capture's path, or null
 * for a pool without a file. */
bool ring_file_create(struct ring_file *file, const char *capture);

/* Lets go of a stopped pool's memory. A forked child passes false, as the file is its parent's. */
void ring_file_close(struct ring_file *file, bool remove);

void ring_pool_free(struct ring_pool *pool);

/* The rings of a process that died. */
struct ring_remains {
    const struct ring_pool *pool; /* Null if the file is blank, damaged or of another version. */
    bool is_blank;
    time_t last_alive;
    int fd;
    char path[PATH_MAX], names_path[PATH_MAX];
};

enum ring_owner { RING_OWNER_FINISHED, RING_OWNER_RUNNING, RING_OWNER_DIED };

/* Only a file of `user`'s or our own counts. With RING_OWNER_DIED it is open, and with `alone` everyone else
 * takes us for its running owner. */
enum ring_owner ring_remains_open(struct ring_remains *remains, const char *path, uid_t user, bool alone);
/* The same for the rings of a capture of that name. */
enum ring_owner ring_remains_find(struct ring_remains *remains, const char *capture, uid_t user, bool alone);
void ring_remains_close(struct ring_remains *remains, bool remove);

/* Every ring file on the machine. */
void ring_files_each(void (*visit)(const char *path));
