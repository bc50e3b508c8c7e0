#include "sinks/html/report.h"

#include "base/print.h"
#include "cli/cairn/commands.h"
#include "cli/cairn/input.h"
#include "sinks/html/page.h"

#include <errno.h>
#include <libgen.h>

enum { OUTPUT, JSON, HELP, FLAG_COUNT };

static const struct flag flags[FLAG_COUNT] = {
    [OUTPUT] = {"output", "FILE", .help = "Where to write it (default: <capture>.html, here).", .alias = "o"},
    [JSON] = {"json", .help = "Print the file's name and size as JSON."},
    [HELP] = {"help", .help = "Print this help.", .alias = "h"},
};

static const struct help help = {
    "usage: cairn report [OPTION]... CAPTURE|CSV\n\n"
    "Writes one HTML file that opens offline: findings, a timeline, operators, pipe use, a roofline,\n"
    "steps, memory and communication. It stays under 10 MB.",
    "  cairn report prof/\n"
    "  cairn report prof.tar.gz --step=3 --output=step3.html\n"
    "  cairn report kernel_details.csv",
};

/* Without the folders above it: the page gets sent to others. */
static char *input_name(const struct command_input *input)
{
    char *whole = realpath(input->is_csv ? input->path : input->capture.path, NULL);
    char *title = formatted("%s", whole ? basename(whole) : "cairn");
    free(whole);
    return title;
}

static void fill_page(FILE *out, const void *report)
{
    write_html_report(out, report);
}

static void print_result(const char *path, long size, bool is_simulated, bool as_json)
{
    if (as_json) {
        json_t *answer = json_pack("{so? sI sb}", "file", json_string(path), "bytes", (json_int_t)size,
                                   "simulated", is_simulated);
        json_dumpf(answer, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
        putchar('\n');
        json_decref(answer);
    } else {
        if (is_simulated)
            puts("The device was simulated: the times are modelled, not measured.");
        print_line(stdout, "Wrote %s (%.1f MB). Open it in a browser.", path, MAX((double)size / 1e6, 0.1));
    }
    end_answer();
}

static bool report(const struct command_input *input, const char *title, const char *path, bool as_json)
{
    const char *program = program_invocation_short_name;
    if (!page_may_replace(path)) {
        print_line(stderr, "%s: %s exists and is not a report. Name another file with --output.", program,
                   path);
        return false;
    }
    bool is_simulated = input->capture.simulated;
    struct report_input content = {&input->profile,   &input->findings, title,        input->selected,
                                   input->step_range, is_simulated,     input->origin};
    long size = 0;
    int error = page_save(path, fill_page, &content, &size);
    if (error)
        print_line(stderr, "%s: cannot write %s: %s. Name another place with --output.", program, path,
                   strerror(-error));
    else
        print_result(path, size, is_simulated, as_json);
    return !error;
}

int command_report(int argc, char **argv)
{
    const char *given[FLAG_COUNT] = {0}, *selecting[INPUT_FLAGS] = {0};
    const struct flag_group groups[] = {{"Options", flags, FLAG_COUNT, given}, input_flags(selecting)};
    int ending = 0;
    char **words = read_command_line(&help, groups, COUNT_OF(groups), argc, argv, &ending);
    if (!words)
        return ending;
    if (words[0] && words[1]) {
        refuse("name one capture, and the report's file with --output");
        return EXIT_USAGE;
    }
    struct command_input input;
    int status = input_open(&input, words[0], selecting);
    if (status == 0) {
        char *title = input_name(&input);
        char *path = given[OUTPUT] ? flag_path(given[OUTPUT]) : formatted("%s.html", title);
        status = !report(&input, title, path, given[JSON]);
        free(path);
        free(title);
    }
    input_close(&input);
    return status;
}
