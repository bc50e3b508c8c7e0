/* Reads records again by their offset, so that the model need not hold them. One for each thread. */
#pragma once

#include "capture/capture.h"

enum { CACHE_BLOCK = 32 << 10, CACHE_BLOCKS = 4, CACHED_RECORD_LIMIT = 256 };

/* Set `side` and `stream`, and zero the rest. */
struct record_cache {
    const struct side *side;
    const struct stream *stream;
    const struct slice *open_slice;
    int fd;
    struct {
        uint64_t number;
        char *data;
    } blocks[CACHE_BLOCKS];
};

/* Valid until the next call. It is fatal if the record, which a reader gave before, is gone. */
const void *cached_record(struct record_cache *cache, uint64_t offset);
void record_cache_close(struct record_cache *cache);
