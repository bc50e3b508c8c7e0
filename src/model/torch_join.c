/* From an operator to its enqueue, the dequeue with the same id, the calls made within that, and their tasks.
 */
#include "base/sort.h"
#include "format/host_records.h"
#include "model/communication.h"
#include "model/torch_loading.h"

static uint32_t unowned(enum torch_join reason)
{
    return TORCH_UNOWNED + reason;
}

static uint32_t op_of_owner(uint32_t owner)
{
    return owner < TORCH_UNOWNED ? owner : NONE;
}

#define ID(index) (((const struct torch_queued *)context)[index].id)
DEFINE_SORT(sort_by_id, uint32_t, ID(*a) < ID(*b))

static uint32_t *order_by_id(const torch_queue *queue)
{
    uint32_t *order = resize(NULL, queue->count + 1, sizeof *order);
    for (uint32_t i = 0; i < queue->count; i++)
        order[i] = i;
    sort_by_id(order, queue->count, queue->items);
    return order;
}

/* Leaves owners in `op`. */
static void join_queue(struct torch *torch)
{
    size_t hint = 0;
    vec_each (enqueue, &torch->enqueues) {
        uint32_t op = torch_op_near(torch, enqueue->start, &hint);
        enqueue->title = NAME_NA;
        enqueue->op = op == NONE ? unowned(TORCH_OUTSIDE)
                      : torch_op_site(torch, &torch->ops.items[op])->thread != enqueue->thread
                          ? unowned(TORCH_OTHER_THREAD)
                          : op;
    }
    uint32_t *in = order_by_id(&torch->enqueues), *out = order_by_id(&torch->dequeues);
    struct torch_queued *enqueues = torch->enqueues.items;
    uint32_t owner = 0;
    for (size_t i = 0, at = 0; i < torch->dequeues.count; i++) {
        struct torch_queued *dequeue = &torch->dequeues.items[out[i]];
        if (!i || torch->dequeues.items[out[i - 1]].id != dequeue->id)
            owner = unowned(TORCH_NO_ENQUEUE);
        for (; at < torch->enqueues.count && enqueues[in[at]].id <= dequeue->id; at++)
            if (enqueues[in[at]].id == dequeue->id) {
                enqueues[in[at]].title = dequeue->title;
                owner = enqueues[in[at]].op;
            }
        dequeue->op = owner;
    }
    free(in);
    free(out);
}

/* `*next` is the first dequeue that had not ended at the call before. With a queue for each stream several
 * run at once, and then the one on the call's thread is right. */
static const struct torch_queued *dequeue_of(const struct torch *torch, int64_t time, uint32_t thread,
                                             size_t *next)
{
    enum { MAX_QUEUES = 16 };
    const struct torch_queued *all = torch->dequeues.items;
    size_t count = torch->dequeues.count;
    while (*next < count && all[*next].end < time)
        ++*next;
    for (size_t i = *next; i < MIN(count, *next + MAX_QUEUES); i++)
        if (all[i].thread == thread) {
            if (all[i].start <= time)
                return &all[i];
            break;
        }
    return *next < count && all[*next].start <= time ? &all[*next] : NULL;
}

/* Returns for each call its dequeue, or NONE. */
static uint32_t *join_calls(const struct profile *profile, struct torch *torch)
{
    uint32_t *dequeues = resize(NULL, profile->calls.count + 1, sizeof *dequeues);
    size_t next = 0;
    for (size_t i = 0; i < profile->calls.count; i++) {
        const struct call *call = &profile->calls.items[i];
        dequeues[i] = NONE;
        if (!torch->has_queue) {
            uint32_t op = torch_op_near(torch, call->start, &next);
            torch->owners[i] = op == NONE ? unowned(TORCH_OUTSIDE) : op;
            continue;
        }
        const struct torch_queued *dequeue =
            dequeue_of(torch, call->start, call_site(profile, call)->thread, &next);
        torch->owners[i] = dequeue ? dequeue->op : unowned(TORCH_NOT_QUEUED);
        if (dequeue)
            dequeues[i] = (uint32_t)(dequeue - torch->dequeues.items);
    }
    return dequeues;
}

/* Whether the timeline draws an arrow to it. */
static bool has_arrow(const struct profile *profile, const struct device *device, const struct task *task)
{
    uint32_t call = task_call(device, task);
    if (call == NONE || task->has_contexts)
        return false;
    const struct work *work = task_work(profile, device, task);
    const struct site *site = call_site(profile, &profile->calls.items[call]);
    return work->is_op || work->is_copy || (site->reaches_device && site->level != LEVEL_NODE);
}

