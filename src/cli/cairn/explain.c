#include "base/print.h"
#include "cli/cairn/commands.h"
#include "cli/flags.h"
#include "fault/inputs/inputs.h"
#include "fault/telling.h"

#include <errno.h>
#include <unistd.h>

enum { JSON, HELP, FLAG_COUNT };

static const struct flag flags[FLAG_COUNT] = {
    [JSON] = {"json", .help = "Print {\"faults\": [...]}, the first fault first."},
    [HELP] = {"help", .help = "Print this help.", .alias = "h"},
};

static const struct help help = {
    "usage: cairn explain [--json] FILE|DIR|ARCHIVE|-...\n\n"
    "Says which fault came first, in which kernel, why, and what to try. It reads console text, plog\n"
    "files and asys bundles, and needs neither CANN nor a card.",
    "  cairn explain train.log\n"
    "  cairn explain -                  paste the error, then press Ctrl-D\n"
    "  cairn explain ~/ascend/log\n"
    "  cairn explain node0/ node1.tar.gz",
};

int command_explain(int argc, char **argv)
{
    const char *given[FLAG_COUNT] = {0};
    const struct flag_group group = {"Options", flags, FLAG_COUNT, given};
    int ending = 0;
    char **words = read_command_line(&help, &group, 1, argc, argv, &ending);
    if (!words)
        return ending;
    size_t count = 0;
    while (words[count])
        count++;
    if (!count) {
        refuse("name a log file, a folder or an archive, or - for standard input");
        return EXIT_USAGE;
    }
    if (flag_is(words[0], "-") && isatty(STDIN_FILENO))
        fputs("Paste the error, then press Ctrl-D on an empty line.\n", stderr);
    struct inputs inputs = {0};
    bool is_read = inputs_read(&inputs, (const char *const *)words, count);
    if (is_read)
        (given[JSON] ? tell_json : tell_text)(stdout, &inputs.faults);
    else
        print_line(stderr, "%s: %s", program_invocation_short_name, inputs.refusal);
    inputs_free(&inputs);
    end_answer();
    return !is_read;
}
