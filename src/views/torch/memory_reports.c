/* operator_memory and memory_record: PyTorch's allocator, and beside it what CANN recorded. */
#include "views/memory_cells.h"
#include "views/torch/allocations.h"
#include "views/torch/derived.h"

static void add_totals(struct row *row, const struct torch *torch, const struct torch_memory *record)
{
    row_add(row, record ? cell_megabytes((double)record->allocated) : cell_empty());
    row_add(row, record ? cell_megabytes((double)record->reserved) : cell_empty());
    row_add(row, record && torch->has_active ? cell_megabytes((double)record->active) : cell_empty());
}

static struct cell stream_cell(const struct torch *torch, const struct torch_memory *record)
{
    return record && torch->has_active ? cell_integer(record->stream) : cell_empty();
}

static const struct torch_memory *record_at(const struct torch *torch, uint32_t index)
{
    return index == NONE ? NULL : &torch->memory.items[index];
}

static void allocation_rows(const struct range *range, struct row *row)
{
    const struct torch *torch = range->profile->torch;
    const struct torch_allocation *allocations = range->data;
    char label[NPU_LABEL_ROOM];
    for (const struct torch_allocation *block = allocations + range->from; block < allocations + range->to;
         block++) {
        const struct torch_memory *taken = &torch->memory.items[block->taken],
                                  *freed = record_at(torch, block->freed),
                                  *returned = record_at(torch, block->returned);
        row_add(row, cell_name(block->op));
        row_add(row, cell_decimals((double)taken->size / 1024, 8));
        row_add(row, cell_time(taken->time));
        row_add(row, freed ? cell_time(freed->time) : cell_empty());
        row_add(row, returned ? cell_time(returned->time) : cell_empty());
        row_add(row, freed ? cell_duration(freed->time - taken->time) : cell_empty());
        row_add(row, returned ? cell_duration(returned->time - taken->time) : cell_empty());
        add_totals(row, torch, taken);
        add_totals(row, torch, freed ? freed : returned);
        row_emit(row, stream_cell(torch, taken),
                 npu_label(machine_device(range->profile, taken->device), label));
    }
}

static void derive_cann_allocation(const struct range *range, const struct cell *source, struct row *row)
{
    enum { NAME = 1, SIZE, TIME, DURATION, ALLOCATED, RESERVED, LEFT_ALLOCATED, LEFT_RESERVED, DEVICE };
    char *title = formatted("cann::%s", cell_string(range->profile, &source[NAME]).data);
    row_emit(row, cell_text(title), source[SIZE], source[TIME],
             cell_time(source[TIME].integer + source[DURATION].integer), cell_empty(), source[DURATION],
             cell_empty(), as_megabytes(source[ALLOCATED]), as_megabytes(source[RESERVED]), cell_empty(),
             as_megabytes(source[LEFT_ALLOCATED]), as_megabytes(source[LEFT_RESERVED]), cell_empty(),
             cell_empty(), source[DEVICE]);
    free(title);
}

static void derive_application(const struct range *range, const struct cell *source, struct row *row)
{
    enum { USER = 1, TOTAL = 4, TIME };
    char label[NPU_LABEL_ROOM];
    if (text_is(cell_string(range->profile, &source[USER]), "APP"))
        row_emit(row, source[USER], source[TIME], cell_empty(), as_megabytes(source[TOTAL]), cell_empty(),
                 cell_empty(), npu_label(range->device->id, label));
}

/* Each record but the workspace's is followed by its sum with the other side's latest. */
static void emit_level(const struct profile *profile, const struct memory_level *level, struct row *row)
{
    const struct torch *torch = profile->torch;
    const struct torch_memory *recorded = record_at(torch, level->torch);
    struct torch_memory own = recorded ? *recorded : (struct torch_memory){0};
    struct memory_event ge =
        level->ge == NONE ? (struct memory_event){0} : profile->op_memory->events.items[level->ge];
    char room[NPU_LABEL_ROOM];
    struct cell time = cell_time(level->is_ge ? ge.time : own.time),
                label = npu_label(machine_device(profile, level->is_ge ? (int)ge.device : own.device), room);
    if (level->is_ge) {
        row_emit(row, cell_text("GE"), time, cell_megabytes((double)ge.allocated),
                 cell_megabytes((double)ge.reserved), cell_empty(), cell_empty(), label);
    } else {
        row_add(row, cell_text(own.is_workspace ? "WORKSPACE" : "PTA"));
        row_add(row, time);
        add_totals(row, torch, &own);
        row_emit(row, stream_cell(torch, recorded), label);
    }
    if (own.is_workspace)
        return;
    own.allocated += (int64_t)ge.allocated;
    own.reserved += (int64_t)ge.reserved;
    row_add(row, cell_text("PTA+GE"));
    row_add(row, time);
    add_totals(row, torch, &own);
    row_emit(row, stream_cell(torch, recorded), label);
}

static void level_rows(const struct range *range, struct row *row)
{
    const struct memory_level *levels = range->data;
    for (size_t i = range->from; i < range->to; i++)
        emit_level(range->profile, &levels[i], row);
}

void view_torch_memory_reports(struct torch_catalog *torch)
{
    const struct profile *profile = torch->catalog.profile;
    struct table *allocations = add_torch_report(
        torch, "operator_memory",
        "Name,Size(KB),Allocation Time(us),Release Time(us),Active Release Time(us),Duration(us),"
        "Active Duration(us),Allocation Total Allocated(MB),Allocation Total Reserved(MB),"
        "Allocation Total Active(MB),Release Total Allocated(MB),Release Total Reserved(MB),"
        "Release Total Active(MB),Stream Ptr,Device Type");
    struct table *levels = add_torch_report(torch, "memory_record",
                                            "Component,Timestamp(us),Total Allocated(MB),Total Reserved(MB),"
                                            "Total Active(MB),Stream Ptr,Device Type");
    if (torch_switch(profile->torch->directory, "profile_memory"))
        allocations->why_empty = levels->why_empty =
            "no memory was allocated on the NPU while it was profiled";
    size_t count;
    const void *found = find_allocations(profile, &torch->catalog.arena, &count);
    add_rows(allocations, allocation_rows, count, NULL, found);
    add_derived_rows(torch, allocations, "operator_memory", derive_cann_allocation, 0, NULL);
    add_derived_rows(torch, levels, "npu_mem", derive_application, 0, NULL);
    found = find_memory_levels(profile, &torch->catalog.arena, &count);
    add_rows(levels, level_rows, count, NULL, found);
}
