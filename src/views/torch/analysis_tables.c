/* analysis.db and the two communication files. torch_npu bounds a step differently for each: the files follow
 * its operators to their kernels, and the database takes the launches made while the step ran on the host. */
#include "base/sort.h"
#include "format/host_records.h"
#include "views/torch/tables.h"
#include "views/torch/views.h"
#include "views/transit.h"

static const struct step_span whole_capture = {NO_STEP, {INT64_MIN, INT64_MAX}};

static struct interval host_time(const struct torch *torch, const struct torch_step *step)
{
    return (struct interval){torch->ops.items[step->op].start, torch->ops.items[step->op].end};
}

static step_spans spans_by_operators(const struct profile *profile)
{
    step_spans spans = {0};
    vec_each (step, &profile->torch->steps)
        if (step->launches)
            vec_push(&spans, {step->number, step->span});
    if (!spans.count)
        vec_push(&spans, whole_capture);
    if (spans.count == 1) /* A lone step takes everything. */
        spans.items->time = whole_capture.time;
    return spans;
}

struct database_steps {
    const struct step_span *spans;
    const struct interval *on_host;
    size_t count;
};

DEFINE_SEARCH(count_begun, struct interval, int64_t, item->start <= key)

/* Widens each span to the tasks that were launched within its time on the host. */
static void cover_tasks(const struct profile *profile, const struct device *device, const intervals *on_host,
                        step_spans *spans)
{
    vec_each (task, &device->tasks) {
        uint32_t index = task_call(device, task);
        /* A graph's replays would stretch the step that captured it over all that follow. */
        if (index == NONE || device->launches.items[task->launch].replayed)
            continue;
        const struct call *call = &profile->calls.items[index];
        size_t begun = count_begun(on_host->items, on_host->count, call->start);
        if (call_site(profile, call)->level != LEVEL_NODE || call->early || !begun ||
            call->end > on_host->items[begun - 1].end)
            continue;
        struct interval *time = &spans->items[begun - 1].time;
        *time = (struct interval){MIN(time->start, task->start), MAX(time->end, task->end)};
    }
}

static step_spans spans_by_launches(const struct profile *profile, intervals *on_host)
{
    const struct torch *torch = profile->torch;
    step_spans spans = {0};
    vec_each (step, &torch->steps) {
        vec_push(on_host, host_time(torch, step));
        vec_push(&spans, {step->number, {INT64_MAX, vec_last(on_host)->end}});
    }
    if (!spans.count) {
        vec_push(on_host, {torch->ops.count ? torch->ops.items->start : 0, INT64_MAX});
        vec_push(&spans, whole_capture);
        return spans;
    }
    vec_each (device, &profile->devices)
        cover_tasks(profile, device, on_host, &spans);
    for (size_t i = 0; i < spans.count; i++)
        if (spans.items[i].time.start == INT64_MAX)
            spans.items[i].time.start = on_host->items[i].start;
    return spans;
}

/* The length of the union of intervals, which come in order of start. */
struct cover {
    int64_t length, first, end;
};

static void cover_add(struct cover *cover, int64_t start, int64_t end)
{
    cover->first = cover->first ? cover->first : start;
    cover->length += MAX(end, cover->end) - MAX(start, cover->end);
    cover->end = MAX(end, cover->end);
}

struct step_use {
    struct cover computing, communicating, busy;
    int64_t receiving;
};

static bool computes(const struct profile *profile, const struct device *device, const struct task *task)
{
    const struct work *work = task_work(profile, device, task);
    return work->is_op && !schedules_communication(profile, work, task->stream);
}

DEFINE_SEARCH(tasks_before, struct task, int64_t, item->start < key)
DEFINE_SEARCH(ops_before, struct communication_op, int64_t, item->time.start < key)

/* Whatever starts within `time` counts whole. */
static struct step_use use_in(const struct profile *profile, const struct device *device,
                              struct interval time)
{
    const struct task *tasks = device->tasks.items;
    const struct communication_op *ops = device->communication->ops.items;
    size_t op_count = device->communication->ops.count;
    size_t task = tasks_before(tasks, device->tasks.count, time.start),
           task_end = tasks_before(tasks, device->tasks.count, time.end);
    size_t op = ops_before(ops, op_count, time.start), op_end = ops_before(ops, op_count, time.end);
    struct step_use use = {0};
    while (task < task_end || op < op_end) {
        if (op >= op_end || (task < task_end && tasks[task].start < ops[op].time.start)) {
            const struct task *next = &tasks[task++];
            if (!computes(profile, device, next))
                continue;
            cover_add(&use.computing, next->start, next->end);
            cover_add(&use.busy, next->start, next->end);
        } else {
            const struct communication_op *next = &ops[op++];
            if (!has_time(next))
                continue;
            cover_add(&use.communicating, next->time.start, next->time.end);
            cover_add(&use.busy, next->time.start, next->time.end);
            if (text_starts(name_text(profile, next->title), "hcom_receive"))
                use.receiving += next->time.end - next->time.start;
        }
    }
    return use;
}

