#include "model/from_csv_times.h"

#include "base/sort.h"

#include <limits.h>
#include <math.h>

/* Powers of ten in nanoseconds. A spreadsheet's 15 digits leave tens of microseconds of a time since 1970. */
enum { MICROSECOND = 3, COARSEST_USABLE = 4, COARSEST = 17 };

int64_t judge_digits(const struct kernel_csv *file, struct csv_source *source, struct findings *findings)
{
    const char *path = file->path, *remedy = "For exact figures, use the file as it was exported.";
    int digit = file->start_digit;
    source->has_starts = digit <= COARSEST_USABLE;
    source->has_gaps = source->has_starts || file->places[KERNEL_WAIT] != NONE;
    const char *effect =
        source->has_gaps ? "Tasks are placed by their waits, in the order of the rows. Durations hold, but "
                           "overlap is unknown, and idle time and step times are estimates."
                         : "Tasks are placed end to end. Durations hold, but overlap, idle time and step "
                           "times are unknown.";
    if (digit == INT_MAX)
        add_note(findings, "%s has no start times. %s", path, effect);
    else if (!source->has_starts)
        add_note(findings,
                 "%s: start times have lost their digits, as when a spreadsheet saves 1.7E+15. %s %s", path,
                 effect, remedy);
    else if (digit > MICROSECOND)
        add_note(
            findings,
            "%s: start times have lost their digits below 10 us, as when a spreadsheet keeps 15. Durations "
            "hold, but each gap and overlap may be off by that much. %s",
            path, remedy);
    if (file->duration_digit >= MICROSECOND && file->duration_digit != INT_MAX)
        add_note(findings,
                 "%s: durations have no digits below %g us, so those of short kernels are coarse. %s", path,
                 pow(10, file->duration_digit - MICROSECOND), remedy);
    return digit > COARSEST ? INT64_MAX : digit > MICROSECOND ? (int64_t)pow(10, digit) : 0;
}

DEFINE_SORT(sort_runs, struct csv_run, a->start < b->start)

/* A wait is counted from the end of the row before, and is 0 where the two overlap. Then all that is known is
 * that a stream runs one task at a time. */
static bool follow_waits(csv_runs *runs, int64_t doubt)
{
    enum { COMMUNICATION_LANE = UINT16_MAX + 1 };
    int64_t *lane_ends = zeroed(COMMUNICATION_LANE + 1, sizeof *lane_ends);
    bool fits = true;
    for (size_t i = 0; fits && i < runs->count; i++) {
        struct csv_run *run = &runs->items[i];
        int64_t *lane_end = &lane_ends[run->communicates ? COMMUNICATION_LANE : run->stream];
        int64_t start = MAX(run->start, 1);
        if (i) {
            const struct csv_run *before = run - 1;
            start = run->wait ? before->start + before->duration + MAX(run->wait, 0)
                              : MAX(before->start, *lane_end);
        }
        /* Some spreadsheets round, and some cut. */
        if (doubt != INT64_MAX)
            start = MIN(MAX(start, run->start - doubt / 2), run->start + doubt - 1);
        run->start = start;
        fits = start <= INT64_MAX / 2 - run->duration;
        *lane_end = fits ? start + run->duration : 0;
    }
    free(lane_ends);
    return fits;
}

bool place_runs(csv_runs *runs, int64_t doubt)
{
    sort_runs(runs->items, runs->count, NULL);
    if (doubt && !follow_waits(runs, doubt))
        return false;
    sort_runs(runs->items, runs->count, NULL);
    int64_t total = 0;
    vec_each (run, runs)
        if (__builtin_add_overflow(total, run->duration, &total))
            return false;
    return total < INT64_MAX >> 10; /* So that the sum over all devices fits too. */
}
