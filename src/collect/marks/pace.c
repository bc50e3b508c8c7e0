#include "collect/marks/pace.h"

#include <time.h>

enum { PAUSE_NS = 200 * 1000, PAUSES = 10 };

_Atomic size_t marks_backlog_limit = BACKLOG_FOR_BURSTS;
atomic_bool marks_reader_is_behind;

static bool is_behind(const struct ring_pool *pool)
{
    int64_t held = (int64_t)pool->block_count - (int64_t)(pool->offered - pool->taken);
    return marks_reader_is_behind || held * RING_BLOCK_SIZE > (int64_t)marks_backlog_limit;
}

void marks_keep_pace(const struct ring_pool *pool)
{
    for (int pauses = 0; pauses < PAUSES && pool == ring_current && is_behind(pool); pauses++)
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
}
