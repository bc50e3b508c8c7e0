/* The target for command lines, which has a line for each word. It only parses: no command is run. */
#include "fuzz.h"

#include "analysis/doctor/schedule.h"
#include "cli/cairn/choosing.h"
#include "cli/cairn/cluster_trace.h"
#include "cli/msprof/options.h"
#include "fault/bundle/log_clock.h"
#include "fault/bundle/secrets.h"

static void parse_msprof(int argc, char **argv)
{
    struct options options;
    options_parse(&options, argc, argv);
    options_free(&options);
}

static void parse_selection(int argc, char **argv)
{
    const char *given[INPUT_FLAGS] = {0};
    const struct flag_group group = input_flags(given);
    struct command_input input = {0};
    struct choice choice;
    if (flags_read_anywhere(&group, 1, argc, argv))
        read_choice(&choice, &input, given);
    free(input.selected);
}

/* The values of other flags that have a grammar of their own. */
static void parse_values(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        struct schedule schedule;
        struct intern secrets = {0};
        int64_t time = 0;
        free(schedule_parse(argv[i], &schedule));
        check_rank_list(argv[i]);
        log_clock_parse(argv[i], &time);
        free(mask_command(argv[i], &secrets));
        intern_free(&secrets);
    }
}

void fuzz_options(unsigned way, struct text data)
{
    static void (*const parsers[])(int, char **) = {parse_msprof, parse_selection, parse_values};
    /* Without slashes no word names a file outside the empty directory, not even one to read. */
    struct arena arena = {0};
    VEC(char *) words = {0};
    vec_push(&words, arena_text(&arena, "program"));
    while (data.size) {
        struct text line = text_cut(&data, '\n');
        char *word = arena_text(&arena, "%.*s", (int)line.size, line.data);
        for (char *slash = word; way % 3 == 0 && (slash = strchr(slash, '/'));)
            *slash = '_';
        vec_push(&words, word);
    }
    vec_push(&words, NULL);
    parsers[way % 3]((int)words.count - 1, words.items);
    vec_free(&words);
    arena_free(&arena);
}
