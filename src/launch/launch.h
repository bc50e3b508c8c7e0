/* Running an application over the collector. Each function says on stderr why it fails. */
#pragma once

#include "collect/settings.h"

#include <limits.h>

struct launcher {
    char output[PATH_MAX]; /* Absolute, as the application may change directory. */
    char run_tag[RUN_TAG_LENGTH + 1];
};

/* Checks for a card, makes the output directory and sets the environment that the application inherits.
 * `simulate` is a chip's name, or null for a real card. */
bool launch_prepare(struct launcher *launch, const char *output, const char *simulate);

/* Runs the application to its end. `status` is what a shell would give: 128 + n after signal n, and
 * 127 or 126, with false returned, when the program is missing or cannot be run. */
bool launch_run(char *const *application, int *status);

/* Calls `visit` with each capture of this run, in the order of their names, once what a dead process left is
 * accounted for. Returns how many there are. */
size_t launch_each_capture(const struct launcher *launch, void (*visit)(const char *capture, void *context),
                           void *context);
