/* --dynamic: reading start, stop and quit from a terminal or a script. */
#pragma once

#include "launch/targets.h"

struct console {
    struct targets *targets;
    /* Where msprof runs the application: its own pid, and a pipe that closes at the end. Else 0 and -1. */
    pid_t launcher;
    int launcher_pipe;
    void (*after_stop)(void *context); /* Only at a terminal, since it would hold up a script's next start. */
    void *context;
};

/* Until quit, the end of input, a signal that asks for an end, or the end of all targets. Whichever it is,
 * collection has stopped on return. */
void console_run(const struct console *console);
