#include "capture/reader.h"

#include "base/file.h"
#include "base/progress.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

enum { WINDOW = 128 << 10 };

static uint64_t records_in(const struct reader *r, uint64_t size)
{
    return size / r->kind->size + (size % r->kind->size != 0);
}

PRINTF_LIKE(4) static void lose(struct reader *r, uint64_t slice, uint64_t records, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = formatted_list(format, arguments), *name = slice_name(r->side, r->stream, slice);
    va_end(arguments);
    /* A line of text is read as records of one byte, whose count means nothing to the user. */
    add_loss(r->findings, name, r->kind->size == 1 ? UNKNOWN_COUNT : records, r->kind->effect, "%s", cause);
    free(cause);
    free(name);
}

/* What is left in the window can no longer become a record. */
static void break_off(struct reader *r)
{
    r->checked = r->filled;
    r->excused = true;
    r->gaps++;
}

static void close_slice(struct reader *r)
{
    if (r->fd >= 0)
        close(r->fd);
    r->fd = -1;
    const struct slice *slice = r->slice;
    if (r->junk)
        lose(r, slice->number, records_in(r, r->junk), "%" PRIu64 " bytes are not records", r->junk);
    r->junk = 0;
    size_t rest = r->filled - r->checked;
    uint64_t records = records_in(r, slice->declared - slice->size + rest);
    /* An editor may drop the line break that ends every text stream. */
    if (r->kind->size == 1 && slice->size && slice->size + 1 == slice->declared &&
        slice == vec_last(&r->stream->slices))
        return;
    if (!slice->present)
        lose(r, slice->number, slice->declared ? records : UNKNOWN_COUNT, "is missing");
    else if (slice->size < slice->declared)
        lose(r, slice->number, records, "%s: %" PRIu64 " of %" PRIu64 " bytes are left",
             slice->size ? "is cut short" : "is empty", slice->size, slice->declared);
    else if (!slice->size && !slice->closed)
        lose(r, slice->number, UNKNOWN_COUNT, "is empty");
    else if (rest && slice == vec_last(&r->stream->slices))
        lose(r, slice->number, 1, "ends %zu bytes into a record", rest);
    else
        return;
    break_off(r);
}

static void fill(struct reader *r)
{
    r->carried -= MIN(r->carried, r->checked);
    r->filled -= r->checked;
    memmove(r->window, r->window + r->checked, r->filled);
    r->checked = 0;
    size_t wanted = MIN(r->room - r->filled, r->left);
    ssize_t got = r->fd < 0 ? r->fd : read_at(r->fd, r->window + r->filled, wanted, r->slice->size - r->left);
    progress_add(wanted);
    if (got == (ssize_t)wanted) {
        r->filled += wanted;
        r->left -= wanted;
        return;
    }
    lose(r, r->slice->number, records_in(r, r->left + r->filled), "cannot be read: %s",
         got < 0 ? strerror((int)-got) : "it shrank while being read");
    r->slice->unreadable = true;
    r->left = 0;
    break_off(r);
}

static void open_slice(struct reader *r, struct slice *slice, uint64_t expected)
{
    r->slice = slice;
    /* Our ageing goes by the records' times, so it may take a slice before an earlier one. */
    if (slice->number != expected && r->side->aged_until &&
        !text_starts(text_of(r->stream->name), "unaging.")) {
        break_off(r);
    } else if (slice->number != expected) {
        const char *why = expected ? "" : ", as when the storage limit has aged the oldest data";
        if (slice->number - expected == 1)
            lose(r, expected, UNKNOWN_COUNT, "is missing%s", why);
        else
            lose(r, expected, UNKNOWN_COUNT, "is missing, with the slices up to %" PRIu64 "%s",
                 slice->number - 1, why);
        vec_last(&r->findings->losses)->presumed = !expected;
        break_off(r);
    }
    r->left = slice->size;
    if (!r->left)
        return;
    char *path = slice_path(r->side, r->stream, slice->number);
    r->fd = open_regular(path);
    free(path);
    r->carried = r->filled;
    fill(r);
    /* Without a magic, only the stream's end tells where records start after a gap. */
    if (r->excused && !r->kind->magic) {
        r->checked = MIN((r->stream->size - slice->offset) % r->kind->size, r->filled);
        r->excused = false;
    }
}

