#include "model/step_times.h"

#include "model/torch.h"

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

static struct step_times times_of(const struct torch *torch, const struct step_time *time,
                                  const struct torch_step *step)
{
    const int64_t *sums = time->sums;
    int64_t preparing = time->first_work && torch && torch->ops.count
                            ? time->first_work - torch->ops.items[step ? step->op : 0].start
                            : 0;
    return (struct step_times){{step ? step->number : NO_STEP, step ? step->span : time->extent},
                               {sums[OVERLAP_COMPUTING], sums[OVERLAP_EXPOSED],
                                sums[OVERLAP_COMMUNICATION] - sums[OVERLAP_EXPOSED],
                                sums[OVERLAP_COMMUNICATION], sums[OVERLAP_FREE],
                                time->extent.end - time->extent.start - sums[BUBBLE], sums[BUBBLE],
                                MAX(sums[OVERLAP_EXPOSED] - sums[BUBBLE], 0), preparing}};
}

step_time_list step_times_of(const struct profile *profile, const struct device *device)
{
    const struct torch *torch = profile->torch;
    bool has_steps = torch && has_launching_steps(torch);
    size_t count = has_steps ? torch->steps.count : 1;
    struct summing summing = {has_steps ? torch : NULL, zeroed(count, sizeof *summing.times)};
    for (int kind = 0; kind < OVERLAP_KINDS; kind++)
        vec_each (section, &device->overlap[kind])
            count_section(&summing, kind, *section);
    vec_each (op, &device->communication->ops)
        if (has_time(op) && text_starts(name_text(profile, op->title), "hcom_receive"))
            count_section(&summing, BUBBLE, op->time);
    step_time_list list = {0};
    for (size_t i = 0; i < count; i++)
        if (summing.times[i].is_used)
            vec_push(&list, times_of(torch, &summing.times[i], has_steps ? &torch->steps.items[i] : NULL));
    free(summing.times);
    return list;
}
