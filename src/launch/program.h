/* The file that a command runs. */
#pragma once

#include <stdbool.h>

/* Whether it runs a script, so that its own directory says nothing of the user's work. */
bool program_is_interpreter(const char *program);

/* As root, says on stderr if another user can change the program, or an interpreter's script. */
void program_warn_if_exposed(char *const *application);

/* `msprof op ...`: becomes the vendor's msopprof. Returns an exit status only if it cannot. */
int program_become_msopprof(char **arguments);
