/* A profile from a bare op_summary.csv or kernel_details.csv.
 *
 * It has devices, works, launches (at their task's start, without a call), tasks, communication operators and
 * overlaps, and iterations where the file numbers its steps. It has no calls. `chip` is null, `rated_mhz` and
 * `cores` are 0, and `capture` and each `side` are empty but for their path and name. Of the subjects, only
 * `steps`, `graphs`, `marks` and `communication` are set. Metrics are read through task_values.h. */
#pragma once

#include "capture/kernel_csv.h"
#include "model/profile.h"

/* profile->csv, which is null for a capture. */
struct csv_source {
    /* False where the file has no start times, or a spreadsheet has rounded them so far that the tasks had to
     * be placed by their waits or end to end. Durations hold then, but overlaps and perhaps gaps do not. */
    bool has_starts;
    bool has_gaps; /* Whether idle time between tasks is known, from starts or from waits. */
    VEC(const char *) metric_titles;
    VEC(double) metrics; /* Rows of a value for each title. A task's counters_at is its row plus one. */
    uint32_t cycles_column[CORE_KINDS]; /* Or NONE. */
};

/* Returns null, or why the file is refused, without its path, which the caller frees. Either way, end with
 * profile_free(). */
char *profile_from_csv(struct profile *profile, const char *path, struct findings *findings);

/* For profile_free(), in place of the subjects' own. */
void release_csv(struct profile *profile);
