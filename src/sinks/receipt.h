/* The account of an export: export_report.json for programs, and a summary for people. */
#pragma once

#include "sinks/outputs.h"

#include <stdio.h>

/* Returns 0 or a negative errno. */
int stage_receipt(const struct export *export, struct staging *staging);

/* Losses and failures go to stderr, the rest to stdout. */
void print_summary(const struct export *export);

/* Adds a newline, and masks control characters: text from a capture must not drive the terminal. */
void print_line(FILE *stream, const char *format, ...) PRINTF_LIKE(2);
