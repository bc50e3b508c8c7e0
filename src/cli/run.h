/* msprof <app> */
#pragma once

#include "cli/options.h"

/* Profiles the application, exports its captures and returns the exit status. */
int command_run(const struct options *options);
