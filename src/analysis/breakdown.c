#include "analysis/breakdown.h"

#include "base/sort.h"

DEFINE_SEARCH(ended_by, struct interval, int64_t, item->end <= key)

static int64_t time_within(const intervals *list, struct interval span)
{
    int64_t sum = 0;
    for (size_t i = ended_by(list->items, list->count, span.start);
         i < list->count && list->items[i].start < span.end; i++)
        sum += MIN(list->items[i].end, span.end) - MAX(list->items[i].start, span.start);
    return sum;
}

struct breakdown breakdown_within(const struct device *device, struct interval span)
{
    if (span.start >= span.end)
        return (struct breakdown){0};
    struct breakdown sums = {.span = span, .total = span.end - span.start};
    for (size_t kind = 0; kind < OVERLAP_FREE; kind++)
        sums.ns[kind] = time_within(&device->overlap[kind], span);
    sums.ns[OVERLAP_FREE] = sums.total - sums.ns[OVERLAP_COMPUTING] - sums.ns[OVERLAP_EXPOSED];
    return sums;
}

/* From the first interval of the lanes before `end_kind` to the last. */
static struct breakdown breakdown_of_lanes(const struct device *device, size_t end_kind)
{
    struct interval span = {INT64_MAX, INT64_MIN};
    for (const intervals *list = device->overlap; list < device->overlap + end_kind; list++)
        if (list->count)
            span =
                (struct interval){MIN(span.start, list->items[0].start), MAX(span.end, vec_last(list)->end)};
    return breakdown_within(
        device, (struct interval){MAX(span.start, device->window.start), MIN(span.end, device->window.end)});
}

struct breakdown breakdown_of(const struct device *device)
{
    return breakdown_of_lanes(device, OVERLAP_KINDS);
}

struct breakdown breakdown_of_operators(const struct device *device)
{
    return breakdown_of_lanes(device, OVERLAP_FREE);
}
