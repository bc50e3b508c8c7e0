/* The tables of communication_analyzer.db, and those of communication in torch_npu's analysis.db. */
#pragma once

#include "model/transit_steps.h"
#include "views/catalog.h"

void add_time_tables(struct catalog *catalog, const struct analysis *analysis);
void add_matrix_table(struct catalog *catalog, const struct analysis *analysis);
void add_step_transit_tables(struct catalog *catalog, const struct transit_steps *steps);

/* The cells that a cluster's tables have too: an operator's start and five times; and a link's ranks, medium,
 * size, time and bandwidth. */
void add_op_time_cells(struct row *row, const struct op_times *t);
void add_link_cells(struct row *row, const struct transit *link);

/* A row for each medium and size, between the cells that `row` holds and those of `back`. */
void emit_packet_rows(struct row *row, const struct op_analysis *op, const struct cell *back,
                      size_t back_count);

/* The analysis names a group by its key. `room` has NUMBER_ROOM bytes. */
const char *group_key_text(const struct group *group, char *room);
