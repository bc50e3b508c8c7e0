/* Communication that the AI CPU runs. The host launches one kernel, which puts the tasks on streams of the
 * group and reports them in aicpu.data. Either HCCL expands an operator of its own this way, or the kernel is
 * the communicating half of a fused operator (MC2). */
#include "base/sort.h"
#include "format/device_records.h"
#include "model/aicpu.h"
#include "model/communication_loading.h"

/* A record about one task. Ids come again, so it goes with the run of its id that is nearest in time. */
struct remark {
    int64_t time;
    uint32_t stream, id;
    uint32_t value; /* A transfer, an operator's info, or whether a bound is the last. */
    uint32_t kernel_stream;
};
typedef VEC(struct remark) remarks;

struct op_info {
    struct hccl_op op;
    uint32_t rank_size;
};

struct kernel {
    uint32_t task, op; /* `op` is NONE until it has a task. */
    struct interval time;
    uint32_t first_bound; /* The task, or NONE. */
    uint32_t info;        /* Or NONE. */
    uint32_t run;
    struct group group;
    bool is_hccl;
};

struct expansion {
    struct host_loading *host;
    struct device *device;
    remarks transfers, op_infos, bounds;
    VEC(struct op_info) infos;
    indices by_id; /* The tasks on the groups' streams, by stream, id and start. */
    VEC(struct kernel) kernels;
};

static bool id_before(const struct task *a, const struct task *b)
{
    return a->stream != b->stream ? a->stream < b->stream
           : a->id != b->id       ? a->id < b->id
                                  : a->start < b->start;
}

struct sought {
    const struct task *tasks;
    struct task like;
};

DEFINE_SORT(sort_by_id, uint32_t,
            id_before((const struct task *)context + *a, (const struct task *)context + *b))
DEFINE_SORT(sort_by_end, uint32_t,
            ((const struct task *)context)[*a].end < ((const struct task *)context)[*b].end)
DEFINE_SORT(sort_remarks, struct remark, a->time < b->time)
DEFINE_SORT(sort_kernels, struct kernel, a->time.start < b->time.start)
DEFINE_SEARCH(ids_before, uint32_t, const struct sought *, id_before(&key->tasks[*item], &key->like))
DEFINE_SEARCH(remarks_before, struct remark, int64_t, item->time < key)

static struct task_ids ids_of(const struct expansion *e, uint16_t stream, uint32_t task)
{
    struct task_ids ids = stars_ids(stream, (uint16_t)task, e->device->expanded_ids, true);
    ids.task = task > UINT16_MAX ? task : ids.task;
    return ids;
}

static int64_t time_of(const struct expansion *e, uint64_t count)
{
    return epoch_ns(&e->device->side->clock, count);
}

static void take_task(struct expansion *e, const struct aicpu_hccl_task *task)
{
    struct transfer transfer;
    DESCRIBE_TRANSFER(&transfer, e->host, task);
    struct task_ids ids = ids_of(e, task->stream, task->task);
    vec_push(&e->transfers,
             {time_of(e, task->time), ids.stream, ids.task,
              intern(&e->host->profile->communication->transfers, &transfer, sizeof transfer), 0});
}

static void take_turn(struct expansion *e, const char *const *titles, size_t count, const void *raw_times,
                      const struct aicpu_turn *turn)
{
    uint64_t times[COMMUNICATION_PHASES + 1];
    memcpy(times, raw_times, (count + 1) * sizeof *times);
    struct task_ids ids = ids_of(e, turn->stream, turn->task);
    for (size_t i = 0; i < count; i++) {
        struct interval time = {time_of(e, times[i]), time_of(e, times[i + 1])};
        if (time.start >= e->device->side->begin && time.end >= time.start)
            vec_push(&e->device->communication->phases,
                     {time, intern_format(&e->host->profile->strings, "%s %u", titles[i], turn->turn),
                      ids.stream, ids.task});
    }
}

