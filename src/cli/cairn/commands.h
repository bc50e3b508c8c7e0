/* The commands of `cairn`. Each has a file, takes its own name as argv[0], and returns the exit status. */
#pragma once

#include <stddef.h>

/* X(name, what it does) */
#define COMMANDS(X) \
    X(stats, "Say where the time went, and rank steps, operators and calls") \
    X(trace, "Write the timeline for Perfetto") \
    X(report, "Write one HTML page with findings, tables and a timeline") \
    X(torch, "Convert torch_npu's *_ascend_pt directories, without torch or CANN") \
    X(cluster, "Name the rank, host or link that holds a job up, and say why") \
    X(kernel, "Rerun a program for each metric group, and print one kernel's sheet") \
    X(doctor, "Say why profiling failed or came out empty, or check this machine") \
    X(pack, "Make one small archive of a capture, with host names and paths masked") \
    X(diff, "Say what changed between two captures, telling a shift from noise") \
    X(explain, "Say what failed first in logs or console text, and what to try") \
    X(sql, "Query a capture's reports with SQL") \
    X(completion, "Print a completion script for bash or zsh")

#define DECLARE(name, summary) int command_##name(int argc, char **argv);
COMMANDS(DECLARE)
#undef DECLARE

struct help {
    const char *usage, *examples; /* Before the options, and behind them. */
};

struct flag_group;

/* Returns the words that are no options. Null after --help or a refusal, with the exit status in `ending`. */
char **read_command_line(const struct help *help, const struct flag_group *groups, size_t count, int argc,
                         char **argv, int *ending);
