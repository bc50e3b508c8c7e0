#include "base/bulk_file.h"
#include "base/file.h"
#include "fault/trace/trace.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { PIECE_SIZE = 1 << 20 };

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

static bool copy(const char *from, const char *to, struct findings *findings)
{
    int fd = open_regular(from);
    if (fd < 0) {
        lose(findings, from, "read it", -fd);
        return false;
    }
    struct bulk_file file = bulk_create(to);
    char *piece = resize(NULL, PIECE_SIZE, 1);
    ssize_t size = 0;
    for (uint64_t offset = 0; (size = read_at(fd, piece, PIECE_SIZE, offset)) > 0; offset += size)
        bulk_write(&file, piece, size);
    free(piece);
    close(fd);
    int error = bulk_close(&file);
    if (error || size)
        lose(findings, from, "copy it", error ? -error : (int)-size);
    return !error && !size;
}

struct walk {
    const char *directory;
    struct trace_counts counts;
    struct findings *findings;
};

static void take_file(struct walk *walk, const FTSENT *entry, const char *to)
{
    const char *from = entry->fts_path;
    size_t remarks = walk->findings->losses.count + walk->findings->notes.count;
    /* A .bin that was asked for by name gets the reason why it is no trace. */
    bool is_named = entry->fts_level == FTS_ROOTLEVEL && text_ends(text_of(from), ".bin");
    bool is_converted = (is_named || starts_as_trace(from)) && convert(from, to, walk->findings);
    walk->counts.converted += is_converted;
    if (is_converted && remarks == walk->findings->losses.count + walk->findings->notes.count)
        return;
    walk->counts.copied += copy(from, to, walk->findings);
    if (!is_converted && text_ends(text_of(from), ".bin") && !is_named && !starts_as_trace(from))
        add_note(walk->findings, "%s is no binary trace, and is copied as it is", from);
}

static void take_entry(struct walk *walk, const FTSENT *entry, const char *to)
{
    if (entry->fts_info == FTS_F) {
        take_file(walk, entry, to);
    } else if (entry->fts_info == FTS_D) {
        int error = make_directories(to, 0750);
        if (error)
            lose(walk->findings, to, "create it", -error);
    } else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS) {
        lose(walk->findings, entry->fts_path, "read it", entry->fts_errno);
    } else if (entry->fts_info != FTS_DP) {
        add_note(walk->findings, "%s is a link or a special file, and is left out", entry->fts_path);
    }
}

static void walk_tree(struct walk *walk, const char *source)
{
    char *root = realpath(source, NULL);
    FTS *tree = root ? fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL) : NULL;
    if (!tree) {
        lose(walk->findings, source, "read it", errno);
        free(root);
        return;
    }
    size_t parent = (size_t)(strrchr(root, '/') - root);
    struct stat output = {0};
    bool has_output = stat(walk->directory, &output) == 0;
    for (FTSENT *entry; (entry = fts_read(tree));) {
        if (has_output && entry->fts_info == FTS_D && entry->fts_statp->st_ino == output.st_ino &&
            entry->fts_statp->st_dev == output.st_dev) {
            fts_set(tree, entry, FTS_SKIP); /* The output may lie inside the source. */
            continue;
        }
        char *to = formatted("%s%s", walk->directory, entry->fts_path + parent);
        take_entry(walk, entry, to);
        free(to);
    }
    fts_close(tree);
    free(root);
}

struct trace_counts traces_copy(const char *source, const char *directory, struct findings *findings)
{
    struct walk walk = {.directory = directory, .findings = findings};
    walk_tree(&walk, source);
    return walk.counts;
}

int make_traces_directory(const char *output, char **directory)
{
    int error = make_directories(output, 0750);
    if (error)
        return error;
    do {
        struct timespec now;
        struct tm local;
        char stamp[sizeof "yyyymmddhhmmss"];
        clock_gettime(CLOCK_REALTIME, &now);
        strftime(stamp, sizeof stamp, "%Y%m%d%H%M%S", localtime_r(&now.tv_sec, &local));
        *directory = formatted("%s/asys_output_%s%03ld", output, stamp, now.tv_nsec / 1000000);
        if (mkdir(*directory, 0750) == 0)
            return 0;
        error = errno;
        free(*directory);
    } while (error == EEXIST);
    return -error;
}
