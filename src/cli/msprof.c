#include "cli/options.h"
#include "cli/run.h"
#include "launch/cann.h"

static int dispatch(struct options *options)
{
    switch (options->command) {
    case COLLECT:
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
    struct options options;
    int status = options_parse(&options, argc, argv) ? dispatch(&options) : EXIT_USAGE;
    options_free(&options);
    return status;
}
