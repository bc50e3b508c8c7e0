#include "collect/slices.h"

#include "collect/files.h"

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

static bool open_slice(struct slice_stream *stream)
{
    if (format_path(stream->path, "%s/%s.slice_%u", stream->set->directory, stream->name, stream->number))
        stream->fd =
            open(stream->path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, CAPTURE_FILE_MODE);
    return stream->fd >= 0;
}

static void close_slice(struct slice_stream *stream)
{
    if (stream->fd < 0)
        return;
    if (close(stream->fd) != 0) /* A network file system reports failed writes only now. */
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

void slice_set_flush(struct slice_set *set)
{
    for (struct slice_stream *stream = set->streams; stream; stream = stream->next)
        flush(stream);
}

void slice_set_close(struct slice_set *set)
{
    if (!set)
        return;
    slice_set_flush(set);
    for (struct slice_stream *stream = set->streams, *next; stream; stream = next) {
        next = stream->next;
        close_slice(stream);
        free(stream);
    }
    free(set);
}
