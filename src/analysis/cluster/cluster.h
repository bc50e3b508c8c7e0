/* Who holds a job up, and why, from the summaries of its ranks. Times are nanoseconds. Members that are
 * called an index are places in the cluster's `ranks`; users know a rank by its `number`. */
#pragma once

#include "analysis/cluster/summary.h"

/* The first four add up to `total`. */
struct time_shares {
    int64_t compute;
    int64_t communication; /* Not hidden by computing, and with all members present. */
    int64_t wait;          /* The same before the last member came. */
    int64_t idle;
    int64_t total;
};

static inline void add_shares(struct time_shares *sum, const struct time_shares *part)
{
    sum->compute += part->compute;
    sum->communication += part->communication;
    sum->wait += part->wait;
    sum->idle += part->idle;
    sum->total += part->total;
}

struct cluster_step {
    uint32_t number; /* The same among peers. */
    struct time_shares time;
    int64_t excess; /* Its computing and idling, less the median of its peers'. */
    bool is_slow;
};

struct cluster_rank {
    struct rank_summary summary;
    uint32_t number;
    const char *host;
    uint32_t host_id;           /* In `hosts`. */
    uint32_t peers;             /* In `peer_sets`. */
    int64_t clock_offset;       /* Added to its times, it gives those of the first rank. */
    bool is_aligned;            /* Else no collective ties it to the first rank. */
    struct cluster_step *steps; /* Beside the summary's. */
    uint32_t *groups;           /* Beside the summary's: places in the cluster's `groups`. */
    struct time_shares time;    /* Of all its steps. */
    uint32_t late_arrivals;     /* Collectives to which it came last. */
    int64_t caused_wait;        /* All ranks' waits that lead back to it. */
};

struct cluster_group {
    uint64_t key;
    const char *title;
    indices members; /* Ascending. */
    bool has_collectives, has_messages;
};

/* Ranks that do the same work by design. */
struct peer_set {
    indices members; /* Ascending. */
    bool mixes_experts;
};

struct cluster_link {
    uint32_t source, destination; /* Indices. */
    enum medium medium;
    uint64_t count, size;
    int64_t duration;
    int64_t usual_duration; /* What links like it take for the same transfers. */
    bool is_slow;
};

enum slow_cause { SLOW_KERNELS, SLOW_MORE_WORK, SLOW_HOST, SLOW_LATE_ARRIVAL, SLOW_LINK };
enum slow_scope { SCOPE_RANK, SCOPE_HOST, SCOPE_LINK };

struct culprit {
    enum slow_cause cause;
    enum slow_scope scope;
    indices ranks;        /* One, those of a host, or a link's source and destination. */
    indices steps;        /* The numbers of those in which it was slow. None for a link. */
    bool is_intermittent; /* In under half of its steps. */
    int64_t lost;         /* Against its peers, in all steps together. For a host, its worst rank's. */
    int64_t caused_wait;
    uint32_t waiting_ranks;
    const char *what, *evidence, *advice; /* Sentences. */
};

/* A rank that is missing, or a capture that is damaged or not used. */
struct rank_problem {
    uint32_t first, last; /* Numbers, or NONE. Only missing ranks come as a range. */
    const char *kind;     /* "missing", "damaged", "incomplete" (and analysed) or "superseded". */
    const char *path;     /* Null for a missing one. */
    const char *cause;
};

struct cluster {
    struct arena arena;
    VEC(struct cluster_rank) ranks; /* Those that are analysed, by number. */
    VEC(const char *) hosts;
    VEC(struct cluster_group) groups;
    VEC(struct peer_set) peer_sets;
    VEC(struct cluster_link) links; /* By source and destination. */
    VEC(struct culprit) culprits;   /* The costliest first. */
    VEC(struct rank_problem) problems;
    VEC(const char *) notes; /* What could not be judged, and why. */
};

/* Takes over the summaries. The result does not depend on their order. */
void cluster_analyze(struct cluster *cluster, rank_summaries *summaries);
void cluster_free(struct cluster *cluster);

/* "slow_kernels", "more_work", "slow_host", "late_arrival" or "slow_link"; and "rank", "host" or "link". */
const char *slow_cause_name(enum slow_cause cause);
const char *slow_scope_name(enum slow_scope scope);

/* The ranks' numbers as "0-7, 16". The caller frees it. */
char *rank_list(const struct cluster *cluster, const indices *ranks);
