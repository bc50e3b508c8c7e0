#include "model/laps.h"

#include "base/sort.h"

enum { LATEST_FLIP = 4096 };

DEFINE_SORT(sort_flips, struct flip, a->stream != b->stream ? a->stream < b->stream : a->time < b->time)
DEFINE_SEARCH(flips_before, struct flip, uint32_t, item->stream < key)
DEFINE_SEARCH(flips_until, struct flip, struct flip,
              item->stream != key.stream ? item->stream < key.stream : item->time < key.time)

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

const struct flip *flip_before(const flips *sorted, uint16_t stream, int64_t time)
{
    size_t count = flips_until(sorted->items, sorted->count, (struct flip){.time = time, .stream = stream});
    return count && sorted->items[count - 1].stream == stream ? &sorted->items[count - 1] : NULL;
}

void laps_place_flips(struct laps *laps, mark_getter *mark_at, const void *side, size_t count, bool has_gaps)
{
    size_t place = 0;
    for (size_t i = 0; i < laps->flip_count; i++) {
        const struct flip flip = laps->flips[i];
        bool may_be_late = !flip.destroys && flip.id && flip.id < LATEST_FLIP;
        size_t first = place;
        for (size_t end = count; place < end;) {
            size_t middle = place + (end - place) / 2;
            if (mark_at(side, middle, &flip).time <= flip.time)
                place = middle + 1;
            else
                end = middle;
        }
        uint32_t highest = flip.id - 1;
        for (size_t back = place; may_be_late && back > first; back--) {
            struct mark mark = mark_at(side, back - 1, &flip);
            bool may_be_lap_old = has_gaps && !mark.has_wrapped && flip.time - mark.time > SHORTEST_LAP_NS;
            if (mark.id > highest || may_be_lap_old)
                break;
            highest = mark.id;
            laps->flips[i].time = mark.time - 1;
        }
    }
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
    uint32_t passed = 0;
    for (; laps->flip_count && laps->flips->time < time; laps->flips++, laps->flip_count--) {
        /* The ids may have shown this wrap already. */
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