static void step_rows(const struct range *range, struct row *row)
{
    const struct database_steps *steps = range->data;
    for (size_t i = range->from; i < range->to; i++) {
        const struct step_span *span = &steps->spans[i];
        struct step_use use = use_in(range->profile, range->device, span->time);
        int64_t exposed = use.busy.length - use.computing.length, whole = use.busy.end - use.busy.first;
        int64_t host_start = steps->on_host[i].start;
        const int64_t times[] = {use.computing.length,
                                 exposed,
                                 use.communicating.length - exposed,
                                 use.communicating.length,
                                 whole - use.busy.length,
                                 whole - use.receiving,
                                 use.receiving,
                                 MAX(exposed - use.receiving, 0),
                                 use.busy.first && host_start ? use.busy.first - host_start : 0};
        row_add(row, cell_integer(range->device->id));
        row_add(row, span->number == NO_STEP ? cell_none() : cell_integer(span->number));
        for (size_t at = 0; at < COUNT_OF(times); at++)
            row_add(row, cell_real((double)times[at] / 1000));
        row_end(row);
    }
}

static void add_step_times(struct catalog *catalog, const step_spans *spans, const intervals *on_host)
{
    const struct database_steps steps = {
        arena_copy(&catalog->arena, spans->items, spans->count * sizeof *spans->items),
        arena_copy(&catalog->arena, on_host->items, on_host->count * sizeof *on_host->items), spans->count};
    struct table *table =
        add_database_table(catalog, "StepTraceTime",
                           "deviceId INTEGER,step TEXT,computing NUMERIC,communication_not_overlapped "
                           "NUMERIC,overlapped NUMERIC,"
                           "communication NUMERIC,free NUMERIC,stage NUMERIC,bubble NUMERIC,"
                           "communication_not_overlapped_and_exclude_receive NUMERIC,preparing NUMERIC");
    vec_each (device, &catalog->profile->devices)
        if (device->overlap[OVERLAP_COMPUTING].count || device->overlap[OVERLAP_COMMUNICATION].count)
            add_rows(table, step_rows, steps.count, device,
                     arena_copy(&catalog->arena, &steps, sizeof steps));
}

static void note_strays(struct torch_catalog *all, const struct transit_steps *steps, const char *files)
{
    if (steps->strays)
        add_note(all->findings,
                 "%zu communication operator%s started outside every step, and so not in %s. "
                 "COMMUNICATION_OP in the database lists all",
                 steps->strays, plural(steps->strays), files);
}

static void add_communication(struct torch_catalog *all, const step_spans *database_spans)
{
    const struct profile *profile = all->catalog.profile;
    all->communication = analyze_communication(profile, NULL);
    if (!all->communication.ops.count)
        return;
    if (!profile->detailed) {
        add_absence(all->findings, "communication.json",
                    "Level0 records no sizes or links; profile with ProfilerLevel.Level1");
        return;
    }
    step_spans spans = spans_by_operators(profile);
    all->file_transits = transits_by_step(profile, &all->communication, &spans);
    all->database_transits = transits_by_step(profile, &all->communication, database_spans);
    vec_free(&spans);
    add_step_transit_tables(&all->analysis, &all->database_transits);
    note_strays(all, &all->file_transits, "communication.json");
    note_strays(all, &all->database_transits, "analysis.db");
}

void view_torch_analysis_tables(struct torch_catalog *all)
{
    const struct profile *profile = all->catalog.profile;
    if (!profile->torch || profile->torch->directory->level == TORCH_LEVEL_NONE)
        return;
    intervals on_host = {0};
    step_spans spans = spans_by_launches(profile, &on_host);
    add_communication(all, &spans);
    add_step_times(&all->analysis, &spans, &on_host);
    vec_free(&spans);
    vec_free(&on_host);
}
