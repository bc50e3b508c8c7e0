#include "analysis/calls.h"

#include "base/sort.h"
#include "model/communication.h"

typedef VEC(int64_t) samples;

struct collecting {
    struct intern keys;
    VEC(samples) durations; /* By key. */
};

DEFINE_SORT(sort_groups, struct call_group, a->spread.total > b->spread.total)

static uint32_t group_for(struct collecting *c, name title, name kind)
{
    uint32_t at = intern(&c->keys, (name[]){title, kind}, 2 * sizeof(name));
    while (at >= c->durations.count)
        vec_push(&c->durations, {0});
    return at;
}

static call_groups finish(struct collecting *c)
{
    call_groups groups = {0};
    vec_each (list, &c->durations) {
        const name *key = interned(&c->keys, list - c->durations.items);
        if (list->count)
            vec_push(&groups, {key[0], key[1], spread_of(list->items, list->count)});
        vec_free(list);
    }
    vec_free(&c->durations);
    intern_free(&c->keys);
    sort_groups(groups.items, groups.count, NULL);
    return groups;
}

call_groups group_api_calls(const struct profile *profile)
{
    struct collecting c = {0};
    uint32_t *group_of = zeroed(profile->sites.count + 1, sizeof *group_of);
    vec_each (site, &profile->sites)
        group_of[site - profile->sites.items] = group_for(&c, site->title, site->level_name);
    vec_each (call, &profile->calls)
        if (!call->early && group_of[call->site] < c.durations.count)
            vec_push(&c.durations.items[group_of[call->site]], call->end - call->start);
    free(group_of);
    return finish(&c);
}

call_groups group_communication(const struct profile *profile)
{
    struct collecting c = {0};
    vec_each (device, &profile->devices)
        if (device->communication)
            vec_each (op, &device->communication->ops) {
                if (!has_time(op) || !in_window(device, op->time.start, op->time.end))
                    continue;
                uint32_t at = group_for(&c, op->what.type, op->what.group.title);
                vec_push(&c.durations.items[at], op->time.end - op->time.start);
            }
    return finish(&c);
}
