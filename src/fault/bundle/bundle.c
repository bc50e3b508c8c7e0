/* Gathers the parts, and copies them into a directory or into archives. */
#include "base/file.h"
#include "base/parallel.h"
#include "base/print.h"
#include "base/progress.h"
#include "base/staging.h"
#include "capture/tar_gz.h"
#include "fault/bundle/gathering.h"
#include "fault/output_files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <unistd.h>

#define PRIVATE_SUFFIX "_private.tar.gz"

enum { PUBLIC, PRIVATE, OUTPUTS }; /* Without --tar, the first is the directory and has everything. */

struct writing {
    struct gathering *g;
    const char *name; /* asys_output_<time> */
    const char *scratch[OUTPUTS];
    struct tar_gz *archives[OUTPUTS];
    size_t done; /* Entries. */
    atomic_int error;
};

/* Dumps and graphs hold the user's data and model. */
static bool is_private(const struct entry *entry)
{
    return text_starts(text_of(entry->name), "dfx/data-dump/") || entry->part == PART_GRAPHS;
}

/* Only the very file that was listed: a link may have taken the place of it, or of a directory above it. */
static int open_entry(struct writing *w, struct entry *entry)
{
    int fd = open_regular(entry->source.path);
    struct stat status;
    if (fd >= 0 && fstat(fd, &status) == 0 && status.st_dev == entry->source.status.st_dev &&
        status.st_ino == entry->source.status.st_ino)
        return fd;
    entry->failure = arena_text(&w->g->arena, "%s", fd < 0 ? strerror(-fd) : "it was replaced meanwhile");
    if (fd >= 0)
        close(fd);
    return -1;
}

static void check_whole(struct entry *entry, uint64_t copied)
{
    if (copied < (uint64_t)entry->source.status.st_size)
        entry->failure = "it shrank meanwhile, or cannot be read to its end";
}

static void copy_entry(void *context, size_t index, unsigned worker)
{
    (void)worker;
    struct writing *w = context;
    struct entry *entry = &w->g->entries.items[w->done + index];
    int from = w->error ? -1 : open_entry(w, entry);
    if (from < 0)
        return;
    char *path = formatted("%s/%s", w->scratch[PUBLIC], entry->name), *parent = formatted("%s", path);
    int error = make_directories(dirname(parent), 0750);
    int to = error ? -1
                   : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                          entry->source.status.st_mode & 0040 ? 0640 : 0600);
    uint64_t copied = 0;
    if (!error)
        error = to < 0 ? -errno : copy_bytes(from, to, entry->source.status.st_size, &copied);
    if (to >= 0) {
        check_whole(entry, copied);
        futimens(to, (struct timespec[]){entry->source.status.st_atim, entry->source.status.st_mtim});
        error = close(to) != 0 && !error ? -errno : error;
    }
    if (error)
        w->error = error;
    close(from);
    free(parent);
    free(path);
}

/* Both archives have the same top directory, so unpacking both gives the whole bundle. */
static void pack_entry(void *context, size_t index, unsigned worker)
{
    (void)worker;
    struct writing *w = context;
    struct entry *entry = &w->g->entries.items[w->done + index];
    int from = w->error ? -1 : open_entry(w, entry);
    if (from < 0)
        return;
    int output = is_private(entry) ? PRIVATE : PUBLIC;
    struct tar_gz **archive = &w->archives[output];
    if (*archive || (*archive = tar_gz_create(w->scratch[output])))
        check_whole(entry, tar_gz_add(*archive, arena_text(&w->g->arena, "%s/%s", w->name, entry->name), from,
                                      entry->source.status.st_size, entry->source.status.st_mtime));
    else
        w->error = -errno;
    close(from);
}

static void write_new_entries(struct writing *w)
{
    uint64_t size = 0;
    for (size_t i = w->done; i < w->g->entries.count; i++)
        size += w->g->entries.items[i].source.status.st_size;
    progress_begin("Collecting", size);
    if (w->g->request->wants_tar)
        serial_for(w->g->entries.count - w->done, pack_entry, w);
    else
        parallel_for(w->g->entries.count - w->done, copy_entry, w);
    progress_end();
    w->done = w->g->entries.count;
}

