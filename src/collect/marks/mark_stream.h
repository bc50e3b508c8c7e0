/* The reader of mark events that writes them to a capture, as the vendor's msproftx records. */
#pragma once

#include "collect/ledger.h"
#include "collect/ring.h"

/* The ranges of which one end has come, as ring entries, for a checkpoint. */
struct saved_halves {
    uint64_t changes;
    uint64_t left_out; /* The oldest, for want of room. */
    uint32_t used;
    _Alignas(8) unsigned char entries[128 << 10];
};

/* Set `write`, `context`, `ledger` and `pid`, and zero the rest. */
struct mark_stream {
    ring_visitor *write;
    void *context;
    struct ledger *ledger;
    void *halves;        /* A tree of the ranges of which one end has come. */
    struct half *newest; /* The same, as a list. */
    uint64_t half_count, changes;
    uint32_t pid;
};

void mark_stream_add(struct mark_stream *stream, const struct ring_entry *entry, const void *record);

/* Brings an earlier copy up to date. */
void mark_stream_save(const struct mark_stream *stream, struct saved_halves *saved);
/* These two take what a dead process left, whose dictionaries must have been loaded. */
void mark_stream_resume(struct mark_stream *stream, const struct saved_halves *saved);
void mark_stream_add_leftover(struct mark_stream *stream, const struct ring_entry *entry, const void *record);

/* Counts the ranges that never ended. */
void mark_stream_close(struct mark_stream *stream);
