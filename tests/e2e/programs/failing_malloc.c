/* Preloaded, it fails allocation number $FAIL_ALLOCATION. Without that, it prints how many there were. */
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

void *glibc_malloc(size_t size) __asm__("__libc_malloc");
void *glibc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *glibc_realloc(void *block, size_t size) __asm__("__libc_realloc");

static atomic_long allocations;
static long failing;

__attribute__((constructor)) static void begin(void)
{
    const char *number = getenv("FAIL_ALLOCATION");
    failing = number ? strtol(number, NULL, 10) : 0;
    allocations = 0;
    /* Not for the programs that it starts, nor for the account that asys gives of the environment. */
    unsetenv("LD_PRELOAD");
    unsetenv("FAIL_ALLOCATION");
}

__attribute__((destructor)) static void end(void)
{
    if (!failing)
        fprintf(stderr, "\n%ld\n", (long)allocations);
}

static bool fails(void)
{
    if (++allocations != failing)
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return fails() ? NULL : glibc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    return fails() ? NULL : glibc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    return fails() ? NULL : glibc_realloc(ptr, size);
}
