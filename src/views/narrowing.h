#pragma once

#include "views/catalog.h"

/* Keeps the devices' lanes to the iterations that were asked for. */
void narrow_timeline(struct catalog *catalog);

/* Whether op_summary and op_statistic have the columns Model Name and Infer ID. */
bool names_models(const struct profile *profile);
