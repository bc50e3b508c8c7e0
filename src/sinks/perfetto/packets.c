/* The second walk over a chunk's events. A chunk brings its own strings, defaults and clock, so that it needs
 * no other. Its events are written in order of time, each with the time since the one before. */
#include "base/sort.h"
#include "sinks/perfetto/plan.h"
#include "sinks/perfetto/wire.h"

enum { STATE_CLEARED = 1, REALTIME = 1, BOOTTIME = 6, OWN_CLOCK = 64, REMEMBERED = 512 };

enum { TYPE_BEGIN = 1, TYPE_END, TYPE_INSTANT, TYPE_COUNTER };
enum string_kind { CATEGORIES, NAMES, KEYS, VALUES, STRING_KINDS };

/* No number with its tag is longer. */
enum { FIELD_ROOM = 12 };

/* The iid that a name of the profile's got. */
struct remembered {
    name id;
    uint32_t iid;
};

/* A slice's begin or end, or a sample. */
struct edge {
    int64_t time;
    uint32_t span, type;
};

struct encoding {
    struct event event; /* First, so that encode_event() finds the rest. */
    const struct chunk *chunk;
    bytes *out, *events, text;
    indices event_ends; /* For each span, in `events`. */
    VEC(struct edge) edges;
    size_t link;
    uint32_t usual_track;
    VEC(uint64_t) flows;
    struct intern strings[STRING_KINDS];
    uint32_t last_name, last_keys[MAX_ARGS], last_values[MAX_ARGS];
    struct remembered remembered[REMEMBERED];
};

static bool is_edge_before(const struct edge *a, const struct edge *b, const struct span *spans)
{
    if (a->time != b->time)
        return a->time < b->time;
    if (a->type == TYPE_END || b->type == TYPE_END)
        return b->type != TYPE_END;
    return spans[a->span].end > spans[b->span].end;
}

DEFINE_SORT(sort_edges, struct edge, is_edge_before(a, b, context))
DEFINE_SORT(sort_links, struct link, a->span < b->span)

static uint32_t iid_of(struct encoding *encoding, enum string_kind kind, struct text text)
{
    struct intern *table = &encoding->strings[kind];
    uint32_t known = intern_count(table), iid = intern(table, text.data, text.size) + 1;
    if (iid <= known)
        return iid;
    Pf__InternedString string = PF__INTERNED_STRING__INIT;
    string.iid = iid;
    string.text = binary(text);
    Pf__InternedData data = PF__INTERNED_DATA__INIT;
    Pf__InternedString **fields[STRING_KINDS] = {&data.category, &data.name, &data.key, &data.value};
    *fields[kind] = &string;
    Pf__Packet packet = PF__PACKET__INIT;
    packet.interned_data = &data;
    append_packet(encoding->out, &packet);
    return iid;
}

/* For text that mostly equals the last event's. */
static inline uint32_t repeated_iid(struct encoding *encoding, enum string_kind kind, struct text text,
                                    uint32_t *last)
{
    if (*last) {
        struct text known = interned_text(&encoding->strings[kind], *last - 1);
        if (known.size == text.size && memcmp(known.data, text.data, text.size) == 0)
            return *last;
    }
    return *last = iid_of(encoding, kind, text);
}

static struct text shown(struct encoding *encoding, struct text prefix, const struct cell *cell)
{
    const struct profile *profile = encoding->chunk->range.profile;
    if (!prefix.size && cell->kind >= CELL_NAME)
        return cell_string(profile, cell);
    encoding->text.count = 0;
    vec_append(&encoding->text, prefix.data, prefix.size);
    append_cell(&encoding->text, profile, cell);
    return (struct text){encoding->text.items, encoding->text.count};
}

