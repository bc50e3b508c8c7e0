/* MEMORY_RECORD and OP_MEMORY: the memory reports in bytes and nanoseconds. */
#include "views/torch/allocations.h"
#include "views/torch/views.h"

struct totals {
    int64_t allocated, reserved, active;
};

static void emit_level(struct row *row, const char *component, int64_t time, struct totals totals,
                       const struct torch_memory *with_stream, int device)
{
    row_emit(row, cell_text(component), cell_time(time), cell_integer(totals.allocated),
             cell_integer(totals.reserved), cell_integer(totals.active),
             with_stream ? cell_integer(with_stream->stream) : cell_none(), cell_integer(device));
}

static void level_rows(const struct range *range, struct row *row)
{
    const struct profile *profile = range->profile;
    for (size_t i = range->from; i < range->to; i++) {
        const struct memory_level *level = (const struct memory_level *)range->data + i;
        const struct torch_memory *own =
            level->torch == NONE ? NULL : &profile->torch->memory.items[level->torch];
        const struct memory_event *ge =
            level->ge == NONE ? NULL : &profile->op_memory->events.items[level->ge];
        struct totals of_torch =
            own ? (struct totals){own->allocated, own->reserved, own->active} : (struct totals){0};
        struct totals of_ge =
            ge ? (struct totals){(int64_t)ge->allocated, (int64_t)ge->reserved, 0} : (struct totals){0};
        /* Damaged records may hold anything. */
        struct totals sum = {(int64_t)((uint64_t)of_torch.allocated + of_ge.allocated),
                             (int64_t)((uint64_t)of_torch.reserved + of_ge.reserved), of_torch.active};
        if (ge && level->is_ge) {
            int device = machine_device(profile, (int)ge->device);
            emit_level(row, "GE", ge->time, of_ge, NULL, device);
            emit_level(row, "PTA+GE", ge->time, sum, own, device);
        } else if (own) {
            int device = machine_device(profile, own->device);
            emit_level(row, own->is_workspace ? "WORKSPACE" : "PTA", own->time, of_torch, own, device);
            if (!own->is_workspace)
                emit_level(row, "PTA+GE", own->time, sum, own, device);
        }
    }
}

static struct cell time_after(const struct torch_memory *record, int64_t start)
{
    return record ? cell_integer(record->time - start) : cell_none();
}

static void add_totals(struct row *row, const struct torch_memory *record)
{
    row_add(row, record ? cell_integer(record->allocated) : cell_none());
    row_add(row, record ? cell_integer(record->reserved) : cell_none());
    row_add(row, record ? cell_integer(record->active) : cell_none());
}

static void allocation_rows(const struct range *range, struct row *row)
{
    const struct torch_memory *records = range->profile->torch->memory.items;
    for (size_t i = range->from; i < range->to; i++) {
        const struct torch_allocation *block = (const struct torch_allocation *)range->data + i;
        const struct torch_memory *taken = &records[block->taken],
                                  *freed = block->freed == NONE ? NULL : &records[block->freed],
                                  *returned = block->returned == NONE ? NULL : &records[block->returned];
        row_add(row, cell_name(block->op)); /* Even if empty: msprof-analyze fails on an id without a text. */
        row_add(row, cell_integer(taken->size));
        row_add(row, cell_time(taken->time));
        row_add(row, time_after(freed, 0));
        row_add(row, time_after(returned, 0));
        row_add(row, time_after(freed, taken->time));
        row_add(row, time_after(returned, taken->time));
        add_totals(row, taken);
        add_totals(row, freed ? freed : returned);
        row_emit(row, cell_integer(taken->stream),
                 cell_integer(machine_device(range->profile, taken->device)));
    }
}

static void ge_allocation_rows(const struct range *range, struct row *row)
{
    const struct op_memory_of_host *memory = range->profile->op_memory;
    range_each (taken, range, &memory->events) {
        if (taken->size <= 0 || !in_chosen_steps(range->profile, taken->time))
            continue;
        const struct memory_event *freed =
            taken->release == NONE ? NULL : &memory->events.items[taken->release];
        const struct cell none = cell_none();
        row_emit(row, cell_name(taken->op), cell_integer(taken->size), cell_time(taken->time),
                 freed ? cell_time(freed->time) : none, none,
                 freed ? cell_duration(freed->time - taken->time) : none, none,
                 cell_unsigned(taken->allocated), cell_unsigned(taken->reserved), none,
                 freed ? cell_unsigned(freed->allocated) : none,
                 freed ? cell_unsigned(freed->reserved) : none, none, none,
                 cell_integer(machine_device(range->profile, (int)taken->device)));
    }
}

void view_torch_memory_tables(struct torch_catalog *all)
{
    struct catalog *catalog = &all->catalog;
    const struct profile *profile = catalog->profile;
    if (!profile->torch)
        return;
    size_t count;
    const struct memory_level *levels = find_memory_levels(profile, &catalog->arena, &count);
    add_rows(
        add_database_table(catalog, "MEMORY_RECORD",
                           "component INTEGER,timestamp INTEGER,totalAllocated INTEGER,"
                           "totalReserved INTEGER,totalActive INTEGER,streamPtr INTEGER,deviceId INTEGER"),
        level_rows, count, NULL, levels);

    const struct torch_allocation *blocks = find_allocations(profile, &catalog->arena, &count);
    struct table *table = add_database_table(
        catalog, "OP_MEMORY",
        "name INTEGER,size INTEGER,allocationTime INTEGER,releaseTime INTEGER,activeReleaseTime INTEGER,"
        "duration INTEGER,activeDuration INTEGER,allocationTotalAllocated INTEGER,"
        "allocationTotalReserved INTEGER,allocationTotalActive INTEGER,releaseTotalAllocated INTEGER,"
        "releaseTotalReserved INTEGER,releaseTotalActive INTEGER,streamPtr INTEGER,deviceId INTEGER");
    add_rows(table, allocation_rows, count, NULL, blocks);
    add_rows(table, ge_allocation_rows, profile->op_memory->events.count, NULL, NULL);
}
