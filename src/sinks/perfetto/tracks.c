/* A lane is a process. Its threads and counters are tracks of that process. */
#include "base/sort.h"
#include "sinks/perfetto/plan.h"
#include "sinks/perfetto/wire.h"

enum { ORDERING_EXPLICIT = 3 };

static uint32_t add_place(struct plan *plan, struct text key)
{
    uint32_t id = intern(&plan->keys, key.data, key.size);
    if (id == plan->places.count) {
        struct place place = {.order = INT64_MAX};
        memcpy(&place.key, key.data, sizeof place.key);
        vec_push(&plan->places, place);
    }
    return id;
}

static void gather_chunk(struct plan *plan, struct chunk *chunk)
{
    chunk->places = zeroed(intern_count(&chunk->keys) + 1, sizeof *chunk->places);
    for (uint32_t i = 0; i < intern_count(&chunk->keys); i++)
        chunk->places[i] = add_place(plan, interned_text(&chunk->keys, i));
    intern_free(&chunk->keys);
    vec_each (naming, &chunk->namings) {
        struct place *place = &plan->places.items[chunk->places[naming->place]];
        if (naming->kind == NAMING_ORDER)
            place->order = naming->order;
        else
            *(naming->kind == NAMING_NAME ? &place->name : &place->label) = naming->text;
    }
    vec_each (span, &chunk->spans) {
        struct place *place = &plan->places.items[chunk->places[span->place]];
        place->layers = 1;
        span->layer = 0;
        vec_push(&place->spans, span);
    }
    plan->counts.samples += chunk->samples;
    plan->counts.slices += chunk->spans.count - chunk->samples;
    plan->counts.mended += chunk->mended;
}

void gather_places(struct plan *plan)
{
    vec_each (chunk, &plan->chunks)
        gather_chunk(plan, chunk);
    for (size_t i = 0; i < plan->places.count; i++) {
        struct place_key key = plan->places.items[i].key,
                         of_process = {0, key.pid, key.source, PLACE_PROCESS};
        if (!plan->places.items[i].spans.count)
            continue;
        uint32_t process = add_place(plan, (struct text){(const char *)&of_process, sizeof of_process});
        plan->places.items[i].process = process;
        plan->places.items[process].layers = 1;
    }
}

static bool is_shown_before(const struct place *a, const struct place *b)
{
    if (a->key.kind != b->key.kind)
        return a->key.kind < b->key.kind;
    if (a->key.source != b->key.source)
        return a->key.source < b->key.source;
    if (a->order != b->order)
        return a->order < b->order;
    return a->key.pid != b->key.pid ? a->key.pid < b->key.pid : a->key.tid < b->key.tid;
}

typedef struct place *place_pointer;
DEFINE_SORT(sort_places, place_pointer, is_shown_before(*a, *b))

/* A uuid is also a process's pid and a track's rank, which the viewer sorts by. */
void number_tracks(struct plan *plan)
{
    VEC(struct place *) shown = {0};
    vec_each (place, &plan->places)
        if (place->layers)
            vec_push(&shown, place);
    sort_places(shown.items, shown.count, NULL);
    uint32_t next = 1;
    vec_each (each, &shown) {
        struct place *place = *each;
        place->track = next;
        vec_each (span, &place->spans)
            (*span)->track = next + (*span)->layer;
        next += place->layers;
        if (place->key.kind != PLACE_PROCESS)
            plan->counts.tracks += place->layers;
    }
    vec_free(&shown);
}

static void append_track(bytes *out, Pf__Track *track)
{
    Pf__Packet packet = PF__PACKET__INIT;
    packet.track = track;
    append_packet(out, &packet);
}

static void describe_process(const struct plan *plan, const struct place *place, bytes *out)
{
    const char *own = place->label, *shared = plan->sources[place->key.source].label;
    char *plain = place->name ? formatted("%s", place->name) : formatted("Process %u", place->key.pid);
    char *title = own || shared ? formatted("%s (%s%s%s)", plain, own ? own : "", own && shared ? ", " : "",
                                            shared ? shared : "")
                                : formatted("%s", plain);
    Pf__Process process = PF__PROCESS__INIT;
    process.pid = (int32_t)place->track;
    process.name = title;
    Pf__Track track = PF__TRACK__INIT;
    track.uuid = place->track;
    track.process = &process;
    track.has_child_ordering = true;
    track.child_ordering = ORDERING_EXPLICIT;
    append_track(out, &track);
    free(title);
    free(plain);
}

/* A thread's layers share its name, so the viewer shows them together. */
static void describe_child(const struct plan *plan, const struct place *place, bytes *out)
{
    bool is_counter = place->key.kind == PLACE_COUNTER;
    char *numbered = formatted("Thread %lld", (long long)place->key.tid);
    struct text title = is_counter ? key_text(&plan->keys, (uint32_t)(place - plan->places.items))
                                   : text_of(place->name ? place->name : numbered);
    Pf__Counter counter = PF__COUNTER__INIT;
    Pf__Track track = PF__TRACK__INIT;
    track.has_name = track.has_parent = track.has_rank = true;
    track.name = binary(title);
    track.parent = plan->places.items[place->process].track;
    track.counter = is_counter ? &counter : NULL;
    for (track.uuid = place->track; track.uuid < place->track + place->layers; track.uuid++) {
        track.rank = (int32_t)track.uuid;
        append_track(out, &track);
    }
    free(numbered);
}

void describe_tracks(const struct plan *plan, bytes *out)
{
    vec_each (place, &plan->places)
        if (place->layers && place->key.kind == PLACE_PROCESS)
            describe_process(plan, place, out);
    vec_each (place, &plan->places)
        if (place->spans.count)
            describe_child(plan, place, out);
}
