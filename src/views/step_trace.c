/* step_trace, and the Step Trace threads of the Ascend Hardware lane. */
#include "base/number.h"
#include "model/steps.h"
#include "views/timeline.h"
#include "views/views.h"

#include <stdio.h>

enum { FIRST_THREAD = 70000, FIXED_COLUMNS = 10, TITLE_ROOM = 48 };

/* The newer style has 0 for what an iteration lacks. */
static struct cell or_absent(const struct range *range, struct cell cell)
{
    return cell.integer || !is_older_style(range->profile) ? cell : cell_none();
}

static int64_t forward_and_backward(const struct iteration *it)
{
    return it->forward_start && it->backward_end ? it->backward_end - it->forward_start : 0;
}

static int64_t refresh(const struct iteration *it)
{
    return it->backward_end ? it->end - it->backward_end : 0;
}

static const struct interval *part_of(const struct device *device, const struct iteration *it,
                                      enum step_part part, size_t i)
{
    return &device->steps->parts[part].items[it->parts[part].first + i];
}

static void rows(const struct range *range, struct row *row)
{
    const struct device *device = range->device;
    size_t reduce_columns = *(const size_t *)range->data;
    struct cell *cells = resize(NULL, FIXED_COLUMNS + 2 * reduce_columns, sizeof *cells);
    range_each (index, range, &device->steps->by_end) {
        const struct iteration *it = &device->steps->iterations.items[*index];
        if (range->profile->selection.by_time &&
            (it->end <= device->window.start || it->start >= device->window.end))
            continue;
        const struct cell fixed[FIXED_COLUMNS] = {cell_integer(device->id),
                                                  cell_integer(it->number),
                                                  or_absent(range, cell_time(it->forward_start)),
                                                  or_absent(range, cell_time(it->backward_end)),
                                                  cell_time(it->end),
                                                  cell_duration(it->end - it->start),
                                                  or_absent(range, cell_duration(forward_and_backward(it))),
                                                  or_absent(range, cell_duration(refresh(it))),
                                                  or_absent(range, cell_duration(it->gap)),
                                                  cell_integer(it->model)};
        struct cell *cell = mempcpy(cells, fixed, sizeof fixed);
        for (size_t i = 0; i < reduce_columns; i++) {
            const struct interval *reduce =
                i < it->parts[PART_ALL_REDUCE].count ? part_of(device, it, PART_ALL_REDUCE, i) : NULL;
            *cell++ = reduce ? cell_time(reduce->start) : cell_none();
            *cell++ = reduce ? cell_duration(reduce->end - reduce->start) : cell_none();
        }
        row_emit_wide(row, cells, cell - cells);
    }
    free(cells);
}

/* A run of one model's iterations, and where they are drawn. */
struct thread {
    struct iteration_list list;
    int32_t tid;
    size_t reduces_before; /* On other devices. */
};

struct drawing {
    struct event *event;
    const struct iteration *it;
    uint32_t pid;
    int32_t tid;
    char title[TITLE_ROOM];
};

static struct cell numbered(char *room, const char *word, uint64_t number)
{
    char *end = put_unsigned(stpcpy(stpcpy(room, word), " "), number);
    *end = '\0';
    return cell_text(room);
}

static void begin(struct drawing *d, const char *category, struct cell title, int64_t start, int64_t end)
{
    span_begin(d->event, d->pid, d->tid, title, start, end);
    d->event->category = text_of(category);
}

static void time_arg(struct drawing *d, const char *key, int64_t time)
{
    event_arg(d->event, key, time ? cell_time(time) : cell_none());
}

static void end_with(struct drawing *d, const char *key)
{
    event_arg(d->event, key, cell_duration(d->event->duration));
    event_end(d->event);
}

static void draw_iteration(struct drawing *d)
{
    const struct iteration *it = d->it;
    begin(d, "Iteration Time", numbered(d->title, "Iteration", it->number), it->start, it->end);
    event_arg(d->event, "Iteration ID", cell_integer(it->number));
    time_arg(d, "FP Start", it->forward_start);
    time_arg(d, "BP End", it->backward_end);
    time_arg(d, "Iteration End", it->end);
    end_with(d, "Iteration Time(us)");
}

static void draw_phases(struct drawing *d)
{
    const struct iteration *it = d->it;
    begin(d, "FP_BP Time", numbered(d->title, "FP_BP Time", it->number), it->forward_start, it->backward_end);
    event_arg(d->event, "Iteration ID", cell_integer(it->number));
    time_arg(d, "FP Start", it->forward_start);
    time_arg(d, "BP End", it->backward_end);
    end_with(d, "FP_BP Time(us)");

    begin(d, "Iteration Refresh", numbered(d->title, "Iteration Refresh", it->number), it->backward_end,
          it->end);
    event_arg(d->event, "Iteration ID", cell_integer(it->number));
    time_arg(d, "BP End", it->backward_end);
    time_arg(d, "Iteration End", it->end);
    end_with(d, "Iteration Refresh(us)");
}

/* An arrow leads from each iteration's refresh to the next one's forward pass. */
static void draw_gap(struct drawing *d, bool is_older)
{
    const struct iteration *it = d->it;
    const char *word = "Data_aug Bound";
    begin(d, word, numbered(d->title, word, it->number - 1), it->forward_start, it->forward_start);
    d->event->phase = PHASE_CHAIN_STEP;
    event_arg(d->event, "Iteration ID", cell_integer(it->number));
    event_end(d->event);

    int64_t from = it->backward_end + (is_older ? refresh(it) : it->gap) / 2;
    begin(d, word, numbered(d->title, word, it->number), from, from);
    d->event->phase = PHASE_FLOW_START;
    event_arg(d->event, "Data_aug Bound(us)", cell_duration(it->gap));
    event_end(d->event);
}

