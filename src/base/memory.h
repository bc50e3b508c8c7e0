/* Allocation for the command-line tools. Without memory they cannot go on, so these never return null. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

/* Prints the message and exits with 1. Handlers given to atexit run. */
_Noreturn void fatal(const char *format, ...) PRINTF_LIKE(1);

void *resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
void *zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
char *formatted(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
char *formatted_list(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0), returns_nonnull));

/* Blocks that are freed together. Any thread may add to it. */
struct arena {
    _Atomic(struct arena_block *) last;
};

void *arena_zeroed(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *data, size_t size) __attribute__((returns_nonnull));
char *arena_text(struct arena *arena, const char *format, ...) PRINTF_LIKE(2)
    __attribute__((returns_nonnull));

/* Moves the blocks of `from`, which no other thread uses. */
void arena_take(struct arena *arena, struct arena *from);
void arena_free(struct arena *arena);
