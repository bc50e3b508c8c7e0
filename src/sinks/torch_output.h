/* Writes one ASCEND_PROFILER_OUTPUT on all cores, and names its files once all are whole. */
#pragma once

#include "sinks/outputs.h"
#include "views/torch/views.h"

#define TORCH_OUTPUT "ASCEND_PROFILER_OUTPUT"

struct torch_output {
    /* What is asked for. */
    const struct torch_catalog *torch;
    const char *path; /* Of the directory itself. */
    bool text, db;
    bool shows_progress; /* Only one writer at a time may. */

    /* What came of it. The reports that are absent go to the catalog's findings. */
    struct arena arena;
    const char *failure;
    VEC(struct written) files;
};

/* Replaces what an earlier export left under the same names, and nothing else. After a failure to write, that
 * export is as it was. */
void torch_output_write(struct torch_output *output);
void torch_output_free(struct torch_output *output);
