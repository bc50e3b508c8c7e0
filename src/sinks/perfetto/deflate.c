#include "sinks/perfetto/deflate.h"

#include "sinks/perfetto/wire.h"

#ifdef HAVE_ISAL
#include <isa-l/igzip_lib.h>
#else
#include <zlib.h>
#endif

/* The format wants a compressed packet below 512 KB, and whole packets in it. */
enum { BATCH = 400000 };

#ifdef HAVE_ISAL
/* Returns the size, or 0. */
static size_t squeeze(bytes *scratch, size_t room, struct text raw)
{
    vec_reserve(scratch, room + sizeof(struct isal_zstream) + ISAL_DEF_LVL1_DEFAULT);
    struct isal_zstream *stream = (struct isal_zstream *)(scratch->items + room);
    isal_deflate_stateless_init(stream);
    stream->level = 1;
    stream->level_buf = (uint8_t *)(stream + 1);
    stream->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
    stream->gzip_flag = IGZIP_ZLIB;
    stream->end_of_stream = 1;
    stream->next_in = (uint8_t *)raw.data;
    stream->avail_in = (uint32_t)raw.size;
    stream->next_out = (uint8_t *)scratch->items;
    stream->avail_out = (uint32_t)room;
    return isal_deflate_stateless(stream) == COMP_OK ? stream->total_out : 0;
}
#else
static size_t squeeze(bytes *scratch, size_t room, struct text raw)
{
    vec_reserve(scratch, room);
    uLongf size = room;
    int status = compress2((Bytef *)scratch->items, &size, (const Bytef *)raw.data, raw.size, Z_BEST_SPEED);
    return status == Z_OK ? size : 0;
}
#endif

static size_t packet_size(const char *packet)
{
    const uint8_t *digit = (const uint8_t *)packet + 1;
    size_t size = *digit & 127;
    for (unsigned shift = 7; *digit++ & 128; shift += 7)
        size |= (size_t)(*digit & 127) << shift;
    return (const char *)digit - packet + size;
}

static size_t batch_size(struct text rest)
{
    if (rest.size <= BATCH)
        return rest.size;
    size_t size = packet_size(rest.data);
    while (size < BATCH && size + packet_size(rest.data + size) <= BATCH)
        size += packet_size(rest.data + size);
    return size;
}

void deflate_packets(bytes *out, const bytes *packets, bytes *scratch)
{
    for (size_t at = 0, size = 0; at < packets->count; at += size) {
        size = batch_size((struct text){packets->items + at, packets->count - at});
        size_t room = (size + size / 8 + 1024) / 64 * 64;
        size_t packed = squeeze(scratch, room, (struct text){packets->items + at, size});
        if (!packed)
            fatal("cannot compress the trace");
        Pf__Packet packet = PF__PACKET__INIT;
        packet.has_compressed_packets = true;
        packet.compressed_packets = binary((struct text){scratch->items, packed});
        append_packet(out, &packet);
    }
}
