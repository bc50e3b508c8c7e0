#include "fault/report/report.h"
#include "cli/msaicerr/options.h"

int report_run(const struct options *options)
{
    if (!options->report_path)
        return report_check_device(options->device);
    return report_write(options->report_path, options->output_path ? options->output_path : ".",
                        options->device);
}
