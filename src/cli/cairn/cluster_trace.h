/* One timeline of some of a cluster's ranks. */
#pragma once

#include "analysis/cluster/cluster.h"

/* Of a list such as 0,8-11. False after a refusal. */
bool check_rank_list(const char *list);

/* Indices, ascending. With a null list, the slow ranks and a healthy peer of each, or else one rank of each
 * set of peers. Ranks that the cluster lacks are named on stderr. */
indices choose_ranks(const struct cluster *cluster, const char *list);

bool names_json(const char *path);

/* Reads the ranks' captures again. Returns 0 or a negative errno. */
int write_cluster_trace(const struct cluster *cluster, const indices *ranks, const char *path);
