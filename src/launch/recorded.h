/* Running a shell command whose output is both shown and kept. */
#pragma once

#include <stdbool.h>

/* As launch_run(). The command's stdout and stderr go to ours as they come, and both to the file `record`. */
bool launch_recorded(const char *command, int record, int *status);
