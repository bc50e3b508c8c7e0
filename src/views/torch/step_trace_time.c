#include "model/step_times.h"
#include "views/torch/derived.h"

static void rows(const struct range *range, struct row *row)
{
    step_time_list steps = step_times_of(range->profile, range->device);
    vec_each (step, &steps) {
        row_add(row, cell_integer(range->device->id));
        row_add(row, step->span.number == NO_STEP ? cell_empty() : cell_integer(step->span.number));
        for (size_t i = 0; i < STEP_TIMES; i++)
            row_add(row, cell_duration(step->ns[i]));
        row_end(row);
    }
    vec_free(&steps);
}

void view_torch_step_trace_time(struct torch_catalog *torch)
{
    const struct profile *profile = torch->catalog.profile;
    struct table *table = add_torch_report(torch, "step_trace_time", "Device_id,Step," STEP_TIME_TITLES);
    vec_each (device, &profile->devices)
        add_rows(table, rows, profile->torch->directory->level != TORCH_LEVEL_NONE, device, NULL);
}
