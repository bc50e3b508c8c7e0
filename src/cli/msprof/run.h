/* msprof <app>, and system data without one. */
#pragma once

#include "cli/msprof/options.h"

/* Collects, exports the captures and returns the exit status. */
int command_run(const struct options *options);
