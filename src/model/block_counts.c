/* Where the device does an operator's tiling, only the device knows how many blocks it has. */
#include "base/sort.h"
#include "model/ts_track.h"

struct block_count {
    int64_t time;
    uint32_t ids; /* See ids_of(). */
    uint16_t blocks, mix_ratio;
};

DEFINE_SORT(sort_counts, struct block_count, a->ids != b->ids ? a->ids < b->ids : a->time < b->time)
DEFINE_SEARCH(counts_before, struct block_count, struct block_count,
              item->ids != key.ids ? item->ids < key.ids : item->time < key.time)

static uint32_t ids_of(uint32_t stream, uint32_t task)
{
    return stream << 16 | task;
}

/* Works are shared, so a launch with another count takes a copy. */
static uint32_t work_with(struct profile *profile, struct intern *copies, uint32_t first_copy, uint32_t work,
                          const struct block_count *count)
{
    uint32_t key[] = {work, count->blocks, count->mix_ratio},
             id = first_copy + intern(copies, key, sizeof key);
    if (id == profile->works.count) {
        struct work copy = profile->works.items[work];
        copy.blocks = count->blocks;
        copy.mix_blocks = (uint32_t)count->blocks * count->mix_ratio;
        vec_push(&profile->works, copy);
    }
    return id;
}

/* A count belongs to the last launch of its ids before it, unless launches are missing in between. Of a
 * graph's several, the last stands. */
void apply_block_counts(struct profile *profile, struct device *device)
{
    enum { CLOCK_SKEW_NS = 1000000 };
    if (has_serials(device->chip))
        return;
    VEC(struct block_count) counts = {0};
    vec_each (record, take_ts_records(device, TS_BLOCKS)) {
        struct task_ids ids =
            stars_ids(record->blocks.stream, record->blocks.task, device->expanded_ids, true);
        vec_push(&counts, {epoch_ns(&device->side->clock, record->time), ids_of(ids.stream, ids.task),
                           (uint16_t)record->blocks.count, record->blocks.count >> 16});
    }
    if (!counts.count)
        return;
    sort_counts(counts.items, counts.count, NULL);
    uint32_t *taken_by = zeroed(counts.count, sizeof *taken_by); /* A launch plus one. */
    uint32_t first_copy = profile->works.count;
    struct intern copies = {0};
    for (size_t i = device->launches.count; i--;) {
        struct launch *launch = &device->launches.items[i];
        const struct work *work = &profile->works.items[launch->work];
        struct block_count from = {launch->time - CLOCK_SKEW_NS, .ids = ids_of(launch->stream, launch->id)};
        size_t at = counts_before(counts.items, counts.count, from);
        const struct block_count *count = NULL;
        for (; at < counts.count && counts.items[at].ids == from.ids; at++) {
            if (taken_by[at] && device->launches.items[taken_by[at] - 1].time != launch->time)
                break;
            taken_by[at] = i + 1;
            count = &counts.items[at];
        }
        if (!count)
            continue;
        bool follows_gap = launch->segment < profile->segment_ends.count &&
                           profile->segment_ends.items[launch->segment] < count->time;
        if (work->is_op && (!follows_gap || work->replayable))
            launch->work = work_with(profile, &copies, first_copy, launch->work, count);
    }
    intern_free(&copies);
    free(taken_by);
    vec_free(&counts);
}
