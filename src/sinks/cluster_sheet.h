/* A cluster's analysis as text or JSON. */
#pragma once

#include "analysis/cluster/cluster.h"
#include "sinks/sheet.h"

/* In text, a table has at most `top` rows. */
void print_cluster(struct sheet *sheet, const struct cluster *cluster, size_t top);
