#include "collect/host_streams.h"

#include "collect/slices.h"
#include "format/profiler_abi.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { TYPE_NAME_LIMIT = 128, ROUTE_CACHE_BITS = 8 };

/* The types that no module names. */
static const struct {
    uint16_t level;
    uint32_t type;
    const char *name;
} built_in_types[] = {
    {LEVEL_NODE, NODE_TYPE_BASIC, "node_basic_info"},
    {LEVEL_NODE, NODE_TYPE_TENSORS, "tensor_info"},
    {LEVEL_NODE, NODE_TYPE_FUSION, "fusion_op_info"},
    {LEVEL_NODE, NODE_TYPE_CONTEXTS, "context_id_info"},
    {LEVEL_NODE, NODE_TYPE_LAUNCH, "launch"},
    {LEVEL_NODE, NODE_TYPE_TASK_MEMORY, "task_memory_info"},
    {LEVEL_NODE, NODE_TYPE_ATTRIBUTES, "node_attr_info"},
    {LEVEL_NODE, NODE_TYPE_STATIC_MEMORY, "static_op_mem"},
    {LEVEL_MODEL, 0, "graph_id_map"},
    {LEVEL_MODEL, 7, "logic_stream_info"},
    {LEVEL_MODEL, 8, "model_exeom"},
    {LEVEL_COMMUNICATION, 0x10001, "master"},
    {LEVEL_COMMUNICATION, 0x10002, "slave"},
    {LEVEL_TX, 0, "msproftx"},
};

enum { WRITTEN_DICTIONARIES = DICTIONARY_DOMAINS };
static const char *const dictionary_streams[WRITTEN_DICTIONARIES] = {
    [DICTIONARY_STRINGS] = "unaging.additional.hash_dic",
    [DICTIONARY_TYPES] = "unaging.additional.type_info_dic",
    [DICTIONARY_FORMATS] = "unaging.additional.data_format_dic",
};

struct host_streams {
    struct slice_set *slices;
    struct ledger *ledger;
    struct mark_stream marks;
    const struct definition *written[DICTIONARY_COUNT]; /* The last of each. */
    uint64_t written_count[DICTIONARY_COUNT], flushed_count[DICTIONARY_COUNT];
    struct slice_stream *dictionaries[DICTIONARY_COUNT];
    struct route {
        uint64_t key;
        struct slice_stream *stream;
    } routes[1 << ROUTE_CACHE_BITS];
};

struct host_streams *host_streams_new(const char *directory, struct ledger *ledger)
{
    struct host_streams *streams = calloc(1, sizeof *streams);
    if (!streams)
        return NULL;
    streams->ledger = ledger;
    streams->marks = (struct mark_stream){
        .write = host_streams_add, .context = streams, .ledger = ledger, .pid = (uint32_t)getpid()};
    streams->slices = slice_set_new(directory, ledger);
    bool whole = streams->slices != NULL;
    /* Streams are flushed in the order of making, so these go first. */
    for (int id = 0; whole && id < WRITTEN_DICTIONARIES; id++)
        whole =
            (streams->dictionaries[id] = slice_set_stream(streams->slices, dictionary_streams[id])) != NULL;
    if (!whole) {
        host_streams_close(streams);
        return NULL;
    }
    for (size_t i = 0; i < sizeof built_in_types / sizeof *built_in_types; i++) {
        uint64_t key = type_key(built_in_types[i].level, built_in_types[i].type);
        if (!dictionary_find(DICTIONARY_TYPES, key))
            dictionary_define(DICTIONARY_TYPES, key, built_in_types[i].name);
    }
    return streams;
}

/* False while the type has no name. Its records are then kept under its numbers. */
static bool name_type(char name[TYPE_NAME_LIMIT], const struct host_head *head)
{
    const struct definition *type = dictionary_find(DICTIONARY_TYPES, type_key(head->level, head->type));
    if (!type) {
        snprintf(name, TYPE_NAME_LIMIT, "unnamed_%u_%u", head->level, head->type);
        return false;
    }
    snprintf(name, TYPE_NAME_LIMIT, "%s", type->text);
    for (char *at = name; *at; at++)
        if (*at == '/' || *at == '.' || (unsigned char)*at <= ' ')
            *at = '_';
    return true;
}

static struct slice_stream *route(struct host_streams *streams, const struct ring_entry *entry,
                                  const struct host_head *head)
{
    bool is_api = entry->kind == RECORD_API; /* All API records share a stream. */
    uint64_t key = (is_api ? 0 : type_key(head->level, head->type)) << 8 | entry->kind << 1 | entry->aging;
    struct route *cached = &streams->routes[(key * UINT64_C(0x9E3779B97F4A7C15)) >> (64 - ROUTE_CACHE_BITS)];
    if (cached->stream && cached->key == key)
        return cached->stream;

    char type[TYPE_NAME_LIMIT] = "data";
    char name[HOST_STREAM_NAME_SIZE];
    bool is_named = is_api || name_type(type, head);
    snprintf(name, sizeof name, "%s.%s.%s", entry->aging ? "aging" : "unaging",
             record_kind_names[entry->kind], type);
    struct slice_stream *stream = slice_set_stream(streams->slices, name);
    if (is_named)
        *cached = (struct route){key, stream};
    return stream;
}

static uint64_t time_of(const struct ring_entry *entry, const void *record)
{
    const struct api_record *call = record;
    if (entry->kind == RECORD_API)
        return call->end == API_EVENT_HALF ? call->begin : call->end;
    return entry->size >= sizeof(struct info_head) ? ((const struct info_head *)record)->time : 0;
}

