/* Reads the records of one kind from a side, in bounded windows, and accounts for every byte that is not one.
 */
#pragma once

#include "capture/capture.h"

struct record_kind {
    const char *name; /* As in struct stream's kind. */
    uint32_t size;
    uint16_t magic; /* 0 if there is none. With one, the reader finds its way back after damage. */
    uint16_t magic_at;
    const char *effect; /* What losing one means to the user. */
};

struct reader {
    const char *next, *end; /* Records that are checked and not yet handed out. */
    const struct record_kind *kind;
    const struct side *side;
    struct stream *stream; /* Of the last record. */
    uint32_t gaps;         /* How often records have been missing so far. Final once all are read. */

    struct findings *findings;
    struct slice *slice;
    int fd;
    uint64_t left; /* Bytes of the slice that are not yet in the window. */
    char *window;
    size_t room, filled, checked;
    size_t carried; /* Bytes at the window's front that came from the slice before. */
    uint64_t junk;  /* Bytes of this slice that were skipped. */
    bool excused;   /* A part of a record at the front belongs to a loss that is already reported. */
};

/* A side with a fault has no records. */
struct reader reader_open(const struct side *side, const struct record_kind *kind, struct findings *findings);

bool reader_refill(struct reader *reader);

/* For a reader that is left before its end. */
void reader_close(struct reader *reader);

/* The next record, unaligned and valid until the next call. Read until it is null, which frees the reader. */
static inline const void *reader_next(struct reader *reader)
{
    if (reader->next == reader->end && !reader_refill(reader))
        return NULL;
    reader->next += reader->kind->size;
    return reader->next - reader->kind->size;
}

/* Where the last record lies in its stream, for a record_cache. */
static inline uint64_t reader_offset(const struct reader *reader)
{
    uint64_t behind = reader->left + (reader->window + reader->filled - reader->next) + reader->kind->size;
    return reader->slice->offset + reader->slice->size - behind;
}

/* No fewer than the reader will give. */
static inline size_t most_records(const struct side *side, const struct record_kind *kind)
{
    return side->fault ? 0 : side_bytes(side, kind->name) / kind->size;
}

/* Reports records of a kind that were read and are of no use. */
void lose_records(const struct side *side, const struct record_kind *kind, struct findings *findings,
                  uint64_t records, const char *cause);

/* Copies up to `room` bytes from the front of a stream's first slice, to tell its layout. Returns how many.
 */
size_t peek_stream(const struct side *side, const char *kind, char *front, size_t room);
