#include "model/steps.h"
#include "analysis/step_sources.h"
#include "base/sort.h"

DEFINE_SORT(sort_steps, struct step, a->time.start < b->time.start)

/* Models run inside and beside each other, so one stands for the step: the program's own marks, or else the
 * model that ran longest. */
static void add_marked_steps(struct steps *steps, const struct device *device)
{
    struct iteration_list best = {0};
    int64_t longest = -1;
    size_t models = 0;
    for (struct iteration_list list = {0}; device->steps && (list = next_model(device, list)).count;
         models++) {
        int64_t total = 0;
        for (size_t i = 0; i < list.count; i++)
            total += list.items[i].end - list.items[i].start;
        if (total > longest || list.items->model == NONE) {
            best = list;
            longest = total;
        }
    }
    for (size_t i = 0; i < best.count; i++)
        if (best.items[i].survival == SURVIVES_WHOLE)
            vec_push(&steps->all,
                     {{best.items[i].start, best.items[i].end}, best.items[i].number, best.items[i].model});
    if (!steps->all.count)
        return;
    sort_steps(steps->all.items, steps->all.count, NULL);
    uint32_t model = steps->all.items->model;
    steps->origin = model == NONE ? formatted("the program's step marks")
                    : models > 1
                        ? formatted("the step marks of model %u, which ran longest of %zu", model, models)
                        : formatted("the step marks of model %u", model);
}

static struct steps find_any(const struct profile *profile, const struct device *device, const char *range)
{
    struct steps steps = {0};
    if (range) {
        add_range_steps(&steps, profile, device, range);
        steps.source = steps.all.count ? STEPS_RANGE : STEPS_NONE;
        return steps;
    }
    for (enum step_source source = STEPS_TORCH; source <= STEPS_SEQUENCE && !steps.all.count; source++) {
        if (source == STEPS_TORCH)
            add_torch_steps(&steps, profile, device);
        else if (source == STEPS_MARKED)
            add_marked_steps(&steps, device);
        else if (source == STEPS_REPLAYS)
            add_replay_steps(&steps, profile, device);
        else if (source == STEPS_RANGE)
            add_range_steps(&steps, profile, device, NULL);
        else
            add_sequence_steps(&steps, profile, device);
        steps.source = steps.all.count ? source : STEPS_NONE;
    }
    return steps;
}

int64_t starts_end(const struct steps *steps, const struct step *step)
{
    bool is_cut = steps->source == STEPS_SEQUENCE && step != vec_last(&steps->all);
    return is_cut ? MIN(step->time.end, step[1].time.start) : step->time.end;
}

void keep_steps(struct device *device, const struct steps *steps)
{
    struct steps *kept = arena_copy(&device->arena, steps, sizeof *steps);
    if (steps->all.count) {
        kept->origin = arena_text(&device->arena, "%s", steps->origin);
        kept->all.items =
            arena_copy(&device->arena, steps->all.items, steps->all.count * sizeof(struct step));
    }
    device->kept_steps = kept;
}

struct steps steps_of(const struct profile *profile, const struct device *device, const char *range)
{
    struct steps found = device->kept_steps ? *device->kept_steps : find_any(profile, device, range);
    struct steps steps = {0};
    int64_t *durations = resize(NULL, found.all.count + 1, sizeof *durations);
    vec_each (step, &found.all)
        if (step->time.start >= device->window.start && starts_end(&found, step) <= device->window.end) {
            durations[steps.all.count] = step->time.end - step->time.start;
            vec_push(&steps.all, *step);
        }
    if (steps.all.count) {
        steps.source = found.source;
        steps.origin = formatted("%s", found.origin);
    }
    steps.spread = spread_of(durations, steps.all.count);
    free(durations);
    if (!device->kept_steps)
        steps_free(&found);
    return steps;
}

void steps_free(struct steps *steps)
{
    free(steps->origin);
    vec_free(&steps->all);
    *steps = (struct steps){0};
}

const char *step_source_name(enum step_source source)
{
    static const char *const names[] = {"none", "torch", "marks", "replays", "range", "sequence"};
    return names[source];
}
