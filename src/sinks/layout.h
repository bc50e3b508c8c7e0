/* Which text files an export has, and what they are called. */
#pragma once

#include "model/selection.h"
#include "views/catalog.h"

#define REPORT_DIRECTORY "mindstudio_profiler_output"

struct output_choice {
    bool text, db;
    bool no_timeline, no_reports;
    bool json;             /* Reports as JSON, not CSV. */
    bool split;            /* The layout of CANN 7. */
    uint64_t hidden_lanes; /* See choose_lanes(). */
};

/* Takes in the file of --reports. Returns null, or what is wrong with it, which the caller frees. */
char *choose_lanes(struct output_choice *choice, const char *path);

enum text_kind { TEXT_TIMELINE, TEXT_CSV, TEXT_JSON };

/* A file is <stem>[_slice_<k>]_<stamp>.<extension>, relative to the capture. */
struct planned_file {
    enum text_kind kind;
    const char *stem;
    const struct table *table; /* Null for a timeline. */
    parts parts;
    bool is_torch_csv; /* Its rows end in CRLF, and it is never sliced. */
};
typedef VEC(struct planned_file) planned_files;

/* Timelines come first. */
planned_files plan_files(struct arena *arena, const struct catalog *catalog,
                         const struct output_choice *choice, const struct selection *selection);
