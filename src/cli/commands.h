/* Programs whose first argument names a command. */
#pragma once

#include <stddef.h>

struct command {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
};

/* A row of the table, for a program's COMMANDS(X). */
#define COMMAND_ROW(name, summary) {#name, summary, command_##name},

/* Answers --help and --version, or runs the command. Returns the exit status. */
int run_command(const char *program, const struct command *commands, size_t count, int argc, char **argv);
