/* The Communication lane: for each group a thread of operators, and below it one for each plane's tasks. */
#include "base/number.h"
#include "format/names.h"
#include "model/communication.h"
#include "views/timeline.h"
#include "views/views.h"

static const struct lane lane = {"Communication", {16, 17}};

struct group_threads {
    name group;
    uint32_t first_tid;
    uint32_t planes; /* The highest plus one. */
};

struct threads {
    struct group_threads *groups;
    size_t count;
    uint32_t *group_of_op;
};

static uint32_t plane_shown(const struct communication_task *task)
{
    return task->plane == NO_PLANE ? 0 : task->plane;
}

/* Thread ids go on from one device to the next, in the newer style. */
static const struct threads *plan_threads(struct catalog *catalog, const struct device *device, uint32_t *tid)
{
    const struct communication_of_device *found = device->communication;
    struct threads *threads = arena_zeroed(&catalog->arena, 1, sizeof *threads);
    threads->group_of_op = arena_zeroed(&catalog->arena, found->ops.count, sizeof(uint32_t));
    struct intern groups = {0};
    vec_each (op, &found->ops)
        threads->group_of_op[op - found->ops.items] = intern(&groups, &op->shown_group, sizeof(name));
    threads->count = intern_count(&groups);
    threads->groups = arena_zeroed(&catalog->arena, threads->count, sizeof *threads->groups);
    vec_each (task, &found->tasks) {
        struct group_threads *group = &threads->groups[threads->group_of_op[task->op]];
        group->planes = MAX(group->planes, plane_shown(task) + 1);
    }
    for (uint32_t i = 0; i < threads->count; i++) {
        threads->groups[i].group = *(const name *)interned(&groups, i);
        threads->groups[i].first_tid = *tid;
        *tid += threads->groups[i].planes + 1;
    }
    intern_free(&groups);
    return threads;
}

static void emit_named_thread(struct event *event, uint32_t pid, uint32_t tid, char *title)
{
    emit_thread(event, pid, tid, cell_text(title), tid);
    free(title);
}

static void thread_events(const struct range *range, struct event *event)
{
    const struct threads *threads = range->data;
    uint32_t pid = lane_pid(range->profile, &lane, range->device);
    emit_lane(event, range->profile, &lane, range->device);
    for (const struct group_threads *group = threads->groups; group < threads->groups + threads->count;
         group++)
        if (group->planes)
            emit_named_thread(event, pid, group->first_tid,
                              group->group == NAME_NA ? formatted("Communication")
                                                      : formatted("Group %s Communication",
                                                                  name_string(range->profile, group->group)));
    struct intern named = {0};
    uint32_t last = NONE;
    vec_each (task, &range->device->communication->tasks) {
        uint32_t tid = threads->groups[threads->group_of_op[task->op]].first_tid + 1 + plane_shown(task);
        uint32_t known = intern_count(&named);
        if (tid != last && intern(&named, &tid, sizeof tid) == known)
            emit_named_thread(event, pid, tid, formatted("Plane %u", plane_shown(task)));
        last = tid;
    }
    intern_free(&named);
}

static struct cell listed(const struct named *list, uint32_t number)
{
    return cell_text(name_of(list, number));
}

