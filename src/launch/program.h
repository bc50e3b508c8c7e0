/* The file that a command runs. */
#pragma once

#include <stdbool.h>

/* As root, says on stderr if another user can change the program, or an interpreter's script. */
void program_warn_if_exposed(char *const *application);

/* `msprof op ...`: becomes the vendor's msopprof. Returns an exit status only if it cannot. */
int program_become_msopprof(char **arguments);
