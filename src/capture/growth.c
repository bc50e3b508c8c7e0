#include "capture/growth.h"

#include "base/memory.h"
#include "capture/libarchive.h"

uint64_t growth_allowed(uint64_t packed)
{
    return FREE_GROWTH + packed * MOST_GROWTH;
}

bool growth_add(struct growth *growth, uint64_t size)
{
    growth->unpacked += size;
    int64_t packed = libarchive.filter_bytes(growth->outermost, -1);
    growth->is_too_much |= growth->unpacked > growth_allowed(MAX(packed, 0));
    return !growth->is_too_much;
}

bool growth_skip(struct growth *growth, struct archive *archive, struct archive_entry *entry)
{
    /* Without a compression around all of it, an entry of known size is passed over as it is stored. */
    if (libarchive.filter_count(archive) == 1 && libarchive.entry_size(entry) > 0)
        return !growth->is_too_much;
    const void *data = NULL;
    size_t size = 0;
    la_int64_t offset = 0;
    while (!growth->is_too_much && libarchive.read_data_block(archive, &data, &size, &offset) == ARCHIVE_OK)
        growth_add(growth, size);
    return !growth->is_too_much;
}
