/* What changed from one profile to another, by operator and shape. */
#pragma once

#include "analysis/diff_shift.h"
#include "model/profile.h"

enum { BEFORE, AFTER, DIFF_SIDES };

enum verdict {
    VERDICT_SAME,     /* Within the noise. */
    VERDICT_UNJUDGED, /* There are too few runs to know the noise. */
    VERDICT_SLOWER,
    VERDICT_FASTER,
    VERDICT_MORE_RUNS,
    VERDICT_FEWER_RUNS,
    VERDICT_NEW,
    VERDICT_GONE,
};

/* One operator with one set of input shapes and data types. */
struct change {
    struct text name, shapes, data_types; /* In either profile's strings. The last two may be empty. */
    uint32_t operator_id;                 /* Shared by all shapes of a name. */
    uint32_t shape_count;                 /* Above 1, it sums up all shapes of the operator. */
    bool communicates;
    struct runs runs[DIFF_SIDES];
    double totals[DIFF_SIDES];
    struct estimate estimates[MEASURES];

    enum verdict verdict;
    enum measure measure;   /* The one that decided. */
    struct estimate judged; /* By that measure, with every kind of noise in its error. */
    double chance;
    double added; /* Nanoseconds, in a run as long as the first. */
};

struct diff {
    VEC(struct change) changes; /* What changed, the most time first. Then the rest. */
    size_t changed, compared;   /* How many come first, and how many both profiles have. */
    struct change total;        /* All kernels, as one run. */
    double length;              /* How much more of the workload the second profile holds. */
    size_t steps[DIFF_SIDES];   /* 0 unless `length` is their ratio. */
    bool drops_shapes;          /* Only one of the two has any. */
    int64_t *durations[DIFF_SIDES];
};

/* `step_range` is as for steps_of(). The profiles must outlive the result. */
struct diff diff_profiles(const struct profile *const profiles[DIFF_SIDES], const char *step_range);
void diff_free(struct diff *diff);

/* Sets the verdicts and the total, and adds the changes that only show over all shapes of an operator. */
void judge_changes(struct diff *diff);

static inline bool has_both(const struct change *change)
{
    return change->runs[BEFORE].count && change->runs[AFTER].count;
}

/* With fewer runs, an operator's own scatter says too little, and only a large shift shows. */
enum { FEW_RUNS = 8 };

static inline bool has_few_runs(const struct change *change)
{
    return MIN(change->runs[BEFORE].count, change->runs[AFTER].count) < FEW_RUNS;
}

static inline bool has_changed(const struct change *change)
{
    return change->verdict > VERDICT_UNJUDGED;
}

struct gate {
    double percent;
    double least_share; /* In percent of the kernels' time. Smaller operators count only in the total. */
};

/* For one of the changes, or the total. */
bool fails_gate(const struct diff *diff, const struct change *change, struct gate gate);

/* NaN unless both profiles have it. */
double change_percent(const struct change *change);
