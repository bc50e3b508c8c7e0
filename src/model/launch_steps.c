/* The steps of torch_npu's analysis.db: each holds what was launched while it ran on the host. */
#include "base/sort.h"
#include "format/host_records.h"
#include "model/step_times.h"
#include "model/torch.h"

static struct interval host_time(const struct torch *torch, const struct torch_step *step)
{
    return (struct interval){torch->ops.items[step->op].start, torch->ops.items[step->op].end};
}

DEFINE_SEARCH(count_begun, struct interval, int64_t, item->start <= key)

/* Widens each span to the tasks that were launched within its time on the host. */
static void cover_tasks(const struct profile *profile, const struct device *device, const intervals *on_host,
                        step_spans *spans)
{
    vec_each (task, &device->tasks) {
        uint32_t index = task_call(device, task);
        /* A graph's replays would stretch the step that captured it over all that follow. */
        if (index == NONE || device->launches.items[task->launch].replayed)
            continue;
        const struct call *call = &profile->calls.items[index];
        size_t begun = count_begun(on_host->items, on_host->count, call->start);
        if (call_site(profile, call)->level != LEVEL_NODE || call->early || !begun ||
            call->end > on_host->items[begun - 1].end)
            continue;
        struct interval *time = &spans->items[begun - 1].time;
        *time = (struct interval){MIN(time->start, task->start), MAX(time->end, task->end)};
    }
}

static step_spans find_spans(const struct profile *profile, intervals *on_host)
{
    const struct torch *torch = profile->torch;
    step_spans spans = {0};
    vec_each (step, &torch->steps) {
        vec_push(on_host, host_time(torch, step));
        vec_push(&spans, {step->number, {INT64_MAX, vec_last(on_host)->end}});
    }
    if (!spans.count) {
        vec_push(on_host, {torch->ops.count ? torch->ops.items->start : 0, INT64_MAX});
        vec_push(&spans, WHOLE_CAPTURE_SPAN);
        return spans;
    }
    vec_each (device, &profile->devices)
        cover_tasks(profile, device, on_host, &spans);
    for (size_t i = 0; i < spans.count; i++)
        if (spans.items[i].time.start == INT64_MAX)
            spans.items[i].time.start = on_host->items[i].start;
    return spans;
}

/* The length of the union of intervals, which come in order of start. */
struct cover {
    int64_t length, first, end;
};

static void cover_add(struct cover *cover, int64_t start, int64_t end)
{
    cover->first = cover->first ? cover->first : start;
    cover->length += MAX(end, cover->end) - MAX(start, cover->end);
    cover->end = MAX(end, cover->end);
}

struct step_use {
    struct cover computing, communicating, busy;
    int64_t receiving;
};

static bool computes(const struct profile *profile, const struct device *device, const struct task *task)
{
    const struct work *work = task_work(profile, device, task);
    return work->is_op && !schedules_communication(profile, work, task->stream);
}

DEFINE_SEARCH(tasks_before, struct task, int64_t, item->start < key)
DEFINE_SEARCH(ops_before, struct communication_op, int64_t, item->time.start < key)

/* Whatever starts within `time` counts whole. */
static struct step_use use_in(const struct profile *profile, const struct device *device,
                              struct interval time)
{
    const struct task *tasks = device->tasks.items;
    const struct communication_op *ops = device->communication->ops.items;
    size_t op_count = device->communication->ops.count;
    size_t task = tasks_before(tasks, device->tasks.count, time.start),
           task_end = tasks_before(tasks, device->tasks.count, time.end);
    size_t op = ops_before(ops, op_count, time.start), op_end = ops_before(ops, op_count, time.end);
    struct step_use use = {0};
    while (task < task_end || op < op_end) {
        if (op >= op_end || (task < task_end && tasks[task].start < ops[op].time.start)) {
            const struct task *next = &tasks[task++];
            if (!computes(profile, device, next))
                continue;
            cover_add(&use.computing, next->start, next->end);
            cover_add(&use.busy, next->start, next->end);
        } else {
            const struct communication_op *next = &ops[op++];
            if (!has_time(next))
                continue;
            cover_add(&use.communicating, next->time.start, next->time.end);
            cover_add(&use.busy, next->time.start, next->time.end);
            if (text_starts(name_text(profile, next->title), "hcom_receive"))
                use.receiving += next->time.end - next->time.start;
        }
    }
    return use;
}

step_spans spans_by_launches(const struct profile *profile)
{
    intervals on_host = {0};
    step_spans spans = find_spans(profile, &on_host);
    vec_free(&on_host);
    return spans;
}

step_time_list step_times_by_launches(const struct profile *profile, const struct device *device)
{
    intervals on_host = {0};
    step_spans spans = find_spans(profile, &on_host);
    step_time_list list = {0};
    for (size_t i = 0; i < on_host.count; i++) {
        struct step_use use = use_in(profile, device, spans.items[i].time);
        int64_t exposed = use.busy.length - use.computing.length, whole = use.busy.end - use.busy.first;
        int64_t host_start = on_host.items[i].start;
        vec_push(&list, {spans.items[i],
                         {use.computing.length, exposed, use.communicating.length - exposed,
                          use.communicating.length, whole - use.busy.length, whole - use.receiving,
                          use.receiving, MAX(exposed - use.receiving, 0),
                          use.busy.first && host_start ? use.busy.first - host_start : 0}});
    }
    vec_free(&spans);
    vec_free(&on_host);
    return list;
}