static void take_record(struct expansion *e, const struct aicpu_hccl_record *record)
{
    static const char *const serving[] = {"StartServer", "TaskWaitRequest", "TaskOrchestration",
                                          "TaskLaunch",  "TaskExecute",     "Finalize"},
                             *const computing[] = {"WaitCompute", "Compute"};
    int64_t time = time_of(e, record->info.time);
    uint32_t type = record->info.head.type;
    if (type == AICPU_COMMUNICATION_TURN) {
        take_turn(e, serving, COUNT_OF(serving), &record->communication, &record->communication.turn);
    } else if (type == AICPU_COMPUTE_TURN) {
        take_turn(e, computing, COUNT_OF(computing), &record->compute, &record->compute.turn);
    } else if (type == AICPU_COMMUNICATION_OP) {
        uint32_t stream = ids_of(e, record->op.stream, record->op.task).stream;
        vec_push(&e->op_infos, {time, .value = e->infos.count, .kernel_stream = stream});
        vec_push(&e->infos, {record->op.op, record->op.rank_size});
    } else if (type == AICPU_MAIN_STREAM_TASK && record->bound.is_last <= 1) {
        struct task_ids ids = ids_of(e, record->bound.stream, record->bound.task);
        vec_push(&e->bounds, {time, ids.stream, ids.task, record->bound.is_last,
                              ids_of(e, record->bound.kernel_stream, record->bound.kernel_task).stream});
    } else if (type == AICPU_COMMUNICATION_TASKS) {
        for (size_t i = 0; i < COUNT_OF(record->tasks); i++)
            if (record->tasks[i].group)
                take_task(e, &record->tasks[i]);
    }
}

static uint32_t task_of(const struct expansion *e, const struct remark *remark)
{
    const struct task *tasks = e->device->tasks.items;
    struct sought sought = {tasks, {.start = remark->time, .id = remark->id, .stream = remark->stream}};
    size_t next = ids_before(e->by_id.items, e->by_id.count, &sought);
    uint32_t found = NONE;
    for (size_t i = next - (next > 0); i <= next && i < e->by_id.count; i++) {
        const struct task *task = &tasks[e->by_id.items[i]];
        if (task->stream == remark->stream && task->id == remark->id &&
            (found == NONE || task->start - remark->time < remark->time - tasks[found].start))
            found = e->by_id.items[i];
    }
    return found;
}

static const struct group_stream *find_stream(const struct profile *profile, uint32_t stream,
                                              bool runs_kernels)
{
    vec_each (known, &profile->communication->group_streams)
        if (known->stream == stream && known->runs_kernels == runs_kernels)
            return known;
    return NULL;
}

/* The records that a kernel wrote while it ran give its group, and its first and last task. */
static void describe_kernel(const struct expansion *e, const struct task *task, struct kernel *kernel)
{
    for (size_t i = remarks_before(e->op_infos.items, e->op_infos.count, task->start);
         i < e->op_infos.count && e->op_infos.items[i].time <= task->end && kernel->info == NONE; i++)
        if (e->op_infos.items[i].kernel_stream == task->stream) {
            kernel->info = e->op_infos.items[i].value;
            kernel->group = group_of(e->host, e->infos.items[kernel->info].op.group);
            kernel->is_hccl = true;
        }
    for (size_t i = remarks_before(e->bounds.items, e->bounds.count, task->start);
         i < e->bounds.count && e->bounds.items[i].time <= task->end; i++) {
        const struct remark *bound = &e->bounds.items[i];
        uint32_t at = bound->kernel_stream == task->stream ? task_of(e, bound) : NONE;
        if (at == NONE)
            continue;
        if (!bound->value) {
            kernel->first_bound = at;
            kernel->time.start = e->device->tasks.items[at].start;
        }
        kernel->time.end = e->device->tasks.items[at].end;
    }
}

