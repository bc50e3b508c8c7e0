#include "base/progress.h"

#include "base/memory.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_MS = 300, REFRESH_MS = 100 };

static struct {
    const char *activity; /* Null off a terminal. */
    uint64_t total;
    atomic_uint_fast64_t done;
    atomic_int_fast64_t due_ms;
    atomic_bool shown;
} progress;

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void progress_begin(const char *activity, uint64_t total)
{
    progress.activity = isatty(STDERR_FILENO) ? activity : NULL;
    progress.total = MAX(total, 1);
    progress.done = 0;
    if (!progress.due_ms)
        progress.due_ms = now_ms() + FIRST_MS;
}

void progress_add(uint64_t done)
{
    if (!progress.activity)
        return;
    done += atomic_fetch_add(&progress.done, done);
    int_fast64_t due = progress.due_ms, now = now_ms();
    if (now < due || !atomic_compare_exchange_strong(&progress.due_ms, &due, now + REFRESH_MS))
        return;
    progress.shown = true;
    fprintf(stderr, "\r%s: %d%%\033[K", progress.activity, (int)MIN(100 * done / progress.total, 100));
}

void progress_end(void)
{
    if (atomic_exchange(&progress.shown, false))
        fputs("\r\033[K", stderr);
    progress.activity = NULL;
    progress.due_ms = 0;
}
