#include "cli/flags.h"
#include "cli/msaicerr/options.h"

int report_run(const struct options *options)
{
    refuse("%s is not in this build", options->env ? "-e" : "-p");
    return MSAICERR_BAD_ARGUMENT;
}
