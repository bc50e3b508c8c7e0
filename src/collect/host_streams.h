/* Sorts host records and dictionaries into the streams of host/data. For one thread at a time. */
#pragma once

#include "collect/dictionary.h"
#include "collect/ledger.h"
#include "collect/marks/mark_stream.h"
#include "collect/ring.h"

struct host_streams;

struct host_streams *host_streams_new(const char *directory, struct ledger *ledger);

/* A ring_visitor, whose context is a struct host_streams. */
void host_streams_add(void *context, const struct ring_entry *entry, const void *record);

/* Writes new definitions, then the records that may use them. */
void host_streams_flush(struct host_streams *streams);
void host_streams_close(struct host_streams *streams);

/* All that another process needs to go on from a flush. It lies in the rings' checkpoint. */
enum { HOST_STREAM_LIMIT = 1024, HOST_STREAM_NAME_SIZE = 160 };
struct host_state {
    uint32_t pid, stream_count;
    uint64_t definitions[DICTIONARY_COUNT];
    struct host_position {
        char name[HOST_STREAM_NAME_SIZE];
        uint64_t slice, size;
    } streams[HOST_STREAM_LIMIT];
    struct saved_halves halves;
    char ledger[32 << 10]; /* Its text, if its file is out of date; else empty. */
};

static_assert(sizeof(struct host_state) <= RING_STATE_SIZE, "fits a checkpoint");

/* Right after a flush. */
void host_streams_save(const struct host_streams *streams, struct host_state *state);

/* Where a stream of host/data ended. Null if it does not come from the rings. */
const struct host_position *host_state_find(const struct host_state *state, const char *name, size_t length);

/* Goes on in new slices for a dead process, whose dictionaries must have been loaded. */
struct host_streams *host_streams_resume(const char *directory, struct ledger *ledger,
                                         const struct host_state *state);
/* The ring_visitor for that process's records. */
void host_streams_add_leftover(void *context, const struct ring_entry *entry, const void *record);