void host_streams_add(void *context, const struct ring_entry *entry, const void *record)
{
    struct host_streams *streams = context;
    if (entry->kind == RECORD_EVENT)
        return;
    if (entry->kind == RECORD_MARK) {
        mark_stream_add(&streams->marks, entry, record);
        return;
    }
    struct slice_stream *stream = route(streams, entry, record);
    if (!stream) {
        ledger_drop(streams->ledger, record_kind_names[entry->kind], "out of memory", 1);
        return;
    }
    slice_append_dated(stream, record, entry->size, 1, time_of(entry, record));
}

static void write_definition(struct host_streams *streams, enum dictionary_id id,
                             const struct definition *definition)
{
    enum { KEY_ROOM = 32 };
    char *line = malloc(KEY_ROOM + definition->length + 1);
    if (!line) {
        ledger_drop(streams->ledger, dictionary_streams[id], "out of memory", 1);
        return;
    }
    uint64_t key = definition->key;
    char *at = line + (id == DICTIONARY_STRINGS
                           ? snprintf(line, KEY_ROOM, "%" PRIu64 ":", key)
                           : snprintf(line, KEY_ROOM, "%u_%u:", (uint32_t)(key >> 32), (uint32_t)key));
    for (const char *text = definition->text; *text; text++)
        *at++ = (char)(*text == '\n' || *text == '\r' ? ' ' : *text); /* The format has no escapes. */
    *at++ = '\n';
    slice_append(streams->dictionaries[id], line, (size_t)(at - line), 1);
    free(line);
}

void host_streams_flush(struct host_streams *streams)
{
    for (int id = 0; id < WRITTEN_DICTIONARIES; id++)
        for (const struct definition *next; (next = dictionary_next(id, streams->written[id]));) {
            write_definition(streams, id, next);
            streams->written[id] = next;
            streams->written_count[id]++;
        }
    slice_set_flush(streams->slices);
    for (int id = 0; id < WRITTEN_DICTIONARIES; id++)
        if (slice_stream_is_flushed(streams->dictionaries[id]))
            streams->flushed_count[id] = streams->written_count[id];
}

void host_streams_close(struct host_streams *streams)
{
    if (streams) {
        mark_stream_close(&streams->marks);
        slice_set_close(streams->slices);
    }
    free(streams);
}

static void save_position(void *context, const char *name, unsigned slice, size_t size)
{
    struct host_state *state = context;
    if (state->stream_count++ >= HOST_STREAM_LIMIT)
        return;
    struct host_position *position = &state->streams[state->stream_count - 1];
    memccpy(position->name, name, 0, sizeof position->name);
    position->slice = slice;
    position->size = size;
}

void host_streams_save(const struct host_streams *streams, struct host_state *state)
{
    state->pid = streams->marks.pid;
    state->stream_count = 0;
    slice_set_positions(streams->slices, save_position, state);
    memcpy(state->definitions, streams->flushed_count, sizeof state->definitions);
    ledger_copy_if_unsaved(streams->ledger, state->ledger, sizeof state->ledger);
    mark_stream_save(&streams->marks, &state->halves);
}

const struct host_position *host_state_find(const struct host_state *state, const char *name, size_t length)
{
    static const struct host_position not_begun;
    for (uint32_t i = 0; i < state->stream_count && i < HOST_STREAM_LIMIT; i++)
        if (length < HOST_STREAM_NAME_SIZE && strncmp(state->streams[i].name, name, length) == 0 &&
            !state->streams[i].name[length])
            return &state->streams[i];
    bool is_ours =
        strncmp(name, "aging.", strlen("aging.")) == 0 || strncmp(name, "unaging.", strlen("unaging.")) == 0;
    return is_ours && state->stream_count <= HOST_STREAM_LIMIT ? &not_begun : NULL;
}

struct host_streams *host_streams_resume(const char *directory, struct ledger *ledger,
                                         const struct host_state *state)
{
    struct host_streams *streams = host_streams_new(directory, ledger);
    if (!streams)
        return NULL;
    for (uint32_t i = 0; i < state->stream_count && i < HOST_STREAM_LIMIT; i++) {
        const struct host_position *position = &state->streams[i];
        bool is_name = memchr(position->name, 0, sizeof position->name) && !strchr(position->name, '/');
        struct slice_stream *stream = is_name ? slice_set_stream(streams->slices, position->name) : NULL;
        if (stream)
            slice_stream_start_at(stream, (unsigned)position->slice + (position->size != 0));
    }
    for (int id = 0; id < WRITTEN_DICTIONARIES; id++)
        for (uint64_t i = 0; i < state->definitions[id] && dictionary_next(id, streams->written[id]); i++)
            streams->written[id] = dictionary_next(id, streams->written[id]);
    streams->marks.pid = state->pid;
    mark_stream_resume(&streams->marks, &state->halves);
    return streams;
}

void host_streams_add_leftover(void *context, const struct ring_entry *entry, const void *record)
{
    struct host_streams *streams = context;
    if (entry->kind == RECORD_MARK)
        mark_stream_add_leftover(&streams->marks, entry, record);
    else if (entry->kind == RECORD_EVENT || (entry->size >= sizeof(struct host_head) && entry->aging <= 1))
        host_streams_add(streams, entry, record);
    else
        ledger_drop(streams->ledger, record_kind_names[entry->kind], "it could not be recovered", 1);
}
