#include "analysis/advice/idle_time.h"

#include "format/host_records.h"

/* An idle device starts a task within this time of its launch. */
enum { PICKUP_NS = 50000 };

static bool was_queued(const struct device *device, const struct task *task, const struct work *work,
                       struct interval idle)
{
    if (task->launch == NONE || work->replayable) /* Its launch says nothing of this run. */
        return false;
    int64_t launched = device->launches.items[task->launch].time;
    return launched < idle.start && idle.end - launched > PICKUP_NS;
}

gap_list find_gaps(const struct profile *profile, const struct device *device, int64_t least_ns)
{
    gap_list gaps = {0};
    const intervals *talks = &device->overlap[OVERLAP_COMMUNICATION];
    size_t talk = 0, before_last_operator = 0;
    uint32_t operators = 0;
    int64_t busy_until = INT64_MIN;
    vec_each (task, &device->tasks) {
        const struct work *work = task_work(profile, device, task);
        if (!work->is_op && !work->is_copy && !work->transfer && task->launch != NONE)
            continue;
        for (; talk < talks->count && talks->items[talk].start <= task->start; talk++) {
            if (operators && talks->items[talk].start - busy_until >= least_ns)
                vec_push(&gaps, {{busy_until, talks->items[talk].start}, operators, false});
            busy_until = MAX(busy_until, talks->items[talk].end);
        }
        struct interval idle = {busy_until, task->start};
        if (operators && idle.end - idle.start >= least_ns)
            vec_push(&gaps, {idle, operators, was_queued(device, task, work, idle)});
        busy_until = MAX(busy_until, task->end);
        if (work->is_listed) {
            operators++;
            before_last_operator = gaps.count;
        }
    }
    gaps.count = before_last_operator;
    return gaps;
}

struct blaming {
    const struct profile *profile;
    indices open;    /* Calls that reach into the gap. */
    int64_t *filled; /* By title. Zero between gaps. */
};

static name fullest_call(struct blaming *b, struct interval gap)
{
    const struct profile *profile = b->profile;
    int64_t length = gap.end - gap.start, most = length / 3;
    name fullest = NAME_NA;
    vec_each (index, &b->open) {
        const struct call *call = &profile->calls.items[*index];
        const struct site *site = call_site(profile, call);
        /* A call that goes on well after the device has work again did not hold that work up. */
        if (call->end - gap.end > length / 4 || site->level == LEVEL_MODEL || site->level == LEVEL_TX)
            continue;
        b->filled[site->title] += MAX(MIN(call->end, gap.end) - MAX(call->start, gap.start), 0);
        if (b->filled[site->title] > most) {
            most = b->filled[site->title];
            fullest = site->title;
        }
    }
    size_t kept = 0;
    vec_each (index, &b->open) {
        const struct call *call = &profile->calls.items[*index];
        b->filled[call_site(profile, call)->title] = 0;
        if (call->end > gap.end)
            b->open.items[kept++] = *index;
    }
    b->open.count = kept;
    return fullest;
}

name *calls_behind(const struct profile *profile, const gap_list *gaps)
{
    name *titles = zeroed(gaps->count, sizeof *titles), last = 0;
    vec_each (site, &profile->sites)
        last = MAX(last, site->title);
    struct blaming b = {profile, .filled = zeroed((size_t)last + 1, sizeof *b.filled)};
    const struct call *calls = profile->calls.items;
    uint32_t next = 0;
    for (size_t i = 0; i < gaps->count; i++) {
        struct interval gap = gaps->items[i].time;
        for (; next < profile->calls.count && calls[next].start < gap.end; next++)
            if (calls[next].end > gap.start)
                vec_push(&b.open, next);
        titles[i] = fullest_call(&b, gap);
    }
    vec_free(&b.open);
    free(b.filled);
    return titles;
}
