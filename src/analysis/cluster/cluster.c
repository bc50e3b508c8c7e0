#include "analysis/cluster/internal.h"
#include "base/sort.h"

DEFINE_SORT(sort_culprits, struct culprit, a->lost > b->lost)

void cluster_analyze(struct cluster *cluster, rank_summaries *summaries)
{
    *cluster = (struct cluster){0};
    enrol_ranks(cluster, summaries);
    channels all = match_operators(cluster);
    align_rank_clocks(cluster, &all);
    find_peers(cluster, &all);
    find_slow_ranks(cluster);
    find_slow_links(cluster);
    sort_culprits(cluster->culprits.items, cluster->culprits.count, NULL);
    follow_waits(cluster, &all);
    channels_free(&all);

    indices stepless = {0};
    vec_each (rank, &cluster->ranks)
        if (rank->summary.is.step_source == STEPS_NONE)
            vec_push(&stepless, rank - cluster->ranks.items);
    note_ranks(cluster, &stepless, "no steps were found, so the whole capture counts as one.");
}

void cluster_free(struct cluster *cluster)
{
    vec_each (rank, &cluster->ranks)
        summary_free(&rank->summary);
    vec_each (group, &cluster->groups)
        vec_free(&group->members);
    vec_each (set, &cluster->peer_sets)
        vec_free(&set->members);
    vec_each (culprit, &cluster->culprits) {
        vec_free(&culprit->ranks);
        vec_free(&culprit->steps);
    }
    vec_free(&cluster->ranks);
    vec_free(&cluster->hosts);
    vec_free(&cluster->groups);
    vec_free(&cluster->peer_sets);
    vec_free(&cluster->links);
    vec_free(&cluster->culprits);
    vec_free(&cluster->problems);
    vec_free(&cluster->notes);
    arena_free(&cluster->arena);
}