static void op_events(const struct range *range, struct event *event)
{
    const struct profile *profile = range->profile;
    const struct threads *threads = range->data;
    const struct communication_of_device *found = range->device->communication;
    uint32_t pid = lane_pid(profile, &lane, range->device);
    range_each (op, range, &found->ops) {
        if (!has_time(op))
            continue;
        uint32_t tid = threads->groups[threads->group_of_op[op - found->ops.items]].first_tid;
        span_begin(event, pid, tid, cell_name(op->title), op->time.start, op->time.end);
        event_arg(event, "rank_size", cell_integer(op->rank_size));
        event_arg(event, "connection_id", cell_index(op->what.call));
        event_arg(event, "model id", cell_integer(op->model));
        event_arg(event, "data_type", listed(hccl_data_type_names, op->what.data_type));
        event_arg(event, "alg_type", cell_name(op->what.algorithm));
        event_arg(event, "count", cell_unsigned(op->what.count == UINT64_MAX ? NONE : op->what.count));
        if (!is_older_style(profile)) {
            event_arg(event, "relay", cell_text(op->what.relay == 1 ? "yes" : "no"));
            event_arg(event, "retry", cell_text(op->what.retry == 1 ? "yes" : "no"));
        }
        event_end(event);
        if (op->what.call == NONE)
            continue;
        const struct call *call = &profile->calls.items[op->what.call];
        if (is_older_style(profile) && op->run == 1) /* There a node's call has no arrow of its own. */
            emit_flow(event, PHASE_FLOW_START, lane_pid(profile, &api_lane, NULL),
                      call_site(profile, call)->thread, call->start, call_flow(op->what.call));
        emit_flow(event, PHASE_FLOW_END, pid, tid, op->time.start, call_flow(op->what.call));
    }
}

static void task_events(const struct range *range, struct event *event)
{
    const struct threads *threads = range->data;
    const struct communication_of_device *found = range->device->communication;
    uint32_t pid = lane_pid(range->profile, &lane, range->device);
    range_each (task, range, &found->tasks) {
        if (task->plane == NO_PLANE)
            continue;
        const struct task *ran = &range->device->tasks.items[task->task];
        const struct transfer *transfer = transfer_of(range->profile, task->transfer);
        char notify[NUMBER_ROOM];
        *put_unsigned(notify, transfer->notify) = '\0';
        span_begin(event, pid, threads->groups[threads->group_of_op[task->op]].first_tid + 1 + task->plane,
                   cell_name(transfer->title), ran->start, ran->end);
        event_arg(event, "notify_id", cell_text(notify));
        event_arg(event, "duration estimated(us)", cell_decimals(transfer->estimate_us, 6));
        event_arg(event, "stream id", cell_integer(ran->stream));
        event_arg(event, "task id", cell_integer(ran->id));
        event_arg(event, "context id", cell_integer(task_context(ran)));
        event_arg(event, "task type", cell_name(transfer->title));
        event_arg(event, "src rank", cell_integer(transfer->local_rank));
        event_arg(event, "dst rank", cell_integer(transfer->remote_rank));
        event_arg(event, "transport type", listed(hccl_transport_names, transfer->transport));
        event_arg(event, "size(Byte)", cell_unsigned(transfer->size));
        event_arg(event, "data type", listed(hccl_data_type_names, transfer->data_type));
        event_arg(event, "link type", listed(hccl_link_names, transfer->link));
        event_arg(event, "bandwidth(GB/s)", cell_decimals(task->bytes_per_ns, 6));
        event_arg(event, "model id", cell_integer(found->ops.items[task->op].model));
        event_end(event);
    }
}

static void phase_events(const struct range *range, struct event *event)
{
    uint32_t pid = lane_pid(range->profile, &task_lane, range->device);
    range_each (phase, range, &range->device->communication->phases) {
        span_begin(event, pid, phase->stream, cell_name(phase->title), phase->time.start, phase->time.end);
        event_arg(event, "Physic Stream Id", cell_integer(phase->stream));
        event_arg(event, "Task Id", cell_integer(phase->task));
        event_end(event);
    }
}

void view_communication_lane(struct catalog *catalog)
{
    uint32_t tid = 0;
    vec_each (device, &catalog->profile->devices) {
        const struct communication_of_device *found = device->communication;
        catalog->topic = "ascend";
        add_events(catalog, phase_events, found->phases.count, device, NULL);
        if (!found->tasks.count)
            continue;
        tid = is_older_style(catalog->profile) ? 0 : tid;
        const struct threads *threads = plan_threads(catalog, device, &tid);
        catalog->topic = "communication";
        add_events(catalog, thread_events, 1, device, threads);
        add_events(catalog, op_events, found->ops.count, device, threads);
        add_events(catalog, task_events, catalog->profile->detailed ? found->tasks.count : 0, device,
                   threads);
    }
}
