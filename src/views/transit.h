/* The tables of communication_analyzer.db, and those of communication in torch_npu's analysis.db. */
#pragma once

#include "model/transit_steps.h"
#include "views/catalog.h"

void add_time_tables(struct catalog *catalog, const struct analysis *analysis);
void add_matrix_table(struct catalog *catalog, const struct analysis *analysis);
void add_step_transit_tables(struct catalog *catalog, const struct transit_steps *steps);

/* The analysis names a group by its key. `room` has NUMBER_ROOM bytes. */
const char *group_key_text(const struct group *group, char *room);
