/* From the places that a user names to the summaries of all ranks in them. */
#pragma once

#include "analysis/cluster/summary.h"

enum gathered {
    GATHERED,
    GATHERED_ELSEWHERE, /* This is not the first of several processes: it exits with 0. */
    GATHERED_NOTHING    /* The cause is on stderr. */
};

/* `roots` ends in a null. Of `wanted`, the path and the rank are not read. */
enum gathered gather_ranks(char **roots, const struct summary_request *wanted, rank_summaries *summaries);
