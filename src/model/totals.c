#include "model/totals.h"

#include "base/sort.h"
#include "base/tuples.h"

DEFINE_SORT(sort_totals, struct op_total, a->durations.total > b->durations.total)

bool counts_as_operator(const struct profile *profile, const struct work *work)
{
    struct text core = name_text(profile, work->task_type);
    return work->is_op && !text_is(core, "COMMUNICATION") && !text_is(core, "HCCL_AI_CPU");
}

bool is_bookkeeping(const struct profile *profile, name task_type)
{
    struct text core = name_text(profile, task_type);
    return text_is(core, "WRITE_BACK") || text_is(core, "INVALID");
}

struct durations *total_works(const struct profile *profile, const struct device *only)
{
    struct durations *by_work = zeroed(profile->works.count, sizeof *by_work);
    vec_each (device, &profile->devices)
        if (!only || device == only)
            vec_each (task, &device->tasks)
                durations_add(&by_work[task_work(profile, device, task) - profile->works.items],
                              one_duration(task->end - task->start));
    return by_work;
}

op_totals total_ops(const struct profile *profile, const struct device *only, op_key_fn *key_of)
{
    struct durations *by_work = total_works(profile, only);
    op_totals totals = {0};
    struct tuples keys = {0};
    for (size_t i = 0; i < profile->works.count; i++) {
        struct op_total total = {0};
        if (!by_work[i].count || !key_of(profile, &profile->works.items[i], total.key))
            continue;
        uint32_t at = tuple_number(&keys, (struct tuple){total.key[0], {total.key[1], total.key[2]}});
        if (at >= totals.count)
            vec_push(&totals, total);
        durations_add(&totals.items[at].durations, by_work[i]);
    }
    tuples_free(&keys);
    free(by_work);
    sort_totals(totals.items, totals.count, NULL);
    return totals;
}
