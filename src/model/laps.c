#include "model/laps.h"

#include "base/sort.h"

DEFINE_SORT(sort_flips, struct flip, a->stream != b->stream ? a->stream < b->stream : a->time < b->time)
DEFINE_SEARCH(flips_before, struct flip, uint32_t, item->stream < key)

void sort_flips_by_stream(flips *all)
{
    sort_flips(all->items, all->count, NULL);
}

struct laps laps_begin(const flips *sorted, uint32_t stream)
{
    size_t from = flips_before(sorted->items, sorted->count, stream);
    size_t count = flips_before(sorted->items, sorted->count, stream + 1) - from;
    return (struct laps){count ? sorted->items + from : NULL, count, .start = BAD_TIME,
                         .shortest = INT64_MAX};
}

void laps_add(struct laps *laps, int64_t time, uint32_t count)
{
    if (!count)
        return;
    if (laps->start != BAD_TIME && time > laps->start)
        laps->shortest = MIN(laps->shortest, time - laps->start);
    laps->start = time;
    laps->lap += count;
}

uint32_t laps_advance(struct laps *laps, int64_t time, uint32_t id)
{
    enum { LATEST_FLIP = 4096 };
    uint32_t passed = 0;
    for (; laps->flip_count && laps->flips->time < time; laps->flips++, laps->flip_count--) {
        /* The flip of a wrap may come a few tasks after the ids have started again. */
        bool is_late = laps->flip_due && !laps->flips->destroys &&
                       laps->last_id < laps->flips->id + (uint32_t)LATEST_FLIP;
        laps->inferred -= is_late;
        passed += !is_late;
        laps->flip_due = false;
    }
    /* A graph's replay also goes back, but a stream holds fewer tasks than this. */
    if (!passed && laps->last_id < ID_COUNT && laps->last_id > (uint64_t)id + ID_COUNT / 2) {
        passed = 1;
        laps->inferred++;
        laps->flip_due = true;
    }
    laps_add(laps, time, passed);
    laps->last_id = id;
    return laps->lap;
}
