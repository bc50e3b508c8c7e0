#include "analysis/collective_groups.h"

#include "analysis/breakdown.h"
#include "base/sort.h"

DEFINE_SORT(sort_groups, struct collective_group, a->spread.total > b->spread.total)

static void group_device(collective_groups *groups, const struct device *device)
{
    struct intern keys = {0};
    VEC(VEC(int64_t)) durations = {0};
    size_t first = groups->count;
    vec_each (op, &device->communication->ops) {
        if (!has_time(op) || !in_window(device, op->time.start, op->time.end))
            continue;
        uint64_t key[] = {op->what.type, op->shown_group, op->what.count, op->what.data_type};
        uint32_t id = intern(&keys, key, sizeof key);
        if (id >= durations.count) {
            vec_push(&durations, {0});
            vec_push(groups, {.op = op, .device = device->id});
        }
        vec_push(&durations.items[id], op->time.end - op->time.start);
        groups->items[first + id].exposed_ns += breakdown_within(device, op->time).ns[OVERLAP_EXPOSED];
    }
    vec_each (list, &durations) {
        groups->items[first++].spread = spread_of(list->items, list->count);
        vec_free(list);
    }
    vec_free(&durations);
    intern_free(&keys);
}

collective_groups group_collectives(const struct profile *profile)
{
    collective_groups groups = {0};
    vec_each (device, &profile->devices)
        group_device(&groups, device);
    sort_groups(groups.items, groups.count, NULL);
    return groups;
}