/* A fused one runs beside its kernel, which counts instead. */
static bool stands_alone(const struct communication_op *op)
{
    return op->what.call != NONE && has_time(op) && !op->is_fused;
}

typedef void visit_fn(void *context, uint32_t call, uint32_t op, struct interval time, name type);

/* What devices ran for operators, as far as torch_npu sees it. */
static inline void visit_joined(const struct profile *profile, visit_fn *visit, void *context)
{
    vec_each (device, &profile->devices) {
        vec_each (task, &device->tasks) {
            uint32_t call = task_call(device, task), op = torch_call_op(profile->torch, call);
            if (op != NONE && task->leads_call)
                visit(context, call, op, (struct interval){task->start, task->end},
                      task_work(profile, device, task)->task_type);
        }
        vec_each (run, &device->communication->ops) {
            uint32_t op = torch_call_op(profile->torch, run->what.call);
            if (op != NONE && stands_alone(run) && !profile->torch->launched[run->what.call].task)
                visit(context, run->what.call, op, run->time, NAME_NA);
        }
    }
}

struct costing {
    struct torch_cost *costs;
    name core;
};

static void add_cost(void *context, uint32_t call, uint32_t op, struct interval time, name type)
{
    (void)call;
    const struct costing *costing = context;
    costing->costs[op].device_self += time.end - time.start;
    costing->costs[op].core_self += type == costing->core ? time.end - time.start : 0;
}

struct torch_cost *torch_npu_costs(const struct profile *profile, struct arena *arena)
{
    const struct torch *torch = profile->torch;
    struct torch_cost *costs = arena_zeroed(arena, torch->ops.count, sizeof *costs);
    visit_joined(profile, add_cost,
                 &(struct costing){costs, intern_find(&profile->strings, "AI_CORE", strlen("AI_CORE"))});
    for (size_t i = torch->ops.count; i--;) {
        const struct torch_op *op = &torch->ops.items[i];
        costs[i].host_self += op->end - op->start;
        costs[i].device_total += costs[i].device_self;
        costs[i].core_total += costs[i].core_self;
        if (op->parent == NONE)
            continue;
        costs[op->parent].host_self -= op->end - op->start;
        costs[op->parent].device_total += costs[i].device_total;
        costs[op->parent].core_total += costs[i].core_total;
    }
    return costs;
}

/* torch_npu bounds a step by the kernels of its first and its last launch, not by the earliest and latest. */
struct step_ends {
    uint64_t first, last;
    struct interval time;
    bool is_set;
};

struct stepping {
    const struct torch *torch;
    const uint32_t *dequeues, *step_of;
    struct step_ends *ends;
};

static void widen_step(void *context, uint32_t call, uint32_t op, struct interval time, name type)
{
    (void)type;
    const struct stepping *stepping = context;
    if (stepping->step_of[op] == NONE)
        return;
    struct step_ends *ends = &stepping->ends[stepping->step_of[op]];
    uint32_t dequeue = stepping->dequeues[call];
    uint64_t id = dequeue == NONE ? call : stepping->torch->dequeues.items[dequeue].id;
    if (!ends->is_set)
        *ends = (struct step_ends){id, id, time, true};
    if (id <= ends->first)
        ends->time.start = id < ends->first ? time.start : MIN(ends->time.start, time.start);
    if (id >= ends->last)
        ends->time.end = id > ends->last ? time.end : MAX(ends->time.end, time.end);
    ends->first = MIN(ends->first, id);
    ends->last = MAX(ends->last, id);
}

static void find_steps(const struct profile *profile, struct torch *torch, const uint32_t *dequeues)
{
    uint32_t *step_of = resize(NULL, torch->ops.count, sizeof *step_of);
    for (uint32_t i = 0; i < torch->ops.count; i++) {
        const struct torch_op *op = &torch->ops.items[i];
        step_of[i] = op->parent == NONE ? NONE : step_of[op->parent];
        if (op->parent != NONE || !torch_op_site(torch, op)->is_step)
            continue;
        step_of[i] = (uint32_t)torch->steps.count;
        const char *number = strrchr(name_string(profile, torch_op_site(torch, op)->title), '#') + 1;
        vec_push(&torch->steps, {strtoll(number, NULL, 10), i, {op->start, op->end}, false, 0});
    }
    struct step_ends *ends = zeroed(torch->steps.count + 1, sizeof *ends);
    if (torch->steps.count)
        visit_joined(profile, widen_step, &(struct stepping){torch, dequeues, step_of, ends});
    vec_each (enqueue, &torch->enqueues)
        if (enqueue->op != NONE && step_of[enqueue->op] != NONE)
            torch->steps.items[step_of[enqueue->op]].launches = true;
    int64_t reach = INT64_MIN;
    vec_each (step, &torch->steps) {
        const struct step_ends *found = &ends[step - torch->steps.items];
        step->launches |= found->is_set;
        if (found->is_set)
            step->span = (struct interval){found->time.start, MAX(found->time.end, step->span.end)};
        step->reach = reach = step->launches ? MAX(reach, step->span.end) : reach;
    }
    free(ends);
    free(step_of);
}

