#include "cli/run.h"

int command_run(const struct options *options)
{
    fprintf(stderr, "msprof: cannot profile %s: this build has no collector\n", options->application[0]);
    return 1;
}
