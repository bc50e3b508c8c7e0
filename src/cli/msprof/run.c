#include "cli/msprof/run.h"

#include "collect/storage.h"
#include "launch/launch.h"
#include "launch/vendor.h"

#include <stdlib.h>
#include <string.h>

struct exports {
    struct reading_options options;
    int status;
};

static void export_capture(const char *capture, void *context)
{
    struct exports *exports = context;
    struct reading_options options = exports->options;
    options.input = capture;
    options.actions = ACTION_EXPORT;
    /* Where an export of the whole output directory would put it: a run may have many captures. */
    char *dest = NULL;
    if (options.dest && asprintf(&dest, "%s/%s", options.dest, basename(capture)) < 0) {
        perror("msprof");
        exports->status = 1;
        return;
    }
    options.dest = dest;
    int status = command_read(&options);
    free(dest);
    if (status)
        exports->status = status;
}

static int run_vendors(const struct vendor_run *vendor, const struct options *options)
{
    struct exports exports = {.options = options->reading};
    int status = vendor_collect(vendor, export_capture, &exports);
    return status ? status : exports.status;
}

int command_run(const struct options *options)
{
    struct vendor_run vendor = {.output = options->output,
                                &options->settings,
                                options->application,
                                options->application_line,
                                options->for_vendor};
    if (!options->simulate && !options->pids.count && !vendor_choose(&vendor, options->collector))
        return EXIT_FAILURE;
    if (*vendor.program)
        return run_vendors(&vendor, options);

    struct launcher launch;
    int status = 1;
    const struct settings *settings = &options->settings;
    struct refusal refusal;
    /* A process that we attach to checks the settings against its own card. */
    if ((!options->pids.count || options->simulate) && !launch_find_card(settings, options->simulate))
        return status;
    if (!launch_can_collect(settings, &refusal)) {
        refuse("%s", refusal.text);
        return EXIT_USAGE;
    }
    if (!launch_prepare(&launch, options->output, settings))
        return status;
    struct exports exports = {.options = options->reading};
    if (settings->values[DYNAMIC])
        return dynamic_collect(&(struct dynamic_run){&launch, settings, options->application, &options->pids,
                                                     export_capture, &exports, &exports.status});
    if (settings->has_application ? !launch_run(options->application, &status)
                                  : !launch_sample(&launch, settings))
        return status;
    status = settings->has_application ? status : 0;

    if (!launch_each_capture(&launch, export_capture, &exports) && settings->has_application)
        fprintf(stderr, "msprof: nothing was captured. Collection starts when %s opens a device%s.\n",
                options->application[0], settings->values[DELAY] ? " and --delay is over" : "");
    storage_tidy(launch.output, launch.run_tag);
    return status ? status : exports.status;
}