DEFINE_SEARCH(steps_before, struct torch_step, int64_t, item->reach < key)

const struct torch_step *torch_step_at(const struct torch *torch, int64_t time)
{
    for (size_t i = steps_before(torch->steps.items, torch->steps.count, time); i < torch->steps.count; i++) {
        const struct torch_step *step = &torch->steps.items[i];
        if (step->launches && step->span.start <= time && time <= step->span.end)
            return step;
        if (torch->ops.items[step->op].start > time)
            break;
    }
    return NULL;
}

const char *torch_join_reason(enum torch_join join)
{
    static const char *const reasons[TORCH_JOINS] = {
        [TORCH_JOINED] = "they have one",
        [TORCH_NO_OPERATORS] =
            "no operator was recorded. Add ProfilerActivity.CPU to the profiler's activities",
        [TORCH_NO_LAUNCH] = "the host has no record of the call that launched them, as for a graph that was "
                            "captured before profiling began",
        [TORCH_NOT_QUEUED] = "they were launched past torch_npu's task queue, or its marks are lost. With "
                             "TASK_QUEUE_ENABLE=0 they are joined by time",
        [TORCH_NO_ENQUEUE] =
            "they were queued before profiling began, or the marks are lost. Synchronize before "
            "the profiler starts",
        [TORCH_OUTSIDE] = "they were launched outside every recorded operator. Wrap the code in "
                          "torch.profiler.record_function",
        [TORCH_OTHER_THREAD] =
            "another thread began an operator while theirs was running, and torch_npu's rule "
            "then gives them to neither",
    };
    return reasons[join];
}

static void count_joins(const struct profile *profile, struct torch *torch, struct findings *findings)
{
    vec_each (device, &profile->devices)
        vec_each (task, &device->tasks)
            if (task_work(profile, device, task)->is_listed)
                torch->joins[torch_call_join(torch, task_call(device, task))]++;
    for (enum torch_join join = TORCH_JOINED + 1; join < TORCH_JOINS; join++)
        if (torch->joins[join])
            add_note(findings, "Kernels that are kept without a PyTorch operator: %llu of %llu, because %s.",
                     (unsigned long long)torch->joins[join], (unsigned long long)count_operators(profile),
                     torch_join_reason(join));
}

/* The arrows of one call share an id, and torch_npu follows only the first: a task's, or else that of a
 * communication operator. */
static void find_leaders(const struct profile *profile, struct torch *torch, struct findings *findings)
{
    uint64_t unseen = 0;
    vec_each (device, &profile->devices) {
        vec_each (task, &device->tasks) {
            uint32_t call = task_call(device, task);
            if (!has_arrow(profile, device, task))
                continue;
            task->leads_call = !torch->launched[call].task;
            torch->launched[call].task = true;
            unseen += !task->leads_call && task_work(profile, device, task)->is_listed &&
                      torch_call_op(torch, call) != NONE;
        }
        vec_each (op, &device->communication->ops)
            if (stands_alone(op)) {
                torch->launched[op->what.call].collective = true;
                unseen += torch->launched[op->what.call].task && torch_call_op(torch, op->what.call) != NONE;
            }
    }
    if (unseen)
        add_note(
            findings,
            "Kernels and collectives that share their launch with an earlier task: %llu. As in torch_npu, "
            "operator_details.csv counts only the first task of a launch. `cairn stats` counts all.",
            (unsigned long long)unseen);
}

void join_torch(const struct profile *profile, struct torch *torch, struct findings *findings)
{
    torch->owners = zeroed(profile->calls.count + 1, sizeof *torch->owners);
    torch->launched = zeroed(profile->calls.count + 1, sizeof *torch->launched);
    join_queue(torch);
    uint32_t *dequeues = torch->ops.count ? join_calls(profile, torch) : NULL;
    vec_each (enqueue, &torch->enqueues)
        enqueue->op = op_of_owner(enqueue->op);
    vec_each (dequeue, &torch->dequeues)
        dequeue->op = op_of_owner(dequeue->op);
    find_leaders(profile, torch, findings);
    if (dequeues)
        find_steps(profile, torch, dequeues);
    free(dequeues);
    count_joins(profile, torch, findings);
}
