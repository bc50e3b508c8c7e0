/* Finds the captures that a command is for, and runs it on each. */
#include "cli/msprof/reading.h"

#include "capture/archive.h"
#include "launch/remains.h"
#include "sinks/receipt.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>

/* clang-format off */
static const struct {
    enum action action;
    enum job_result (*run)(struct job *job);
} jobs[] = {
    {ACTION_PARSE, job_parse},
    {ACTION_QUERY, job_query},
    {ACTION_EXPORT, job_export},
    {ACTION_ANALYZE, job_analyze},
};
/* clang-format on */

struct tally {
    bool failed, done;
};

/* `input` is where the captures are, and `shown` what the user calls that place. */
struct source {
    const char *input, *shown, *dest;
    const char *fault; /* Of the archive that they came out of. */
};

/* Captures keep the places that they have below the input. */
static char *place_below(const char *top, const struct source *source, const char *path)
{
    const char *below = path + MIN(strlen(source->input), strlen(path));
    return formatted("%s%s%s", top, *below && *below != '/' ? "/" : "", below);
}

static void run_jobs(const struct reading_options *options, const struct source *source, const char *path,
                     struct tally *tally)
{
    char *root = place_below(source->dest, source, path), *title = place_below(source->shown, source, path);
    struct likeness likeness;
    likeness_make(&likeness, path);
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        if (!(options->actions & jobs[i].action))
            continue;
        struct job job = {options, .root = root};
        capture_open(&job.capture, likeness.path ? likeness.path : path, &job.findings);
        job.capture.title = title;
        if (source->fault)
            add_loss(&job.findings, ".", UNKNOWN_COUNT, "files of the capture may be missing",
                     "came out of %s, which %s", source->shown, source->fault);
        enum job_result result = jobs[i].run(&job);
        if (result == JOB_DONE && options->clear && strcmp(root, path) == 0)
            capture_clear(&job.capture);
        tally->done |= result == JOB_DONE;
        tally->failed |=
            result == JOB_FAILED || (options->strict && (result != JOB_DONE || job.findings.losses.count));
        capture_close(&job.capture);
        findings_free(&job.findings);
    }
    likeness_remove(&likeness);
    free(root);
    free(title);
}

static void say_none_found(const struct source *source)
{
    char *capture = source->input == source->shown ? capture_around(source->input) : NULL;
    if (capture)
        print_line(stderr, "msprof: %s is only a part of a capture. Give the whole: --output=\"%s\"",
                   source->shown, capture);
    else
        print_line(
            stderr,
            "msprof: no capture is in or below %s. A capture is a directory that holds host/ or device_N/.",
            source->shown);
    free(capture);
}

static int read_source(const struct reading_options *options, const struct source *source)
{
    struct search search = {0};
    int error = find_captures(source->input, &search);
    if (error)
        print_line(stderr, "msprof: cannot read %s: %s.", source->shown, strerror(-error));
    vec_each (place, &search.closed)
        print_line(stderr, "msprof: cannot read %s. Any capture there is left out.", *place);
    vec_each (path, &search.too_old) {
        char *title = place_below(source->shown, source, *path);
        print_line(stderr,
                   "msprof: %s is a JOB* capture, in the format from before 2023, which cannot be read. "
                   "Export it with the CANN release that made it.",
                   title);
        free(title);
    }
    bool is_whole = !error && !search.closed.count && !search.too_old.count;
    if (is_whole && !search.captures.count)
        say_none_found(source);
    struct tally tally = {.failed = !is_whole && options->strict};
    vec_each (path, &search.captures) {
        if (path != search.captures.items)
            putchar('\n');
        run_jobs(options, source, *path, &tally);
    }
    search_free(&search);
    return tally.failed || !tally.done;
}

/* Its files go where they would be had it been unpacked into a directory of its name. */
static int read_archive(const struct reading_options *options)
{
    char *stem = archive_stem(options->input);
    struct source source = {.shown = options->input, .dest = options->dest ? options->dest : stem};
    bool writes = options->actions & (ACTION_EXPORT | ACTION_ANALYZE);
    struct unpacked unpacked;
    int status = 1;
    if (archive_unpack(&unpacked, options->input, writes ? source.dest : NULL)) {
        source.input = unpacked.top;
        source.fault = unpacked.fault;
        status = read_source(options, &source);
    }
    if (unpacked.fault && status)
        print_line(stderr, "msprof: %s %s.", options->input, unpacked.fault);
    archive_remove(&unpacked);
    free(stem);
    return status;
}

int command_read(const struct reading_options *options)
{
    signal(SIGXFSZ, SIG_IGN);           /* A file size limit is then an error like a full disk. */
    signal(SIGPIPE, SIG_IGN);           /* `| head` must not cost the later captures. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20); /* Left to itself it rises, and freed tables stay resident. */
    if (may_be_archive(options->input))
        return read_archive(options);
    return read_source(options, &(struct source){options->input, options->input,
                                                 options->dest ? options->dest : options->input, NULL});
}
