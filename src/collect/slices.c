#include "collect/slices.h"

#include "collect/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BUFFER_SIZE = 128 << 10 };

struct slice_stream {
    struct slice_stream *next;
    struct slice_set *set;
    char name[NAME_MAX + 1];
    char path[PATH_MAX]; /* Of the open slice. */
    int fd;
    bool is_sparse;
    unsigned number;
    size_t written;
    size_t buffered;
    uint64_t buffered_records;
    char buffer[BUFFER_SIZE];
};

struct slice_set {
    struct slice_stream *streams;
    struct ledger *ledger;
    char directory[];
};

struct slice_set *slice_set_new(const char *directory, struct ledger *ledger)
{
    size_t size = strlen(directory) + 1;
    struct slice_set *set = calloc(1, sizeof *set + size);
    if (set) {
        set->ledger = ledger;
        memcpy(set->directory, directory, size);
    }
    return set;
}

struct slice_stream *slice_set_stream(struct slice_set *set, const char *name)
{
    struct slice_stream **link = &set->streams;
    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    if (!*link && (*link = calloc(1, sizeof **link))) {
        (*link)->set = set;
        (*link)->fd = -1;
        snprintf((*link)->name, sizeof(*link)->name, "%s", name);
    }
    return *link;
}

struct slice_stream *slice_set_sparse_stream(struct slice_set *set, const char *name)
{
    struct slice_stream *stream = slice_set_stream(set, name);
    if (stream)
        stream->is_sparse = true;
    return stream;
}

static bool open_slice(struct slice_stream *stream)
{
    int flags = O_WRONLY | O_APPEND | O_CLOEXEC | (stream->written ? O_NOFOLLOW : O_CREAT | O_EXCL);
    while (
        format_path(stream->path, "%s/%s.slice_%u", stream->set->directory, stream->name, stream->number)) {
        stream->fd = open(stream->path, flags, CAPTURE_FILE_MODE);
        if (stream->fd >= 0 || errno != EEXIST || !stream->is_sparse)
            break;
        stream->number++; /* A closed stream had the name: a process id has come round again. */
    }
    return stream->fd >= 0;
}

static void close_slice(struct slice_stream *stream)
{
    if (stream->fd < 0 && !stream->written)
        return;
    if (stream->fd >= 0 && close(stream->fd) != 0) /* A network file system reports failed writes only now. */
        ledger_note(stream->set->ledger, "%s may be incomplete: %m", basename(stream->path));
    else
        mark_done(stream->path, stream->written, true);
    stream->fd = -1;
    stream->written = 0;
    stream->number++;
}

static void write_records(struct slice_stream *stream, const void *bytes, size_t size, uint64_t records)
{
    if ((stream->fd >= 0 || open_slice(stream)) && write_all(stream->fd, bytes, size)) {
        stream->written += size;
        if (stream->written >= SLICE_SIZE)
            close_slice(stream);
        if (stream->is_sparse && stream->fd >= 0) {
            close(stream->fd);
            stream->fd = -1;
        }
        return;
    }
    char cause[128];
    snprintf(cause, sizeof cause, "cannot write: %m");
    ledger_drop(stream->set->ledger, stream->name, cause, records);
    /* Part of a record would put all later ones out of step. */
    if (stream->fd >= 0 && ftruncate(stream->fd, (off_t)stream->written) != 0)
        close_slice(stream);
}

static void flush(struct slice_stream *stream)
{
    if (stream->buffered)
        write_records(stream, stream->buffer, stream->buffered, stream->buffered_records);
    stream->buffered = 0;
    stream->buffered_records = 0;
}

void slice_append(struct slice_stream *stream, const void *bytes, size_t size, uint64_t records)
{
    if (stream->buffered + size > BUFFER_SIZE)
        flush(stream);
    if (size > BUFFER_SIZE) {
        write_records(stream, bytes, size, records);
        return;
    }
    memcpy(stream->buffer + stream->buffered, bytes, size);
    stream->buffered += size;
    stream->buffered_records += records;
}

void slice_set_positions(const struct slice_set *set,
                         void (*visit)(void *context, const char *name, unsigned slice, size_t size),
                         void *context)
{
    for (const struct slice_stream *stream = set->streams; stream; stream = stream->next)
        visit(context, stream->name, stream->number, stream->written);
}

void slice_stream_start_at(struct slice_stream *stream, unsigned slice)
{
    stream->number = slice;
}

void slice_set_flush(struct slice_set *set)
{
    for (struct slice_stream *stream = set->streams; stream; stream = stream->next)
        flush(stream);
}

static void finish(struct slice_stream *stream)
{
    flush(stream);
    close_slice(stream);
    free(stream);
}

void slice_stream_close(struct slice_stream *stream)
{
    if (!stream)
        return;
    struct slice_stream **link = &stream->set->streams;
    while (*link != stream)
        link = &(*link)->next;
    *link = stream->next;
    finish(stream);
}

void slice_set_close(struct slice_set *set)
{
    if (!set)
        return;
    for (struct slice_stream *stream = set->streams, *next; stream; stream = next) {
        next = stream->next;
        finish(stream);
    }
    free(set);
}
