/* Why profiling failed or came out empty, and what to do about it. A zeroed list is empty. */
#pragma once

#include "base/vec.h"

#include <stdbool.h>

enum severity { SEVERITY_PROBLEM, SEVERITY_NOTE, SEVERITY_OK, SEVERITIES };

struct diagnosis {
    enum severity severity;
    const char *id;    /* For programs. docs/doctor.md lists them. */
    const char *where; /* A capture, file:line, or null. */
    const char *title;
    const char *fix; /* Or null. */
    VEC(const char *) evidence;
};

struct diagnoses {
    struct arena arena;
    VEC(struct diagnosis) list;
};

/* Starts a diagnosis, to which the next two add. All text but `id` is copied. */
void add_diagnosis(struct diagnoses *all, enum severity severity, const char *id, const char *where,
                   const char *title, ...) PRINTF_LIKE(5);
void add_evidence(struct diagnoses *all, const char *format, ...) PRINTF_LIKE(2);
void prescribe(struct diagnoses *all, const char *format, ...) PRINTF_LIKE(2);

size_t count_diagnoses(const struct diagnoses *all, enum severity severity);

/* `word` as a shell must be given it, for commands that a fix quotes. */
const char *shell_word(struct diagnoses *all, const char *word);

void diagnoses_free(struct diagnoses *all);
