#include "cli/run.h"

#include "launch/launch.h"

struct exports {
    struct export_options options;
    int status;
};

static void export_capture(const char *capture, void *context)
{
    struct exports *exports = context;
    exports->options.input = capture;
    int status = command_export(&exports->options);
    if (status)
        exports->status = status;
}

int command_run(const struct options *options)
{
    struct launch launch;
    int status = 1;
    if (!launch_prepare(&launch, options->output, options->simulate) ||
        !launch_run(options->application, &status))
        return status;

    struct exports exports = {.options = options->export};
    if (!launch_each_capture(&launch, export_capture, &exports))
        fprintf(stderr, "msprof: nothing was captured. Collection starts when %s opens a device.\n",
                options->application[0]);
    return status ? status : exports.status;
}
