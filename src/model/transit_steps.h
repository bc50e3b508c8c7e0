/* The analysis of communication as torch_npu arranges it: by step, and by whether an operator is collective.
 */
#pragma once

#include "model/transit.h"

struct step_span {
    int64_t number;
    struct interval time;
};
typedef VEC(struct step_span) step_spans;

/* The number of the one span that stands for a capture without steps. */
#define NO_STEP INT64_MIN

/* One place in the ranking of a link's operators of one type by bandwidth, or their sum. */
struct ranked_link {
    const char *title;            /* Such as allreduce-top1. Neighbours share the pointer. */
    const struct group *group;    /* Likewise. */
    const struct op_analysis *op; /* Null for the sum. */
    struct transit link;
};

enum { TRANSIT_P2P, TRANSIT_COLLECTIVE, TRANSIT_CLASSES };
extern const char *const transit_class_names[TRANSIT_CLASSES];

struct transit_class {
    VEC(const struct op_analysis *) ops;
    struct op_analysis total;
    VEC(struct ranked_link) links; /* Those with one title and group are neighbours. */
};

struct transit_step {
    const char *title; /* "step<number>", or "step". */
    struct transit_class classes[TRANSIT_CLASSES];
};

struct transit_steps {
    struct arena arena;
    VEC(struct transit_step) steps;
    size_t strays; /* Operators that start in no step. */
};

/* An operator goes to the first span that holds its start. `analysis` must outlive the result. */
struct transit_steps transits_by_step(const struct profile *profile, const struct analysis *analysis,
                                      const step_spans *spans);
void transit_steps_free(struct transit_steps *steps);
