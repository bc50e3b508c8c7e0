/* Every view, in the order in which its outputs are written. Each is the function view_<name> in <name>.c. */
#pragma once

#include "views/catalog.h"

/* clang-format off */
#define VIEWS(X) \
    X(op_summary) \
    X(op_statistic) \
    X(task_metrics) \
    X(task_states) \
    X(tasks) \
    X(step_trace) \
    X(fusion_op) \
    X(api_calls) \
    X(api_statistic) \
    X(communication) \
    X(communication_lane) \
    X(overlap) \
    X(core_clock) \
    X(task_parts) \
    X(fabric) \
    X(dpu) \
    X(core_samples) \
    X(cache_counts) \
    X(aicpu) \
    X(copies) \
    X(marks) \
    X(op_memory) \
    X(npu_memory) \
    X(host_usage) \
    X(os_calls) \
    X(system_use) \
    X(cpu_profile) \
    X(memory_traffic) \
    X(llc_text) \
    X(link_traffic) \
    X(soc_samples) \
    X(session) \
    /* end */
/* clang-format on */

#define DECLARE_VIEW(name) void view_##name(struct catalog *catalog);
VIEWS(DECLARE_VIEW)
#undef DECLARE_VIEW

/* Only the vendor's older exporter narrows a capture, whatever the chip. */
static inline bool is_older_style(const struct profile *profile)
{
    return profile->selection.iteration || (profile->chip && profile->chip->style == STYLE_OLDER);
}

/* The vendor's older exporter also draws the timeline of every capture with sampled cores. */
static inline bool has_older_timeline(const struct profile *profile)
{
    return is_older_style(profile) || (profile->devices.count && profile->devices.items[0].core_samples);
}

/* task_time then has the columns of task_states.c. */
static inline bool has_task_states(const struct profile *profile)
{
    return profile->chip && profile->chip->dialect == DIALECT_TIMELINE;
}

/* Where the host's sampled lanes begin. The older style has them begin with the first device's collection. */
static inline int64_t host_lanes_begin(const struct profile *profile)
{
    return is_older_style(profile) && profile->devices.count ? profile->devices.items[0].side->begin
                                                             : profile->capture->host.begin;
}

/* For reports that have no rows. */
bool had_application(const struct profile *profile);
const char *why_no_tasks(const struct profile *profile);
const char *why_no_operators(const struct profile *profile);