static void find_kernels(struct expansion *e)
{
    const struct profile *profile = e->host->profile;
    const struct device *device = e->device;
    uint32_t *runs = zeroed(device->launches.count + 1, sizeof *runs);
    vec_each (task, &device->tasks) {
        const struct work *work = task_work(profile, device, task);
        if (!work->is_op || !schedules_communication(profile, work, task->stream) ||
            text_is(name_text(profile, work->op_name), "hcomAicpuInit"))
            continue;
        const struct group_stream *known = find_stream(profile, task->stream, true);
        struct kernel kernel = {
            task - device->tasks.items,      NONE, {task->start, task->end}, NONE, NONE, ++runs[task->launch],
            known ? known->group : NO_GROUP, false};
        describe_kernel(e, task, &kernel);
        vec_push(&e->kernels, kernel);
    }
    free(runs);
    sort_kernels(e->kernels.items, e->kernels.count, NULL);
}

/* HCCL's own operator is the one that launched the kernel. Any other kernel is an operator itself. */
static void give_ops(struct expansion *e)
{
    struct communication_of_device *found = e->device->communication;
    struct intern keys = {0};
    indices launchers = {0};
    vec_each (op, &found->ops) {
        uint32_t key[] = {op->what.inner_call == NONE ? op->what.call : op->what.inner_call, op->run};
        if (intern(&keys, key, sizeof key) == launchers.count)
            vec_push(&launchers, op - found->ops.items);
    }
    vec_each (kernel, &e->kernels) {
        const struct task *task = &e->device->tasks.items[kernel->task];
        const struct work *work = task_work(e->host->profile, e->device, task);
        uint32_t key[] = {task_call(e->device, task), kernel->run};
        uint32_t at = kernel->is_hccl ? intern_find(&keys, key, sizeof key) : NONE;
        kernel->op = at < launchers.count ? launchers.items[at] : found->ops.count;
        if (at == NONE)
            vec_push(&found->ops, {.time = {INT64_MAX, INT64_MIN},
                                   .what = bare_collective(key[0], work->op_name, work->op_type),
                                   .run = kernel->run,
                                   .model = work->model,
                                   .rank_size = NONE,
                                   .is_fused = true});
        struct communication_op *op = &found->ops.items[kernel->op];
        const struct op_info *info = kernel->info == NONE ? NULL : &e->infos.items[kernel->info];
        if (op->is_fused)
            op->what.group = kernel->group;
        if (info && op->is_fused) {
            take_op_info(e->host, &info->op, &op->what);
            op->rank_size = info->rank_size;
        } else if (info) {
            op->what.relay = (int8_t)info->op.relay;
            op->what.retry = (int8_t)info->op.retry;
        }
    }
    intern_free(&keys);
    vec_free(&launchers);
}

/* The state of dealing one group's tasks to its kernels. */
struct dealing {
    uint32_t master_stream;
    struct intern streams; /* Its other streams, as they first appear. */
};

static void deal_task(const struct expansion *e, const struct kernel *kernel, struct dealing *dealing,
                      uint32_t at, uint32_t transfer)
{
    enum { SQE_C_CORE = 20 }; /* What the master stream of a fused operator waits for the cores with. */
    struct communication_of_device *found = e->device->communication;
    struct communication_op *op = &found->ops.items[kernel->op];
    const struct task *task = &e->device->tasks.items[at];
    bool opens =
        at == kernel->first_bound || (task->context == NO_CONTEXT && task->device_type == SQE_C_CORE);
    uint32_t stream = task->stream, plane = !op->is_fused; /* HCCL's plane 0 holds what the host launched. */
    dealing->master_stream = opens ? stream : dealing->master_stream;
    if (stream != dealing->master_stream)
        plane += 1 + intern(&dealing->streams, &stream, sizeof stream);
    bool is_master = stream == dealing->master_stream && (!opens || op->is_fused);
    if (is_master && op->is_fused)
        op->time = (struct interval){MIN(op->time.start, task->start), MAX(op->time.end, task->end)};
    bool is_described = transfer_of(e->host->profile, transfer)->is_described;
    vec_push(&found->tasks, {at, kernel->op, transfer, is_described ? plane : NO_PLANE, is_master, 0});
}

