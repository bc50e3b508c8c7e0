/* The commands that read captures: --parse, --export, --analyze and --query. */
#pragma once

#include "capture/capture.h"
#include "cli/flags.h"
#include "sinks/outputs.h"

enum action { ACTION_PARSE = 1, ACTION_EXPORT = 2, ACTION_ANALYZE = 4, ACTION_QUERY = 8 };
enum analysis_rule { RULE_COMMUNICATION = 1, RULE_MATRIX = 2 };

struct reading_options {
    unsigned actions;  /* 0 if none was asked for. */
    const char *input; /* A capture, a directory above captures, or an archive. */
    char *dest;        /* Null to write into each capture. */
    struct output_choice outputs;
    struct selection selection;
    unsigned rules;
    bool clear;
    bool strict; /* Any loss fails the command. */
};

enum { READING_FLAGS = 17 };

struct flag_group reading_flags(const char *given[READING_FLAGS]);

/* All but `input`. Call reading_options_free() either way. */
bool reading_options_parse(struct reading_options *options, const char *const *given);
void reading_options_free(struct reading_options *options);

/* The flag of the first action, for messages. */
const char *action_flag(unsigned actions);

/* Runs the actions on each capture. Returns the exit status. */
int command_read(const struct reading_options *options);

/* One action on one capture, which is open. */
struct job {
    const struct reading_options *options;
    struct capture capture;
    struct findings findings;
    const char *root; /* Where to write: the capture, or what stands for it. */
};

enum job_result { JOB_DONE, JOB_UNREADABLE, JOB_FAILED };

enum job_result job_parse(struct job *job);
enum job_result job_query(struct job *job);
enum job_result job_export(struct job *job);
enum job_result job_analyze(struct job *job);
