/* The subcommands of asys. Each is `command_<name>()` in <name>.c, and gets its own name as argv[0]. */
#pragma once

/* clang-format off */
#define COMMANDS(X) \
    X(info, "Show the hardware, the versions or the status of a device") \
    X(health, "Show the health and error codes of the devices") \
    X(collect, "Gather the logs, dumps and kernel files of the latest fault") \
    X(launch, "Run a task with collection switched on, then gather what it left") \
    X(analyze, "Turn binary traces into text, or examine an AI Core Error") \
    /* The end of the table. */
/* clang-format on */

#define DECLARE_COMMAND(name, summary) int command_##name(int argc, char **argv);
COMMANDS(DECLARE_COMMAND)
#undef DECLARE_COMMAND