static inline uint32_t value_iid(struct encoding *encoding, const struct cell *cell, size_t arg)
{
    if (cell->kind != CELL_NAME)
        return repeated_iid(encoding, VALUES, shown(encoding, text_of(""), cell),
                            &encoding->last_values[arg]);
    struct remembered *slot = &encoding->remembered[(name)cell->integer % REMEMBERED];
    if (!slot->iid || slot->id != (name)cell->integer)
        *slot = (struct remembered){(name)cell->integer,
                                    iid_of(encoding, VALUES, shown(encoding, text_of(""), cell))};
    return slot->iid;
}

/* A time is text, since a double would drop its nanoseconds. */
static inline void annotate(Pf__Annotation *out, struct encoding *encoding, const struct event *event,
                            size_t arg)
{
    const struct cell *cell = &event->args[arg].value;
    *out = (Pf__Annotation)PF__ANNOTATION__INIT;
    out->key_iid = repeated_iid(encoding, KEYS, event->args[arg].key, &encoding->last_keys[arg]);
    if (cell->kind == CELL_INTEGER) {
        out->has_integer = true;
        out->integer = cell->integer;
    } else if (cell->kind == CELL_UNSIGNED) {
        out->has_unsigned_value = true;
        out->unsigned_value = cell->integer;
    } else if (cell->kind == CELL_REAL || cell->kind == CELL_DURATION) {
        out->has_real = true;
        out->real = cell_number(NULL, cell);
    } else {
        out->has_string_iid = true;
        out->string_iid = value_iid(encoding, cell, arg);
    }
}

static uint32_t next_span(const struct encoding *encoding)
{
    return (uint32_t)encoding->event_ends.count - 1;
}

/* Its event has just been appended to `events`. */
static void end_span(struct encoding *encoding, uint32_t type)
{
    uint32_t index = next_span(encoding);
    const struct span *span = &encoding->chunk->spans.items[index];
    vec_push(&encoding->event_ends, (uint32_t)encoding->events->count);
    vec_push(&encoding->edges, {span->start, index, type});
    if (type == TYPE_BEGIN)
        vec_push(&encoding->edges, {span->end, index, TYPE_END});
}

static void encode_slice(struct encoding *encoding, const struct event *event)
{
    const struct chunk *chunk = encoding->chunk;
    const struct span *span = &chunk->spans.items[next_span(encoding)];
    Pf__Slice slice = PF__SLICE__INIT;
    slice.type = span->end > span->start ? TYPE_BEGIN : TYPE_INSTANT;
    slice.has_track = span->track != encoding->usual_track;
    slice.track = span->track;
    slice.name_iid =
        repeated_iid(encoding, NAMES, shown(encoding, event->prefix, &event->name), &encoding->last_name);
    slice.has_category_iid = event->category.size > 0;
    if (slice.has_category_iid)
        slice.category_iid = iid_of(encoding, CATEGORIES, event->category);

    Pf__Annotation annotations[MAX_ARGS], *pointers[MAX_ARGS];
    for (size_t i = 0; i < event->arg_count; i++)
        annotate(pointers[i] = &annotations[i], encoding, event, i);
    slice.annotations = pointers;
    slice.n_annotations = event->arg_count;

    encoding->flows.count = 0;
    while (encoding->link < chunk->links.count &&
           chunk->links.items[encoding->link].span == next_span(encoding))
        vec_push(&encoding->flows, chunk->links.items[encoding->link++].flow);
    slice.flows = encoding->flows.items;
    slice.n_flows = encoding->flows.count;

    append_message(encoding->events, &slice.base, (4 + 3 * slice.n_annotations + slice.n_flows) * FIELD_ROOM);
    end_span(encoding, slice.type);
}

static void append_point(bytes *out, const struct encoding *encoding, uint32_t track, uint32_t type,
                         double value)
{
    Pf__Point point = PF__POINT__INIT;
    point.type = type;
    point.has_track = track != encoding->usual_track;
    point.track = track;
    point.has_value = type == TYPE_COUNTER;
    point.value = value;
    append_message(out, &point.base, (size_t)3 * FIELD_ROOM);
}

