/* The stages of cluster_analyze(), in the order in which they run. */
#pragma once

#include "analysis/cluster/cluster.h"

typedef VEC(int64_t) samples;

/* Of an even count the lower one, so that half of the ranks may be slow. 0 of none. Reorders the values. */
static inline int64_t median_of(samples *values)
{
    return values->count ? value_of_rank(values->items, values->count, (values->count - 1) / 2) : 0;
}

/* Fills `ranks`, `hosts`, `groups` and `problems`. */
void enrol_ranks(struct cluster *cluster, rank_summaries *summaries);

/* A rank's position in one of its summary's groups: as recorded, or else by its number. */
uint32_t position_in(const struct cluster *cluster, uint32_t rank, uint32_t group);

/* One rank's operators in a channel. Its op number i meets the number i + shift of the channel. */
struct seat {
    uint32_t rank;
    indices ops;
    int64_t shift;
    int64_t clock_offset; /* To the channel's longest seat. */
};

/* Operators that members run in the same order: a group's collectives, or the messages of two ranks. */
struct channel {
    uint32_t group;
    enum op_pattern pattern; /* PATTERN_COLLECTIVE, PATTERN_SEND or PATTERN_BATCH. */
    VEC(struct seat) seats;
};
typedef VEC(struct channel) channels;

channels match_operators(struct cluster *cluster);
void channels_free(channels *all);
void align_rank_clocks(struct cluster *cluster, const channels *all);

/* Fills `peer_sets`, and numbers the ranks' steps. */
void find_peers(struct cluster *cluster, const channels *all);

/* These two add to `culprits`. */
void find_slow_ranks(struct cluster *cluster);
void find_slow_links(struct cluster *cluster);

/* Parts communication from waiting, and charges each wait to the rank where it began. */
void follow_waits(struct cluster *cluster, const channels *all);

/* What a rank lost against its peers in one way, over the steps in which it was slow. */
struct verdict {
    uint32_t rank;
    enum slow_cause cause;
    indices steps; /* Their numbers. */
    uint32_t compared;
    int64_t lost, usual; /* Of computing, or of idling. */
    int64_t longest_pause;
    double more_work;   /* As a share of its peers'. */
    const char *kernel; /* The kind that lost most, or null. */
    double kernel_ratio;
    uint32_t kinds, slow_kinds;
};
typedef VEC(struct verdict) verdicts;

void add_culprits(struct cluster *cluster, verdicts *found);

/* These set a culprit's sentences. */
void describe_ranks(struct cluster *cluster, struct culprit *culprit, const struct verdict *worst);
void describe_link(struct cluster *cluster, struct culprit *culprit, const struct cluster_link *link,
                   bool both_ways);

/* Adds "Rank 3: <text>" or "Ranks 3-5: <text>" to the notes if there are any such, and frees `ranks`. */
void note_ranks(struct cluster *cluster, indices *ranks, const char *text);
