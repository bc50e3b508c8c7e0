/* The files that are written of a cluster. */
#pragma once

#include "analysis/cluster/cluster.h"
#include "views/catalog.h"

#include <stdio.h>

/* The cluster has at least one rank. */
void write_cluster_page(FILE *out, const struct cluster *cluster, const char *title);

#define INSIGHT_DIRECTORY "cluster_analysis_output"

/* Writes INSIGHT_DIRECTORY in `root`, from summaries with details. Returns null, or why it failed, which the
 * caller frees. */
char *write_insight_files(const struct cluster *cluster, const char *root);

/* Writes a catalog's timeline whole or not at all, in Chrome's JSON or in Perfetto's format. Returns 0 or a
 * negative errno. */
int write_timeline_file(const struct catalog *catalog, const char *path, bool as_json);

/* Whether nothing is there, or an empty file or an earlier timeline of a cluster. */
bool timeline_may_replace(const char *path, bool as_json);