static void encode_event(struct event *event)
{
    struct encoding *encoding = (struct encoding *)event;
    if (event->phase == PHASE_SPAN)
        encode_slice(encoding, event);
    for (size_t i = 0; event->phase == PHASE_COUNTER && i < event->arg_count; i++) {
        double value = cell_number(encoding->chunk->range.profile, &event->args[i].value);
        if (isnan(value))
            continue;
        uint32_t track = encoding->chunk->spans.items[next_span(encoding)].track;
        append_point(encoding->events, encoding, track, TYPE_COUNTER, value);
        end_span(encoding, TYPE_COUNTER);
    }
}

/* All clocks read 0 at once, so a trace's times are those since 1970. */
static void begin_sequence(bytes *out, uint32_t usual_track)
{
    Pf__Clock boot = PF__CLOCK__INIT, real = boot, own = boot, *clocks[3] = {&boot, &real, &own};
    boot.id = BOOTTIME;
    real.id = REALTIME;
    own.id = OWN_CLOCK;
    own.is_incremental = true;
    Pf__ClockSnapshot snapshot = PF__CLOCK_SNAPSHOT__INIT;
    snapshot.clocks = clocks;
    snapshot.n_clocks = 3;
    Pf__EventDefaults event = PF__EVENT_DEFAULTS__INIT;
    event.track = usual_track;
    Pf__Defaults defaults = PF__DEFAULTS__INIT;
    defaults.clock = OWN_CLOCK;
    defaults.event = &event;
    Pf__Packet packet = PF__PACKET__INIT;
    packet.has_sequence_flags = true;
    packet.sequence_flags = STATE_CLEARED;
    packet.defaults = &defaults;
    packet.clock_snapshot = &snapshot;
    append_packet(out, &packet);
}

static void write_edges(struct encoding *encoding)
{
    Pf__EventPacket packet = PF__EVENT_PACKET__INIT;
    Pf__EventTrace trace = PF__EVENT_TRACE__INIT;
    trace.packet = &packet;
    packet.sequence = SEQUENCE;
    int64_t time = 0;
    bytes *end = &encoding->text; /* Packed anew only for another track. */
    uint32_t ended_track = NONE;
    vec_each (edge, &encoding->edges) {
        const uint32_t *bounds = &encoding->event_ends.items[edge->span];
        uint32_t track = encoding->chunk->spans.items[edge->span].track;
        if (edge->type == TYPE_END && track != ended_track) {
            end->count = 0;
            append_point(end, encoding, ended_track = track, TYPE_END, 0);
        }
        packet.event = binary(edge->type == TYPE_END ? (struct text){end->items, end->count}
                                                     : (struct text){encoding->events->items + bounds[0],
                                                                     bounds[1] - bounds[0]});
        packet.timestamp = edge->time - time;
        time = edge->time;
        append_message(encoding->out, &trace.base, (size_t)4 * FIELD_ROOM + packet.event.len);
    }
}

void encode_chunk(struct chunk *chunk, bytes *out, bytes *scratch)
{
    if (!chunk->spans.count)
        return;
    struct encoding encoding = {{.emit = encode_event},
                                chunk,
                                out,
                                scratch,
                                .usual_track = chunk->spans.items[chunk->spans.count / 2].track};
    scratch->count = 0;
    vec_reserve(&encoding.event_ends, chunk->spans.count + 1);
    vec_reserve(&encoding.edges, 2 * chunk->spans.count);
    vec_push(&encoding.event_ends, 0);
    sort_links(chunk->links.items, chunk->links.count, NULL);
    begin_sequence(out, encoding.usual_track);
    chunk->part->events(&chunk->range, &encoding.event);
    sort_edges(encoding.edges.items, encoding.edges.count, chunk->spans.items);
    write_edges(&encoding);

    for (size_t i = 0; i < STRING_KINDS; i++)
        intern_free(&encoding.strings[i]);
    vec_free(&encoding.text);
    vec_free(&encoding.flows);
    vec_free(&encoding.event_ends);
    vec_free(&encoding.edges);
}
