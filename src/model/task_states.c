#include "model/task_states.h"

#include "base/sort.h"
#include "model/loading.h"

void add_task_state(struct device *device, const struct timeline_record *record)
{
    if (!device->task_states)
        device->task_states = zeroed(1, sizeof *device->task_states);
    int64_t time = epoch_ns(&device->side->clock, record->time);
    if (record->state >= TIMELINE_WAITING && record->state <= TIMELINE_PENDING && time != BAD_TIME)
        vec_push(&device->task_states->states,
                 {time, record->stream & HWTS_STREAM_MASK, record->task, record->type, record->state});
}

static bool same_task(const struct task_state *a, const struct task_state *b)
{
    return a->stream == b->stream && a->id == b->id;
}

static bool state_before(const struct task_state *a, const struct task_state *b)
{
    if (!same_task(a, b))
        return a->stream != b->stream ? a->stream < b->stream : a->id < b->id;
    return a->time != b->time ? a->time < b->time : a->state < b->state;
}

DEFINE_SORT(sort_states, struct task_state, state_before(a, b))
DEFINE_SEARCH(states_before, struct task_state, struct task_state, state_before(item, &key))
DEFINE_SORT(sort_totals, struct task_total, a->running.total > b->running.total)

/* A run's states lie between the end of the run before it and its own. */
static void add_run(const struct task_states_of_device *own, const struct task *task,
                    struct task_total *total)
{
    const struct task_state *states = own->states.items,
                            start = {task->start, task->stream, task->id, .state = TIMELINE_RUNNING};
    size_t at = states_before(states, own->states.count, start), from = at, to = at + 1;
    while (from && same_task(&states[from - 1], &start) &&
           (states[from - 1].state == TIMELINE_WAITING || states[from - 1].state == TIMELINE_PENDING))
        from--;
    while (to < own->states.count && same_task(&states[to], &start) && states[to].time < task->end)
        to++;
    int64_t waiting = 0, pending = 0;
    for (const struct task_state *state = states + from; state < states + to; state++) {
        if (state->state == TIMELINE_WAITING)
            waiting = (state->time > task->start ? task->end : task->start) - state->time;
        if (state->state == TIMELINE_PENDING)
            pending = task->end - state->time;
    }
    total->type = states[at].type;
    total->waiting += waiting;
    total->pending += pending;
    durations_add(&total->running, one_duration(task->end - task->start));
}

static void total_runs(const struct device *device)
{
    struct task_states_of_device *own = device->task_states;
    struct intern keys = {0};
    own->totals.count = 0;
    vec_each (task, &device->tasks) {
        uint32_t key[] = {task->launch, task->stream, task->id}, at = intern(&keys, key, sizeof key);
        if (at == own->totals.count)
            vec_push(&own->totals, {.first = task});
        add_run(own, task, &own->totals.items[at]);
    }
    intern_free(&keys);
    sort_totals(own->totals.items, own->totals.count, NULL);
}

static void finish(struct host_loading *host)
{
    vec_each (device, &host->profile->devices) {
        if (!device->task_states)
            continue;
        sort_states(device->task_states->states.items, device->task_states->states.count, NULL);
        total_runs(device);
    }
}

static void narrow(const struct profile *profile, struct device *device, const uint32_t *places)
{
    (void)profile;
    (void)places;
    if (device->task_states)
        total_runs(device);
}

static void release(struct profile *profile)
{
    vec_each (device, &profile->devices) {
        if (device->task_states) {
            vec_free(&device->task_states->states);
            vec_free(&device->task_states->totals);
        }
        free(device->task_states);
    }
}

const struct subject task_states_subject = {.finish = finish, .narrow = narrow, .release = release};
