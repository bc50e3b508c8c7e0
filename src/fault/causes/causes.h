/* What a fault means: its causes, where in the kernel, whose fault it looks like, and what to try. */
#pragma once

#include "fault/fault.h"

/* Causes of one kind are looked into in the same way. The more telling come first. */
enum cause_kind {
    CAUSE_CORRUPTION, /* ECC, parity or CRC. */
    CAUSE_INTERNAL,   /* A unit's own logic failed. */
    CAUSE_ASSERTION,
    CAUSE_GLOBAL_ADDRESS,
    CAUSE_BUFFER_RANGE,
    CAUSE_ALIGNMENT,
    CAUSE_CONFLICT,
    CAUSE_PARAMETER,
    CAUSE_CODE, /* What ran is no valid program. */
    CAUSE_STACK,
    CAUSE_SYNC,
    CAUSE_ARITHMETIC,
    CAUSE_TRAP,
    CAUSE_TIMEOUT,
    CAUSE_UNKNOWN,
};

struct cause {
    int64_t bit, code; /* A bit of the mask, or a 950's code. The other is UNSAID. */
    enum cause_kind kind;
    const char *unit; /* Such as "MTE". Null if the tables lack the number. */
    const char *text;
    const char *detail; /* What the unit's register adds, or null. */
    indices cores;      /* Positions in the fault's `cores`. */
};

enum verdict { VERDICT_UNDECIDED, VERDICT_SOFTWARE, VERDICT_HARDWARE };

struct diagnosis {
    struct arena arena;
    const char *title;        /* Such as "AI Core Error on a vector core". */
    VEC(struct cause) causes; /* Every bit or code that any core has, by number. */
    const char *summary;      /* The cause in one sentence. Never null. */
    const char *status;       /* What the status codes mean, or null. */
    int64_t offset;           /* Bytes into the kernel, or UNSAID. */
    bool is_offset_exact;     /* Else it is where the core stopped, which is past the fault. */
    enum verdict verdict;
    const char *reason;       /* For the verdict. Never null. */
    VEC(const char *) advice; /* Sentences, the most promising first. Never empty. */
};

/* The result may point into `fault`. */
void diagnose(const struct fault *fault, struct diagnosis *diagnosis);
void diagnosis_free(struct diagnosis *diagnosis);

/* "undecided", "software" or "hardware". */
const char *verdict_name(enum verdict verdict);