/* A task belongs to the kernel of its group in whose time it ends. `transfers` loses those that are dealt. */
static void deal_group(const struct expansion *e, name group, const indices *by_end, uint32_t *transfers)
{
    const struct task *tasks = e->device->tasks.items;
    bool *in_group = zeroed(UINT16_MAX + 1, sizeof *in_group);
    vec_each (known, &e->host->profile->communication->group_streams)
        if (!known->runs_kernels && known->group.title == group && known->stream <= UINT16_MAX)
            in_group[known->stream] = true;
    struct dealing dealing = {.master_stream = NONE};
    size_t next = 0;
    vec_each (kernel, &e->kernels)
        for (; kernel->group.title == group && next < by_end->count; next++) {
            uint32_t at = by_end->items[next];
            if (tasks[at].end > kernel->time.end)
                break;
            if (tasks[at].end < kernel->time.start || !in_group[tasks[at].stream] || !transfers[at])
                continue;
            deal_task(e, kernel, &dealing, at, transfers[at]);
            transfers[at] = 0;
        }
    intern_free(&dealing.streams);
    free(in_group);
}

static void expand(struct expansion *e)
{
    const struct device *device = e->device;
    indices by_end = {0};
    vec_each (task, &device->tasks)
        if (find_stream(e->host->profile, task->stream, false))
            vec_push(&by_end, task - device->tasks.items);
    vec_append(&e->by_id, by_end.items, by_end.count);
    sort_by_id(e->by_id.items, e->by_id.count, device->tasks.items);
    sort_by_end(by_end.items, by_end.count, device->tasks.items);
    sort_remarks(e->op_infos.items, e->op_infos.count, NULL);
    sort_remarks(e->bounds.items, e->bounds.count, NULL);
    find_kernels(e);
    give_ops(e);

    uint32_t *transfers = zeroed(device->tasks.count + 1, sizeof *transfers);
    for (size_t i = 0; !e->transfers.count && i < by_end.count; i++)
        transfers[by_end.items[i]] = BARE_SLAVE;
    uint64_t unplaced = 0;
    vec_each (remark, &e->transfers) {
        uint32_t at = task_of(e, remark);
        unplaced += at == NONE;
        if (at != NONE)
            transfers[at] = remark->value;
    }
    struct intern groups = {0};
    vec_each (kernel, &e->kernels)
        if (intern_find(&groups, &kernel->group.title, sizeof(name)) == NONE) {
            intern(&groups, &kernel->group.title, sizeof(name));
            deal_group(e, kernel->group.title, &by_end, transfers);
        }
    vec_each (at, &by_end)
        unplaced += transfers[*at] > BARE_MASTER;
    if (unplaced)
        add_note(&e->device->findings,
                 "%s: %llu communication tasks that the AI CPU reported match no task or operator, and are "
                 "not in the Communication lane.",
                 device->side->name, (unsigned long long)unplaced);
    intern_free(&groups);
    free(transfers);
    vec_free(&by_end);
}

void add_aicpu_communication(struct host_loading *host, struct device *device)
{
    struct expansion e = {host, device, .infos = {0}};
    if (device->aicpu)
        vec_each (record, &device->aicpu->communication)
            take_record(&e, (const struct aicpu_hccl_record *)record);
    if (host->profile->communication->group_streams.count || e.transfers.count)
        expand(&e);
    vec_free(&e.transfers);
    vec_free(&e.op_infos);
    vec_free(&e.bounds);
    vec_free(&e.infos);
    vec_free(&e.by_id);
    vec_free(&e.kernels);
}
