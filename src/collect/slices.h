/* The streams of one `data` directory, each written as <name>.slice_<k>. For one thread at a time. */
#pragma once

#include "collect/ledger.h"

#include <stddef.h>

enum { SLICE_SIZE = 2 << 20 }; /* A slice closes with the write that takes it to this size. */

struct slice_set;
struct slice_stream;

/* `directory` must exist. Records that cannot be written are counted in `ledger`. */
struct slice_set *slice_set_new(const char *directory, struct ledger *ledger);

/* The stream of that name, made if it is new; null without memory. It has no file until it has data. */
struct slice_stream *slice_set_stream(struct slice_set *set, const char *name);

/* The same for one of very many streams, which holds no file open between writes. */
struct slice_stream *slice_set_sparse_stream(struct slice_set *set, const char *name);
/* Closes it before the rest of its set. Takes null too. */
void slice_stream_close(struct slice_stream *stream);

/* Takes whole records, which then never straddle two slices. `time` is the latest one's, on the host
 * clock: records may wait long to be written, and are aged with the others of their time. */
void slice_append_dated(struct slice_stream *stream, const void *bytes, size_t size, uint64_t records,
                        uint64_t time);

/* Their time is then taken to be that of their slice's closing. */
#define UNDATED UINT64_MAX
static inline void slice_append(struct slice_stream *stream, const void *bytes, size_t size, uint64_t records)
{
    slice_append_dated(stream, bytes, size, records, UNDATED);
}

/* Tells for each stream the slice that it is at, and the bytes written to that. */
void slice_set_positions(const struct slice_set *set,
                         void (*visit)(void *context, const char *name, unsigned slice, size_t size),
                         void *context);
/* False while a dictionary's last lines wait for space. */
bool slice_stream_is_flushed(const struct slice_stream *stream);
/* For a new stream that goes on where another process stopped. */
void slice_stream_start_at(struct slice_stream *stream, unsigned slice);

void slice_set_flush(struct slice_set *set);
/* Flushes, closes every slice and frees the set. */
void slice_set_close(struct slice_set *set);
