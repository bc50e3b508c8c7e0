/* The tables of communication_analyzer.db. */
#pragma once

#include "model/transit.h"
#include "views/catalog.h"

void add_time_tables(struct catalog *catalog, const struct analysis *analysis);
void add_matrix_table(struct catalog *catalog, const struct analysis *analysis);

/* The analysis names a group by its key. `room` has NUMBER_ROOM bytes. */
const char *group_key_text(const struct group *group, char *room);
