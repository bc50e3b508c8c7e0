/* aicpu, dp and aicpu_mi. */
#include "model/aicpu.h"

#include "views/views.h"

/* The vendor moves these reports' times to the epoch by a double of microseconds, printed to one decimal.
 * That shifts them all by the same amount, under 0.2 us, and they are compared digit by digit. */
static int64_t epoch_shift(const struct side *side)
{
    int64_t begin_us = side->begin / 1000;
    double offset_us = (double)begin_us - (double)(side->begin - side->epoch_offset) / 1000;
    double whole = floor(offset_us);
    return (int64_t)whole * 1000 + (int64_t)nearbyint((offset_us - whole) * 10) * 100 - side->epoch_offset;
}

static void run_rows(const struct range *range, struct row *row)
{
    int64_t shift = epoch_shift(range->device->side);
    range_each (run, range, &range->device->aicpu->runs)
        if (in_window(range->device, run->start, run->end))
            row_emit(row, cell_integer(range->device->id), cell_time(run->start + shift),
                     cell_name(run->op_name), cell_duration(run->compute), cell_duration(run->copy),
                     cell_duration(run->end - run->start), cell_duration(run->dispatch),
                     run->total == BAD_TIME ? cell_none() : cell_duration(run->total),
                     cell_integer(run->stream), cell_integer(run->id));
}

static void preparation_rows(const struct range *range, struct row *row)
{
    const struct aicpu_of_device *aicpu = range->device->aicpu;
    int64_t shift = epoch_shift(range->device->side);
    range_each (step, range, &aicpu->preparations)
        row_emit(row, cell_integer(range->device->id), cell_time(step->time + shift),
                 cell_text(interned(&aicpu->texts, step->action)),
                 cell_text(interned(&aicpu->texts, step->source)), cell_unsigned(step->size));
}

static void wait_rows(const struct range *range, struct row *row)
{
    const struct aicpu_of_device *aicpu = range->device->aicpu;
    range_each (wait, range, &aicpu->waits)
        row_emit(row, cell_integer(range->device->id), cell_text(interned(&aicpu->texts, wait->node)),
                 cell_unsigned(wait->start_us), cell_unsigned(wait->end_us), cell_unsigned(wait->size));
}

void view_aicpu(struct catalog *catalog)
{
    struct table *runs = add_report(catalog, "aicpu",
                                    "Device_id,Timestamp(us),Node,Compute_time(us),Memcpy_time(us),"
                                    "Task_time(us),Dispatch_time(us),Total_time(us),Stream ID,Task ID");
    struct table *preparations =
        add_report(catalog, "dp", "Device_id,Timestamp(us),Action,Source,Cached Buffer Size");
    struct table *waits =
        add_report(catalog, "aicpu_mi", "Device_id,Node Name,Start Time(us),End Time(us),Queue Size");
    vec_each (device, &catalog->profile->devices) {
        if (strcmp(meta_text(device->side->sample, "aicpuTrace"), "on") == 0)
            runs->why_empty = "the AI CPU reported no operators";
        if (!device->aicpu)
            continue;
        add_rows(runs, run_rows, device->aicpu->runs.count, device, NULL);
        add_rows(preparations, preparation_rows, device->aicpu->preparations.count, device, NULL);
        add_rows(waits, wait_rows, device->aicpu->waits.count, device, NULL);
    }
}
