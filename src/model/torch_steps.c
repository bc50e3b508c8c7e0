#include "model/torch_steps.h"

#include "base/sort.h"

#include <inttypes.h>

DEFINE_SEARCH(ops_before, struct torch_op, int64_t, item->start < key)

/* Keeps the items of `vec` for which `condition`, an expression in `item`, holds. */
#define KEEP(vec, condition) \
    do { \
        size_t kept = 0; \
        vec_each (item, vec) \
            if (condition) \
                (vec)->items[kept++] = *item; \
        (vec)->count = kept; \
    } while (0)

/* Operators are in order of start, so those that stay are neighbours. */
struct kept_ops {
    uint32_t from, to;
};

/* False, and NONE, for one that goes. */
static bool renumber(struct kept_ops ops, uint32_t *op)
{
    *op = *op >= ops.from && *op < ops.to ? *op - ops.from : NONE;
    return *op != NONE;
}

static bool holds(struct interval time, int64_t moment)
{
    return moment >= time.start && moment <= time.end;
}

static void narrow_frames(struct torch *torch, struct interval host)
{
    uint32_t *places = resize(NULL, torch->frames.count + 1, sizeof *places), kept = 0;
    vec_each (frame, &torch->frames) {
        bool stays = frame->start <= host.end && frame->end >= host.start;
        places[frame - torch->frames.items] = stays ? kept : NONE;
        frame->parent = frame->parent == NONE ? NONE : places[frame->parent];
        frame->inside = frame->inside == NONE ? NONE : places[frame->inside];
        if (stays)
            torch->frames.items[kept++] = *frame;
    }
    torch->frames.count = kept;
    free(places);
}

static void narrow_ops(struct torch *torch, size_t calls, struct interval host)
{
    struct kept_ops ops = {ops_before(torch->ops.items, torch->ops.count, host.start),
                           ops_before(torch->ops.items, torch->ops.count, MAX(host.end, host.start + 1))};
    torch->ops.count = ops.to - ops.from;
    memmove(torch->ops.items, torch->ops.items + ops.from, torch->ops.count * sizeof *torch->ops.items);
    vec_each (op, &torch->ops)
        renumber(ops, &op->parent);
    KEEP(&torch->enqueues, item->op == NONE ? holds(host, item->start) : renumber(ops, &item->op));
    KEEP(&torch->dequeues, item->op == NONE ? holds(host, item->start) : renumber(ops, &item->op));
    KEEP(&torch->gradients, renumber(ops, &item->forward) && renumber(ops, &item->backward));
    KEEP(&torch->steps, renumber(ops, &item->op));
    for (size_t i = 0; torch->owners && i < calls; i++)
        if (torch->owners[i] < TORCH_UNOWNED && !renumber(ops, &torch->owners[i]))
            torch->owners[i] = TORCH_UNOWNED + TORCH_OUTSIDE;
}

/* The sections of the overlap analysis stay as the whole capture has them, so that a step's times do not
 * depend on which others were chosen. */
static void narrow_devices(struct profile *profile, struct interval span)
{
    size_t count = profile->devices.count;
    struct interval *times = zeroed(count + 1, sizeof *times);
    intervals(*sections)[OVERLAP_KINDS] = zeroed(count + 1, sizeof *sections);
    for (size_t i = 0; i < count; i++) {
        times[i] = span;
        memcpy(sections[i], profile->devices.items[i].overlap, sizeof *sections);
        memset(profile->devices.items[i].overlap, 0, sizeof *sections);
    }
    narrow_to_times(profile, times);
    for (size_t i = 0; i < count; i++)
        for (size_t kind = 0; kind < OVERLAP_KINDS; kind++) {
            intervals *own = &profile->devices.items[i].overlap[kind];
            vec_free(own);
            *own = sections[i][kind];
            KEEP(own, item->start >= span.start && item->start < span.end);
        }
    free(sections);
    free(times);
}

static struct interval joined(struct interval a, struct interval b)
{
    return (struct interval){MIN(a.start, b.start), MAX(a.end, b.end)};
}

void narrow_torch_host(struct torch *torch, size_t calls, struct interval host)
{
    narrow_ops(torch, calls, host);
    narrow_frames(torch, host);
    KEEP(&torch->memory, holds(host, item->time));
    KEEP(&torch->collections, holds(host, item->start));
}

char *narrow_to_torch_steps(struct profile *profile, uint64_t first, uint64_t last)
{
    struct torch *torch = profile->torch;
    if (!torch->steps.count)
        return formatted(
            "it has no ProfilerStep marks. They need ProfilerActivity.CPU, a schedule and step()");
    struct interval host = {INT64_MAX, 0}, span = host;
    bool has_first = false, has_last = false;
    vec_each (step, &torch->steps) {
        uint64_t number = step->number;
        has_first |= number == first;
        has_last |= number == last;
        if (number < first || number > last)
            continue;
        host =
            joined(host, (struct interval){torch->ops.items[step->op].start, torch->ops.items[step->op].end});
        span = step->launches ? joined(span, step->span) : span;
    }
    if (!has_first || !has_last)
        return formatted("it has no step %" PRIu64 ". Its steps are %" PRId64 " to %" PRId64,
                         has_first ? last : first, torch->steps.items->number,
                         vec_last(&torch->steps)->number);
    narrow_devices(profile, span);
    narrow_torch_host(torch, profile->calls.count, host);
    return NULL;
}
