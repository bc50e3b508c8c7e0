#include "cli/cairn/commands.h"
#include "cli/flags.h"

#include <errno.h>
#include <string.h>

static const struct command {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
#define ROW(name, summary) {#name, summary, command_##name},
    COMMANDS(ROW)
#undef ROW
};

static void print_help(FILE *out)
{
    fputs("usage: cairn COMMAND [OPTION...] [ARGUMENT...]\n\nCommands:\n", out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-12s%s\n", commands[i].name, commands[i].summary);
    fputs("\ncairn COMMAND --help gives its options and examples.\n", out);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    const char *word = argv[1];
    if (flag_is(word, "--help") || flag_is(word, "-h") || flag_is(word, "help")) {
        print_help(stdout);
        return 0;
    }
    if (flag_is(word, "--version")) {
        puts("cairn " CAIRN_VERSION);
        return 0;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (flag_is(word, commands[i].name)) {
            program_invocation_short_name = formatted("cairn %s", word);
            return commands[i].run(argc - 1, argv + 1);
        }
    refuse("%s is no command", word);
    return EXIT_USAGE;
}
