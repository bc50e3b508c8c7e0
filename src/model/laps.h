/* Both sides know a task by its stream and a 16-bit id, which is used again after a wrap or once the stream
 * is destroyed. Each round of the ids is a lap. This counts them along one side of one stream. */
#pragma once

#include "model/profile.h"

enum { ID_COUNT = 1 << 16 };

struct laps {
    const struct flip *flips; /* Those of the stream that are still ahead, by time. */
    size_t flip_count;
    uint32_t lap, last_id;
    uint32_t inferred; /* Wraps that no flip told of. */
    bool flip_due;     /* The last wrap is one of those. */
    int64_t start;     /* Of this lap, or BAD_TIME. */
    int64_t shortest;  /* Of the laps whose start and end were seen. */
};

void sort_flips_by_stream(flips *all);
struct laps laps_begin(const flips *sorted, uint32_t stream);

/* Call it for each task in turn. */
uint32_t laps_advance(struct laps *laps, int64_t time, uint32_t id);

/* For laps that the caller knows of by other means. */
void laps_add(struct laps *laps, int64_t time, uint32_t count);

/* With those behind the last task. */
static inline size_t laps_in_all(const struct laps *laps)
{
    return laps->lap + laps->flip_count;
}
