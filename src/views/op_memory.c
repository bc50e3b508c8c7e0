/* operator_memory, memory_record, static_op_mem and NPU_OP_MEM. */
#include "model/op_memory.h"

#include "views/memory_cells.h"
#include "views/views.h"

static struct cell kilobytes(uint64_t size)
{
    return cell_real((double)size / 1024);
}

/* A process may know its only device by another number than the machine does. */
static struct cell device_cell(const struct profile *profile, const struct memory_event *event)
{
    return cell_integer(profile->devices.count == 1 ? profile->devices.items[0].id : (int64_t)event->device);
}

/* One that was never released has zeros for its release. */
static void allocation_rows(const struct range *range, struct row *row)
{
    const struct op_memory_of_host *memory = range->profile->op_memory;
    char label[NPU_LABEL_ROOM];
    range_each (taken, range, &memory->events) {
        if (taken->size <= 0)
            continue;
        struct memory_event freed = taken->release == NONE ? (struct memory_event){.time = taken->time}
                                                           : memory->events.items[taken->release];
        row_emit(row, device_cell(range->profile, taken), cell_name(taken->op), kilobytes(taken->size),
                 cell_time(taken->time), cell_duration(freed.time - taken->time), kilobytes(taken->allocated),
                 kilobytes(taken->reserved), kilobytes(freed.allocated), kilobytes(freed.reserved),
                 npu_label(taken->device, label));
    }
}

static void total_rows(const struct range *range, struct row *row)
{
    char label[NPU_LABEL_ROOM];
    range_each (event, range, &range->profile->op_memory->events)
        row_emit(row, device_cell(range->profile, event), cell_text("GE"), cell_time(event->time),
                 kilobytes(event->allocated), kilobytes(event->reserved), npu_label(event->device, label));
}

static void event_rows(const struct range *range, struct row *row)
{
    const struct profile *profile = range->profile;
    range_each (event, range, &profile->op_memory->events)
        if (event->time >= profile->capture->host.begin)
            row_emit(row, cell_name(event->op), cell_integer((int64_t)event->address),
                     cell_text(event->size < 0 ? "release" : "allocate"), cell_integer(llabs(event->size)),
                     cell_time(event->time), cell_unsigned((uint64_t)profile->pid << 32 | event->thread),
                     cell_unsigned(event->allocated), cell_unsigned(event->reserved), cell_text("GE"),
                     cell_integer(event->device));
}

static void plan_rows(const struct range *range, struct row *row)
{
    range_each (block, range, &range->profile->op_memory->plan)
        row_emit(row, cell_text("host"), cell_name(block->op), cell_name(block->model),
                 cell_integer(block->graph), cell_unsigned(block->first_node),
                 cell_unsigned(block->last_node), cell_real((double)block->size / 1024));
}

void view_op_memory(struct catalog *catalog)
{
    const struct op_memory_of_host *memory = catalog->profile->op_memory;
    struct table *allocations = add_report(
        catalog, "operator_memory",
        "Device_id,Name,Size(KB),Allocation Time(us),Duration(us),Allocation Total Allocated(KB),"
        "Allocation Total Reserved(KB),Release Total Allocated(KB),Release Total Reserved(KB),Device");
    struct table *totals =
        add_report(catalog, "memory_record",
                   "Device_id,Component,Timestamp(us),Total Allocated(KB),Total Reserved(KB),Device");
    struct table *plan =
        add_report(catalog, "static_op_mem",
                   "Device_id,Op Name,Model Name,Graph ID,Node Index Start,Node Index End,Size(KB)");
    struct table *events = add_database_table(
        catalog, "NPU_OP_MEM",
        "operatorName INTEGER,addr INTEGER,type INTEGER,size INTEGER,timestampNs INTEGER,globalTid INTEGER,"
        "totalAllocate NUMERIC,totalReserve NUMERIC,component INTEGER,deviceId INTEGER");
    if (strcmp(meta_text(catalog->profile->capture->host.sample, "taskMemory"), "on") == 0)
        allocations->why_empty = totals->why_empty =
            "no operator took memory from CANN's pools. A framework's own allocator is not recorded here";
    add_rows(allocations, allocation_rows, memory->events.count, NULL, NULL);
    add_rows(totals, total_rows, memory->events.count, NULL, NULL);
    add_rows(events, event_rows, memory->events.count, NULL, NULL);
    add_rows(plan, plan_rows, memory->plan.count, NULL, NULL);
}
