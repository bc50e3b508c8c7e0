#include "capture/tar_gz.h"

#include "base/bulk_file.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "capture/libarchive.h"

#include <errno.h>
#include <zlib.h>

enum { BLOCK = 256 << 10, BLOCKS = 64, BATCH = BLOCK * BLOCKS, SAMPLE = 8 << 10 };

/* Each is deflated alone and ends on a byte, so they can be laid end to end. */
struct block {
    bytes packed;
    size_t size;
    uLong crc;
};

struct tar_gz {
    struct archive *archive;
    struct bulk_file file;
    bytes batch;
    struct block blocks[BLOCKS];
    char *buffer;
    uLong crc;
    uint64_t size;
    bool has_failed;
};

static void deflate_all(const char *data, size_t size, int level, bytes *packed)
{
    enum { MEMORY_LEVEL = 8, FLUSH_ROOM = 64 };
    z_stream stream = {.next_in = (Bytef *)data, .avail_in = size};
    if (deflateInit2(&stream, level, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        fatal("out of memory");
    packed->count = 0;
    vec_reserve(packed, deflateBound(&stream, size) + FLUSH_ROOM);
    stream.next_out = (Bytef *)packed->items;
    stream.avail_out = packed->room;
    deflate(&stream, Z_SYNC_FLUSH);
    packed->count = stream.total_out;
    deflateEnd(&stream);
}

/* Tensors barely shrink and are the slowest to deflate, so a block whose middle does not is stored. */
static void pack_block(void *context, size_t index, unsigned worker)
{
    (void)worker;
    struct tar_gz *tar = context;
    struct block *block = &tar->blocks[index];
    const char *data = tar->batch.items + index * BLOCK;
    block->size = MIN(BLOCK, tar->batch.count - index * BLOCK);
    block->crc = crc32(0, (const Bytef *)data, block->size);
    size_t sample = MIN(SAMPLE, block->size);
    deflate_all(data + (block->size - sample) / 2, sample, Z_BEST_SPEED, &block->packed);
    bool shrinks = block->packed.count < sample - sample / 10;
    deflate_all(data, block->size, shrinks ? Z_BEST_SPEED : Z_NO_COMPRESSION, &block->packed);
}

static void flush_batch(struct tar_gz *tar)
{
    size_t count = (tar->batch.count + BLOCK - 1) / BLOCK;
    parallel_for(count, pack_block, tar);
    for (const struct block *block = tar->blocks; block < tar->blocks + count; block++) {
        bulk_write(&tar->file, block->packed.items, block->packed.count);
        tar->crc = crc32_combine(tar->crc, block->crc, (z_off_t)block->size);
    }
    tar->size += tar->batch.count;
    tar->batch.count = 0;
}

static la_ssize_t take_bytes(struct archive *archive, void *context, const void *data, size_t size)
{
    (void)archive;
    struct tar_gz *tar = context;
    size_t taken = MIN(size, BATCH - tar->batch.count);
    vec_append(&tar->batch, data, taken);
    if (tar->batch.count == BATCH)
        flush_batch(tar);
    return (la_ssize_t)taken;
}

struct tar_gz *tar_gz_create(const char *path)
{
    static const char gzip_header[] = {0x1f, (char)0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 3 /* Unix */};
    struct bulk_file file = libarchive_load() ? bulk_create(path) : (struct bulk_file){.error = -ELIBACC};
    if (file.error) {
        errno = -file.error;
        return NULL;
    }
    struct tar_gz *tar = zeroed(1, sizeof *tar);
    tar->file = file;
    tar->buffer = resize(NULL, BLOCK, 1);
    bulk_write(&tar->file, gzip_header, sizeof gzip_header);
    tar->archive = libarchive.write_new();
    libarchive.write_set_format_gnutar(tar->archive); /* Takes any size, and a name's bytes as they are. */
    libarchive.write_set_bytes_per_block(tar->archive, 0);
    tar->has_failed = libarchive.write_open(tar->archive, tar, NULL, take_bytes, NULL) != ARCHIVE_OK;
    return tar;
}

uint64_t tar_gz_add(struct tar_gz *tar, const char *name, int fd, uint64_t size, int64_t modified)
{
    struct archive_entry *entry = libarchive.entry_new();
    libarchive.entry_set_pathname(entry, name);
    libarchive.entry_set_mode(entry, AE_IFREG | 0640);
    libarchive.entry_set_size(entry, (la_int64_t)size);
    libarchive.entry_set_mtime(entry, modified, 0);
    tar->has_failed |= libarchive.write_header(tar->archive, entry) < ARCHIVE_WARN;
    libarchive.entry_free(entry);
    uint64_t done = 0;
    while (done < size && !tar->has_failed && !tar->file.error) {
        ssize_t got = read_at(fd, tar->buffer, MIN(BLOCK, size - done), done);
        if (got <= 0)
            break;
        tar->has_failed |= libarchive.write_data(tar->archive, tar->buffer, got) != got;
        done += got;
        progress_add(got);
    }
    return tar->has_failed || tar->file.error ? size : done;
}

int tar_gz_close(struct tar_gz *tar)
{
    static const char last_block[] = {3, 0}; /* Empty. */
    tar->has_failed |= libarchive.write_free(tar->archive) != ARCHIVE_OK;
    flush_batch(tar);
    uint32_t trailer[] = {tar->crc, (uint32_t)tar->size}; /* Our hosts are little-endian. */
    bulk_write(&tar->file, last_block, sizeof last_block);
    bulk_write(&tar->file, (const char *)trailer, sizeof trailer);
    int error = bulk_close(&tar->file);
    if (!error && tar->has_failed)
        error = -ENOMEM; /* take_bytes() never fails, so libarchive can lack only memory. */
    for (size_t i = 0; i < BLOCKS; i++)
        vec_free(&tar->blocks[i].packed);
    vec_free(&tar->batch);
    free(tar->buffer);
    free(tar);
    return error;
}
