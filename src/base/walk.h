/* Visits what is below a directory, in the order of the names, and follows no link. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

struct walk {
    /* May be null. False passes an entry over before the cost of a stat. `is_file` is false if unknown. */
    bool (*wants)(void *context, const char *name, bool is_file);
    /* For a directory, the result says whether to enter it. */
    bool (*visit)(void *context, const char *path, const struct stat *status);
    void (*fail)(void *context, const char *path, int error);
    void *context;
};

enum { ANY_DEPTH = 64 };

/* A depth of 1 gives the directory's own entries. */
void walk_below(const struct walk *walk, const char *directory, int depth);
