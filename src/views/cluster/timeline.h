/* Several ranks' timelines as one, on one clock. */
#pragma once

#include "analysis/cluster/cluster.h"
#include "views/catalog.h"

struct rank_timeline {
    const struct catalog *catalog; /* The rank's own. */
    uint32_t rank;
    int64_t shift;    /* Added to its times. */
    const char *host; /* Valid UTF-8. */
    uint32_t card;    /* The other devices of the capture are other ranks. */
};

/* Appends a rank's events below those added before. Names become text, so the profile of `merged` may be an
 * empty one. `position` counts the ranks from 0. */
void add_rank_timeline(struct catalog *merged, const struct rank_timeline *rank, uint32_t position);

/* What a summary alone shows of a rank: its steps, and its communication operators by group. */
void add_summary_events(struct catalog *catalog, const struct cluster_rank *rank, bool with_operators);
