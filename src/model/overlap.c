/* When a device computes, communicates, or does neither. */
#include "model/loading.h"

/* Intervals come in order of start. Those that touch become one. */
static void add_merged(intervals *list, int64_t start, int64_t end)
{
    if (list->count && start <= vec_last(list)->end)
        vec_last(list)->end = MAX(vec_last(list)->end, end);
    else if (start < end)
        vec_push(list, {start, end});
}

enum { COMPUTES = 1, BOUNDS_FREE_TIME = 2 };

static uint8_t role_of(const struct profile *profile, const struct work *work)
{
    static const char *const unbounding[] = {"KERNEL_AICORE",    "KERNEL_AIVEC",   "FFTS_PLUS",
                                             "KERNEL_MIX_AIC",   "KERNEL_MIX_AIV", "PROFILING_ENABLE",
                                             "PROFILING_DISABLE"};
    struct text op = name_text(profile, work->op_name);
    uint8_t role = work->is_op && !text_ends(op, "AicpuKernel") && !text_ends(op, "AivKernel") ? COMPUTES : 0;
    for (size_t i = 0; i < COUNT_OF(unbounding); i++)
        if (text_is(name_text(profile, work->runtime_type), unbounding[i]))
            return role;
    return role | BOUNDS_FREE_TIME;
}

void find_overlap(const struct profile *profile, struct device *device)
{
    uint8_t *roles = resize(NULL, profile->works.count, 1);
    for (size_t i = 0; i < profile->works.count; i++)
        roles[i] = role_of(profile, &profile->works.items[i]);
    intervals *computing = &device->overlap[OVERLAP_COMPUTING], *idle = &device->overlap[OVERLAP_FREE];
    struct interval bounds = {INT64_MAX, INT64_MIN};
    vec_reserve(computing, device->tasks.count);
    vec_each (task, &device->tasks) {
        uint8_t role = roles[task_work(profile, device, task) - profile->works.items];
        if (role & COMPUTES)
            add_merged(computing, task->start, task->end);
        if (role & BOUNDS_FREE_TIME)
            bounds = (struct interval){MIN(bounds.start, task->start), MAX(bounds.end, task->end)};
    }
    free(roles);
    vec_reserve(idle, computing->count + 1);
    vec_each (busy, computing) {
        if (bounds.start < busy->start)
            vec_push(idle, {bounds.start, busy->start});
        bounds.start = busy->end;
    }
    if (bounds.start < bounds.end)
        vec_push(idle, bounds);
}
