/* All that the analysis of a cluster needs of one rank. It holds no pointer into the capture, and packs into
 * plain bytes that travel between processes. Times are nanoseconds on the rank's own clock, and a `name` is
 * an id in the summary's own strings. */
#pragma once

#include "analysis/steps.h"
#include "model/step_times.h"

struct rank_step {
    struct interval time; /* From the end of the step before, so that no pause falls between two. */
    uint32_t number, kernels;
    int64_t ns[OVERLAP_KINDS]; /* COMPUTING, EXPOSED and FREE add up to `time`. */
    int64_t longest_pause;     /* Of the free time. */
    int64_t receiving;         /* In hcom_receive, which msprof-analyze calls the bubble. */
    int64_t launch_gap;        /* The median time between two launches of its kernels on the host. */
    int64_t kernel_time;       /* Their durations in sum, overlapping or not. */
    double elements;           /* In its kernels' inputs. 0 below level 1. */
};

struct rank_group {
    uint64_t key; /* The same in all members. */
    name title;
    uint32_t position, size; /* The rank's own number in it. NONE and 0 below level 1. */
};

enum op_pattern { PATTERN_COLLECTIVE, PATTERN_ALL_TO_ALL, PATTERN_SEND, PATTERN_RECEIVE, PATTERN_BATCH };

/* One run of a communication operator. */
struct rank_op {
    struct interval time;
    int64_t exposed;      /* Of `time`, what no computing hides. */
    name type;            /* Such as hcom_allReduce_. */
    uint32_t group;       /* In `groups`, or NONE. */
    uint32_t step;        /* In `steps`, or NONE. */
    uint32_t pattern;     /* enum op_pattern */
    uint32_t partners[2]; /* From PATTERN_SEND on: positions in the group, or NONE. */
};

/* An operator as communication.json and communication_matrix.json give it. */
struct rank_op_detail {
    struct op_times times;
    name title;
    uint32_t op; /* In `ops`. */
    uint32_t has_times;
    uint32_t first_transit, packets, links; /* In `transits`: its packets, and then its links. */
};

/* What went between two members of a group, for operators of one type and transfers of about one size. */
struct rank_link {
    uint32_t group, source, destination; /* Positions in the group. */
    uint32_t medium;                     /* enum medium */
    name type;
    uint32_t size_class;
    uint64_t count, size;
    int64_t duration;
};

/* The kernels of one type, or below level 1 of one name. */
struct rank_kernels {
    name title;
    uint32_t count;
    int64_t duration;
};

/* A group as profiler_metadata.json declares it. */
struct declared_group {
    uint32_t group;        /* In `groups`. */
    name id, purpose;      /* Such as "group_name_3" and "dp". */
    uint32_t first, count; /* In `declared_ranks`, ascending. Only its first few members carry the list. */
};

/* X(type, member) */
#define SUMMARY_LISTS(X) \
    X(struct rank_step, steps) /* By time. Without any to be found, the capture is one. */ \
    X(struct rank_group, groups) \
    X(struct rank_op, ops) /* By start. */ \
    X(struct rank_link, links) \
    X(struct rank_kernels, kernels) \
    X(struct rank_op_detail, details) /* From here on only if asked for. */ \
    X(struct transit, transits) \
    X(struct step_times, step_times) \
    X(struct step_times, database_step_times) \
    X(struct declared_group, declared) \
    X(uint32_t, declared_ranks)

struct rank_identity {
    uint32_t rank;   /* As recorded, or NONE. The analysis numbers the rest. */
    uint32_t device; /* The card, or NONE. */
    name path;       /* Of its PROF_* directory. */
    name host, host_uid;
    name fault;              /* Why it cannot be analysed, or NAME_EMPTY. */
    name loss;               /* The first of its `losses`, or NAME_EMPTY. */
    uint32_t losses;         /* Places where records are missing. */
    uint32_t may_lack_tasks; /* Not all of those are in the framework's files. */
    uint32_t step_source;    /* enum step_source */
    uint32_t is_simulated;
    name directory;        /* With details: its *_ascend_pt, or else its PROF_*, in full. */
    name distributed_args; /* With details, as JSON. NAME_NA if none were declared. */
};

struct rank_summary {
    struct rank_identity is;
    bool is_elsewhere;     /* Its path is that of another node. This does not travel. */
    struct intern strings; /* They start with NAME_NA and NAME_EMPTY. */
#define SUMMARY_MEMBER(type, member) VEC(type) member; /* NOLINT(bugprone-macro-parentheses) */
    SUMMARY_LISTS(SUMMARY_MEMBER)
#undef SUMMARY_MEMBER
};
typedef VEC(struct rank_summary) rank_summaries;

struct summary_request {
    const char *path;       /* What to call the capture. */
    uint32_t rank;          /* The framework's, or NONE. */
    const char *step_range; /* The mstx range that is a step, or null. */
    bool wants_details;
};

/* Appends to `packed` a summary for each device of the capture, and one with a fault if there is none. */
void summarize_ranks(const struct profile *profile, const struct findings *findings,
                     const struct summary_request *request, bytes *packed);

void summary_pack(const struct rank_summary *summary, bytes *packed);

/* Appends all that `packed` holds. False if it is cut short. */
bool summaries_unpack(struct text packed, rank_summaries *summaries);
void summary_free(struct rank_summary *summary);

static inline const char *summary_string(const struct rank_summary *summary, name id)
{
    return interned(&summary->strings, id);
}

static inline int64_t length_of(struct interval time)
{
    return time.end - time.start;
}
