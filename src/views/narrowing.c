#include "views/narrowing.h"

#include "model/loading.h"
#include "model/steps.h"
#include "views/timeline.h"

struct sieve {
    struct event event;
    struct event *next;
    struct interval shown;
};

static void sift(struct event *event)
{
    struct sieve *sieve = (struct sieve *)event;
    int64_t from = sieve->shown.start,
            end = event->start + (event->phase == PHASE_SPAN ? event->duration : 0);
    bool is_shown = event->phase == PHASE_METADATA || event->phase == PHASE_FLOW_START ||
                    (event->start <= sieve->shown.end && (event->start >= from || end > from));
    if (is_shown)
        pass_event(event, sieve->next);
}

/* A device's iterations, or for the host those of all devices. */
static struct interval shown_time(const struct range *range)
{
    struct interval shown = {INT64_MAX, INT64_MIN};
    vec_each (device, &range->profile->devices)
        if (range->device ? device == range->device : device->window.end != 0)
            shown =
                (struct interval){MIN(shown.start, device->shown_from), MAX(shown.end, device->window.end)};
    return shown;
}

static void sifted_events(const struct range *range, struct event *event)
{
    const struct part *part = range->data;
    struct range inner = {range->profile, range->device, part->data, range->from, range->to};
    part->events(&inner, &(&(struct sieve){{.emit = sift}, event, shown_time(range)})->event);
}

void narrow_timeline(struct catalog *catalog)
{
    const struct selection *selection = &catalog->profile->selection;
    vec_each (part, &catalog->timeline) {
        /* The steps are chosen by number, and the calls reach back to the iteration before. */
        bool is_own = part->topic && ((selection->iteration && !strcmp(part->topic, "step_trace")) ||
                                      !strcmp(part->topic, "cann"));
        if (!(selection->iteration || selection->by_time) || is_own)
            continue;
        part->data = arena_copy(&catalog->arena, part, sizeof *part);
        part->events = sifted_events;
    }
}

struct row_sieve {
    struct row row;
    struct row *next;
    struct interval shown;
};

static void sift_row(struct row *row)
{
    const struct row_sieve *sieve = (struct row_sieve *)row;
    struct interval time = {INT64_MAX, 0};
    for (const struct cell *cell = row_cells(row), *end = cell + row->count; cell < end; cell++)
        if (cell->kind == CELL_TIME && cell->integer)
            time = (struct interval){MIN(time.start, cell->integer), MAX(time.end, cell->integer)};
    if (!time.end || (time.start < sieve->shown.end &&
                      (time.start >= sieve->shown.start || time.end > sieve->shown.start)))
        row_emit_wide(sieve->next, row_cells(row), row->count);
}

static void sifted_rows(const struct range *range, struct row *row)
{
    const struct part *part = range->data;
    struct range inner = {range->profile, range->device, part->data, range->from, range->to};
    part->rows(&inner, &(&(struct row_sieve){{.emit = sift_row}, row, shown_time(range)})->row);
}

/* These follow the selection by themselves, or say what held throughout. */
static bool stays_whole(const struct table *table)
{
    static const char *const titles[] = {"op_summary", "step_trace",  "aicpu",
                                         "CANN_API",   "AICORE_FREQ", "SESSION_TIME_INFO"};
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        if (strcmp(table->name, titles[i]) == 0)
            return true;
    return table->value_count > 0;
}

void narrow_tables(struct catalog *catalog, const tables *list)
{
    vec_each (table, list)
        vec_each (part, &(*table)->parts)
            if (catalog->profile->selection.by_time && !stays_whole(*table)) {
                part->data = arena_copy(&catalog->arena, part, sizeof *part);
                part->rows = sifted_rows;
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
