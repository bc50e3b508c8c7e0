/* Our collector's ageing leaves every stream whole from one moment on, and a ragged rest before it. That rest
 * would give tasks without names or counters, so it is left out. */
#include "model/loading.h"

static bool was_launched_in_time(const struct device *device, const struct task *task)
{
    const struct launch *launch = task->launch == NONE ? NULL : &device->launches.items[task->launch];
    /* What describes a graph is never aged. */
    return launch && (launch->replayed ? task->start : launch->time) > device->side->aged_until;
}

void trim_aged(struct device *device)
{
    if (!device->side->aged_until)
        return;
    /* A stream runs its tasks in order, and its queue may be seconds deep. */
    bool *is_whole = zeroed(UINT16_MAX + 1, sizeof *is_whole);
    size_t kept = 0;
    vec_each (task, &device->tasks) {
        is_whole[task->stream] |= was_launched_in_time(device, task);
        if (is_whole[task->stream])
            device->tasks.items[kept++] = *task;
    }
    device->tasks.count = kept;
    free(is_whole);
}
