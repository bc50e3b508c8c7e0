#include "analysis/operators.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "model/totals.h"

#include <ctype.h>

/* A built-in kernel is named <type>_<32 or more hex digits>_<variant>. */
static struct text without_hash(struct text title)
{
    enum { HASH_DIGITS = 32 };
    for (size_t at = 1; at + HASH_DIGITS < title.size; at++) {
        size_t digits = 0;
        while (title.data[at] == '_' && digits < HASH_DIGITS &&
               isxdigit((unsigned char)title.data[at + 1 + digits]))
            digits++;
        if (digits == HASH_DIGITS)
            return (struct text){title.data, at};
    }
    return title;
}

struct text operator_type(const struct profile *profile, const struct work *work)
{
    if (work->op_type != NAME_NA && work->op_type != NAME_EMPTY)
        return name_text(profile, work->op_type);
    struct text title = name_text(profile, work->op_name), type = without_hash(title);
    if (type.size < title.size || !text_starts(title, "aclnn"))
        return type;
    /* <API>_<launcher>_<type> */
    const char *first = memchr(title.data, '_', title.size), *last = memrchr(title.data, '_', title.size);
    size_t rest = last ? (size_t)(title.data + title.size - last - 1) : 0;
    return first != last && rest && isupper((unsigned char)last[1]) ? (struct text){last + 1, rest} : title;
}

struct grouping {
    const struct profile *profile;
    enum operator_key key;
    struct intern titles, keys;
};

static uint32_t group_for(struct grouping *g, const struct work *work, struct text title)
{
    uint32_t key[4] = {intern(&g->titles, title.data, title.size), work->task_type};
    if (g->key == BY_NAME)
        key[2] = work->op_type;
    if (g->key == BY_SHAPE) {
        key[2] = work->tensors[TENSOR_INPUT].shapes;
        key[3] = work->tensors[TENSOR_INPUT].data_types;
    }
    return intern(&g->keys, key, sizeof key);
}

DEFINE_SORT(sort_groups, struct operator_group, a->spread.total > b->spread.total)

static void measure(void *context, size_t index, unsigned worker)
{
    (void)worker;
    struct operator_group *group = (struct operator_group *)context + index;
    group->spread = spread_of(group->durations, group->spread.count);
}

/* Makes the groups in order, each with its count and total. */
static void find_groups(struct operator_groups *groups, struct grouping *g, const struct durations *by_work)
{
    const struct profile *profile = g->profile;
    for (size_t i = 0; i < profile->works.count; i++) {
        const struct work *work = &profile->works.items[i];
        groups->group_of[i] = NONE;
        if (!by_work[i].count || !counts_as_operator(profile, work))
            continue;
        groups->total += by_work[i].total;
        if (is_bookkeeping(profile, work->task_type))
            continue;
        struct text title =
            g->key == BY_NAME ? name_text(profile, work->op_name) : operator_type(profile, work);
        uint32_t at = groups->group_of[i] = group_for(g, work, title);
        if (at >= groups->all.count)
            vec_push(&groups->all, {.work = work, .title = title});
        groups->all.items[at].spread.count += by_work[i].count;
        groups->all.items[at].spread.total += by_work[i].total;
    }
    sort_groups(groups->all.items, groups->all.count, NULL);
    uint32_t *moved_to = resize(NULL, groups->all.count + 1, sizeof *moved_to);
    vec_each (group, &groups->all)
        moved_to[groups->group_of[group->work - profile->works.items]] = group - groups->all.items;
    for (size_t i = 0; i < profile->works.count; i++)
        if (groups->group_of[i] != NONE)
            groups->group_of[i] = moved_to[groups->group_of[i]];
    free(moved_to);
}

struct operator_groups group_operators(const struct profile *profile, const struct device *only,
                                       enum operator_key key)
{
    struct operator_groups groups = {.group_of = zeroed(profile->works.count + 1, sizeof(uint32_t))};
    struct grouping g = {.profile = profile, .key = key};
    struct durations *by_work = total_works(profile, only);
    find_groups(&groups, &g, by_work);
    free(by_work);
    intern_free(&g.titles);
    intern_free(&g.keys);

    size_t runs = 0;
    vec_each (group, &groups.all)
        runs += group->spread.count;
    int64_t *next = groups.durations = resize(NULL, runs + 1, sizeof *next);
    vec_each (group, &groups.all) {
        group->durations = next;
        next += group->spread.count;
        group->spread.count = 0;
    }
    vec_each (device, &profile->devices)
        if (!only || device == only)
            vec_each (task, &device->tasks) {
                uint32_t at = groups.group_of[task_work(profile, device, task) - profile->works.items];
                if (at < groups.all.count)
                    groups.all.items[at].durations[groups.all.items[at].spread.count++] =
                        task->end - task->start;
            }
    (runs > WORTH_THREADS ? parallel_for : serial_for)(groups.all.count, measure, groups.all.items);
    return groups;
}

void operator_groups_free(struct operator_groups *groups)
{
    vec_free(&groups->all);
    free(groups->group_of);
    free(groups->durations);
    *groups = (struct operator_groups){0};
}
