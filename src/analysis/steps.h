/* A device's steps: the marked ones, or for a server that marks none, what repeats. */
#pragma once

#include "analysis/spread.h"
#include "model/profile.h"

/* In the order in which they are tried. */
enum step_source { STEPS_NONE, STEPS_TORCH, STEPS_MARKED, STEPS_REPLAYS, STEPS_RANGE, STEPS_SEQUENCE };

struct step {
    struct interval time; /* On the device. */
    uint32_t number;      /* As marked, else from 1. */
    uint32_t model;       /* The graph that it ran, or NONE. */
};

struct steps {
    enum step_source source;
    char *origin;         /* For people, such as "replays of graph 3". Null with STEPS_NONE. */
    VEC(struct step) all; /* By start. */
    struct spread spread; /* Of their durations. */
};

/* With `range`, the steps are the mstx ranges of that name, or none. With null, the first source that gives
 * any. A profile that was narrowed gives those of its steps that remain, under their old numbers. */
struct steps steps_of(const struct profile *profile, const struct device *device, const char *range);
void steps_free(struct steps *steps);

/* The time before which all of a step's tasks start. A sequence is cut by starts, so what starts while a
 * step's last kernel still runs is the next step's. */
int64_t starts_end(const struct steps *steps, const struct step *step);

/* Makes these the ones that steps_of() picks from, whatever its `range`. Call it before narrowing: what is
 * left afterwards may no longer repeat. */
void keep_steps(struct device *device, const struct steps *steps);

/* "none", "torch", "marks", "replays", "range" or "sequence". */
const char *step_source_name(enum step_source source);
