/* The reader of mark events that writes them to a capture, as the vendor's msproftx records. */
#pragma once

#include "collect/ledger.h"
#include "collect/ring.h"

/* Set `write`, `context` and `ledger`, and zero the rest. */
struct mark_stream {
    ring_visitor *write;
    void *context;
    struct ledger *ledger;
    void *halves; /* A tree of the ranges of which one end has come. */
    uint32_t pid;
};

void mark_stream_add(struct mark_stream *stream, const struct ring_entry *entry, const void *record);

/* Counts the ranges that never ended. */
void mark_stream_close(struct mark_stream *stream);
