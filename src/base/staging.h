/* Files are written in a hidden directory and get their names only when all are whole. */
#pragma once

#include "base/vec.h"

#include <stdatomic.h>
#include <stdbool.h>

#define STAGING_PREFIX ".cairn-writing-"

enum { STAMP_SIZE = sizeof "yyyymmddhhmmss" };

struct staged {
    char *from, *to;
};

struct staging {
    char stamp[STAMP_SIZE]; /* Local time: the first second from now that no file and no other writer has. */
    bool has_older;         /* Stamped files were there before. */
    char *root, *path;
    struct staging *_Atomic outer;
    bool keeps_existing; /* Publishing gives -EEXIST where it would replace a file. */
    bool is_open;
    int lock;
    atomic_uint scratches;
    VEC(struct staged) files;
};

/* Stamped files are looked for in `root` and its subdirectory `beside`. What a killed writer left is removed.
 * Threads may each have their own. Open ones are also removed at exit and on Ctrl-C.
 * Returns 0 or a negative errno. */
int staging_open(struct staging *staging, const char *root, const char *beside);

/* A new path to write to, for staging_keep(). The caller frees it. From any thread. */
char *staging_scratch(struct staging *staging);

/* Queues a whole file for the name `format`, which is relative to the root. */
void staging_keep(struct staging *staging, const char *scratch, const char *format, ...) PRINTF_LIKE(3);

/* Removes the files queued so far. */
void staging_drop(struct staging *staging);

/* Names the files, in the order queued. If one fails, those named before it are taken back. */
int staging_publish(struct staging *staging);

void staging_close(struct staging *staging);

/* Stages a single file. `fill` writes the path that it is given. Both return 0 or a negative errno, and after
 * an error what was at `path` is still there. */
int write_staged(const char *path, int (*fill)(void *context, const char *scratch), void *context);

/* The same, but gives -EEXIST if something is at `path` by the time the file is whole. */
int write_staged_new(const char *path, int (*fill)(void *context, const char *scratch), void *context);
