/* Both sides know a task by its stream and a 16-bit id, which is used again after a wrap or once the stream
 * is destroyed. Each round of the ids is a lap. This counts them along one side of one stream. */
#pragma once

#include "model/profile.h"

enum {
    ID_COUNT = 1 << 16,
    FASTEST_ID_NS = 100, /* Half of what the simulator takes for an id. A real runtime takes far longer. */
    SHORTEST_LAP_NS = ID_COUNT * FASTEST_ID_NS,
};

struct laps {
    struct flip *flips; /* Those of the stream that are still ahead, by time. */
    size_t flip_count;
    uint32_t lap, last_id;
    uint32_t inferred; /* Wraps that no flip told of. */
    bool flip_due;     /* The last wrap is one of those. */
    int64_t start;     /* Of this lap, or BAD_TIME. */
    int64_t shortest;  /* Of the laps whose start and end were seen. */
};

void sort_flips_by_stream(flips *all);
struct laps laps_begin(const flips *sorted, uint32_t stream);

/* The stream's last flip before `time`, or null. */
const struct flip *flip_before(const flips *sorted, uint16_t stream, int64_t time);

/* A task as one side saw it. */
struct mark {
    int64_t time;
    uint32_t id;
    bool has_wrapped; /* Other records show that the flip's wrap came before it. */
};
typedef struct mark mark_getter(const void *side, size_t place, const struct flip *flip);

/* A wrap's flip takes an id itself, and may come a few tasks after the ids have started again. This moves it
 * before those. `mark_at` gives the side's tasks, by time. */
void laps_place_flips(struct laps *laps, mark_getter *mark_at, const void *side, size_t count, bool has_gaps);

/* Call it for each task in turn. */
uint32_t laps_advance(struct laps *laps, int64_t time, uint32_t id);

/* For laps that the caller knows of by other means. */
void laps_add(struct laps *laps, int64_t time, uint32_t count);

/* With those behind the last task. */
static inline size_t laps_in_all(const struct laps *laps)
{
    return laps->lap + laps->flip_count;
}