static bool next_slice(struct reader *r)
{
    if (r->slice) {
        close_slice(r);
        if (r->slice != vec_last(&r->stream->slices)) {
            open_slice(r, r->slice + 1, r->slice->number + 1);
            return true;
        }
        bool is_last = r->stream == vec_last(&r->side->streams);
        r->stream = is_last || strcmp(r->stream[1].kind, r->kind->name) != 0 ? NULL : r->stream + 1;
        r->slice = NULL;
    }
    if (!r->stream)
        return false;
    r->stream->read = true;
    r->excused = false;
    open_slice(r, r->stream->slices.items, 0);
    return true;
}

/* Also true where the window ends before the magic would. */
static bool may_start(const struct reader *r, size_t at)
{
    at += r->kind->magic_at;
    return at + sizeof r->kind->magic > r->filled ||
           memcmp(r->window + at, &r->kind->magic, sizeof r->kind->magic) == 0;
}

/* The first place after `bad` where two records follow each other, or else where the window's whole records
 * end. */
static size_t find_records(const struct reader *r, size_t bad)
{
    size_t size = r->kind->size, at = bad + 1;
    if (bad + 2 * size <= r->filled && may_start(r, bad + size) && may_start(r, bad + 2 * size))
        return bad + size;
    size_t lookahead = r->left ? 2 * size : 0;
    while (at + lookahead < r->filled && !(may_start(r, at) && may_start(r, at + size)))
        at++;
    return at;
}

static void skip_to(struct reader *r, size_t at)
{
    size_t size = at - r->checked;
    if (r->checked < r->carried && at <= r->carried)
        lose(r, r->slice[-1].number, 1, "ends %zu bytes into a record", size);
    else if (!r->excused || size >= r->kind->size)
        r->junk += size;
    r->excused = false;
    r->checked = at;
    r->gaps++;
}

/* The end of the sound records at the window's front. Where bytes are gone from the middle of a file, a
 * record with a good magic may be the halves of two: then the next does not start a whole number of records
 * later. */
static size_t sound_records(const struct reader *r)
{
    size_t size = r->kind->size, at = r->checked;
    size_t limit = r->filled - (r->left ? size : 0);
    if (!r->kind->magic)
        return at + (r->filled - at) / size * size;
    if (!may_start(r, at))
        return at;
    while (at + size <= limit && may_start(r, at + size))
        at += size;
    if (at + size > limit || at > r->checked)
        return at;
    size_t resumed = find_records(r, at);
    bool is_whole = (resumed - at) % size == 0 || (resumed + size > r->filled && resumed > at + size);
    return is_whole ? at + size : at;
}

bool reader_refill(struct reader *r)
{
    for (size_t size = r->kind->size;;) {
        if (r->left && r->filled - r->checked < r->room / 2)
            fill(r);
        if (r->filled - r->checked < size) {
            if (!r->left && !next_slice(r))
                break;
            continue;
        }
        size_t end = sound_records(r);
        if (end == r->checked) {
            skip_to(r, find_records(r, end));
            continue;
        }
        r->next = r->window + r->checked;
        r->end = r->window + end;
        r->checked = end;
        r->excused = false;
        return true;
    }
    reader_close(r);
    return false;
}

void reader_close(struct reader *r)
{
    if (r->fd >= 0)
        close(r->fd);
    free(r->window);
    r->fd = -1;
    r->window = NULL;
}

struct reader reader_open(const struct side *side, const struct record_kind *kind, struct findings *findings)
{
    struct reader reader = {.kind = kind, .side = side, .findings = findings, .fd = -1};
    reader.stream = side->fault ? NULL : side_stream(side, kind->name);
    reader.room = MIN(side_bytes(side, kind->name), WINDOW) + 8 * (size_t)kind->size;
    reader.window = resize(NULL, reader.room, 1);
    return reader;
}

void lose_records(const struct side *side, const struct record_kind *kind, struct findings *findings,
                  uint64_t records, const char *cause)
{
    const struct stream *stream = side_stream(side, kind->name);
    while (stream && stream != vec_last(&side->streams) && strcmp(stream[1].kind, kind->name) == 0)
        stream++;
    char *name = formatted("%s/data/%s", side->name, stream ? stream->name : kind->name);
    add_loss(findings, name, records, kind->effect, "%s", cause);
    free(name);
}

size_t peek_stream(const struct side *side, const char *kind, char *front, size_t room)
{
    const struct stream *stream = side_stream(side, kind);
    ssize_t got = 0;
    for (size_t i = 0; stream && got <= 0 && i < stream->slices.count; i++) {
        char *path = slice_path(side, stream, stream->slices.items[i].number);
        int fd = open_regular(path);
        free(path);
        if (fd < 0)
            continue;
        got = read(fd, front, room);
        close(fd);
    }
    return MAX(got, 0);
}
