#include "cli/options.h"

#include "launch/words.h"

enum { OUTPUT, APPLICATION, SIMULATE, HELP, VERSION, FLAG_COUNT };

static const struct flag flags[FLAG_COUNT] = {
    [OUTPUT] = {"output", "DIR",
                .help = "Where captures go (default: the current directory). To read captures:\n"
                        "one, any directory above some, or an archive of them"},
    [APPLICATION] = {"application", "\"APP ARGS\"",
                     .help = "The program and its arguments as one string, quoted as for a shell"},
    [SIMULATE] = {"simulate", "a2|310b", true, "a2", "Run on a simulated device (default: a2)"},
    [HELP] = {"help", .help = "Show this help"},
    [VERSION] = {"version", .help = "Show the version"},
};

void options_print_help(FILE *out)
{
    fputs("Profile an application on an Ascend NPU, and export what was captured.\n\n"
          "Usage:\n"
          "  msprof [options] <app> [args]\n"
          "  msprof [options] --application=\"app args\"\n"
          "  msprof --export=on --output=DIR [options]\n",
          out);
    struct flag_group reading = reading_flags(NULL);
    flags_print(out, &(struct flag_group){"Options", flags, FLAG_COUNT, NULL});
    flags_print(out, &reading);
}

static bool choose_reading(struct options *options, const char *const *given, char **rest)
{
    options->command = READ_CAPTURES;
    const char *action = action_flag(options->reading.actions);
    if (*rest)
        return refuse("--%s=on runs no application, but got \"%s\"; name captures with --output=DIR", action,
                      *rest);
    if (given[APPLICATION] || given[SIMULATE])
        return refuse("--%s=on runs no application, so --%s does not go with it", action,
                      flags[given[APPLICATION] ? APPLICATION : SIMULATE].name);
    return given[OUTPUT] ||
           refuse("--%s=on needs --output=DIR: a capture, or a directory above captures", action);
}

static bool choose_application(struct options *options, const char *line, char **rest)
{
    options->command = RUN_APPLICATION;
    options->application = rest;
    if (line) {
        if (*rest)
            return refuse("both --application and \"%s\" name a program; put its arguments inside the quotes",
                          *rest);
        const char *fault = NULL;
        options->application = options->split_words = split_words(line, &fault);
        if (!options->application)
            return refuse("cannot read --application: %s", fault);
    }
    return *options->application || refuse("name an application to profile, or use --export=on");
}

bool options_parse(struct options *options, int argc, char **argv)
{
    const char *given[FLAG_COUNT] = {0}, *given_reading[READING_FLAGS] = {0};
    const struct flag_group groups[] = {{NULL, flags, FLAG_COUNT, given}, reading_flags(given_reading)};
    *options = (struct options){0};
    char **rest = flags_read(groups, COUNT_OF(groups), argc, argv);
    if (!rest)
        return false;
    if (given[HELP] || given[VERSION]) {
        options->command = given[HELP] ? SHOW_HELP : SHOW_VERSION;
        return true;
    }
    options->output = flag_path(given[OUTPUT] ? given[OUTPUT] : ".");
    options->simulate = given[SIMULATE];
    if (!reading_options_parse(&options->reading, given_reading))
        return false;
    if (options->reading.actions)
        return choose_reading(options, given, rest);
    return choose_application(options, given[APPLICATION], rest);
}

void options_free(struct options *options)
{
    free(options->split_words);
    free(options->output);
    reading_options_free(&options->reading);
}
