#include "cli/options.h"

#include "base/memory.h"
#include "launch/words.h"

#include <ctype.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum flag_id { OUTPUT, APPLICATION, SIMULATE, EXPORT, TYPE, DEST, NO_DB, STRICT, HELP, VERSION, FLAG_COUNT };

struct flag {
    const char *name;
    const char *value;   /* As the help shows it; null when the flag takes none. */
    bool is_choice;      /* `value` lists all that is valid, parted by '|'. */
    const char *implied; /* Makes the value optional. */
    const char *help;
};

/* torch_npu searches the help for "--type" and for the words in brackets after "text". */
static const struct flag flags[FLAG_COUNT] = {
    [OUTPUT] = {"output", "DIR",
                .help = "Where captures go (default: the current directory).\n"
                        "With --export: a capture, or any directory above captures"},
    [APPLICATION] = {"application", "\"APP ARGS\"",
                     .help = "The program and its arguments as one string, quoted as for a shell"},
    [SIMULATE] = {"simulate", "a2|310b", true, "a2", "Run on a simulated device (default: a2)"},
    [EXPORT] = {"export", "on|off", true, .help = "Export the captures under --output, and run nothing"},
    [TYPE] = {"type", "text|db", true,
              .help = "text(which will also export the database): CSV reports and the timeline.\n"
                      "db: the database alone. The default is text"},
    [DEST] = {"dest", "DIR", .help = "Write the export here, and leave the capture untouched"},
    [NO_DB] = {"no-db", .help = "Leave the database out of a text export"},
    [STRICT] = {"strict", .help = "Exit with 1 if any record was lost"},
    [HELP] = {"help", .help = "Show this help"},
    [VERSION] = {"version", .help = "Show the version"},
};

void options_print_help(FILE *out)
{
    enum { HELP_COLUMN = 28 };
    fputs("Profile an application on an Ascend NPU, and export what was captured.\n\n"
          "Usage:\n"
          "  msprof [options] <app> [args]\n"
          "  msprof [options] --application=\"app args\"\n"
          "  msprof --export=on --output=DIR [options]\n\n"
          "Options:\n",
          out);
    for (const struct flag *flag = flags; flag < flags + FLAG_COUNT; flag++) {
        int column = fprintf(out, "  --%s", flag->name);
        if (flag->value)
            column += fprintf(out, flag->implied ? "[=%s]" : "=%s", flag->value);
        for (const char *line = flag->help; *line; column = 0) {
            int length = (int)strcspn(line, "\n");
            fprintf(out, "%*s%.*s\n", HELP_COLUMN - column, "", length, line);
            line += length + (line[length] == '\n');
        }
    }
}

__attribute__((format(printf, 1, 2))) static bool refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("msprof: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\nSee msprof --help.\n", stderr);
    va_end(arguments);
    return false;
}

static bool is_among(const char *value, const char *choices)
{
    for (const char *choice = choices; *choice;) {
        size_t length = strcspn(choice, "|");
        if (strlen(value) == length && strncasecmp(value, choice, length) == 0)
            return true;
        choice += length + (choice[length] == '|');
    }
    return false;
}

static bool refuse_unknown(const char *word)
{
    const char *name = word + strspn(word, "-");
    size_t length = strcspn(name, "=");
    for (const struct flag *flag = flags; flag < flags + FLAG_COUNT; flag++)
        if (strlen(flag->name) == length && strncasecmp(name, flag->name, length) == 0)
            return refuse("unknown option %s; write it as --%s%s", word, flag->name, name + length);
    return refuse("unknown option %s", word);
}

