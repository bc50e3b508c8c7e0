#include "analysis/calls.h"

#include "analysis/collective_groups.h"
#include "base/sort.h"

struct samples {
    VEC(int64_t) durations;
    double excess_ns; /* See struct site. */
    uint64_t calls;
};

struct collecting {
    struct intern keys;
    VEC(struct samples) all; /* By key. */
};

DEFINE_SORT(sort_groups, struct call_group, a->spread.total > b->spread.total)

static uint32_t group_for(struct collecting *c, name title, name kind)
{
    uint32_t at = intern(&c->keys, (name[]){title, kind}, 2 * sizeof(name));
    while (at >= c->all.count)
        vec_push(&c->all, {0});
    return at;
}

static call_groups finish(struct collecting *c)
{
    call_groups groups = {0};
    vec_each (list, &c->all) {
        const name *key = interned(&c->keys, list - c->all.items);
        struct spread spread = spread_of(list->durations.items, list->durations.count);
        spread.total += list->excess_ns * (double)spread.count / (double)MAX(list->calls, 1);
        if (spread.count)
            vec_push(&groups, {key[0], key[1], spread});
        vec_free(&list->durations);
    }
    vec_free(&c->all);
    intern_free(&c->keys);
    sort_groups(groups.items, groups.count, NULL);
    return groups;
}

call_groups group_api_calls(const struct profile *profile)
{
    struct collecting c = {0};
    uint32_t *group_of = zeroed(profile->sites.count + 1, sizeof *group_of);
    vec_each (site, &profile->sites) {
        uint32_t at = group_of[site - profile->sites.items] = group_for(&c, site->title, site->level_name);
        /* On these chips api_statistic adds up durations before it rounds them. */
        if (profile->chip && profile->chip->style == STYLE_OLDER)
            c.all.items[at].excess_ns += site->excess_ns;
        c.all.items[at].calls += site->calls;
    }
    vec_each (call, &profile->calls)
        if (!call->early && group_of[call->site] < c.all.count)
            vec_push(&c.all.items[group_of[call->site]].durations, call->end - call->start);
    free(group_of);
    return finish(&c);
}

call_groups group_communication(const struct profile *profile)
{
    collective_groups found = group_collectives(profile, COLLECTIVES_BY_TYPE);
    call_groups groups = {0};
    vec_each (group, &found)
        vec_push(&groups, {group->op->what.type, group->op->what.group.title, group->spread});
    vec_free(&found);
    return groups;
}
