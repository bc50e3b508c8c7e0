/* Steps from PyTorch's ProfilerStep#N. The device runs behind the host, so a step is the tasks launched for
 * it. */
#include "analysis/step_sources.h"
#include "base/sort.h"
#include "model/torch.h"

DEFINE_SEARCH(steps_from, struct torch_step, uint32_t, item->op <= key)
DEFINE_SORT(sort_steps, struct step, a->time.start < b->time.start)

static const struct torch_step *step_of(const struct profile *profile, const struct device *device,
                                        const struct task *task)
{
    const struct torch *torch = profile->torch;
    /* A graph's launches are long past when it is replayed. */
    if (task_work(profile, device, task)->replayable)
        return torch_step_at(torch, task->start);
    uint32_t op = torch_call_op(torch, task_call(device, task));
    size_t after = op == NONE ? 0 : steps_from(torch->steps.items, torch->steps.count, op);
    const struct torch_step *step = after ? &torch->steps.items[after - 1] : NULL;
    return step && torch->ops.items[op].start <= torch->ops.items[step->op].end ? step : NULL;
}

void add_torch_steps(struct steps *steps, const struct profile *profile, const struct device *device)
{
    const struct torch *torch = profile->torch;
    if (!torch || !torch->steps.count)
        return;
    struct interval *spans = zeroed(torch->steps.count, sizeof *spans);
    vec_each (task, &device->tasks) {
        const struct torch_step *step = step_of(profile, device, task);
        if (!step)
            continue;
        struct interval *span = &spans[step - torch->steps.items];
        *span = (struct interval){span->end ? span->start : task->start, MAX(span->end, task->end)};
    }
    for (size_t i = 0; i < torch->steps.count; i++)
        if (spans[i].end)
            vec_push(&steps->all, {spans[i], (uint32_t)torch->steps.items[i].number, NONE});
    free(spans);
    sort_steps(steps->all.items, steps->all.count, NULL);
    if (steps->all.count)
        steps->origin = formatted("PyTorch's ProfilerStep ranges");
}
