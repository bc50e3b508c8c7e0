#include "cli/cairn/commands.h"
#include "cli/flags.h"

static bool asks_for_help(const struct flag_group *group)
{
    for (size_t i = 0; i < group->count; i++)
        if (group->given[i] && flag_is(group->flags[i].name, "help"))
            return true;
    return false;
}

char **read_command_line(const struct help *help, const struct flag_group *groups, size_t count, int argc,
                         char **argv, int *ending)
{
    char **words = flags_read_anywhere(groups, count, argc, argv);
    *ending = words ? 0 : EXIT_USAGE;
    if (!words || !asks_for_help(&groups[0]))
        return words;
    puts(help->usage);
    for (size_t i = 0; i < count; i++)
        flags_print(stdout, &groups[i]);
    printf("\nExamples:\n%s\n", help->examples);
    return NULL;
}
