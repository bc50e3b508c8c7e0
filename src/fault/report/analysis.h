/* What the report learns of one fault, step by step. Text is in the arena, and null where it is unknown. */
#pragma once

#include "fault/causes/causes.h"
#include "fault/dump/dump.h"
#include "fault/inputs/inputs.h"
#include "fault/report/report.h"

#include <jansson.h>
#include <stdio.h>

/* The exit codes of run.sh and of the programs that it builds. */
enum outcome { RUN_PASSED, RUN_FAILED, RUN_IMPOSSIBLE, RUN_NO_DEVICE };

struct run {
    enum outcome outcome;
    const char *said; /* Its last line, or why it was not started. */
};

/* Checks that can fail, in the vendor's order of precedence. */
enum check { CHECK_CLEARING, CHECK_ATOMIC, CHECK_INPUTS, CHECK_ARGUMENTS, CHECK_ADDRESSES, CHECK_COUNT };

typedef VEC(const char *) lines;

struct analysis {
    struct arena arena;
    const struct inputs *inputs;
    const struct fault *fault;
    struct diagnosis diagnosis;
    const char *root, *folder; /* info_<time>, and this fault's folder in it. */
    struct findings *findings; /* A loss is a file that could not be written. */

    const struct input_file *dump_file;
    const char *json_file, *object_file, *loaded_file, *source_file, *graph_file;
    lines logs; /* Of the process. */
    json_t *json;
    struct dump dump;
    bool has_dump;
    const char *symbol; /* The kernel's function in the .o. */

    lines place, memory, tensors, case_notes; /* For sections 3 to 6. */
    const char *failed[CHECK_COUNT];
    const char *case_folder;
    struct run rerun, sample;
};

static inline void push_line(lines *section, const char *line)
{
    vec_push(section, line);
}

#define add_line(analysis, section, ...) \
    push_line(&(analysis)->section, arena_text(&(analysis)->arena, __VA_ARGS__))

/* evidence.c */
const struct input_file *find_dump(const struct inputs *inputs, const struct fault *fault);
void gather_evidence(struct analysis *analysis);

/* In the order in which they run. */
void locate_instruction(struct analysis *analysis); /* object.c */
void check_tensors(struct analysis *analysis);      /* tensors.c */
void check_memory(struct analysis *analysis);       /* memory.c */
void check_accumulation(struct analysis *analysis); /* accumulation.c */
void write_case(struct analysis *analysis);         /* case.c */

/* info.c */
enum report_code conclude(struct analysis *analysis, const char **conclusion);
void write_info(FILE *out, const struct analysis *analysis, const char *conclusion);

/* The arguments as they were at the launch, if the logs have them. */
static inline const arguments *launch_arguments(const struct faulting_kernel *kernel)
{
    vec_each (word, &kernel->before)
        if (*word)
            return &kernel->before;
    return &kernel->after;
}
