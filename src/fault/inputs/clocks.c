/* Hosts' clocks and time zones differ. Two things happen on all hosts at nearly one moment, and show by how
 * much: a communicator comes up, and the ranks that wait for a dead one start waiting. */
#include "base/sort.h"
#include "fault/inputs/internal.h"

uint32_t clock_named(struct clocks *clocks, const char *host, uint32_t place)
{
    uint32_t id = host ? intern_string(&clocks->names, host) : intern_format(&clocks->names, "/%u", place);
    if (id == clocks->list.count)
        vec_push(&clocks->list, {.start.joined = UNSAID, .first_timeout = UNSAID});
    return id;
}

void note_start(struct clock *clock, const struct membership *membership)
{
    const struct membership *known = &clock->start;
    if (membership->joined != UNSAID &&
        (membership->ranks != known->ranks ? membership->ranks > known->ranks
                                           : membership->joined > known->joined))
        clock->start = *membership;
}

struct mark {
    struct clock *clock;
    int64_t time;
};

typedef VEC(struct mark) marks;

DEFINE_SORT(sort_marks, struct mark, a->time < b->time)

/* Hosts with one rank in common ran different jobs. */
static marks starts_of(struct clocks *clocks)
{
    marks found = {0};
    const struct membership *largest = NULL;
    vec_each (clock, &clocks->list)
        if (!largest || clock->start.ranks > largest->ranks)
            largest = &clock->start;
    vec_each (clock, &clocks->list) {
        const struct membership *start = &clock->start;
        if (largest && start->joined != UNSAID && start->ranks == largest->ranks &&
            same_text(start->communicator, largest->communicator) &&
            (start == largest || start->rank != largest->rank))
            vec_push(&found, {clock, start->joined});
    }
    return found;
}

static marks timeouts_of(struct clocks *clocks, const sightings *all)
{
    vec_each (s, all) {
        const struct fault *fault = &s->fault;
        if (fault->class != FAULT_HCCL || fault->is_stale || !fault->time || !fault->host)
            continue;
        int64_t began = fault->microseconds - MIN(MAX(fault->waited_s, 0), INT32_MAX) * SECOND;
        int64_t *first = &clocks->list.items[s->clock].first_timeout;
        *first = *first == UNSAID ? began : MIN(*first, began);
    }
    marks found = {0};
    vec_each (clock, &clocks->list)
        if (clock->first_timeout != UNSAID)
            vec_push(&found, {clock, clock->first_timeout});
    return found;
}

/* The median host sets the time. A difference within `blur`, the spread of the event itself, is taken for
 * none: most clusters keep their clocks closer than that. */
static void align(marks *found, int64_t blur, const char *event, struct findings *findings)
{
    sort_marks(found->items, found->count, NULL);
    int64_t median = found->items[found->count / 2].time, least = 0, most = 0;
    vec_each (mark, found) {
        int64_t ahead = mark->time - median;
        if (llabs(ahead) > MOST_SKEW)
            continue;
        mark->clock->is_aligned = true;
        mark->clock->ahead = llabs(ahead) > blur ? ahead : 0;
        least = MIN(least, mark->clock->ahead);
        most = MAX(most, mark->clock->ahead);
    }
    if (most > least)
        add_note(findings,
                 "The hosts' clocks differ by up to %.0f s, judging by when %s. The order allows for that; "
                 "times are as logged.",
                 (double)(most - least) / (double)SECOND, event);
}

void align_clocks(struct clocks *clocks, const sightings *all, struct findings *findings)
{
    marks starts = starts_of(clocks), timeouts = timeouts_of(clocks, all);
    if (starts.count > 1)
        align(&starts, 2 * SECOND, "their ranks joined the communicator", findings);
    else if (timeouts.count > 1)
        align(&timeouts, 10 * SECOND, "their ranks began to wait", findings);
    vec_free(&starts);
    vec_free(&timeouts);
}
