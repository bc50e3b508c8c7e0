#pragma once

#include "views/catalog.h"

/* Keeps the devices' lanes to the iterations that were asked for. */
void narrow_timeline(struct catalog *catalog);

/* With a selection by time, drops the rows whose times all lie to one side of it. */
void narrow_tables(struct catalog *catalog, const tables *list);

/* Whether op_summary and op_statistic have the columns Model Name and Infer ID. */
bool names_models(const struct profile *profile);
