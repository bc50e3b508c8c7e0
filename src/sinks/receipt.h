/* The account of an export: export_report.json for programs, and a summary for people. */
#pragma once

#include "sinks/outputs.h"

/* Returns 0 or a negative errno. */
int stage_receipt(const struct export *export, struct staging *staging);

/* Losses and failures go to stderr, the rest to stdout. */
void print_summary(const struct export *export);
