/* task_time as a 310's users know it: a row for each launch, with the time that its runs spent in each state.
 */
#include "model/task_states.h"
#include "format/names.h"
#include "views/copies.h"
#include "views/views.h"

/* clang-format off */
static const struct named type_names[] = {
    {0, "kernel AI core task"}, {1, "kernel AI cpu task"}, {2, "event record task"},
    {3, "stream wait event task"}, {4, "fusion issue task"}, {5, "memory copy task"},
    {6, "maintenance task"}, {7, "create stream task"}, {8, "kernel data dump task"},
    {9, "event notify task"}, {10, "pctrace enable task"}, {11, "create L2 addr task"},
    {12, "model maintaince task"}, {13, "model execute task"}, {14, "notify wait task"},
    {15, "notify record task"}, {16, "HCCL rdma cpy task"}, {17, "L2 SDMA memory copy task"},
    {18, "stream switch task"}, {19, "stream active task"}, {20, "label set task"},
    {21, "label switch task"}, {22, "label goto task"}, {23, "profiler trace task"},
    {24, "event reset task"}, {25, "HCCL rdma db cpy task"}, {26, "profiler trace task"},
    {50, "stars common task"}, {51, "ffts task"}, {52, "ffts plus task"}, {64, "profiling enable task"},
    {65, "profiling disable task"}, {66, "AI vector task"}, {67, "add model end graph task"},
    {68, "AICPU schedule task"}, {69, "active stream task"}, {70, "load data dump info task"},
    {71, "stream switch n task"}, {72, "Host func Callback task"}, {73, "start online profiling task"},
    {74, "stop online profiling task"}, {75, "stream label switch task"}, {77, "stream label goto task"},
    {78, "overflow debug register task"}, {79, "overflow debug unregister task"},
    {80, "L1 fusion dump set task"}, {81, "add model exit graph task"}, {82, "mdc profiling task"},
    {83, "device ring buff set task"}, {84, "stream overflow debug register task"},
    {85, "stream overflow debug unregister task"}, {86, "timeout set task"},
    {87, "get device message task"}, {101, "model-task update task"}, {116, "task update task"}, {0},
};
/* clang-format on */

static void rows(const struct range *range, struct row *row)
{
    const double *all = range->data;
    range_each (total, range, &range->device->task_states->totals) {
        const struct durations *d = &total->running;
        const struct work *work = task_work(range->profile, range->device, total->first);
        const char *type = name_of(type_names, total->type);
        char unknown[16];
        if (!type)
            snprintf(unknown, sizeof unknown, "unknown %u", total->type);
        row_emit(row, cell_integer(range->device->id), cell_real(*all > 0 ? 100 * d->total / *all : 0),
                 cell_real(d->total / 1000), cell_unsigned(d->count),
                 cell_real(d->total / 1000 / (double)d->count), cell_duration(d->least),
                 cell_duration(d->most), cell_duration(total->waiting), cell_real(d->total / 1000),
                 cell_duration(total->pending), cell_text(type ? type : unknown), cell_name(NAME_EMPTY),
                 cell_integer(total->first->id), cell_name(work->op_name),
                 cell_integer(total->first->stream));
    }
}

void view_task_states(struct catalog *catalog)
{
    if (!has_task_states(catalog->profile))
        return;
    struct table *table =
        add_report(catalog, "task_time",
                   "Device_id,Time(%),Time(us),Count,Avg(us),Min(us),Max(us),Waiting(us),Running(us),"
                   "Pending(us),Type,API,Task ID,Op Name,Stream ID");
    table->why_empty = why_no_tasks(catalog->profile);
    vec_each (device, &catalog->profile->devices) {
        if (!device->task_states)
            continue;
        double *all = arena_zeroed(&catalog->arena, 1, sizeof *all);
        vec_each (total, &device->task_states->totals)
            *all += total->running.total;
        add_rows(table, rows, device->task_states->totals.count, device, all);
        add_copy_totals(table, device, all);
    }
}
