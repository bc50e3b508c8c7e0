/* The files that `cairn cluster` writes on request. */
#pragma once

#include "analysis/cluster/cluster.h"
#include "cli/flags.h"

enum { FILE_HTML, FILE_TRACE, FILE_RANKS, FILE_INSIGHT, CLUSTER_FILE_FLAGS };

struct flag_group cluster_file_flags(const char *given[CLUSTER_FILE_FLAGS]);

/* Before the captures are read. False after a refusal. */
bool check_cluster_files(const char *const *given);

/* `input` is the folder that the user named. Says on stderr what it wrote or could not. */
bool write_cluster_files(const struct cluster *cluster, const char *const *given, const char *input);
