/* step_trace_time: the overlap analysis, summed for each step. A section counts whole where it starts. */
#include "model/communication.h"
#include "model/torch.h"
#include "views/torch/derived.h"

enum { BUBBLE = OVERLAP_KINDS, SUMS };

struct step_time {
    int64_t sums[SUMS];
    struct interval extent;
    int64_t first_work; /* The start of its first computing or communication, or 0. */
    bool is_used;
};

/* A step ends before the end of its span, so the free time after its last kernel is not its own. */
static const struct torch_step *step_starting(const struct torch *torch, int64_t time)
{
    const struct torch_step *step = torch_step_at(torch, time);
    if (step && time == step->span.end)
        step = torch_step_at(torch, time + 1);
    return step && step->span.start <= time ? step : NULL;
}

struct summing {
    const struct torch *torch; /* Null if all is one step. */
    struct step_time *times;
};

static void count_section(const struct summing *summing, int kind, struct interval section)
{
    struct step_time *time = summing->times;
    if (summing->torch) {
        const struct torch_step *step = step_starting(summing->torch, section.start);
        if (!step)
            return;
        time += step - summing->torch->steps.items;
    }
    time->sums[kind] += section.end - section.start;
    time->extent = !time->is_used ? section
                                  : (struct interval){MIN(time->extent.start, section.start),
                                                      MAX(time->extent.end, section.end)};
    time->is_used = true;
    if ((kind == OVERLAP_COMPUTING || kind == OVERLAP_COMMUNICATION) &&
        (!time->first_work || section.start < time->first_work))
        time->first_work = section.start;
}

static void emit_step(const struct range *range, const struct step_time *time, const struct torch_step *step,
                      struct row *row)
{
    const struct torch *torch = range->profile->torch;
    const int64_t *sums = time->sums;
    int64_t preparing = time->first_work && torch->ops.count
                            ? time->first_work - torch->ops.items[step ? step->op : 0].start
                            : 0;
    row_emit(row, cell_integer(range->device->id), step ? cell_integer(step->number) : cell_empty(),
             cell_duration(sums[OVERLAP_COMPUTING]), cell_duration(sums[OVERLAP_EXPOSED]),
             cell_duration(sums[OVERLAP_COMMUNICATION] - sums[OVERLAP_EXPOSED]),
             cell_duration(sums[OVERLAP_COMMUNICATION]), cell_duration(sums[OVERLAP_FREE]),
             cell_duration(time->extent.end - time->extent.start - sums[BUBBLE]), cell_duration(sums[BUBBLE]),
             cell_duration(MAX(sums[OVERLAP_EXPOSED] - sums[BUBBLE], 0)), cell_duration(preparing));
}

static void rows(const struct range *range, struct row *row)
{
    const struct torch *torch = range->profile->torch;
    const struct device *device = range->device;
    bool has_steps = has_launching_steps(torch);
    size_t count = has_steps ? torch->steps.count : 1;
    struct summing summing = {has_steps ? torch : NULL, zeroed(count, sizeof *summing.times)};
    for (int kind = 0; kind < OVERLAP_KINDS; kind++)
        vec_each (section, &device->overlap[kind])
            count_section(&summing, kind, *section);
    vec_each (op, &device->communication->ops)
        if (has_time(op) && text_starts(name_text(range->profile, op->title), "hcom_receive"))
            count_section(&summing, BUBBLE, op->time);
    for (size_t i = 0; i < count; i++)
        if (summing.times[i].is_used)
            emit_step(range, &summing.times[i], has_steps ? &torch->steps.items[i] : NULL, row);
    free(summing.times);
}

void view_torch_step_trace_time(struct torch_catalog *torch)
{
    const struct profile *profile = torch->catalog.profile;
    struct table *table = add_torch_report(
        torch, "step_trace_time",
        "Device_id,Step,Computing,Communication(Not Overlapped),Overlapped,Communication,Free,"
        "Stage,Bubble,Communication(Not Overlapped and Exclude Receive),Preparing");
    vec_each (device, &profile->devices)
        add_rows(table, rows, profile->torch->directory->level != TORCH_LEVEL_NONE, device, NULL);
}
