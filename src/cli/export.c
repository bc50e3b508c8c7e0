#include "cli/export.h"

#include <stdio.h>

int command_export(const struct export_options *options)
{
    fprintf(stderr, "msprof: cannot export %s: this build has no exporter\n", options->input);
    return 1;
}
