/* A lane for each DPU, which has the name of the host's lane and its own label. */
#include "model/dpu.h"

#include "views/timeline.h"
#include "views/views.h"

#include <stdio.h>

enum { DPU_LANE = 8 };

static void name_lanes(struct event *event, uint32_t pid, const struct dpu_task *task, bool is_first)
{
    char title[32];
    bool is_new_dpu = is_first || task[-1].dpu != task->dpu;
    if (is_new_dpu) {
        snprintf(title, sizeof title, "DPU %u", task->dpu);
        emit_process(event, pid, api_lane.title, title, DPU_LANE);
    }
    if (is_new_dpu || task[-1].stream != task->stream) {
        snprintf(title, sizeof title, "Stream %u", task->stream);
        emit_thread(event, pid, task->stream, cell_text(title), task->stream);
    }
}

static void describe_transfer(const struct dpu_task *task, struct event *event)
{
    static const struct named operations[] = {{0, "SUM"}, {1, "MUL"},        {2, "MAX"},
                                              {3, "MIN"}, {255, "RESERVED"}, {0}};
    const struct dpu_transfer_record *transfer = task->transfer;
    event_arg(event, "OP Type", cell_listed(operations, transfer->operation));
    event_arg(event, "AI CPU Device Id", cell_integer(transfer->npu));
    event_arg(event, "AI CPU Task Id", cell_integer(transfer->ai_cpu_task));
    event_arg(event, "Group Name", cell_name(task->detail));
    event_arg(event, "Plane Id", cell_integer(transfer->plane));
    event_arg(event, "Notify Id", cell_unsigned(transfer->notify));
    event_arg(event, "Duration Estimated(us)", cell_unsigned(transfer->estimated_us));
    event_arg(event, "Rank Size", cell_integer(transfer->ranks));
    event_arg(event, "Src Rank", cell_integer(transfer->local_rank));
    event_arg(event, "Dst Rank", cell_integer(transfer->remote_rank));
    event_arg(event, "Transport Type", cell_listed(hccl_transport_names, transfer->transport));
    event_arg(event, "Size(Byte)", cell_unsigned(transfer->bytes));
    bool has_rate = event->duration && transfer->bytes <= INT64_MAX;
    event_arg(event, "Bandwidth(GB/s)",
              cell_real(has_rate ? (double)transfer->bytes / (double)event->duration : 0));
    event_arg(event, "Data Type", cell_listed(hccl_data_type_names, transfer->data_type));
    event_arg(event, "Link Type", cell_listed(hccl_link_names, transfer->link));
    event_arg(event, "Rdma Type", cell_listed(hccl_rdma_names, transfer->rdma));
}

static void events(const struct range *range, struct event *event)
{
    const struct profile *profile = range->profile;
    range_each (task, range, &profile->dpu->tasks) {
        uint32_t pid = numbered_pid(profile, DPU_LANE, task->dpu);
        name_lanes(event, pid, task, task == profile->dpu->tasks.items);
        span_begin(event, pid, task->stream, cell_name(task->title), task->start, task->end);
        event_arg(event, "Thread Id", cell_integer(task->thread));
        event_arg(event, "Physic Stream Id", cell_integer(task->stream));
        event_arg(event, "Task Id", cell_integer(task->id));
        if (task->transfer)
            describe_transfer(task, event);
        else
            event_arg(event, "Task Type", cell_name(task->detail));
        event_end(event);
    }
}

void view_dpu(struct catalog *catalog)
{
    catalog->topic = "dpu";
    if (catalog->profile->dpu)
        add_events(catalog, events, catalog->profile->dpu->tasks.count, NULL, NULL);
}
