/* Every task that a device ran: task_time, the Ascend Hardware lane, TASK and COMPUTE_TASK_INFO. */
#include "format/host_records.h"
#include "model/communication.h"
#include "model/graphs.h"
#include "views/copies.h"
#include "views/timeline.h"
#include "views/views.h"

static name runtime_type(const struct profile *profile, const struct task *task, const struct work *work)
{
    return work->is_generic ? task_device_type(profile, task) : work->runtime_type;
}

static name shown_type(const struct profile *profile, const struct task *task, const struct work *work)
{
    return work->task_type != NAME_NA ? work->task_type : runtime_type(profile, task, work);
}

static void time_rows(const struct range *range, struct row *row)
{
    range_each (task, range, &range->device->tasks) {
        if (task->has_contexts || (task->has_siblings && task->context))
            continue;
        const struct work *work = task_work(range->profile, range->device, task);
        row_emit(row, cell_integer(range->device->id), cell_name(work->kernel),
                 cell_name(shown_type(range->profile, task, work)), cell_integer(task->stream),
                 cell_integer(task->id), cell_duration(task->end - task->start), cell_time(task->start),
                 cell_time(task->end));
    }
}

static void task_rows(const struct range *range, struct row *row)
{
    const struct device *device = range->device;
    range_each (task, range, &device->tasks) {
        const struct work *work = task_work(range->profile, device, task);
        row_emit(row, cell_time(task->start), cell_time(task->end), cell_integer(device->id),
                 cell_index(task_call(device, task)), cell_unsigned(task_global_id(device, task)),
                 cell_integer(range->profile->pid), cell_name(runtime_type(range->profile, task, work)),
                 cell_integer(task_context(task)), cell_integer(task->stream), cell_integer(task->id),
                 cell_integer(work->model));
    }
}

static void operator_rows(const struct range *range, struct row *row)
{
    const struct device *device = range->device;
    range_each (launch, range, &device->launches) {
        const struct work *work = &range->profile->works.items[launch->work];
        const struct tensor_names *in = &work->tensors[TENSOR_INPUT], *out = &work->tensors[TENSOR_OUTPUT];
        if (work->is_op && !schedules_communication(range->profile, work, launch->stream))
            row_emit(row, cell_name(work->op_name),
                     cell_unsigned(device->first_global_id + (launch - device->launches.items)),
                     cell_integer(work->blocks), cell_integer(work->mix_blocks), cell_name(work->task_type),
                     cell_name(work->op_type), cell_name(in->formats), cell_name(in->data_types),
                     cell_name(in->shapes), cell_name(out->formats), cell_name(out->data_types),
                     cell_name(out->shapes), cell_name(work->attributes), cell_name(work->state),
                     cell_name(work->hf32), cell_name(work->grid_dims), cell_name(work->block_dims));
    }
}

static void stream_events(const struct range *range, struct event *event)
{
    struct intern streams = {0};
    uint32_t last = NONE;
    vec_each (task, &range->device->tasks)
        if (task->stream != last) {
            last = task->stream;
            intern(&streams, &(uint32_t){logical_stream(range->profile, task->stream)}, sizeof(uint32_t));
        }
    emit_lane(event, range->profile, &task_lane, range->device);
    emit_numbered_threads(event, lane_pid(range->profile, &task_lane, range->device), "Stream", &streams);
    intern_free(&streams);
}

/* In the older style an operator's arrow starts at the moment of its launch, not with the call around it. */
static void emit_arrow(const struct range *range, const struct task *task, const struct work *work,
                       uint32_t pid, struct event *event)
{
    const struct profile *profile = range->profile;
    uint32_t call = task_call(range->device, task);
    const struct site *site = call == NONE ? NULL : call_site(profile, &profile->calls.items[call]);
    uint64_t flow = call_flow(call);
    if (work->is_op && has_older_timeline(profile)) {
        if (!site)
            return;
        flow = (range->device->first_global_id + (task - range->device->tasks.items)) << 1 | 1;
        emit_flow(event, PHASE_FLOW_START, lane_pid(profile, &api_lane, NULL), site->thread,
                  range->device->launches.items[task->launch].time, flow);
    } else if (!work->is_op && !work->is_copy &&
               !(site && site->reaches_device && site->level != LEVEL_NODE)) {
        return;
    }
    emit_flow(event, PHASE_FLOW_END, pid, logical_stream(profile, task->stream), task->start, flow);
}

