/* What to change to make a run faster. Each rule looks at one device, and says what it saw, the most time
 * that a cure could save, and what to do. */
#pragma once

#include "model/profile.h"

/* The groups of the vendor's prof_rule file, in its order. */
enum rule_group {
    GROUP_COMPUTATION,
    GROUP_MEMORY,
    GROUP_SCHEDULE,
    GROUP_PROCESSING,
    GROUP_METRICS,
    GROUP_PARALLELISM,
    GROUP_BOTTLENECK,
    RULE_GROUPS
};

struct rule {
    const char *id;    /* Such as "few-blocks". Programs key on it. */
    const char *title; /* A few words, without a full stop. */
    enum rule_group group;
    const char *subtype; /* The vendor's, or null. */
    const char *action;  /* Whole sentences. */
};

struct figure {
    const char *key;
    double value;
};
enum { MAX_FIGURES = 4 };

struct finding {
    const struct rule *rule;
    int device;
    double saving_ns;      /* At most. Findings overlap, so their savings do not add up. */
    const char *evidence;  /* Whole sentences. May hold a capture's text. */
    const name *operators; /* Each name once, the one with most to save first. */
    size_t operator_count;
    bool is_by_design;                  /* A vendor's rule fired for what is meant to be so. */
    struct figure figures[MAX_FIGURES]; /* In prof_rule they stand for the operators. A null key ends them. */
};

/* A rule that could not look. */
struct unchecked {
    const struct rule *rule;
    const char *flag; /* Of msprof, which collects what it lacks. */
};

struct advice {
    struct arena arena;
    VEC(struct finding) findings;    /* The largest saving first. */
    VEC(struct finding) remarks;     /* No faults. Only prof_rule has them. */
    VEC(struct unchecked) unchecked; /* Each rule once. */
    bool has_kernels;                /* Without any, no findings is no praise. */
};

struct advice advise(const struct profile *profile);
void advice_free(struct advice *advice);

/* False if other findings name its cause, or there is nothing to cure. Programs get such findings, people do
 * not. */
bool is_worth_reading(const struct advice *advice, const struct finding *finding);

/* The rest is for the rules. */

/* Each is advice/<name>.c, which defines check_<name>() for one rule or a small family. They run side by
 * side. */
/* clang-format off */
#define RULES(X) \
    X(pipes) \
    X(operator_kinds) \
    X(task_waits) \
    X(odd_steps) \
    X(host_delays) \
    X(exposed_communication) \
    X(detours) \
    X(idle_cores) \
    X(unaligned_shapes) \
    X(falling_frequency) \
    /* end */
/* clang-format on */

/* The runs of one work on the device, for works that are rows of op_summary. Zero for the others. */
struct work_use {
    uint64_t count;
    double total_ns;
};

struct advising {
    const struct profile *profile;
    const struct device *device; /* It has tasks. */
    const struct work_use *uses; /* By index in profile->works. */
    double operators_ns;         /* The sum of those. */
    double span_ns;              /* From the first operator's start to the last one's end. */
    struct advice advice;        /* Text that a rule makes goes in its arena. */
};

/* A finding that could save less than this share of its whole is dropped. */
#define LEAST_SHARE 0.02

struct claim {
    double saving_ns;
    double whole_ns; /* operators_ns for what kernels do, span_ns for what happens between them. */
    const double
        *by_work; /* Or null. By index in profile->works: those above 0 are the finding's operators. */
};

/* Returns the finding, valid until the next one, or null if it is too small. */
struct finding *add_finding(struct advising *a, const struct rule *rule, struct claim claim,
                            const char *evidence, ...) PRINTF_LIKE(4);
void add_unchecked(struct advising *a, const struct rule *rule, const char *flag);

/* Whether any AI CPU operator does more than fetch input, or launch communication or an AI Core kernel. */
bool has_fallbacks(const struct advising *a);

/* Such as "12.3 ms". It lives as long as the advice. */
const char *time_text(struct arena *arena, double ns);

#define DECLARE(rule) void check_##rule(struct advising *a);
RULES(DECLARE)
#undef DECLARE
