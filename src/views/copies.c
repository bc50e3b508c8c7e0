/* MEMCPY_INFO, and the scheduler's copies in task_time and the Ascend Hardware lane. */
#include "views/copies.h"

#include "format/names.h"
#include "model/copies.h"
#include "views/series.h"
#include "views/views.h"

void add_copy_args(struct event *event, const struct device *device, const struct task *task)
{
    if (!device->copies->launched.count)
        return;
    const struct copy *copy = task_copy(device, task);
    uint64_t size = copy ? copy->size : 0;
    int64_t duration = task->end - task->start;
    event_arg(event, "size(B)", cell_unsigned(size));
    event_arg(event, "bandwidth(GB/s)", cell_decimals(duration > 0 ? (double)size / (double)duration : 0, 6));
    event_arg(event, "operation",
              cell_text(name_of(memcpy_operation_names, copy ? copy->direction : UNKNOWN_DIRECTION)));
}

static void size_rows(const struct range *range, struct row *row)
{
    range_each (copy, range, &range->device->copies->launched)
        row_emit(row, cell_unsigned(range->device->first_global_id + copy->launch), cell_unsigned(copy->size),
                 cell_integer(copy->direction));
}

static void time_rows(const struct range *range, struct row *row)
{
    range_each (copy, range, &range->device->copies->scheduled)
        row_emit(row, cell_integer(range->device->id), cell_text("MemcopyAsync"), cell_text("other"),
                 cell_integer(copy->stream), cell_integer(copy->id), cell_duration(copy->end - copy->start),
                 cell_time(copy->start), cell_time(copy->end));
}

static void total_rows(const struct range *range, struct row *row)
{
    const double *all = range->data;
    range_each (total, range, &range->device->copies->totals) {
        const struct durations *d = &total->running;
        row_emit(row, cell_integer(range->device->id), cell_real(*all > 0 ? 100 * d->total / *all : 0),
                 cell_real(d->total / 1000), cell_unsigned(d->count),
                 cell_real(d->total / 1000 / (double)d->count), cell_duration(d->least),
                 cell_duration(d->most), cell_duration(total->waiting), cell_real(d->total / 1000),
                 cell_none(), cell_text("other"), cell_text("MemcpyAsync"), cell_integer(total->id),
                 cell_none(), cell_integer(total->stream));
    }
}

void add_copy_totals(struct table *table, const struct device *device, double *all)
{
    vec_each (total, &device->copies->totals)
        *all += total->running.total;
    add_rows(table, total_rows, device->copies->totals.count, device, all);
}

static void copy_events(const struct range *range, struct event *event)
{
    uint32_t pid = lane_pid(range->profile, &task_lane, range->device);
    range_each (copy, range, &range->device->copies->scheduled) {
        span_begin(event, pid, copy->stream, cell_text("MemcopyAsync"), copy->start, copy->end);
        event_arg(event, "Task Type", cell_text("other"));
        event_arg(event, "Stream Id", cell_integer(copy->stream));
        event_arg(event, "Task Id", cell_integer(copy->id));
        event_arg(event, "Receive Time", cell_time(copy->received));
        event_arg(event, "Start Time", cell_time(copy->start));
        event_arg(event, "End Time", cell_time(copy->end));
        event_end(event);
    }
}

void view_copies(struct catalog *catalog)
{
    catalog->topic = "ascend";
    struct table *sizes = add_database_table(catalog, "MEMCPY_INFO",
                                             "globalTaskId NUMERIC,size NUMERIC,memcpyOperation NUMERIC");
    vec_each (device, &catalog->profile->devices) {
        size_t scheduled = device->copies->scheduled.count;
        add_rows(sizes, size_rows, device->copies->launched.count, device, NULL);
        if (!has_task_states(catalog->profile))
            add_rows(find_table(&catalog->reports, "task_time"), time_rows, scheduled, device, NULL);
        if (scheduled && !device->tasks.count)
            add_lane(catalog, &task_lane, device);
        add_events(catalog, copy_events, scheduled, device, NULL);
    }
}
