#include "analysis/collective_groups.h"

#include "analysis/breakdown.h"
#include "base/sort.h"

DEFINE_SORT(sort_groups, struct collective_group, a->spread.total > b->spread.total)

struct grouping {
    enum collective_key by;
    struct intern keys;
    VEC(VEC(int64_t)) durations; /* By key, as the groups are. */
    collective_groups groups;
};

static void add_run(struct grouping *g, const struct device *device, const struct communication_op *op)
{
    bool by_size = g->by == COLLECTIVES_BY_SIZE;
    uint64_t key[] = {op->what.type, by_size ? op->shown_group : op->what.group.title, (uint64_t)device->id,
                      op->what.count, op->what.data_type};
    uint32_t id = intern(&g->keys, key, by_size ? sizeof key : 2 * sizeof *key);
    if (id >= g->durations.count) {
        vec_push(&g->durations, {0});
        vec_push(&g->groups, {.op = op, .device = device->id});
    }
    vec_push(&g->durations.items[id], op->time.end - op->time.start);
    if (by_size)
        g->groups.items[id].exposed_ns += breakdown_within(device, op->time).ns[OVERLAP_EXPOSED];
}

collective_groups group_collectives(const struct profile *profile, enum collective_key by)
{
    struct grouping g = {.by = by};
    vec_each (device, &profile->devices)
        if (device->communication)
            vec_each (op, &device->communication->ops)
                if (has_time(op) && in_window(device, op->time.start, op->time.end))
                    add_run(&g, device, op);
    vec_each (list, &g.durations) {
        g.groups.items[list - g.durations.items].spread = spread_of(list->items, list->count);
        vec_free(list);
    }
    vec_free(&g.durations);
    intern_free(&g.keys);
    sort_groups(g.groups.items, g.groups.count, NULL);
    return g.groups;
}
