/* All ranks' communication as msprof-analyze arranges it: by set of ranks, step, group and operator. */
#pragma once

#include "analysis/cluster/cluster.h"
#include "model/transit_steps.h"

#define TOTAL_TITLE "Total Op Info"

/* A communicator, once for its collectives and once for its messages. */
struct exchange_group {
    const char *key;          /* As text. */
    int kind;                 /* TRANSIT_P2P or TRANSIT_COLLECTIVE. */
    uint32_t communicator;    /* In the cluster's `groups`, or NONE. */
    uint32_t set;             /* In `sets`: the ranks that were seen in it. */
    indices members;          /* The ranks' numbers, ascending: as declared, or else as seen. */
    const char *id, *purpose; /* As declared, such as "group_name_3" and "dp", or "". */
};

struct exchange_place {
    int64_t step; /* Or NO_STEP. */
    uint32_t set;
    uint32_t communicator;
    uint32_t title; /* In `titles`, or NONE for the communicator's total. */
    uint32_t group; /* In `groups`. */
};

struct exchange_op {
    struct exchange_place at;
    uint32_t rank; /* Its number. */
    const struct op_analysis *op;
};

struct exchange_link {
    struct exchange_place at;
    struct transit link;  /* Between the ranks' numbers. */
    const char *op_title; /* "" for a sum. */
};

struct exchange {
    struct arena arena;
    VEC(struct exchange_group) groups;
    struct intern sets; /* Each is an array of ranks' numbers. */
    struct intern titles;
    VEC(struct exchange_op) ops;     /* By place and rank. */
    VEC(struct exchange_link) links; /* By place and ranks. */
};

/* From summaries with details. The cluster must outlive it. Without `by_sets`, every place is in set 0. */
void exchange_build(struct exchange *exchange, const struct cluster *cluster, bool by_sets);

/* Whether some group's messages and collectives involve different ranks. By sets it then has two totals. */
bool splits_groups(const struct exchange *exchange);
void exchange_free(struct exchange *exchange);

static inline const char *exchange_title(const struct exchange *exchange, const struct exchange_place *at)
{
    return at->title == NONE ? TOTAL_TITLE : interned(&exchange->titles, at->title);
}

/* "(0, 1)" with ", " as the separator. The caller frees it. */
char *rank_tuple(const uint32_t *numbers, size_t count, const char *separator);

/* The ranks' indices for each pipeline stage. There are none unless groups were declared as "pp". */
typedef VEC(indices) stage_list;
stage_list declared_stages(const struct exchange *exchange, const struct cluster *cluster);
