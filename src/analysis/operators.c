#include "analysis/operators.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "base/tuples.h"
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

static bool has_type(const struct work *work)
{
    return work->op_type != NAME_NA && work->op_type != NAME_EMPTY;
}

struct text operator_type(const struct profile *profile, const struct work *work)
{
    if (has_type(work))
        return name_text(profile, work->op_type);
    struct text title = name_text(profile, work->op_name), type = without_hash(title);
    if (type.size < title.size || !text_starts(title, "aclnn"))
        return type;
    /* <API>_<launcher>_<type> */
    const char *first = memchr(title.data, '_', title.size), *last = memrchr(title.data, '_', title.size);
    size_t rest = last ? (size_t)(title.data + title.size - last - 1) : 0;
    return first != last && rest && isupper((unsigned char)last[1]) ? (struct text){last + 1, rest} : title;
}

/* A group in the making, small enough to sort quickly. */
struct sum {
    double total;
    uint64_t count;
    uint32_t work;
};

struct grouping {
    const struct profile *profile;
    enum operator_key key;
    struct intern parts; /* Titles that are only a part of a name. */
    struct tuples keys;
    VEC(struct sum) sums; /* For each key. */
};

static struct text title_of(const struct grouping *g, const struct work *work)
{
    return g->key == BY_NAME ? name_text(g->profile, work->op_name) : operator_type(g->profile, work);
}

/* Its name if the profile has that text, else a number above all names. */
static uint32_t title_id(struct grouping *g, const struct work *work)
{
    if (g->key == BY_NAME)
        return work->op_name;
    if (has_type(work))
        return work->op_type;
    struct text title = title_of(g, work);
    uint32_t id = intern_find(&g->profile->strings, title.data, title.size);
    return id != NONE ? id : intern_count(&g->profile->strings) + intern(&g->parts, title.data, title.size);
}

static uint32_t group_for(struct grouping *g, const struct work *work)
{
    struct tuple key = {title_id(g, work), {work->task_type}};
    if (g->key == BY_NAME)
        key.rest[1] = work->op_type;
    if (g->key == BY_SHAPE) {
        key.rest[1] = work->tensors[TENSOR_INPUT].shapes;
        key.rest[2] = work->tensors[TENSOR_INPUT].data_types;
    }
    return tuple_number(&g->keys, key);
}

DEFINE_SORT(sort_sums, struct sum, a->total > b->total)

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
        uint32_t at = groups->group_of[i] = group_for(g, work);
        if (at >= g->sums.count)
            vec_push(&g->sums, {.work = (uint32_t)i});
        g->sums.items[at].count += by_work[i].count;
        g->sums.items[at].total += by_work[i].total;
    }
    sort_sums(g->sums.items, g->sums.count, NULL);
    uint32_t *moved_to = resize(NULL, g->sums.count + 1, sizeof *moved_to);
    vec_reserve(&groups->all, g->sums.count);
    vec_each (sum, &g->sums) {
        const struct work *work = &profile->works.items[sum->work];
        moved_to[groups->group_of[sum->work]] = (uint32_t)groups->all.count;
        vec_push(&groups->all,
                 {work, title_of(g, work), .spread = {.count = sum->count, .total = sum->total}});
    }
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
    intern_free(&g.parts);
    tuples_free(&g.keys);
    vec_free(&g.sums);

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
