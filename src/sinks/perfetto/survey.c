/* The first walk over a chunk's events. */
#include "sinks/perfetto/plan.h"

struct survey {
    struct event event; /* First, so that note_event() finds the rest. */
    struct plan *plan;
    struct chunk *chunk;
    bytes key;
    struct place_key thread_key; /* Neighbouring events mostly share these two places. */
    uint32_t thread, family;
};

static void begin_key(struct survey *survey, enum place_kind kind, uint32_t pid, int64_t tid)
{
    struct place_key key = {tid, pid, survey->chunk->source, kind};
    survey->key.count = 0;
    vec_append(&survey->key, &key, sizeof key);
}

static void add_title(struct survey *survey, const struct event *event)
{
    vec_append(&survey->key, event->prefix.data, event->prefix.size);
    append_cell(&survey->key, survey->chunk->range.profile, &event->name);
}

static uint32_t end_key(struct survey *survey)
{
    return intern(&survey->chunk->keys, survey->key.items, survey->key.count);
}

static uint32_t thread_of(struct survey *survey, const struct event *event)
{
    if (survey->thread == NONE || survey->thread_key.pid != event->pid ||
        survey->thread_key.tid != event->tid) {
        survey->thread_key = (struct place_key){.tid = event->tid, .pid = event->pid};
        begin_key(survey, PLACE_THREAD, event->pid, event->tid);
        survey->thread = end_key(survey);
    }
    return survey->thread;
}

static void note_span(struct survey *survey, uint32_t place, int64_t start, int64_t end)
{
    struct chunk *chunk = survey->chunk;
    chunk->mended += start < 0 || end < start;
    start = MAX(start, 0);
    vec_push(&chunk->spans,
             {start, MAX(start, end), (uint32_t)(chunk - survey->plan->chunks.items), .place = place});
}

/* Each argument is a counter, named as Perfetto names it when it reads JSON. */
static void note_counters(struct survey *survey, const struct event *event)
{
    for (size_t i = 0; i < event->arg_count; i++) {
        if (isnan(cell_number(survey->chunk->range.profile, &event->args[i].value)))
            continue;
        begin_key(survey, PLACE_COUNTER, event->pid, 0);
        add_title(survey, event);
        vec_push(&survey->key, ' ');
        vec_append(&survey->key, event->args[i].key.data, event->args[i].key.size);
        note_span(survey, end_key(survey), event->start, event->start);
        survey->chunk->samples++;
    }
}

static uint32_t family_of(struct survey *survey, const struct event *event)
{
    if (survey->family != NONE) {
        struct text last = key_text(&survey->chunk->keys, survey->family);
        if (last.size == event->category.size && memcmp(last.data, event->category.data, last.size) == 0)
            return survey->family;
    }
    begin_key(survey, PLACE_FLOWS, 0, 0);
    vec_append(&survey->key, event->category.data, event->category.size);
    return survey->family = end_key(survey);
}

/* The two ends of a chain's arrow have no id, but the same thread and name. */
static uint32_t chain_of(struct survey *survey, const struct event *event)
{
    begin_key(survey, PLACE_FLOWS, event->pid, event->tid);
    add_title(survey, event);
    return end_key(survey);
}

static void note_flow(struct survey *survey, const struct event *event)
{
    struct chunk *chunk = survey->chunk;
    bool is_start = event->phase == PHASE_FLOW_START;
    bool is_chain = event->phase == PHASE_CHAIN_STEP || (is_start && event->arg_count);
    flow_ends *list = is_start ? &chunk->starts : &chunk->ends;
    uint32_t thread = thread_of(survey, event), span = (uint32_t)chunk->spans.count - 1;
    if (span == NONE || chunk->spans.items[span].place != thread ||
        chunk->spans.items[span].start != event->start) {
        span = NONE;
        vec_push(&chunk->loose, {event->start, thread, (uint32_t)list->count, is_start});
    }
    vec_push(list, {is_chain ? 0 : event->flow, is_chain ? chain_of(survey, event) : family_of(survey, event),
                    (uint32_t)(chunk - survey->plan->chunks.items), span});
}

static void note_metadata(struct survey *survey, const struct event *event)
{
    const struct profile *profile = survey->chunk->range.profile;
    struct text what = cell_string(profile, &event->name);
    bool is_process = text_starts(what, "process_");
    begin_key(survey, is_process ? PLACE_PROCESS : PLACE_THREAD, event->pid, is_process ? 0 : event->tid);
    struct naming naming = {end_key(survey), .kind = NAMING_ORDER};
    if (text_ends(what, "_sort_index")) {
        naming.order = event->args[0].value.integer;
    } else {
        naming.kind = text_ends(what, "_labels") ? NAMING_LABEL : NAMING_NAME;
        survey->key.count = 0;
        append_cell(&survey->key, profile, &event->args[0].value);
        vec_push(&survey->key, '\0');
        naming.text = arena_copy(&survey->plan->arena, survey->key.items, survey->key.count);
    }
    vec_push(&survey->chunk->namings, naming);
}

static void note_event(struct event *event)
{
    struct survey *survey = (struct survey *)event;
    if (event->phase == PHASE_SPAN)
        note_span(survey, thread_of(survey, event), event->start, event->start + event->duration);
    else if (event->phase == PHASE_COUNTER)
        note_counters(survey, event);
    else if (event->phase == PHASE_METADATA)
        note_metadata(survey, event);
    else
        note_flow(survey, event);
}

void survey_chunk(struct plan *plan, struct chunk *chunk)
{
    struct survey survey = {{.emit = note_event}, plan, chunk, .thread = NONE, .family = NONE};
    vec_reserve(&chunk->spans, chunk->range.to - chunk->range.from);
    chunk->part->events(&chunk->range, &survey.event);
    vec_free(&survey.key);
}
