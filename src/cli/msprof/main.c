#include "base/print.h"
#include "cli/msprof/options.h"
#include "cli/msprof/run.h"
#include "launch/cann.h"
#include "launch/program.h"

static int dispatch(struct options *options)
{
    switch (options->command) {
    case COLLECT:
        program_warn_if_exposed(options->application);
        return command_run(options);
    case READ_CAPTURES:
        options->reading.input = options->output;
        return command_read(&options->reading);
    case SHOW_HELP:
        options_print_help(stdout);
        break;
    case SHOW_VERSION:
        puts(OWN_NAME CAIRN_VERSION);
        break;
    }
    return 0;
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "op") == 0)
        return program_become_msopprof(argv + 1);
    struct options options;
    int status = options_parse(&options, argc, argv) ? dispatch(&options) : EXIT_USAGE;
    if (!status && options.command != COLLECT) /* That gives the application's status. */
        end_answer();
    options_free(&options);
    return status;
}
