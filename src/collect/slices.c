#include "collect/slices.h"

#include "base/plain.h"
#include "base/text.h"
#include "collect/ageing.h"
#include "collect/files.h"
#include "collect/storage.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUFFER_SIZE = 128 << 10, NO_ROOM = -1 };

struct slice_stream {
    struct slice_stream *next;
    struct slice_set *set;
    char name[NAME_MAX + 1];
    char path[PATH_MAX]; /* Of the open slice. */
    int fd;
    bool is_sparse;
    bool is_vital;                     /* Never aged. */
    uint64_t latest, latest_unwritten; /* On the host clock. */
    unsigned number;
    size_t written;
    size_t buffered;
    uint64_t buffered_records;
    char buffer[BUFFER_SIZE];
};

struct slice_set {
    struct slice_stream *streams;
    struct ledger *ledger;
    uint64_t generation;
    char directory[];
};

struct slice_set *slice_set_new(const char *directory, struct ledger *ledger)
{
    size_t size = strlen(directory) + 1;
    struct slice_set *set = calloc(1, sizeof *set + size);
    if (set) {
        set->ledger = ledger;
        set->generation = storage_generation();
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
        (*link)->is_vital = !ageing_may_take(name);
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
    /* A network file system reports failed writes only now. */
    if (stream->fd >= 0 && close(stream->fd) != 0)
        ledger_note(stream->set->ledger, "%s may be incomplete: %m", basename(stream->path));
    /* Ageing goes by this time: that of the latest record, and on our clock, not a file server's. */
    utimensat(AT_FDCWD, stream->path,
              (struct timespec[]){{.tv_nsec = UTIME_OMIT}, storage_date(stream->latest)}, 0);
    mark_done(stream->path, stream->written, true);
    stream->fd = -1;
    stream->written = 0;
    stream->latest = 0;
    stream->number++;
}

/* Returns 0, an errno, or NO_ROOM. */
static int write_records(struct slice_stream *stream, const void *bytes, size_t size)
{
    size_t charge = size + (stream->written ? 0 : SLICE_OVERHEAD);
    if (!storage_claim(charge, stream->is_vital))
        return NO_ROOM;
    if ((stream->fd >= 0 || open_slice(stream)) && write_whole(stream->fd, bytes, size) == 0) {
        stream->latest = MAX(stream->latest, stream->latest_unwritten);
        stream->written += size;
        if (stream->written >= SLICE_SIZE)
            close_slice(stream);
        if (stream->is_sparse && stream->fd >= 0) {
            close(stream->fd);
            stream->fd = -1;
        }
        return 0;
    }
    int failure = errno;
    storage_refund(charge);
    if (stream->fd >= 0 && !stream->written) {
        unlink(stream->path);
        close(stream->fd);
        stream->fd = -1;
    }
    /* Part of a record would put all later ones out of step. */
    if (stream->fd >= 0 && ftruncate(stream->fd, (off_t)stream->written) != 0)
        close_slice(stream);
    return failure;
}

static void write_or_drop(struct slice_stream *stream, const void *bytes, size_t size, uint64_t records)
{
    int failure = write_records(stream, bytes, size);
    if (!failure)
        return;
    char cause[128] = "the storage limit was reached, and nothing more could be aged";
    errno = failure;
    if (failure != NO_ROOM)
        snprintf(cause, sizeof cause, "cannot write: %m");
    ledger_drop(stream->set->ledger, stream->name, cause, records);
}

static void empty_buffer(struct slice_stream *stream)
{
    stream->buffered = 0;
    stream->buffered_records = 0;
    stream->latest_unwritten = 0;
}

static void flush(struct slice_stream *stream)
{
    if (stream->buffered)
        write_or_drop(stream, stream->buffer, stream->buffered, stream->buffered_records);
    empty_buffer(stream);
}

void slice_append_dated(struct slice_stream *stream, const void *bytes, size_t size, uint64_t records,
                        uint64_t time)
{
    if (stream->buffered + size > BUFFER_SIZE)
        flush(stream);
    stream->latest_unwritten = MAX(stream->latest_unwritten, time);
    if (size > BUFFER_SIZE) {
        write_or_drop(stream, bytes, size, records);
        empty_buffer(stream);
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

bool slice_stream_is_flushed(const struct slice_stream *stream)
{
    return !stream->buffered;
}

void slice_stream_start_at(struct slice_stream *stream, unsigned slice)
{
    stream->number = slice;
}

void slice_set_flush(struct slice_set *set)
{
    uint64_t generation = storage_generation();
    for (struct slice_stream *stream = set->streams; stream; stream = stream->next) {
        /* A name is defined once and used to the end, so it waits for a full disk to have space again. */
        if (!stream->buffered || !text_ends(text_of(stream->name), "_dic"))
            flush(stream);
        else if (write_records(stream, stream->buffer, stream->buffered) == 0)
            empty_buffer(stream);
        if (generation != set->generation && !stream->is_vital)
            close_slice(stream);
    }
    set->generation = generation;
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
