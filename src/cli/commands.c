#include "cli/commands.h"

#include "base/print.h"
#include "cli/flags.h"

#include <errno.h>

static void print_help(FILE *out, const char *program, const struct command *commands, size_t count)
{
    fprintf(out, "usage: %s COMMAND [OPTION...] [ARGUMENT...]\n\nCommands:\n", program);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "  %-12s%s\n", commands[i].name, commands[i].summary);
    fprintf(out, "\n%s COMMAND --help gives its options and examples.\n", program);
}

int run_command(const char *program, const struct command *commands, size_t count, int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr, program, commands, count);
        return EXIT_USAGE;
    }
    if (argc == 3 && flag_is(argv[1], "help")) {
        static char help[] = "--help";
        argv[1] = argv[2];
        argv[2] = help;
    }
    const char *word = argv[1];
    if (flag_is(word, "--help") || flag_is(word, "-h") || flag_is(word, "help")) {
        print_help(stdout, program, commands, count);
        return 0;
    }
    if (flag_is(word, "--version") || (argc == 3 && flag_is(argv[2], "--version"))) {
        printf("%s (Cairn) " CAIRN_VERSION "\n", program);
        return 0;
    }
    for (size_t i = 0; i < count; i++)
        if (flag_is(word, commands[i].name)) {
            program_invocation_short_name = formatted("%s %s", program, word);
            int status = commands[i].run(argc - 1, argv + 1);
            if (!status)
                end_answer();
            return status;
        }
    refuse("%s is no command", word);
    return EXIT_USAGE;
}