/* The value of the flag that getopt has just read, or null. A choice is put in lower case. */
static const char *take_value(const struct flag *flag, char **argv)
{
    char *value = optarg;
    if (value && value == argv[optind - 1] && strncmp(value, "--", 2) == 0)
        return NULL; /* That is the next option. */
    if (!value && flag->implied && argv[optind] && is_among(argv[optind], flag->value))
        value = argv[optind++];
    if (value && flag->is_choice && is_among(value, flag->value))
        for (char *letter = value; *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
    return value ? value : flag->implied;
}

/* Fills `given` up to the first word that is no option, which `optind` then points at. */
static bool read_flags(const char *given[FLAG_COUNT], int argc, char **argv)
{
    enum { FIRST_CODE = 256 }; /* Above every short option. */
    struct option known[FLAG_COUNT + 1] = {0};
    for (int id = 0; id < FLAG_COUNT; id++) {
        int takes = flags[id].implied ? optional_argument : required_argument;
        known[id] =
            (struct option){flags[id].name, flags[id].value ? takes : no_argument, NULL, FIRST_CODE + id};
    }
    optind = 0;
    for (int code, word = 1; (code = getopt_long(argc, argv, "+:h", known, NULL)) != -1; word = optind) {
        if (code == '?' && optopt >= FIRST_CODE)
            return refuse("--%s takes no value", flags[optopt - FIRST_CODE].name);
        if (code == '?')
            return refuse_unknown(argv[word]);
        int id = code == 'h' ? HELP : (code == ':' ? optopt : code) - FIRST_CODE;
        const struct flag *flag = &flags[id];
        const char *value = code == ':' ? NULL : take_value(flag, argv);
        if (flag->value && (!value || !*value))
            return refuse("--%s needs a value: --%s=%s", flag->name, flag->name, flag->value);
        if (flag->is_choice && value && !is_among(value, flag->value))
            return refuse("--%s=%s is not valid; the choices are %s", flag->name, value, flag->value);
        given[id] = value ? value : "";
    }
    return true;
}

static bool equals(const char *given, const char *value)
{
    return given && strcmp(given, value) == 0;
}

static bool choose_export(struct options *options, const char *const *given, char **rest)
{
    options->command = RUN_EXPORT;
    if (*rest)
        return refuse("--export=on runs no application, but got \"%s\"; name captures with --output=DIR",
                      *rest);
    if (given[APPLICATION] || given[SIMULATE])
        return refuse("--export=on runs no application, so --%s does not go with it",
                      flags[given[APPLICATION] ? APPLICATION : SIMULATE].name);
    return given[OUTPUT] ||
           refuse("--export=on needs --output=DIR: a capture, or a directory above captures");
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

/* A copy without trailing slashes. No shell expands the ~ in --output=~/prof, so that is done here. */
static char *directory_of(const char *given)
{
    const char *home = getenv("HOME");
    bool is_at_home = home && *home && given[0] == '~' && (!given[1] || given[1] == '/');
    char *path = formatted("%s%s", is_at_home ? home : "", given + is_at_home);
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
        path[--length] = '\0';
    return path;
}

bool options_parse(struct options *options, int argc, char **argv)
{
    const char *given[FLAG_COUNT] = {0};
    *options = (struct options){0};
    if (!read_flags(given, argc, argv))
        return false;
    if (given[HELP] || given[VERSION]) {
        options->command = given[HELP] ? SHOW_HELP : SHOW_VERSION;
        return true;
    }

    bool db_alone = equals(given[TYPE], "db");
    if (db_alone && given[NO_DB])
        return refuse("--type=db with --no-db leaves nothing to export");
    options->output = directory_of(given[OUTPUT] ? given[OUTPUT] : ".");
    options->dest = given[DEST] ? directory_of(given[DEST]) : NULL;
    options->simulate = given[SIMULATE];
    options->export = (struct export_options){
        .dest = options->dest, .text = !db_alone, .db = !given[NO_DB], .strict = given[STRICT] != NULL};

    if (equals(given[EXPORT], "on"))
        return choose_export(options, given, argv + optind);
    return choose_application(options, given[APPLICATION], argv + optind);
}

void options_free(struct options *options)
{
    free(options->split_words);
    free(options->output);
    free(options->dest);
}