/* The newer style counts all-reduces through the whole capture, and gives their times in nanoseconds. */
static void draw_reduce(struct drawing *d, const struct interval *reduce, size_t number, bool is_older)
{
    char keys[2][TITLE_ROOM], values[2][NUMBER_ROOM];
    *put_unsigned(stpcpy(put_unsigned(stpcpy(d->title, "Reduce_"), d->it->number), "_"), number) = '\0';
    begin(d, "Reduce", cell_text(d->title), reduce->start, reduce->end);
    event_arg(d->event, "Iteration ID", cell_integer(d->it->number));
    for (int is_end = 0; is_end < 2; is_end++) {
        int64_t time = is_end ? reduce->end : reduce->start;
        *put_signed(values[is_end], time) = '\0';
        event_arg(d->event, numbered(keys[is_end], is_end ? "Reduce End" : "Reduce Start", number).text,
                  is_older ? cell_time(time) : cell_text(values[is_end]));
    }
    event_end(d->event);
}

static void draw_get_next(struct drawing *d, const struct interval *fetch)
{
    begin(d, "GetNext Time", cell_text("GetNext"), fetch->start, fetch->end);
    time_arg(d, "GetNext Start", fetch->start);
    time_arg(d, "GetNext End", fetch->end);
    end_with(d, "GetNext Time(us)");
}

static void iteration_events(const struct range *range, struct event *event)
{
    const struct thread *thread = range->data;
    const struct device *device = range->device;
    bool is_older = is_older_style(range->profile);
    struct drawing d = {event, .pid = lane_pid(range->profile, &task_lane, device), .tid = thread->tid};
    range_each (it, range, &thread->list) {
        d.it = it;
        draw_iteration(&d);
        if (it->forward_start && it->backward_end) {
            draw_phases(&d);
            draw_gap(&d, is_older);
        }
        size_t first = is_older ? 0 : thread->reduces_before + it->parts[PART_ALL_REDUCE].first;
        for (size_t i = 0; i < it->parts[PART_ALL_REDUCE].count; i++)
            draw_reduce(&d, part_of(device, it, PART_ALL_REDUCE, i), first + i, is_older);
        for (size_t i = 0; i < it->parts[PART_GET_NEXT].count; i++)
            draw_get_next(&d, part_of(device, it, PART_GET_NEXT, i));
    }
}

static void lane_events(const struct range *range, struct event *event)
{
    emit_lane(event, range->profile, &task_lane, range->device);
}

static void thread_events(const struct range *range, struct event *event)
{
    const struct thread *thread = range->data;
    uint32_t model = thread->list.items->model;
    char title[TITLE_ROOM];
    snprintf(title, sizeof title, "Step Trace(Model ID:%u)", model);
    emit_thread(event, lane_pid(range->profile, &task_lane, range->device), thread->tid, cell_text(title),
                is_older_style(range->profile) ? (int64_t)model + FIRST_THREAD : thread->tid);
}

static struct iteration_list selected(struct iteration_list list, const struct selection *selection)
{
    if (selection->has_model && selection->model != list.items->model)
        return (struct iteration_list){0};
    while (list.count && list.items->number < selection->iteration)
        list = (struct iteration_list){list.items + 1, list.count - 1};
    list.count = selection->iteration ? MIN(list.count, selection->count) : list.count;
    return list;
}

static void add_threads(struct catalog *catalog, const struct device *device, size_t reduces_before)
{
    const struct profile *profile = catalog->profile;
    uint32_t drawn = 0;
    for (struct iteration_list list = {0}; (list = next_model(device, list)).count;) {
        uint32_t place = is_older_style(profile) ? profile->pid + drawn : list.items->model;
        struct thread own = {selected(list, &profile->selection), (int32_t)(FIRST_THREAD + place),
                             reduces_before};
        if (!own.list.count)
            continue;
        const struct thread *thread = arena_copy(&catalog->arena, &own, sizeof own);
        add_events(catalog, lane_events, !drawn++, device, NULL);
        add_events(catalog, thread_events, 1, device, thread);
        add_events(catalog, iteration_events, own.list.count, device, thread);
    }
}

static const char *columns(struct arena *arena, size_t reduce_columns)
{
    static const char fixed[] = "Device_id,Iteration ID,FP Start(us),BP End(us),Iteration End(us),"
                                "Iteration Time(us),FP to BP Time(us),Iteration Refresh(us),"
                                "Data Aug Bound(us),Model ID",
                      each[] = ",Reduce Start(us),Reduce Duration(us)";
    char *all = arena_zeroed(arena, sizeof fixed + reduce_columns * sizeof each, 1),
         *end = stpcpy(all, fixed);
    while (reduce_columns--)
        end = stpcpy(end, each);
    return all;
}

void view_step_trace(struct catalog *catalog)
{
    catalog->topic = "step_trace";
    size_t *reduce_columns = arena_zeroed(&catalog->arena, 1, sizeof *reduce_columns), reduces = 0;
    vec_each (device, &catalog->profile->devices)
        vec_each (it, &device->steps->iterations)
            *reduce_columns = MAX(*reduce_columns, it->parts[PART_ALL_REDUCE].count);
    struct table *table = add_report(catalog, "step_trace", columns(&catalog->arena, *reduce_columns));
    vec_each (device, &catalog->profile->devices) {
        add_rows(table, rows, device->steps->by_end.count, device, reduce_columns);
        add_threads(catalog, device, reduces);
        reduces += device->steps->parts[PART_ALL_REDUCE].count;
    }
}
