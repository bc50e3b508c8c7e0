/* Finds the call that a host record was made in. */
#include "base/sort.h"
#include "model/loading.h"

static enum span_level span_level(uint32_t level)
{
    switch (level) {
    case LEVEL_ACL:
        return SPAN_ACL;
    case LEVEL_MODEL:
        return SPAN_MODEL;
    case LEVEL_NODE:
        return SPAN_NODE;
    case LEVEL_COMMUNICATION:
        return SPAN_COMMUNICATION;
    default:
        return SPAN_LEVELS;
    }
}

struct thread_spans *spans_of(struct host_loading *host, uint32_t thread)
{
    if (!host->threads.count || thread != host->last_thread_id) {
        host->last_thread_id = thread;
        host->last_thread = intern(&host->thread_ids, &thread, sizeof thread);
        if (host->last_thread == host->threads.count)
            vec_push(&host->threads, {0});
    }
    return &host->threads.items[host->last_thread];
}

/* From `place` outwards, the first span that is still open at `time`. */
static uint32_t still_open(const struct call *calls, const struct span_list *list, uint32_t place,
                           int64_t time)
{
    while (place != NONE && calls[list->calls.items[place]].end < time)
        place = list->parents.count ? list->parents.items[place] : NONE;
    return place;
}

void index_spans(struct host_loading *host)
{
    const struct profile *profile = host->profile;
    vec_each (call, &profile->calls) {
        const struct site *site = call_site(profile, call);
        enum span_level level = span_level(site->level);
        if (level == SPAN_LEVELS || call->start == call->end)
            continue;
        struct span_list *list = &spans_of(host, site->thread)->levels[level];
        uint32_t outer = still_open(profile->calls.items, list, list->calls.count - 1, call->start + 1);
        if (level == SPAN_NODE) {
            vec_push(&list->parents, outer);
            vec_push(&list->descriptions, NONE);
        } else if (outer != NONE) {
            continue;
        }
        vec_push(&list->calls, call - profile->calls.items);
    }
}

struct moment {
    const struct call *calls;
    int64_t time;
};

DEFINE_SEARCH(started_before, uint32_t, struct moment, key.calls[*item].start < key.time)

uint32_t span_at(const struct host_loading *host, struct span_list *list, int64_t time)
{
    enum { NEAR = 8 };
    if (!list->calls.count)
        return NONE;
    struct moment moment = {host->profile->calls.items, time};
    const uint32_t *spans = list->calls.items;
    /* Records come nearly in order, so the answer is mostly just behind the last. */
    size_t from = list->hint, count = MIN(NEAR, list->calls.count - from);
    size_t found = from + started_before(spans + from, count, moment);
    if (found == from + NEAR || (from && moment.calls[spans[from - 1]].start >= time))
        found = started_before(spans, list->calls.count, moment);
    list->hint = found;
    return still_open(moment.calls, list, found - 1, time);
}

void free_spans(struct host_loading *host)
{
    vec_each (thread, &host->threads)
        for (struct span_list *list = thread->levels; list < thread->levels + SPAN_LEVELS; list++) {
            vec_free(&list->calls);
            vec_free(&list->parents);
            vec_free(&list->descriptions);
        }
    vec_free(&host->threads);
    intern_free(&host->thread_ids);
}
