#include "base/print.h"
#include "base/staging.h"
#include "cli/cairn/commands.h"
#include "cli/cairn/input_torch.h"
#include "sinks/perfetto.h"

#include <errno.h>
#include <jansson.h>
#include <libgen.h>

enum { OUTPUT, JSON, HELP, FLAG_COUNT };

static const struct flag flags[FLAG_COUNT] = {
    [OUTPUT] = {"output", "FILE", .help = "Where to write it (default: <capture>.pftrace, here).",
                .alias = "o"},
    [JSON] = {"json", .help = "Print the file's name, size and counts as JSON."},
    [HELP] = {"help", .help = "Print this help.", .alias = "h"},
};

static const struct help help = {
    "usage: cairn trace [OPTION]... CAPTURE\n\n"
    "Writes the timeline in Perfetto's own format, for https://ui.perfetto.dev and trace_processor.",
    "  cairn trace prof/\n"
    "  cairn trace prof/ --step=3 --output=step3.pftrace\n"
    "  cairn trace prof.tar.gz --from=2s --to=2.5s --device=0",
};

static char *default_path(const struct command_input *input)
{
    char *whole = realpath(input->capture.path, NULL);
    char *path = formatted("%s.pftrace", whole ? basename(whole) : "cairn");
    free(whole);
    return path;
}

struct writing {
    struct perfetto_source source;
    struct perfetto_counts *counts;
};

static int write_trace(void *context, const char *path)
{
    const struct writing *writing = context;
    struct bulk_file out = bulk_create(path);
    *writing->counts = perfetto_write(&out, &writing->source, 1);
    return bulk_close(&out);
}

static void print_json(const char *path, bool is_simulated, const struct perfetto_counts *counts)
{
    json_t *answer = json_pack("{so? sI sI sI sI sI sI sI sb}", "file", json_string(path), "bytes",
                               (json_int_t)counts->bytes, "slices", (json_int_t)counts->slices, "flows",
                               (json_int_t)counts->flows, "backward_flows", (json_int_t)counts->backward,
                               "samples", (json_int_t)counts->samples, "tracks", (json_int_t)counts->tracks,
                               "mended", (json_int_t)counts->mended, "simulated", is_simulated);
    json_dumpf(answer, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    putchar('\n');
    json_decref(answer);
}

static void print_text(const char *path, bool is_simulated, const struct perfetto_counts *counts)
{
    print_line(stdout, "Wrote %s (%.1f MB): %zu slices, %zu flows and %zu counter samples on %zu tracks.",
               path, MAX((double)counts->bytes / 1e6, 0.1), (size_t)counts->slices, (size_t)counts->flows,
               (size_t)counts->samples, (size_t)counts->tracks);
    if (counts->backward)
        printf(
            "%zu flows point backwards: their tasks seem to start before their launch, since the host's and "
            "the device's clocks disagree.\n",
            (size_t)counts->backward);
    if (is_simulated)
        puts("The device was simulated: the times are modelled, not measured.");
    puts("Open it at https://ui.perfetto.dev");
}

static int trace(const struct command_input *input, const char *path, bool as_json)
{
    const char *program = program_invocation_short_name;
    if (input->is_csv) {
        print_line(stderr,
                   "%s: %s is a CSV file, and this command needs a capture. stats, diff and report read it.",
                   program, input->path);
        return 1;
    }
    if (!perfetto_may_replace(path)) {
        print_line(stderr, "%s: %s exists and is not a trace. Name another file with --output.", program,
                   path);
        return 1;
    }
    bool is_simulated = input->capture.simulated;
    struct torch_catalog views;
    input_catalog(input, &views);
    struct perfetto_counts counts = {0};
    bool is_empty = !views.catalog.timeline.count;
    struct writing writing = {{&views.catalog, is_simulated ? "simulated" : NULL}, &counts};
    int error = is_empty ? 0 : write_staged(path, write_trace, &writing);
    torch_catalog_free(&views);
    if (is_empty)
        print_line(stderr, "%s: %s has no events. `cairn doctor` says why.", program, input->path);
    if (error)
        print_line(stderr, "%s: cannot write %s: %s. Name another place with --output.", program, path,
                   strerror(-error));
    if (is_empty || error)
        return 1;
    if (counts.mended)
        print_line(stderr,
                   "%s: %zu events end before they start or lie before 1970. Their times were cut off.",
                   program, (size_t)counts.mended);
    (as_json ? print_json : print_text)(path, is_simulated, &counts);
    end_answer();
    return 0;
}

int command_trace(int argc, char **argv)
{
    const char *given[FLAG_COUNT] = {0}, *selecting[INPUT_FLAGS] = {0};
    const struct flag_group groups[] = {{"Options", flags, FLAG_COUNT, given}, input_flags(selecting)};
    int ending = 0;
    char **words = read_command_line(&help, groups, COUNT_OF(groups), argc, argv, &ending);
    if (!words)
        return ending;
    if (words[0] && words[1]) {
        refuse("name one capture, and the trace's file with --output");
        return EXIT_USAGE;
    }
    if (flag_is(given[OUTPUT], "-")) {
        refuse("a trace is binary: name a file with --output");
        return EXIT_USAGE;
    }
    struct command_input input;
    int status = input_open(&input, words[0], selecting);
    if (status == 0) {
        char *path = given[OUTPUT] ? flag_path(given[OUTPUT]) : default_path(&input);
        status = trace(&input, path, given[JSON]);
        free(path);
    }
    input_close(&input);
    return status;
}
