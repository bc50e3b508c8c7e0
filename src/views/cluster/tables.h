/* The tables of cluster_analysis_output. */
#pragma once

#include "analysis/cluster/exchange.h"
#include "views/catalog.h"

/* The report cluster_step_trace_time, and its table in the database. */
void add_cluster_step_tables(struct catalog *catalog, const struct cluster *cluster,
                             const struct exchange *exchange);

/* The rest of the database. It has one total for each group: see splits_groups(). */
void add_cluster_tables(struct catalog *catalog, const struct cluster *cluster,
                        const struct exchange *exchange);

/* "step3", or "step" for a capture without steps. `room` has NUMBER_ROOM bytes. */
const char *step_title(int64_t step, char *room);

/* The job's distributed_args as JSON, or null. */
const char *declared_arguments(const struct cluster *cluster);
