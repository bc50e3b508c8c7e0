/* The file that a command runs. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* A bare name is looked for on PATH. False if there is no such file. */
bool program_find(char path[PATH_MAX], const char *name);

/* As root, says on stderr if another user can change the program, or an interpreter's script. */
void program_warn_if_exposed(char *const *application);

/* `msprof op ...`: becomes the vendor's msopprof. Returns an exit status only if it cannot. */
int program_become_msopprof(char **arguments);
