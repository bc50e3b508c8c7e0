#include "capture/record_cache.h"

#include "base/file.h"
#include "base/sort.h"

#include <unistd.h>

DEFINE_SEARCH(slices_ended_by, struct slice, uint64_t, item->offset + item->size <= key)

static void read_block(struct record_cache *cache, uint64_t from, char *data)
{
    const struct stream *stream = cache->stream;
    uint64_t to = MIN(from + CACHE_BLOCK + CACHED_RECORD_LIMIT, stream->size);
    for (uint64_t at = from, size; at < to; at += size) {
        const struct slice *slice =
            stream->slices.items + slices_ended_by(stream->slices.items, stream->slices.count, at);
        if (slice != cache->open_slice) {
            if (cache->open_slice && cache->fd >= 0)
                close(cache->fd);
            char *path = slice_path(cache->side, stream, slice->number);
            cache->fd = open_regular(path);
            cache->open_slice = slice;
            free(path);
        }
        size = MIN(to, slice->offset + slice->size) - at;
        if (read_at(cache->fd, data + (at - from), size, at - slice->offset) != (ssize_t)size &&
            !slice->unreadable)
            fatal("%s changed while it was being read; try again when collection has ended",
                  slice_path(cache->side, stream, slice->number));
    }
}

const void *cached_record(struct record_cache *cache, uint64_t offset)
{
    uint64_t number = offset / CACHE_BLOCK;
    __typeof__(*cache->blocks) *block = &cache->blocks[number % CACHE_BLOCKS];
    if (!block->data || block->number != number) {
        if (!block->data)
            block->data = resize(NULL, CACHE_BLOCK + CACHED_RECORD_LIMIT, 1);
        block->number = number;
        read_block(cache, number * CACHE_BLOCK, block->data);
    }
    return block->data + offset % CACHE_BLOCK;
}

void record_cache_close(struct record_cache *cache)
{
    if (cache->open_slice && cache->fd >= 0)
        close(cache->fd);
    for (size_t i = 0; i < CACHE_BLOCKS; i++)
        free(cache->blocks[i].data);
}
