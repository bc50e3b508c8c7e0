#include "base/memory.h"

#include <errno.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void fatal(const char *format, ...)
{
    static atomic_flag leaving = ATOMIC_FLAG_INIT;
    static _Thread_local bool is_leaving;
    if (is_leaving) /* A handler has failed too. */
        _exit(1);
    is_leaving = true;
    while (atomic_flag_test_and_set(&leaving)) /* exit() may run once only. */
        pause();
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(1);
}

/* Faulting in a table of hundreds of megabytes by small pages costs more than filling it. */
static void *with_huge_pages(void *block, size_t count, size_t size)
{
    if (!block)
        fatal("out of memory");
    if (count * size >= 8 << 20) {
        size_t before = (uintptr_t)block % (size_t)getpagesize();
        madvise((char *)block - before, before + malloc_usable_size(block), MADV_HUGEPAGE);
    }
    return block;
}

void *resize(void *block, size_t count, size_t size)
{
    return with_huge_pages(reallocarray(block, MAX(count, 1), size), count, size);
}

void *zeroed(size_t count, size_t size)
{
    return with_huge_pages(calloc(MAX(count, 1), size), count, size);
}

char *formatted_list(const char *format, va_list arguments)
{
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        fatal("out of memory");
    return text;
}

char *formatted(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = formatted_list(format, arguments);
    va_end(arguments);
    return text;
}

struct arena_block {
    struct arena_block *previous;
    max_align_t data[];
};

void *arena_zeroed(struct arena *arena, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
        fatal("out of memory");
    struct arena_block *block = zeroed(1, sizeof *block + bytes);
    block->previous = atomic_exchange(&arena->last, block);
    return block->data;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
    void *copy = arena_zeroed(arena, 1, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_text(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = formatted_list(format, arguments);
    va_end(arguments);
    char *kept = arena_copy(arena, text, strlen(text) + 1);
    free(text);
    return kept;
}

void arena_take(struct arena *arena, struct arena *from)
{
    struct arena_block *last = atomic_exchange(&from->last, NULL), *first = last;
    if (!last)
        return;
    while (first->previous)
        first = first->previous;
    first->previous = atomic_exchange(&arena->last, last);
}

void arena_free(struct arena *arena)
{
    for (struct arena_block *block = atomic_exchange(&arena->last, NULL), *previous; block;
         block = previous) {
        previous = block->previous;
        free(block);
    }
}
