/* All the statistics of a profile, found side by side. */
#pragma once

#include "analysis/advice/advice.h"
#include "analysis/breakdown.h"
#include "analysis/calls.h"
#include "analysis/memory_peaks.h"
#include "analysis/operators.h"
#include "analysis/steps.h"
#include "analysis/torch_groups.h"

/* X(constant, what --show calls it), in the order in which they are printed. */
#define SECTIONS(X) \
    X(TIME, "time") \
    X(FINDINGS, "findings") \
    X(STEPS, "steps") \
    X(TYPES, "types") \
    X(NAMES, "names") \
    X(SHAPES, "shapes") \
    X(TORCH, "torch") \
    X(COMMUNICATION, "communication") \
    X(API, "api") \
    X(MEMORY, "memory")

#define CONSTANT(constant, word) SECTION_##constant,
enum section { SECTIONS(CONSTANT) SECTION_COUNT };
#undef CONSTANT

/* What is not wanted stays empty. */
struct statistics {
    const struct profile *profile;
    const char *step_range;
    bool wanted[SECTION_COUNT];

    struct breakdown *breakdowns; /* These two go by index in profile->devices. */
    struct steps *steps;
    struct advice advice;
    struct operator_groups operators[OPERATOR_KEYS];
    struct torch_groups torch;
    call_groups communication, api;
    memory_peaks memory;
};

/* Set the first three members, and zero the rest. */
void statistics_find(struct statistics *statistics);
void statistics_free(struct statistics *statistics);
