/* What ASCEND_PROFILER_OUTPUT holds: msprof's catalog, and the views that torch_npu builds on it. Each is the
 * function view_torch_<name> in <name>.c, and is also called for a profile without PyTorch's records or
 * without a device. */
#pragma once

#include "model/transit_steps.h"
#include "views/catalog.h"

/* clang-format off */
#define TORCH_VIEWS(X) \
    X(kernel_details) \
    X(operator_details) \
    X(step_trace_time) \
    X(memory_reports) \
    X(copied_reports) \
    X(timeline) \
    X(session_tables) \
    X(api_tables) \
    X(memory_tables) \
    X(analysis_tables) \
    /* end */
/* clang-format on */

struct torch_catalog {
    /* Starts as msprof's. Its timeline becomes trace_view.json, and its database
     * ascend_pytorch_profiler[_<rank>].db. Its reports are not written. */
    struct catalog catalog;
    struct catalog analysis; /* Its database becomes analysis.db, unless it has no rows. */
    tables reports;          /* Each becomes <name>.csv. */
    struct analysis communication;
    /* The first, if it has steps, becomes communication.json and communication_matrix.json. */
    struct transit_steps file_transits, database_transits;
    struct findings *findings;
    bool without_stacks; /* Python's calls and the operators' call stacks are left out. */
};

#define DECLARE_VIEW(name) void view_torch_##name(struct torch_catalog *torch);
TORCH_VIEWS(DECLARE_VIEW)
#undef DECLARE_VIEW

void torch_catalog_build(struct torch_catalog *torch, const struct profile *profile, bool without_stacks,
                         struct findings *findings);
void torch_catalog_free(struct torch_catalog *torch);

/* Text is not copied. */
struct table *add_torch_report(struct torch_catalog *torch, const char *title, const char *columns);