static void task_events(const struct range *range, struct event *event)
{
    const struct profile *profile = range->profile;
    uint32_t pid = lane_pid(profile, &task_lane, range->device);
    range_each (task, range, &range->device->tasks) {
        if (task->has_contexts)
            continue;
        const struct work *work = task_work(profile, range->device, task);
        span_begin(event, pid, logical_stream(profile, task->stream),
                   cell_name(work->is_op ? work->op_name : runtime_type(profile, task, work)), task->start,
                   task->end);
        event_arg(event, "Model Id", cell_integer(work->model));
        event_arg(event, "Task Type",
                  cell_name(work->is_copy && !has_older_timeline(profile) ? task_device_type(profile, task)
                                                                          : shown_type(profile, task, work)));
        event_arg(event, "Physic Stream Id", cell_integer(task->stream));
        event_arg(event, "Task Id", cell_integer(task->id));
        event_arg(event, "Batch Id", cell_integer(task->batch));
        event_arg(event, "Subtask Id", cell_integer(task_context(task)));
        event_arg(event, "connection_id", cell_index(task_call(range->device, task)));
        if (work->grid_dims != NAME_NA) {
            event_arg(event, "Grid Dim", cell_name(work->grid_dims));
            event_arg(event, "Block Dim", cell_name(work->block_dims));
        }
        if (work->is_copy && !has_older_timeline(profile))
            add_copy_args(event, range->device, task);
        event_end(event);
        emit_arrow(range, task, work, pid, event);
    }
}

void view_tasks(struct catalog *catalog)
{
    catalog->topic = "ascend";
    struct table *times = has_task_states(catalog->profile)
                              ? NULL
                              : add_report(catalog, "task_time",
                                           "Device_id,kernel_name,kernel_type,stream_id,task_id,task_time(us)"
                                           ",task_start(us),task_stop(us)");
    if (times)
        times->why_empty = why_no_tasks(catalog->profile);
    struct table *tasks = add_database_table(
        catalog, "TASK",
        "startNs INTEGER,endNs INTEGER,deviceId INTEGER,connectionId INTEGER,globalTaskId INTEGER,globalPid "
        "INTEGER,"
        "taskType INTEGER,contextId INTEGER,streamId INTEGER,taskId INTEGER,modelId INTEGER");
    tasks->index = "TaskIndex ON TASK (startNs,globalTaskId)";
    struct table *operators =
        add_database_table(catalog, "COMPUTE_TASK_INFO",
                           "name INTEGER,globalTaskId INTEGER PRIMARY KEY,blockNum INTEGER,mixBlockNum "
                           "INTEGER,taskType INTEGER,opType INTEGER,"
                           "inputFormats INTEGER,inputDataTypes INTEGER,inputShapes INTEGER,outputFormats "
                           "INTEGER,outputDataTypes INTEGER,"
                           "outputShapes INTEGER,attrInfo INTEGER,opState INTEGER,hf32Eligible "
                           "INTEGER,gridDim INTEGER,blockDim INTEGER");
    vec_each (device, &catalog->profile->devices) {
        if (times)
            add_rows(times, time_rows, device->tasks.count, device, NULL);
        add_rows(tasks, task_rows, device->tasks.count, device, NULL);
        add_rows(operators, operator_rows, device->launches.count, device, NULL);
        add_events(catalog, stream_events, device->tasks.count > 0, device, NULL);
        add_events(catalog, task_events, device->tasks.count, device, NULL);
    }
}
