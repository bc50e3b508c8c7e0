/* Where the rows of a CSV file lie in time, when their starts may have lost digits. */
#pragma once

#include "model/from_csv.h"

struct csv_run {
    int64_t start, duration, wait;
    uint32_t work, id, step;
    uint32_t metrics; /* Its row of them plus one, or 0. */
    uint16_t stream;
    bool communicates, is_iteration;
};
typedef VEC(struct csv_run) csv_runs;

/* Sets has_starts and has_gaps, and says what rounding has cost. Returns how far a start may be off, in
 * nanoseconds: 0 for not at all, and INT64_MAX where the file has none. */
int64_t judge_digits(const struct kernel_csv *file, struct csv_source *source, struct findings *findings);

/* Orders one device's runs by start, and rebuilds rounded starts from the waits. False if the times overflow.
 */
bool place_runs(csv_runs *runs, int64_t doubt);
