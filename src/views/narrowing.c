#include "views/narrowing.h"

#include "model/loading.h"
#include "model/steps.h"

struct sieve {
    struct event event;
    struct event *next;
    const struct device *device;
};

static void sift(struct event *event)
{
    struct sieve *sieve = (struct sieve *)event;
    int64_t from = sieve->device->shown_from,
            end = event->start + (event->phase == PHASE_SPAN ? event->duration : 0);
    bool is_shown = event->phase == PHASE_METADATA || event->phase == PHASE_FLOW_START ||
                    (event->start <= sieve->device->window.end && (event->start >= from || end > from));
    if (!is_shown)
        return;
    void (*emit)(struct event *) = sieve->next->emit;
    memcpy(sieve->next, event, offsetof(struct event, args) + event->arg_count * sizeof *event->args);
    sieve->next->emit = emit;
    emit(sieve->next);
}

static void sifted_events(const struct range *range, struct event *event)
{
    const struct part *part = range->data;
    struct range inner = {range->profile, range->device, part->data, range->from, range->to};
    part->events(&inner, &(&(struct sieve){{.emit = sift}, event, range->device})->event);
}

void narrow_timeline(struct catalog *catalog)
{
    vec_each (part, &catalog->timeline) {
        bool is_own =
            part->topic && strcmp(part->topic, "step_trace") == 0; /* That lane chooses by number. */
        if (!catalog->profile->selection.iteration || !part->device || is_own)
            continue;
        part->data = arena_copy(&catalog->arena, part, sizeof *part);
        part->events = sifted_events;
    }
}

/* The vendor exports a graph model by model when asked to, and where tasks have no batch ids. */
bool names_models(const struct profile *profile)
{
    if (profile->selection.has_model)
        return profile->selection.model != NONE;
    vec_each (device, &profile->devices) {
        struct iteration_list first = next_model(device, (struct iteration_list){0});
        if (first.count && first.items->model != NONE && !records_flips(device))
            return true;
    }
    return false;
}
