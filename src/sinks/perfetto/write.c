#include "base/file.h"
#include "base/parallel.h"
#include "sinks/perfetto/deflate.h"
#include "sinks/perfetto/plan.h"

#include <errno.h>
#include <unistd.h>

/* Few enough that a chunk's packets are still in the core's cache when they are compressed. */
enum { CHUNK_ITEMS = 4096 };

struct writing {
    struct plan plan;
    struct {
        _Alignas(64) bytes packets;
        bytes events, compressor;
    } workers[MAX_WORKERS];
};

static void survey(void *context, size_t index, unsigned worker)
{
    (void)worker;
    struct plan *plan = context;
    survey_chunk(plan, &plan->chunks.items[index]);
}

static void layer(void *context, size_t index, unsigned worker)
{
    (void)worker;
    struct place *place = &((struct plan *)context)->places.items[index];
    if (place->key.kind == PLACE_THREAD)
        layer_spans(place);
}

static void encode(void *context, size_t index, unsigned worker)
{
    struct writing *writing = context;
    struct chunk *chunk = &writing->plan.chunks.items[index];
    bytes *packets = &writing->workers[worker].packets;
    packets->count = 0;
    encode_chunk(chunk, packets, &writing->workers[worker].events);
    vec_free(&chunk->spans);
    deflate_packets(&chunk->packed, packets, &writing->workers[worker].compressor);
}

static void add_chunks(struct plan *plan, uint16_t source)
{
    const struct catalog *catalog = plan->sources[source].catalog;
    vec_each (part, &catalog->timeline)
        for (size_t from = 0; from < part->size; from += CHUNK_ITEMS)
            vec_push(&plan->chunks,
                     {part, part_range(catalog, part, from, MIN(from + CHUNK_ITEMS, part->size)),
                      .source = source});
}

static void write_and_free(struct plan *plan, struct bulk_file *out, bytes *packed)
{
    if (packed->count)
        bulk_write(out, packed->items, packed->count);
    plan->counts.bytes += packed->count;
    vec_free(packed);
}

static void writing_free(struct writing *writing)
{
    struct plan *plan = &writing->plan;
    vec_each (chunk, &plan->chunks) {
        free(chunk->places);
        vec_free(&chunk->namings);
        vec_free(&chunk->ends);
        vec_free(&chunk->loose);
        vec_free(&chunk->links);
    }
    for (size_t i = 0; i < MAX_WORKERS; i++) {
        vec_free(&writing->workers[i].packets);
        vec_free(&writing->workers[i].events);
        vec_free(&writing->workers[i].compressor);
    }
    vec_free(&plan->chunks);
    vec_free(&plan->places);
    intern_free(&plan->keys);
    arena_free(&plan->arena);
}

struct perfetto_counts perfetto_write(struct bulk_file *out, const struct perfetto_source *sources,
                                      size_t count)
{
    if (count > UINT16_MAX)
        fatal("a trace holds %d captures at most", UINT16_MAX);
    struct writing writing = {.plan = {.sources = sources}};
    struct plan *plan = &writing.plan;
    for (size_t source = 0; source < count; source++)
        add_chunks(plan, (uint16_t)source);
    parallel_for(plan->chunks.count, survey, plan);
    gather_places(plan);
    parallel_for(plan->places.count, layer, plan);
    number_tracks(plan);
    join_flows(plan);

    bytes head = {0};
    describe_tracks(plan, &writing.workers[0].packets);
    deflate_packets(&head, &writing.workers[0].packets, &writing.workers[0].compressor);
    write_and_free(plan, out, &head);
    vec_each (place, &plan->places) {
        vec_free(&place->spans);
        vec_free(&place->outer);
    }
    parallel_for(plan->chunks.count, encode, &writing);
    vec_each (chunk, &plan->chunks)
        write_and_free(plan, out, &chunk->packed);
    writing_free(&writing);
    return plan->counts;
}

bool perfetto_may_replace(const char *path)
{
    int fd = open_regular(path);
    if (fd < 0)
        return fd == -ENOENT || fd == -ENOTDIR;
    char start[8];
    ssize_t size = read_at(fd, start, sizeof start, 0);
    close(fd);
    /* The tags of a packet and, behind its size, of compressed packets. */
    return size == 0 ||
           (size == sizeof start && start[0] == '\n' && memmem(start, sizeof start, "\x92\x03", 2));
}
