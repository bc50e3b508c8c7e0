#include "model/selection.h"

#include "base/sort.h"
#include "model/loading.h"
#include "model/steps.h"

#include <inttypes.h>

DEFINE_SORT(sort_ids, uint32_t, *a < *b)

/* Those with iterations, and with `all` also those that only launched tasks. In order. */
static indices list_models(const struct profile *profile, bool all)
{
    indices found = {0};
    vec_each (device, &profile->devices)
        for (struct iteration_list list = {0}; (list = next_model(device, list)).count;)
            vec_push(&found, list.items->model);
    vec_each (work, &profile->works)
        if (all && work->model != NONE)
            vec_push(&found, work->model);
    sort_ids(found.items, found.count, NULL);
    size_t kept = 0;
    vec_each (model, &found)
        if (!kept || found.items[kept - 1] != *model)
            found.items[kept++] = *model;
    found.count = kept;
    return found;
}

static char *refuse_model(const struct selection *selection, const indices *models)
{
    bytes list = {0};
    vec_each (model, models) {
        char *word = formatted("%s%u", list.count ? ", " : "", *model);
        vec_append(&list, word, strlen(word));
        free(word);
    }
    char *fault = !models->count ? formatted("it has no %s, so leave out --model-id and --iteration-id",
                                             selection->has_model ? "models" : "iterations")
                  : selection->has_model ? formatted("it has no model %" PRIu64 ". Its models are %.*s",
                                                     selection->model, (int)list.count, list.items)
                                         : formatted("--iteration-id needs --model-id, one of %.*s",
                                                     (int)list.count, list.items);
    vec_free(&list);
    return fault;
}

static char *choose_model(const struct profile *profile, struct selection *selection)
{
    indices models = list_models(profile, selection->has_model);
    bool is_found = !selection->has_model && models.count == 1;
    if (is_found)
        selection->model = models.items[0];
    vec_each (model, &models)
        is_found |= selection->has_model && *model == selection->model;
    char *fault = is_found ? NULL : refuse_model(selection, &models);
    selection->has_model = true;
    vec_free(&models);
    return fault;
}

static char *refuse_iterations(const struct device *device, const struct selection *selection,
                               struct iteration_list list, uint64_t missing)
{
    bool is_gone =
        missing <= list.items[list.count - 1].number && (list.items->model != NONE || list.items->survival);
    char *left = surviving_numbers(list, SURVIVES_IN_PART), *whole = surviving_numbers(list, SURVIVES_WHOLE);
    bool differ = strcmp(left, whole) != 0;
    char *fault =
        formatted("iteration %" PRIu64 " of model %" PRIu64 " %s %s. The iterations %s are %s%s%s", missing,
                  selection->model, is_gone ? "is gone from" : "does not exist on", device->side->name,
                  is_gone ? "that remain" : "there", left, differ ? "; whole are " : "", differ ? whole : "");
    free(left);
    free(whole);
    return fault;
}

/* The window reaches back to the end of the iteration before, so that it holds what prepared the first. */
static char *find_window(struct device *device, const struct selection *selection)
{
    struct iteration_list list = iterations_of(device, (uint32_t)selection->model);
    device->window = (struct interval){0, 0};
    if (!list.count)
        return NULL;
    uint64_t wanted = selection->iteration, last = wanted + selection->count - 1;
    for (const struct iteration *it = list.items; it < list.items + list.count && wanted <= last; it++) {
        if (it->number != wanted || it->survival == SURVIVES_NOT)
            continue;
        if (wanted++ == selection->iteration) {
            device->window.start = last_end_before(device, it->start + 1);
            device->shown_from = it->number == 1 ? 0 : it->start;
        }
        device->window.end = it->end;
    }
    return wanted > last ? NULL : refuse_iterations(device, selection, list, wanted);
}

static bool is_selected(const struct profile *profile, const struct device *device, const struct task *task)
{
    if (profile->selection.by_time)
        return starts_in_window(device, task->start);
    const struct work *work = task_work(profile, device, task);
    uint32_t model = (uint32_t)profile->selection.model;
    if (model != NONE && work->model != model)
        return false;
    return !profile->selection.iteration ||
           (task->start > device->window.start && task->start <= device->window.end &&
            task->end > device->shown_from);
}

static void narrow_device(struct profile *profile, struct device *device)
{
    uint32_t *places = resize(NULL, device->tasks.count + 1, sizeof *places);
    size_t kept = 0;
    device->operators = 0;
    for (size_t i = 0; i < device->tasks.count; i++) {
        const struct task *task = &device->tasks.items[i];
        places[i] = is_selected(profile, device, task) ? kept : NONE;
        if (places[i] == NONE)
            continue;
        device->operators += task_work(profile, device, task)->is_listed;
        if (device->block_sum_of)
            device->block_sum_of[kept] = device->block_sum_of[i];
        device->tasks.items[kept++] = *task;
    }
    device->tasks.count = kept;
    narrow_subjects(profile, device, places);
    free(places);
    for (size_t kind = 0; kind < OVERLAP_KINDS; kind++)
        device->overlap[kind].count = 0;
}

static void narrow_calls(struct profile *profile)
{
    bool *launched = zeroed(profile->calls.count + 1, sizeof *launched);
    vec_each (device, &profile->devices)
        for (size_t i = 0; profile->selection.by_time && i < device->tasks.count; i++)
            launched[MIN(task_call(device, &device->tasks.items[i]), profile->calls.count)] = true;
    vec_each (call, &profile->calls) {
        bool is_wanted = launched[call - profile->calls.items];
        vec_each (device, &profile->devices)
            is_wanted |= in_window(device, call->start, call->end);
        call->early |= !is_wanted;
    }
    free(launched);
}

char *narrow_profile(struct profile *profile, struct selection selection)
{
    if (!selection.has_model && !selection.iteration)
        return NULL;
    char *fault = choose_model(profile, &selection);
    bool has_iterations = false;
    vec_each (device, &profile->devices) {
        has_iterations |= iterations_of(device, (uint32_t)selection.model).count > 0;
        if (!fault && selection.iteration)
            fault = find_window(device, &selection);
    }
    if (!fault && selection.iteration && !has_iterations)
        fault =
            formatted("model %" PRIu64 " has no step points, so leave out --iteration-id", selection.model);
    if (fault)
        return fault;
    profile->selection = selection;
    vec_each (device, &profile->devices)
        narrow_device(profile, device);
    find_overlaps(profile);
    if (selection.iteration)
        narrow_calls(profile);
    return NULL;
}

void narrow_to_times(struct profile *profile, const struct interval *times)
{
    profile->selection = (struct selection){.model = NONE, .by_time = true};
    vec_each (device, &profile->devices) {
        struct interval time = *times++;
        device->window = time.start < time.end ? time : (struct interval){0, 0};
        device->shown_from = device->window.start;
        narrow_device(profile, device);
    }
    find_overlaps(profile);
    narrow_calls(profile);
}
