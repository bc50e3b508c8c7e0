/* Finds the captures that a command is for, and runs it on each. */
#include "cli/msprof/reading.h"

#include "cli/msprof/torch_npu.h"
#include "cli/sources.h"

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

static void run_jobs(const struct reading_options *options, const struct source *source, const char *root,
                     struct tally *tally)
{
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        if (!(options->actions & jobs[i].action))
            continue;
        struct job job = {options, .root = root};
        source_open(source, &job.capture, &job.findings);
        enum job_result result = jobs[i].run(&job);
        if (result == JOB_DONE && options->clear && strcmp(root, source->path) == 0)
            capture_clear(&job.capture);
        tally->done |= result == JOB_DONE;
        tally->failed |=
            result == JOB_FAILED || (options->strict && (result != JOB_DONE || job.findings.losses.count));
        capture_close(&job.capture);
        findings_free(&job.findings);
    }
}

int command_read(const struct reading_options *options)
{
    signal(SIGXFSZ, SIG_IGN);           /* A file size limit is then an error like a full disk. */
    signal(SIGPIPE, SIG_IGN);           /* `| head` must not cost the later captures. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20); /* Left to itself it rises, and freed tables stay resident. */
    /* An archive's files go where they would be had it been unpacked into a directory of its name. */
    char *stem = may_be_archive(options->input) ? archive_stem(options->input) : NULL;
    const char *dest = options->dest ? options->dest : stem ? stem : options->input;
    bool writes = options->actions & (ACTION_EXPORT | ACTION_ANALYZE);
    struct sources sources;
    sources_find(&sources, options->input, writes ? dest : NULL, "--output=");
    struct tally tally = {.failed = !sources.is_whole && options->strict};
    vec_each (path, &sources.search.captures) {
        if (path != sources.search.captures.items)
            putchar('\n');
        struct source source;
        source_begin(&source, &sources, *path);
        char *root = source_below(&sources, dest, *path);
        run_jobs(options, &source, root, &tally);
        free(root);
        source_end(&source);
    }
    bool failed = tally.failed || !tally.done;
    sources_close(&sources, failed);
    free(stem);
    if (!failed && options->actions & ACTION_EXPORT && !options->dest)
        outlive_torch_npu_poll(options->input, options->outputs.text);
    return failed;
}
