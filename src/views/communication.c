/* communication_statistic, and the database's tables of communication. */
#include "model/communication.h"

#include "base/sort.h"
#include "model/totals.h"
#include "views/views.h"

DEFINE_SORT(sort_longest, struct op_total, a->durations.total > b->durations.total)

static void statistic_rows(const struct range *range, struct row *row)
{
    op_totals totals = {0};
    struct intern types = {0};
    double all = 0;
    bool has_types = false;
    vec_each (op, &range->device->communication->ops) {
        if (!has_time(op) || op->is_fused)
            continue;
        uint32_t at = intern(&types, &op->what.type, sizeof(name));
        if (at >= totals.count)
            vec_push(&totals, {.key = {op->what.type}});
        durations_add(&totals.items[at].durations, one_duration(op->time.end - op->time.start));
        all += (double)(op->time.end - op->time.start);
        has_types |= op->what.type != NAME_NA;
    }
    sort_longest(totals.items, totals.count, NULL);
    for (size_t i = 0; has_types && i < totals.count; i++) {
        const struct durations *d = &totals.items[i].durations;
        row_emit(row, cell_integer(range->device->id), cell_name(totals.items[i].key[0]),
                 cell_unsigned(d->count), cell_real(d->total / 1000), cell_duration(d->least),
                 cell_real(d->total / 1000 / (double)d->count), cell_duration(d->most),
                 cell_real(all > 0 ? 100 * d->total / all : 0));
    }
    intern_free(&types);
    vec_free(&totals);
}

static void op_rows(const struct range *range, struct row *row)
{
    const struct communication_of_device *found = range->device->communication;
    range_each (op, range, &found->ops)
        if (has_time(op))
            row_emit(row, cell_name(op->title), cell_time(op->time.start), cell_time(op->time.end),
                     cell_index(op->what.call), cell_name(op->shown_group),
                     cell_unsigned(found->first_op_id + (op - found->ops.items)),
                     cell_integer(op->what.relay), cell_integer(op->what.retry),
                     cell_integer(op->what.data_type), cell_name(op->what.algorithm),
                     cell_integer((int64_t)op->what.count), cell_name(op->what.type),
                     cell_integer(range->device->id), cell_integer(op->rank_size));
}

static void task_rows(const struct range *range, struct row *row)
{
    const struct communication_of_device *found = range->device->communication;
    range_each (task, range, &found->tasks) {
        const struct communication_op *op = &found->ops.items[task->op];
        const struct transfer *transfer = transfer_of(range->profile, task->transfer);
        row_emit(row, cell_name(op->title),
                 cell_unsigned(task_global_id(range->device, &range->device->tasks.items[task->task])),
                 cell_name(transfer->title), cell_integer(task->plane == NO_PLANE ? NONE : task->plane),
                 cell_name(op->shown_group), cell_integer((int64_t)transfer->notify),
                 cell_integer(transfer->rdma), cell_integer(transfer->local_rank),
                 cell_integer(transfer->remote_rank), cell_integer(transfer->transport),
                 cell_integer((int64_t)transfer->size), cell_integer(transfer->data_type),
                 cell_integer(transfer->link), cell_unsigned(found->first_op_id + task->op),
                 cell_integer(task->is_master), cell_real(task->bytes_per_ns * 1000 * 1000 * 1000));
    }
}

static void schedule_rows(const struct range *range, struct row *row)
{
    const struct device *device = range->device;
    range_each (launch, range, &device->launches) {
        const struct work *work = &range->profile->works.items[launch->work];
        if (work->is_op && schedules_communication(range->profile, work, launch->stream))
            row_emit(row, cell_name(work->op_name),
                     cell_unsigned(device->first_global_id + (launch - device->launches.items)),
                     cell_name(work->task_type), cell_name(work->op_type));
    }
}

void view_communication(struct catalog *catalog)
{
    struct table *statistic =
        add_report(catalog, "communication_statistic",
                   "Device_id,OP Type,Count,Total Time(us),Min Time(us),Avg Time(us),Max Time(us),Ratio(%)");
    struct table *ops = add_database_table(
        catalog, "COMMUNICATION_OP",
        "opName INTEGER,startNs INTEGER,endNs INTEGER,connectionId INTEGER,groupName INTEGER,"
        "opId INTEGER PRIMARY KEY,relay INTEGER,retry INTEGER,dataType INTEGER,algType INTEGER,count NUMERIC,"
        "opType INTEGER,deviceId INTEGER,rankSize INTEGER");
    struct table *tasks = add_database_table(
        catalog, "COMMUNICATION_TASK_INFO",
        "name INTEGER,globalTaskId INTEGER,taskType INTEGER,planeId INTEGER,groupName INTEGER,"
        "notifyId INTEGER,rdmaType INTEGER,srcRank INTEGER,dstRank INTEGER,transportType INTEGER,"
        "size INTEGER,dataType INTEGER,linkType INTEGER,opId INTEGER,isMaster INTEGER,bandwidth NUMERIC");
    tasks->index = "CommunicationTaskIndex ON COMMUNICATION_TASK_INFO (globalTaskId)";
    struct table *kernels =
        add_database_table(catalog, "COMMUNICATION_SCHEDULE_TASK_INFO",
                           "name INTEGER,globalTaskId INTEGER PRIMARY KEY,taskType INTEGER,opType INTEGER");
    vec_each (device, &catalog->profile->devices) {
        const struct communication_of_device *found = device->communication;
        if (found->ops.count && !catalog->profile->detailed)
            statistic->why_empty = "level 0 records no operator types; collect with --task-time=l1";
        add_rows(statistic, statistic_rows, found->ops.count > 0, device, NULL);
        add_rows(ops, op_rows, found->ops.count, device, NULL);
        add_rows(tasks, task_rows, found->tasks.count, device, NULL);
        add_rows(kernels, schedule_rows, device->launches.count, device, NULL);
    }
}
