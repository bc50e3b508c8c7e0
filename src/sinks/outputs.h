/* One export: writes a catalog's files on all cores, and names them once all are whole. */
#pragma once

#include "analysis/advice/advice.h"
#include "base/staging.h"
#include "sinks/layout.h"

enum outcome { OUTCOME_COMPLETE, OUTCOME_PARTIAL, OUTCOME_NO_KERNELS, OUTCOME_FAILED };

/* Of an export that did not fail. */
enum outcome outcome_of_profile(const struct profile *profile, const struct findings *findings);

struct written {
    const char *name; /* Relative to the root. */
    uint64_t rows;
    bool is_timeline;
};

struct exporting {
    /* What is asked for. */
    const struct catalog *catalog;
    const char *root; /* The capture, or what stands for it. */
    struct output_choice choice;
    struct selection selection;
    struct findings *findings;

    /* What came of it. */
    struct arena arena;
    enum outcome outcome;
    const char *failure; /* With OUTCOME_FAILED. */
    bool is_unreadable;  /* It failed for want of records, not of a place to write. */
    char stamp[STAMP_SIZE];
    bool has_older;
    VEC(struct written) files;
    struct advice advice;
    VEC(const char *) advice_files;
};

void export_write(struct exporting *export);
void export_free(struct exporting *export);
