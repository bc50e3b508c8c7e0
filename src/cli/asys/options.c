#include "cli/asys/options.h"

enum { OUTPUT, TAR, HELP, FLAGS };

static const struct flag flags[FLAGS] = {
    [OUTPUT] = {"output", "DIR", .help = "Where asys_output_<time> goes. Default: the working directory."},
    [TAR] = {"tar", "True|T|False|F", .is_choice = true, .implied = "true",
             .help = "Make a .tar.gz instead, and a second one of the dumps and graphs,\n"
                     "which hold your data and model."},
    [HELP] = {"help", .help = "Print this."},
};

bool bundle_options_read(struct bundle_options *options, const struct flag_group *own, const char *usage,
                         int argc, char **argv, int *status)
{
    const char *given[FLAGS] = {0};
    const struct flag_group groups[] = {*own, {"The bundle", flags, FLAGS, given}};
    char **rest = flags_read(groups, COUNT_OF(groups), argc, argv);
    *status = EXIT_USAGE;
    if (!rest)
        return false;
    if (given[HELP]) {
        fputs(usage, stdout);
        for (size_t i = 0; i < COUNT_OF(groups); i++)
            flags_print(stdout, &groups[i]);
        *status = 0;
        return false;
    }
    if (*rest)
        return refuse("%s is no option; a value with spaces needs quotes", *rest);
    *options = (struct bundle_options){.output = flag_path(given[OUTPUT] ? given[OUTPUT] : ".")};
    cann_find(&options->cann);
    options->request = (struct bundle_request){options->output, .cann = options->cann.home,
                                               .wants_tar = given[TAR] && *given[TAR] == 't'};
    return true;
}

void bundle_options_free(struct bundle_options *options)
{
    vec_free(&options->request.pids);
    free(options->output);
}
