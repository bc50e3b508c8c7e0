/* Gathers the tasks that ran into runs of communication operators. */
#include "base/number.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "model/communication_loading.h"

DEFINE_SORT(sort_by_launch, uint32_t,
            ((const struct communication_op *)context)[*a].what.call <
                ((const struct communication_op *)context)[*b].what.call)
DEFINE_SORT(sort_ops, struct communication_op, a->time.start < b->time.start)
DEFINE_SORT(sort_by_plane, struct communication_task,
            a->op != b->op         ? a->op < b->op
            : a->plane != b->plane ? a->plane < b->plane
                                   : a->task < b->task)

bool schedules_communication(const struct profile *profile, const struct work *work, uint32_t stream)
{
    vec_each (known, &profile->communication->group_streams)
        if (known->runs_kernels && known->stream == stream)
            return true;
    return text_ends(name_text(profile, work->op_name), "AicpuKernel");
}

struct run_key {
    uint32_t call, run;
};

/* A graph's launch runs many times, and its n-th run belongs to the operator's n-th. */
static void gather_runs(void *context, size_t index, unsigned worker)
{
    (void)worker;
    const struct profile *profile = context;
    const struct communication_of_host *known = profile->communication;
    struct device *device = &profile->devices.items[index];
    struct communication_of_device *found = arena_zeroed(&device->arena, 1, sizeof *found);
    device->communication = found;
    if (!known->collectives.count)
        return;
    uint32_t *runs = zeroed(device->launches.count + 1, sizeof *runs);
    indices last_launches = {0};
    struct intern keys = {0};
    vec_each (task, &device->tasks) {
        const struct work *work = task_work(profile, device, task);
        if (!work->transfer)
            continue;
        struct run_key key = {task_call(device, task), ++runs[task->launch]};
        uint32_t at = intern_find(&keys, &key, sizeof key);
        if (at == NONE) {
            const struct collective *collective = find_collective(profile, key.call);
            if (!collective)
                continue;
            at = intern(&keys, &key, sizeof key);
            vec_push(
                &found->ops,
                {.time = {INT64_MAX, INT64_MIN}, .what = *collective, .run = key.run, .model = work->model});
            vec_push(&last_launches, 0);
        }
        struct communication_op *op = &found->ops.items[at];
        const struct transfer *transfer = transfer_of(profile, work->transfer);
        if (transfer->is_master)
            op->time = (struct interval){MIN(op->time.start, task->start), MAX(op->time.end, task->end)};
        if (op->what.group.title == NAME_NA && transfer->is_described)
            op->what.group = transfer->group;
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each key was added with its entry. */
        if (task->launch >= last_launches.items[at]) {
            last_launches.items[at] = task->launch;
            op->rank_size = transfer->rank_size;
        }
        vec_push(&found->tasks, {task - device->tasks.items, at, work->transfer,
                                 MIN(transfer->plane, NO_PLANE), transfer->is_master, 0});
    }
    intern_free(&keys);
    vec_free(&last_launches);
    free(runs);
}

/* Operators count up in their group in the order of launch. AI CPU kernels count apart. */
static void number_ops(const struct profile *profile, struct communication_of_device *found)
{
    struct counter {
        uint32_t place, call;
    };
    VEC(struct counter) counters = {0};
    struct intern keys = {0};
    uint32_t *order = resize(NULL, found->ops.count + 1, sizeof *order);
    for (uint32_t i = 0; i < found->ops.count; i++)
        order[i] = i;
    sort_by_launch(order, found->ops.count, found->ops.items);
    for (size_t i = 0; i < found->ops.count; i++) {
        struct communication_op *op = &found->ops.items[order[i]];
        uint32_t key[] = {op->what.group.title, op->is_fused,
                          strstr(name_string(profile, op->what.title), "AicpuKernel") != NULL};
        uint32_t at = intern(&keys, key, sizeof key);
        if (at >= counters.count)
            vec_push(&counters, {0, op->what.call});
        counters.items[at].place += counters.items[at].call != op->what.call;
        counters.items[at].call = op->what.call;
        op->place = counters.items[at].place;
    }
    free(order);
    intern_free(&keys);
    vec_free(&counters);
}

const struct communication_task *plane_end(const struct device *device,
                                           const struct communication_task *first)
{
    const struct communication_task *end = first, *last = vec_last(&device->communication->tasks);
    while (end <= last && end->op == first->op && end->plane == first->plane)
        end++;
    return end;
}

struct payload_run payload_run(const struct profile *profile, const struct device *device,
                               const struct communication_task *first, const struct communication_task *end)
{
    struct payload_run run = {0};
    for (const struct communication_task *task = first;
         task < end && transfer_of(profile, task->transfer)->rdma == RDMA_PAYLOAD; task++) {
        run.payloads++;
        run.size += transfer_of(profile, task->transfer)->size;
    }
    if (!run.payloads)
        return run;
    /* A send and a wait close it, and in a collective another pair as a barrier. */
    const char *title = name_string(profile, device->communication->ops.items[first->op].what.title);
    size_t tasks = run.payloads + (strcasestr(title, "send") || strcasestr(title, "receive") ? 2 : 4);
    if (tasks <= (size_t)(end - first)) {
        run.tasks = tasks;
        run.duration =
            device->tasks.items[first[tasks - 1].task].end - device->tasks.items[first->task].start;
    }
    return run;
}

