#include "model/captured.h"

#include "base/sort.h"
#include "format/graph_records.h"

#define NO_SHAPES "these kernels of captured graphs lack their operator's name and shapes"

struct op_key {
    uint32_t device, stream, task, model;
};

static bool stream_before(const struct captured_stream *a, const struct captured_stream *b)
{
    return a->place != b->place ? a->place < b->place : a->held.start < b->held.start;
}

static bool end_before(const struct captured_stream *a, const struct captured_stream *b)
{
    if (a->place >> 16 != b->place >> 16)
        return a->place < b->place;
    return a->model != b->model ? a->model < b->model : a->held.start < b->held.start;
}

DEFINE_SORT(sort_streams, struct captured_stream, stream_before(a, b))
DEFINE_SORT(sort_ends, struct captured_stream, end_before(a, b))
DEFINE_SEARCH(streams_until, struct captured_stream, const struct captured_stream *,
              !stream_before(key, item))
DEFINE_SEARCH(ends_before, struct captured_stream, const struct captured_stream *, end_before(item, key))

static void read_streams(struct host_loading *host, struct captured *captured)
{
    static const struct record_kind kind =
        HOST_KIND("compact.capture_stream_info", struct captured_stream_record,
                  "these graphs' tasks lack their model id");
    VEC(struct captured_stream) ends = {0};
    struct reader reader = reader_open(host->side, &kind, host->findings);
    for (const struct captured_stream_record *record; (record = reader_next(&reader));)
        *(record->is_destroyed ? vec_add(&ends) : vec_add(&captured->streams)) =
            (struct captured_stream){{epoch_ns(&host->side->clock, record->info.time), INT64_MAX},
                                     (uint32_t)record->device << 16 | record->stream,
                                     record->model};
    sort_ends(ends.items, ends.count, NULL);
    vec_each (stream, &captured->streams) {
        size_t at = ends_before(ends.items, ends.count, stream);
        if (at < ends.count && ends.items[at].model == stream->model &&
            ends.items[at].place >> 16 == stream->place >> 16)
            stream->held.end = ends.items[at].held.start;
    }
    sort_streams(captured->streams.items, captured->streams.count, NULL);
    vec_free(&ends);
    /* Newer runtimes write each record again, with wider fields. */
    struct stream *twin = side_stream(host->side, "compact.capture_stream_info_v2");
    if (twin && captured->streams.count)
        twin->read = true;
}

/* `size` bytes of the record are there. */
static bool add_op(struct host_loading *host, struct captured *captured,
                   const struct captured_op_record *record, size_t size, bool aging)
{
    if (record->count > (size - sizeof *record) / sizeof *record->tensors)
        return false;
    struct description description = {
        .op_name = record->name,
        .op_type = record->op_type,
        .attributes = record->attributes,
        .task_type = record->task_type,
        .blocks = record->blocks,
        .mix_ratio = record->mix_ratio,
        .hf32 = record->hf32 != 0,
        .tensors = NONE,
        .contexts = NONE,
        .has_basics = true,
        .is_dynamic = aging,
    };
    for (uint32_t i = 0; i < record->count; i += TENSORS_PER_RECORD)
        description.tensors = link_tensors(host, description.tensors, &record->tensors[i],
                                           MIN(record->count - i, TENSORS_PER_RECORD));
    /* A later graph may get a destroyed one's stream, and then only the model tells their kernels apart. */
    struct op_key key = {record->device, record->stream, record->task,
                         captured->streams.count ? record->model : NONE};
    uint32_t at = intern(&captured->op_keys, &key, sizeof key);
    *(at == captured->ops.count ? vec_add(&captured->ops) : &captured->ops.items[at]) =
        (struct captured_op){record->model, intern(&host->descriptions, &description, sizeof description)};
    return true;
}

static void read_short_ops(struct host_loading *host, struct captured *captured)
{
    static const struct record_kind kind = {"additional.capture_op_info", ADDITIONAL_SIZE, HOST_MAGIC, 0,
                                            NO_SHAPES};
    uint64_t malformed = 0;
    struct reader reader = reader_open(host->side, &kind, host->findings);
    for (const void *record; (record = reader_next(&reader));)
        malformed += !add_op(host, captured, record, kind.size, reader.stream->aging);
    lose_records(host->side, &kind, host->findings, malformed, "has records with an impossible count");
}

/* The size of the whole record at the front, or 0. */
static size_t long_op_size(const char *data, size_t left)
{
    const struct captured_op_record *record = (const void *)data;
    if (left < sizeof *record || record->info.head.magic != HOST_MAGIC)
        return 0;
    size_t size = sizeof record->info + record->info.length;
    return size <= left && size == sizeof *record + record->count * sizeof *record->tensors ? size : 0;
}

static void read_long_ops(struct host_loading *host, struct captured *captured)
{
    static const struct record_kind kind = {"variable.capture_op_info", 1, .effect = NO_SHAPES};
    bytes all = {0};
    struct reader reader = reader_open(host->side, &kind, host->findings);
    while (reader_refill(&reader))
        vec_append(&all, reader.next, reader.end - reader.next);
    uint64_t damaged = 0;
    bool was_sound = true;
    for (size_t at = 0, size; at < all.count; at += MAX(size, 1)) {
        size = long_op_size(all.items + at, all.count - at);
        damaged += !size && was_sound;
        was_sound = size && add_op(host, captured, (const void *)(all.items + at), size, false);
    }
    vec_free(&all);
    lose_records(host->side, &kind, host->findings, damaged, "has bytes that are not records");
}

void read_captured(struct host_loading *host, struct captured *captured)
{
    read_streams(host, captured);
    read_short_ops(host, captured);
    read_long_ops(host, captured);
}

void free_captured(struct captured *captured)
{
    vec_free(&captured->streams);
    vec_free(&captured->ops);
    intern_free(&captured->op_keys);
}

uint32_t captured_model(const struct captured *captured, int device, const struct launch *launch)
{
    struct captured_stream key = {{launch->time, 0}, (uint32_t)device << 16 | launch->stream, 0};
    size_t count = streams_until(captured->streams.items, captured->streams.count, &key);
    const struct captured_stream *stream = count ? &captured->streams.items[count - 1] : NULL;
    return stream && stream->place == key.place && launch->time <= stream->held.end ? stream->model : NONE;
}

const struct captured_op *captured_op(const struct captured *captured, int device,
                                      const struct launch *launch, uint32_t model)
{
    if (!captured->ops.count)
        return NULL;
    struct op_key key = {device, launch->stream, launch->id, model};
    uint32_t at = intern_find(&captured->op_keys, &key, sizeof key);
    return at == NONE ? NULL : &captured->ops.items[at];
}
