/* The surroundings of a task that `asys launch` runs: its variables, and a directory for what it writes. */
#pragma once

#include "base/intern.h"

struct task {
    struct arena arena;
    const char *directory, *logs; /* The second is inside the first. */
    const char *screen;           /* The file that its output goes to. */
    const char *command;          /* With its secrets masked. */
    struct intern secrets;
    int64_t began; /* On the logs' clock. */
};

/* Makes the directory in `output`, and sets the variables that the task inherits. Returns the descriptor of
 * the screen's file, or a negative errno. */
int task_prepare(struct task *task, const char *output, const char *command);

/* Removes the directory, unless it holds files that are in no bundle: then it says so. */
void task_close(struct task *task);
