/* When a device computes, communicates, or does neither. */
#include "base/parallel.h"
#include "model/communication_loading.h"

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
    bool communicates = schedules_communication(profile, work, NONE) ||
                        text_ends(name_text(profile, work->op_name), "AivKernel");
    uint8_t role = work->is_op && !communicates ? COMPUTES : 0;
    for (size_t i = 0; i < COUNT_OF(unbounding); i++)
        if (text_is(name_text(profile, work->runtime_type), unbounding[i]))
            return role;
    return role | BOUNDS_FREE_TIME;
}

/* Appends the parts of `whole` that `holes` leave. */
static void subtract(const intervals *whole, const intervals *holes, intervals *rest)
{
    size_t next = 0;
    vec_each (part, whole) {
        int64_t from = part->start;
        for (; next < holes->count && holes->items[next].start < part->end; next++) {
            if (from < holes->items[next].start)
                vec_push(rest, {from, holes->items[next].start});
            from = MAX(from, holes->items[next].end);
            if (from > part->end)
                break;
        }
        if (from < part->end)
            vec_push(rest, {from, part->end});
    }
}

static void widen(struct interval *bounds, const intervals *by)
{
    if (by->count)
        *bounds =
            (struct interval){MIN(bounds->start, by->items[0].start), MAX(bounds->end, vec_last(by)->end)};
}

struct overlapping {
    const struct profile *profile;
    uint8_t *roles; /* By work. */
};

static void find_overlap(void *context, size_t index, unsigned worker)
{
    (void)worker;
    const struct overlapping *o = context;
    const struct profile *profile = o->profile;
    struct device *device = &profile->devices.items[index];
    intervals *computing = &device->overlap[OVERLAP_COMPUTING],
              *communicating = &device->overlap[OVERLAP_COMMUNICATION];
    bool has_kernel_streams = profile->communication->group_streams.count;
    struct interval bounds = {INT64_MAX, INT64_MIN};
    vec_reserve(computing, device->tasks.count);
    vec_each (task, &device->tasks) {
        const struct work *work = task_work(profile, device, task);
        uint8_t role = o->roles[work - profile->works.items];
        if (role & COMPUTES && !(has_kernel_streams && schedules_communication(profile, work, task->stream)))
            add_merged(computing, task->start, task->end);
        if (role & BOUNDS_FREE_TIME)
            bounds = (struct interval){MIN(bounds.start, task->start), MAX(bounds.end, task->end)};
    }
    vec_each (op, &device->communication->ops)
        if (has_time(op))
            add_merged(communicating, op->time.start, op->time.end);
    subtract(communicating, computing, &device->overlap[OVERLAP_EXPOSED]);

    widen(&bounds, computing);
    widen(&bounds, communicating);
    intervals whole = {0}, quiet = {0};
    if (bounds.start < bounds.end)
        vec_push(&whole, bounds);
    subtract(&whole, communicating, &quiet);
    vec_free(&whole);
    vec_reserve(&device->overlap[OVERLAP_FREE], computing->count + quiet.count);
    subtract(&quiet, computing, &device->overlap[OVERLAP_FREE]);
    vec_free(&quiet);
}

void find_overlaps(struct profile *profile)
{
    struct overlapping o = {profile, resize(NULL, profile->works.count, 1)};
    for (size_t i = 0; i < profile->works.count; i++)
        o.roles[i] = role_of(profile, &profile->works.items[i]);
    parallel_for(profile->devices.count, find_overlap, &o);
    free(o.roles);
}
