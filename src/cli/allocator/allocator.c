/* Linked into each program, so that no allocation fails in silence. Jansson would drop a member, opendir() a
 * directory and realpath() a name, and the result would look whole. These stand in front of whichever
 * allocator the process has, such as a preloaded one. */
#include "base/memory.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>

#define INTERPOSED __attribute__((visibility("default"), used))

static struct {
    void *(*malloc)(size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *block, size_t size);
} next;

/* The first call precedes any thread, since starting one allocates. Before glibc 2.34 dlsym() allocates too,
 * and does without if it gets nothing. */
static bool find_next(void)
{
    static volatile bool is_looking;
    if (!next.realloc && !is_looking) {
        is_looking = true;
        *(void **)&next.malloc = dlsym(RTLD_NEXT, "malloc");
        *(void **)&next.calloc = dlsym(RTLD_NEXT, "calloc");
        *(void **)&next.realloc = dlsym(RTLD_NEXT, "realloc");
    }
    return next.realloc != NULL;
}

static void *checked(void *block, bool is_wanted)
{
    if (!block && is_wanted)
        fatal("out of memory");
    return block;
}

INTERPOSED void *malloc(size_t size)
{
    return find_next() ? checked(next.malloc(size), size != 0) : NULL;
}

INTERPOSED void *calloc(size_t nmemb, size_t size)
{
    return find_next() ? checked(next.calloc(nmemb, size), nmemb && size) : NULL;
}

INTERPOSED void *realloc(void *ptr, size_t size)
{
    return find_next() ? checked(next.realloc(ptr, size), size != 0) : NULL;
}
