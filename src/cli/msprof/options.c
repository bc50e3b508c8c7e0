#include "cli/msprof/options.h"

#include "launch/cann.h"
#include "launch/words.h"

enum { OUTPUT, APPLICATION, PID, ENVIRONMENT, PYTHON_PATH, SIMULATE, COLLECTOR, HELP, VERSION, FLAG_COUNT };

static const struct flag flags[FLAG_COUNT] = {
    [OUTPUT] = {"output", "DIR",
                .help = "Where captures go. Default: $ASCEND_WORK_PATH/profiling_data, else beside\n"
                        "the program of --application, else here. To read captures:\n"
                        "one, any directory above some, or an archive of them"},
    [APPLICATION] = {"application", "\"APP ARGS\"",
                     .help = "The program and its arguments as one string, quoted as for a shell"},
    [PID] = {"pid", "PID,PID",
             .help = "With --dynamic=on: running processes, started with PROFILING_MODE=dynamic",
             .is_list = true},
    [ENVIRONMENT] = {"environment", "\"K=V;K2=V2\"",
                     .help = "Variables for the application. K=/a;/b gives /a:/b", .is_list = true},
    [PYTHON_PATH] = {"python-path", "FILE", .help = "Accepted, but no Python is needed"},
    [SIMULATE] = {"simulate", "310|310p|910|310b|a2|a3|950", true, "a2",
                  "Run on a simulated device (default: a2)"},
    [COLLECTOR] = {"collector", "cairn|vendor", true,
                   .help = "Who collects (default: Cairn on CANN " CANN_KNOWN_VERSIONS ", else the\n"
                           "vendor's msprof). Cairn exports either way"},
    [HELP] = {"help", .help = "Show this help"},
    [VERSION] = {"version", .help = "Show the version"},
};

void options_print_help(FILE *out)
{
    fputs("Profile an application on an Ascend NPU, and export what was captured.\n\n"
          "Usage:\n"
          "  msprof [options] <app> [args]\n"
          "  msprof [options] --application=\"app args\"\n"
          "  msprof [options] --output=DIR --sys-period=SECONDS\n"
          "  msprof [options] --dynamic=on --pid=PID,PID\n"
          "  msprof --export=on --output=DIR [options]\n"
          "  msprof op ...    (runs CANN's msopprof)\n",
          out);
    struct flag_group reading = reading_flags(NULL);
    flags_print(out, &(struct flag_group){"Options", flags, FLAG_COUNT, NULL});
    struct flag_group collection[COLLECTION_GROUPS];
    collection_flags(collection, NULL);
    for (int i = 0; i < COLLECTION_GROUPS; i++)
        flags_print(out, &collection[i]);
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
    if (given[COLLECTOR] || given[PID])
        return refuse("--%s=on collects nothing, so --%s does not go with it", action,
                      flags[given[PID] ? PID : COLLECTOR].name);
    if (given[ENVIRONMENT])
        return refuse("--%s=on runs no application, so --environment does not go with it", action);
    options->output = given[OUTPUT] ? flag_path(given[OUTPUT]) : NULL;
    return given[OUTPUT] ||
           refuse("--%s=on needs --output=DIR: a capture, or a directory above captures", action);
}

static bool choose_application(struct options *options, const char *line, char **rest)
{
    options->command = COLLECT;
    options->application = rest;
    if (line) {
        if (*rest)
            return refuse("both --application and \"%s\" name a program; put its arguments inside the quotes",
                          *rest);
        const char *fault = NULL;
        options->application = options->split_words = split_words(line, &fault);
        if (!options->application)
            return refuse("cannot read --application: %s", fault);
        if (*options->application && line[strspn(line, " ")] == '~')
            *options->application = options->program_at_home = flag_path(*options->application);
    }
    return true;
}

static bool choose_processes(struct options *options, const char *const *given, const char *dynamic)
{
    bool is_dynamic = dynamic && strcasecmp(dynamic, "on") == 0;
    if (!given[PID])
        return *options->application || !is_dynamic ||
               refuse("--dynamic=on needs an application, or --pid=PID,PID");
    if (!is_dynamic)
        return refuse("--pid needs --dynamic=on");
    if (*options->application || given[APPLICATION])
        return refuse("--pid does not go with an application; give one of them");
    if (given[COLLECTOR])
        return refuse("--collector does not go with --pid: a running process has its collector already");
    return dynamic_read_pids(&options->pids, given[PID]);
}

static bool choose_collection(struct options *options, const char *const *given, const char *const *switches,
                              char **rest)
{
    if (!choose_application(options, given[APPLICATION], rest))
        return false;
    options->application_line = given[APPLICATION];
    options->collector = given[COLLECTOR];
    if (given[SIMULATE] && flag_is(given[COLLECTOR], "vendor"))
        return refuse("the vendor's msprof needs a card, so --simulate does not go with --collector=vendor");
    if (!choose_processes(options, given, switches[DYNAMIC]))
        return false;
    bool has_application = *options->application || given[PID];
    if (!has_application && (given[APPLICATION] || !first_switch(switches, SYS_DEVICES)))
        return refuse("name an application to profile, or use --export=on");
    if (!collection_options_parse(&options->settings, switches, has_application))
        return false;
    if (!has_application && !given[OUTPUT])
        return refuse("system data without an application needs --output=DIR");
    if (!*options->application && given[ENVIRONMENT])
        return refuse("--environment needs an application to start");
    /* First, since it may change PATH. */
    if (!apply_environment(given[ENVIRONMENT]))
        return false;
    options->output = choose_output(given[OUTPUT], given[APPLICATION] ? *options->application : NULL);
    return options->output;
}

bool options_parse(struct options *options, int argc, char **argv)
{
    const char *given[FLAG_COUNT] = {0}, *given_reading[READING_FLAGS] = {0};
    const char *switches[SWITCH_COUNT] = {0}, *declined[DECLINED_FLAGS] = {0};
    struct flag_group groups[3 + COLLECTION_GROUPS] = {
        {NULL, flags, FLAG_COUNT, given}, reading_flags(given_reading), declined_flags(declined)};
    collection_flags(groups + 3, switches);
    *options = (struct options){0};
    char **rest = flags_read(groups, COUNT_OF(groups), argc, argv);
    if (!rest)
        return false;
    if (given[HELP] || given[VERSION]) {
        options->command = given[HELP] ? SHOW_HELP : SHOW_VERSION;
        return true;
    }
    if (flag_is(given[COLLECTOR], "vendor"))
        spell_declined(declined, options->for_vendor);
    else if (!check_declined(declined))
        return false;
    if (given[PYTHON_PATH])
        fputs("msprof: note: --python-path is not used, since no Python is needed\n", stderr);
    options->simulate = given[SIMULATE];
    if (!reading_options_parse(&options->reading, given_reading))
        return false;
    if (!options->reading.actions)
        return choose_collection(options, given, switches, rest);
    enum switch_id stray = first_switch(switches, ASCENDCL);
    if (stray)
        return refuse("--%s=on collects nothing, so --%s does not go with it",
                      action_flag(options->reading.actions), switch_table[stray].name);
    return choose_reading(options, given, rest);
}

void options_free(struct options *options)
{
    vec_free(&options->pids);
    free(options->split_words);
    free(options->program_at_home);
    for (char **word = options->for_vendor; *word; word++)
        free(*word);
    free(options->output);
    reading_options_free(&options->reading);
}
