/* The account of an export: export_report.json for programs, and a summary for people. */
#pragma once

#include "base/print.h"
#include "sinks/outputs.h"

#include <stdio.h>

/* These return 0 or a negative errno. The second writes each device's prof_rule file. */
int stage_receipt(struct exporting *export, struct staging *staging);
int stage_advice(struct exporting *export, struct staging *staging);

const char *outcome_name(enum outcome outcome);

/* Sets the members "absent", "losses" and "notes". */
void add_findings_to(json_t *receipt, const struct findings *findings);

/* Losses and failures go to stderr, the rest to stdout. */
void print_summary(const struct exporting *export);

/* The same for --parse=on. */
void print_check(const struct profile *profile, const struct findings *findings, bool is_readable);

/* For other commands' summaries. Without `all`, a long list is cut. */
void print_heading(const char *action, const struct capture *capture);
void print_losses(const struct capture *capture, const struct findings *findings, bool all);

/* On stderr. `file` lies below `title`, or is null. */
void print_loss(const char *title, const char *file, const struct loss *loss);
