#include "base/bulk_file.h"
#include "base/file.h"
#include "base/walk.h"
#include "fault/output_files.h"
#include "fault/trace/trace.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static void lose(struct findings *findings, const char *path, const char *action, int error)
{
    add_loss(findings, path, UNKNOWN_COUNT, "it is not in the output", "cannot %s: %s", action,
             strerror(error));
}

static bool starts_as_trace(const char *path)
{
    char start[sizeof(uint32_t)];
    int fd = open_regular(path);
    if (fd < 0)
        return false;
    ssize_t size = read_at(fd, start, sizeof start, 0);
    close(fd);
    return size > 0 && is_binary_trace((struct text){start, (size_t)size});
}

/* x.bin gives x.txt, or x.bin.txt where that is another file's name. */
static char *text_path(const char *from, const char *to)
{
    int suffix = text_ends(text_of(from), ".bin") ? (int)strlen(".bin") : 0;
    char *sibling = formatted("%.*s.txt", (int)strlen(from) - suffix, from);
    struct stat status;
    if (lstat(sibling, &status) == 0)
        suffix = 0;
    free(sibling);
    return formatted("%.*s.txt", (int)strlen(to) - suffix, to);
}

static bool convert(const char *from, const char *to, struct findings *findings)
{
    bytes trace = {0}, lines = {0};
    int error = read_file(from, TRACE_LIMIT, &trace);
    if (error)
        lose(findings, from, error == -EFBIG ? "convert a trace above 16 MiB" : "read it", -error);
    bool is_read = !error && trace_to_text((struct text){trace.items, trace.count}, from, &lines, findings);
    if (is_read) {
        char *path = text_path(from, to);
        struct bulk_file file = bulk_create(path);
        if (lines.count)
            bulk_write(&file, lines.items, lines.count);
        error = bulk_close(&file);
        if (error)
            lose(findings, path, "write it", -error);
        free(path);
    }
    vec_free(&trace);
    vec_free(&lines);
    return is_read && !error;
}

struct copying {
    const char *directory;
    struct stat output;
    size_t parent_size; /* Of the source's path. */
    struct trace_counts counts;
    struct findings *findings;
};

static void take_file(struct copying *c, const char *from, const char *to)
{
    size_t remarks = c->findings->losses.count + c->findings->notes.count;
    /* A .bin that was asked for by name gets the reason why it is no trace. */
    bool is_bin = text_ends(text_of(from), ".bin"), is_named = !strchr(from + c->parent_size + 1, '/');
    bool is_tried = (is_bin && is_named) || starts_as_trace(from);
    bool is_converted = is_tried && convert(from, to, c->findings);
    c->counts.converted += is_converted;
    if (is_converted && remarks == c->findings->losses.count + c->findings->notes.count)
        return;
    int error = copy_file(from, to);
    c->counts.copied += !error;
    if (error)
        lose(c->findings, from, "copy it", -error);
    else if (is_bin && !is_tried)
        add_note(c->findings, "%s is no binary trace, and is copied as it is", from);
}

static bool take_entry(void *copying, const char *path, const struct stat *status)
{
    struct copying *c = copying;
    if (status->st_ino == c->output.st_ino && status->st_dev == c->output.st_dev)
        return false; /* The output may lie inside the source. */
    char *to = formatted("%s%s", c->directory, path + c->parent_size);
    int error = 0;
    if (S_ISREG(status->st_mode))
        take_file(c, path, to);
    else if (S_ISDIR(status->st_mode))
        error = make_directories(to, 0750);
    else
        add_note(c->findings, "%s is a link or a special file, and is left out", path);
    if (error)
        lose(c->findings, to, "create it", -error);
    free(to);
    return !error;
}

static void lose_unread(void *copying, const char *path, int error)
{
    lose(((struct copying *)copying)->findings, path, "read it", error);
}

struct trace_counts traces_copy(const char *source, const char *directory, struct findings *findings)
{
    struct copying c = {.directory = directory, .findings = findings};
    char root[PATH_MAX];
    struct stat status;
    if (!realpath(source, root) || stat(root, &status) != 0 || stat(directory, &c.output) != 0) {
        lose_unread(&c, source, errno);
        return c.counts;
    }
    c.parent_size = (size_t)(strrchr(root, '/') - root);
    if (take_entry(&c, root, &status) && S_ISDIR(status.st_mode))
        walk_below(&(struct walk){NULL, take_entry, lose_unread, &c}, root, INT_MAX);
    return c.counts;
}

int make_traces_directory(const char *output, char **directory)
{
    struct staging staging;
    int error = staging_open(&staging, output, ".");
    if (!error) {
        char *name = free_output_name(&staging);
        *directory = formatted("%s/%s", output, name);
        free(name);
        error = mkdir(*directory, 0750) ? -errno : 0;
        if (error)
            free(*directory);
    }
    staging_close(&staging);
    return error;
}