static void print_report(const struct writing *w, struct text checklist, FILE *report)
{
    const struct bundle_request *request = w->g->request;
    while (checklist.size) {
        struct text line = text_line(&checklist);
        print_line(report, "%.*s", (int)line.size, line.data);
    }
    bool has_private = false;
    vec_each (entry, &w->g->entries)
        has_private |= is_private(entry) && !entry->failure;
    fputc('\n', report);
    print_line(report, "Bundle: %s/%s%s", request->output, w->name, request->wants_tar ? ".tar.gz" : "");
    if (has_private && request->wants_tar)
        print_line(report, "Dumps and graphs, which hold your data and model: %s/%s" PRIVATE_SUFFIX,
                   request->output, w->name);
    else if (has_private)
        print_line(report,
                   "Its dfx/data-dump and dfx/graph hold your data and model. --tar packs them apart.");
    if (w->g->faults.count)
        print_line(report, "Next: cairn explain %s/%s%s", request->output, w->name,
                   request->wants_tar ? ".tar.gz" : "");
}

static int write_bundle(struct gathering *g, struct staging *staging, const char *name, FILE *report)
{
    struct writing w = {g, name,
                        .scratch = {arena_text(&g->arena, "%s/public", g->scratch),
                                    arena_text(&g->arena, "%s/private", g->scratch)}};
    write_new_entries(&w);
    bytes checklist = {0};
    write_checklist(g, &checklist);
    take_text(g, PART_HOST, "checklist.txt", (struct text){checklist.items, checklist.count});
    write_new_entries(&w);
    for (size_t i = 0; i < OUTPUTS; i++) {
        int error = w.archives[i] ? tar_gz_close(w.archives[i]) : 0;
        w.error = w.error ? w.error : error;
    }
    if (w.archives[PRIVATE]) {
        chmod(w.scratch[PRIVATE], 0600);
        staging_keep(staging, w.scratch[PRIVATE], "%s" PRIVATE_SUFFIX, w.name);
    }
    staging_keep(staging, w.scratch[PUBLIC], "%s%s", w.name, g->request->wants_tar ? ".tar.gz" : "");
    int error = g->error ? g->error : w.error ? w.error : staging_publish(staging);
    if (!error)
        print_report(&w, (struct text){checklist.items, checklist.count}, report);
    if (!error && g->request->made)
        *g->request->made = formatted("%s/%s", g->request->output, w.name);
    vec_free(&checklist);
    return error;
}

/* The bundle takes the place of the directory that `launch` made, but not of a file that has grown since. */
static void remove_tasks_copies(const struct gathering *g)
{
    struct stat status;
    vec_each (entry, &g->entries)
        if (is_tasks(g, entry->source.path) && !entry->failure && lstat(entry->source.path, &status) == 0 &&
            status.st_size == entry->source.status.st_size)
            unlink(entry->source.path);
}

static void gathering_free(struct gathering *g)
{
    vec_free(&g->entries);
    vec_free(&g->faults);
    vec_free(&g->processes);
    intern_free(&g->names);
    inputs_free(&g->inputs);
    findings_free(&g->findings);
    arena_free(&g->arena);
}

bool bundle_make(const struct bundle_request *request, FILE *report)
{
    struct gathering g = {.request = request};
    struct staging staging;
    int error = staging_open(&staging, request->output, ".");
    if (!error) {
        char *name = free_output_name(&staging);
        g.scratch = staging.path;
        gather_logs(&g);
        gather_traces(&g);
        gather_graphs(&g);
        gather_dumps(&g);
        gather_operator_settings(&g);
        gather_device_logs(&g);
        gather_host(&g);
        error = write_bundle(&g, &staging, name, report);
        free(name);
    }
    if (!error)
        remove_tasks_copies(&g);
    else if (error == -ELIBACC)
        print_line(stderr, "asys: --tar needs libarchive: install it, or leave out --tar");
    else
        print_line(stderr, "asys: cannot write the bundle in %s: %s. Choose another place with --output=DIR",
                   request->output, strerror(-error));
    staging_close(&staging);
    gathering_free(&g);
    return !error;
}
