/* Perfetto chains all slices that carry one flow id. A call that launches several tasks needs an arrow to
 * each, so every arrow gets an id of its own, on both of its slices. */
#include "base/sort.h"
#include "sinks/perfetto/plan.h"

static inline bool is_before(const struct flow_end *a, const struct flow_end *b)
{
    return a->family != b->family ? a->family < b->family : a->id < b->id;
}

typedef struct span *span_pointer;
DEFINE_SORT(sort_ends, struct flow_end, is_before(a, b))
DEFINE_SEARCH(ends_before, struct flow_end, const struct flow_end *, is_before(item, key))
DEFINE_SEARCH(begun_by, span_pointer, int64_t, (*item)->start <= key)

static void find_outer(struct place *thread)
{
    for (uint32_t i = 0; i < thread->spans.count; i++) {
        uint32_t outer = i - 1;
        while (outer != NONE && thread->spans.items[outer]->end <= thread->spans.items[i]->end)
            outer = thread->outer.items[outer];
        vec_push(&thread->outer, outer);
    }
}

/* The innermost slice at that time, or null. */
static const struct span *enclosing(struct place *thread, int64_t time)
{
    if (!thread->outer.count)
        find_outer(thread);
    uint32_t at = (uint32_t)begun_by(thread->spans.items, thread->spans.count, time) - 1;
    while (at != NONE && thread->spans.items[at]->end < time)
        at = thread->outer.items[at];
    return at == NONE ? NULL : thread->spans.items[at];
}

static void tie_loose_ends(struct plan *plan, struct chunk *chunk)
{
    vec_each (loose, &chunk->loose) {
        const struct span *span = enclosing(&plan->places.items[chunk->places[loose->thread]], loose->time);
        struct flow_end *end = &(loose->is_start ? &chunk->starts : &chunk->ends)->items[loose->index];
        if (span) {
            end->chunk = span->chunk;
            end->span = (uint32_t)(span - plan->chunks.items[span->chunk].spans.items);
        }
    }
}

/* Ends come mostly in the order of their starts, so the neighbours of the last one found are tried first. */
static const struct flow_end *start_of(const flow_ends *starts, const struct flow_end *end, size_t *last)
{
    enum { NEAR = 8 };
    size_t from = 0, count = starts->count;
    if (*last + NEAR < count && is_before(&starts->items[*last], end) &&
        !is_before(&starts->items[*last + NEAR], end)) {
        from = *last;
        count = NEAR;
    }
    *last = from + ends_before(starts->items + from, count, end);
    return *last < starts->count && !is_before(end, &starts->items[*last]) ? &starts->items[*last] : NULL;
}

static int64_t start_time(const struct plan *plan, const struct flow_end *end)
{
    return plan->chunks.items[end->chunk].spans.items[end->span].start;
}

static void add_link(struct plan *plan, const struct flow_end *end)
{
    vec_push(&plan->chunks.items[end->chunk].links, {end->span, (uint32_t)plan->counts.flows});
}

/* An arrow with one end only, as when the other is outside the selection, is left out. */
void join_flows(struct plan *plan)
{
    flow_ends starts = {0};
    vec_each (chunk, &plan->chunks) {
        tie_loose_ends(plan, chunk);
        vec_each (start, &chunk->starts)
            if (start->span != NONE)
                vec_push(&starts, {start->id, chunk->places[start->family], start->chunk, start->span});
        vec_free(&chunk->starts);
    }
    if (!starts.count)
        return;
    sort_ends(starts.items, starts.count, NULL);
    size_t last = 0;
    vec_each (chunk, &plan->chunks)
        vec_each (end, &chunk->ends) {
            end->family = chunk->places[end->family];
            const struct flow_end *start = end->span == NONE ? NULL : start_of(&starts, end, &last);
            if (!start)
                continue;
            plan->counts.flows++;
            plan->counts.backward += start_time(plan, end) < start_time(plan, start);
            add_link(plan, start);
            add_link(plan, end);
        }
    vec_free(&starts);
}