static void find_bandwidths(const struct profile *profile, const struct device *device)
{
    const struct communication_task *end = NULL;
    struct payload_run run = {0};
    vec_each (task, &device->communication->tasks) {
        end = end && task < end ? end : plane_end(device, task);
        const struct transfer *transfer = transfer_of(profile, task->transfer);
        const struct task *ran = &device->tasks.items[task->task];
        if (!run.payloads)
            run = payload_run(profile, device, task, end);
        uint64_t size = run.tasks ? run.size : transfer->size;
        int64_t duration = run.tasks ? run.duration : ran->end - ran->start;
        task->bytes_per_ns = duration > 0 && transfer->is_described ? (double)size / (double)duration : 0;
        run.payloads -= run.payloads > 0;
    }
}

static void arrange(void *context, size_t index, unsigned worker)
{
    (void)worker;
    const struct profile *profile = context;
    const struct device *device = &profile->devices.items[index];
    struct communication_of_device *found = device->communication;
    number_ops(profile, found);
    uint32_t *moved_to = resize(NULL, found->ops.count + 1, sizeof *moved_to);
    for (uint32_t i = 0; i < found->ops.count; i++)
        found->ops.items[i].first_task = i;
    sort_ops(found->ops.items, found->ops.count, NULL);
    vec_each (op, &found->ops)
        moved_to[op->first_task] = op - found->ops.items;
    vec_each (task, &found->tasks)
        task->op = moved_to[task->op];
    free(moved_to);
    sort_by_plane(found->tasks.items, found->tasks.count, NULL);
    vec_each (task, &found->tasks)
        if (!found->ops.items[task->op].task_count++)
            found->ops.items[task->op].first_task = task - found->tasks.items;
    find_bandwidths(profile, device);
}

static void name_ops(struct profile *profile, struct communication_of_device *found)
{
    bytes text = {0};
    vec_each (op, &found->ops) {
        struct text base = name_text(profile, op->what.title);
        vec_reserve(&text, base.size + (size_t)3 * NUMBER_ROOM);
        char *out = mempcpy(text.items, base.data, base.size);
        out = stpcpy(stpcpy(out, "_"), op->what.group.tag);
        out = put_unsigned(stpcpy(out, "_"), op->place);
        out = put_unsigned(stpcpy(out, "_"), op->run);
        op->title = intern(&profile->strings, text.items, out - text.items);
        op->shown_group = op->is_fused ? intern_format(&profile->strings, "%s Aicpu",
                                                       name_string(profile, op->what.group.title))
                                       : op->what.group.title;
    }
    vec_free(&text);
}

static void finish(struct host_loading *host)
{
    struct profile *profile = host->profile;
    vec_free(&profile->communication->plans);
    parallel_for(profile->devices.count, gather_runs, profile);
    vec_each (device, &profile->devices)
        add_aicpu_communication(host, device);
    parallel_for(profile->devices.count, arrange, profile);
    uint64_t op_id = 0;
    vec_each (device, &profile->devices) {
        name_ops(profile, device->communication);
        device->communication->first_op_id = op_id;
        op_id += device->communication->ops.count;
        uint64_t headless = 0;
        vec_each (op, &device->communication->ops) {
            device->operators += has_time(op) && !op->is_fused;
            headless += !has_time(op);
        }
        if (headless)
            add_note(&device->findings,
                     "%s: %llu communication operators have no task on their own stream, and so no duration.",
                     device->side->name, (unsigned long long)headless);
    }
}

/* An operator stays while any of its tasks does. One from a CSV file has none, and goes by its start. */
static void narrow(const struct profile *profile, struct device *device, const uint32_t *places)
{
    struct communication_of_device *own = device->communication;
    struct communication_task *tasks = resize(NULL, own->tasks.count + 1, sizeof *tasks);
    uint32_t kept_ops = 0, kept_tasks = 0;
    vec_each (op, &own->ops) {
        uint32_t first = kept_tasks;
        for (uint32_t i = 0; i < op->task_count; i++) {
            tasks[kept_tasks] = own->tasks.items[op->first_task + i];
            tasks[kept_tasks].task = places[tasks[kept_tasks].task];
            tasks[kept_tasks].op = kept_ops;
            kept_tasks += tasks[kept_tasks].task != NONE;
        }
        op->first_task = first;
        op->task_count = kept_tasks - first;
        bool stays = op->task_count || (profile->csv && starts_in_window(device, op->time.start));
        device->operators += stays && has_time(op) && !op->is_fused;
        if (stays)
            own->ops.items[kept_ops++] = *op;
    }
    own->ops.count = kept_ops;
    own->tasks.count = 0;
    vec_append(&own->tasks, tasks, kept_tasks);
    free(tasks);
}

static void release(struct profile *profile)
{
    vec_each (device, &profile->devices) {
        vec_free(&device->communication->ops);
        vec_free(&device->communication->tasks);
        vec_free(&device->communication->phases);
    }
    intern_free(&profile->communication->transfers);
    vec_free(&profile->communication->collectives);
    vec_free(&profile->communication->group_streams);
}

const struct subject communication_subject = {
    .read_host = read_collectives, .finish = finish, .narrow = narrow, .release = release};
