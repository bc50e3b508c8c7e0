/* op_summary: a row for each run of an operator, with its metrics. */
#include "base/number.h"
#include "base/sort.h"
#include "format/chip_sources.h"
#include "format/host_records.h"
#include "model/communication.h"
#include "model/counters.h"
#include "model/graphs.h"
#include "model/steps.h"
#include "views/narrowing.h"
#include "views/task_metrics.h"
#include "views/views.h"

/* The gaps are for the two columns of chips whose tasks have contexts. */
#define COLUMNS(mix_blocks, context) \
    "Op Name,OP Type,OP State,Task Type,Task Start Time(us)," \
    "Task Duration(us),Task Wait Time(us),Block Num" mix_blocks ",HF32 Eligible,Input Shapes," \
    "Input Data Types,Input Formats,Output Shapes,Output Data Types,Output Formats" context

static bool has_contexts(const struct profile *profile)
{
    return !profile->chip || chip_has_stars(profile->chip);
}

/* The metrics' columns, and the two that derive from them. */
struct layout {
    struct metric_columns metrics;
    bool names_models, has_memory_bound, has_cube_utilization;
    int mte2_ratio, mac_ratio, vec_ratio;
    size_t width;
};

/* The column of that name, or of its _exe_ twin. -1 if there is none. */
static int find_ratio(const struct metric_columns *columns, const char *pipe)
{
    for (size_t i = 0; i < columns->count; i++)
        if (is_pipe_ratio(columns->items[i].title, pipe))
            return (int)i;
    return -1;
}

static const char *plan(struct catalog *catalog, struct layout *layout)
{
    struct metric_columns *metrics = &layout->metrics;
    find_metric_columns(catalog, metrics, false);
    layout->mte2_ratio = find_ratio(metrics, "mte2");
    layout->mac_ratio = find_ratio(metrics, "mac");
    layout->vec_ratio = find_ratio(metrics, "vec");
    layout->has_memory_bound = layout->mte2_ratio >= 0 && layout->mac_ratio >= 0 && layout->vec_ratio >= 0;
    layout->names_models = names_models(catalog->profile);
    const char *columns = arena_text(
        &catalog->arena, "Device_id,%s,%s",
        layout->names_models ? "Model Name,Model ID,Task ID,Stream ID,Infer ID"
                             : "Model ID,Task ID,Stream ID",
        !has_contexts(catalog->profile) ? COLUMNS("", "") : COLUMNS(",Mix Block Num", ",Context ID"));
    for (size_t i = 0; i < metrics->count; i++) {
        columns = arena_text(&catalog->arena, "%s,%s", columns, metrics->items[i].title);
        layout->has_cube_utilization |= text_ends(text_of(metrics->items[i].title), "mac_ratio");
    }
    return arena_text(&catalog->arena, "%s%s%s", columns, layout->has_memory_bound ? ",memory_bound" : "",
                      layout->has_cube_utilization ? ",cube_utilization(%)" : "");
}

static void add_metrics(const struct range *range, const struct task *task, struct record_cache *cache,
                        struct row *row)
{
    const struct layout *layout = range->data;
    struct core_counts counts[CORE_KINDS];
    if (!layout->metrics.count || !task_counts(range->profile, range->device, task, cache, counts)) {
        for (size_t i = layout->metrics.count + layout->has_memory_bound + layout->has_cube_utilization; i;
             i--)
            row_add(row, cell_none());
        return;
    }
    const struct cell *metrics = row->cells + row->count;
    add_metric_cells(&layout->metrics, counts, row);
    if (layout->has_memory_bound)
        row_add(row,
                cell_real(memory_bound_of(metrics[layout->mte2_ratio].real, metrics[layout->mac_ratio].real,
                                          metrics[layout->vec_ratio].real)));
    /* Where one core holds both units, the cycles of a task that never uses the cube are not the cube's. */
    const struct cell *mac = layout->mac_ratio < 0 ? NULL : &metrics[layout->mac_ratio];
    bool skips_cube = mac && mac->kind != CELL_NONE && rounded(mac->real, 3) == 0;
    if (layout->has_cube_utilization)
        row_add(row,
                cell_real(skips_cube ? 0 : cube_utilization_of(range->device, task, &counts[CORE_CUBE])));
}

DEFINE_SEARCH(ops_before, struct communication_op, int64_t, item->time.start < key)

/* Communication operators have their rows among the tasks', in order of start. */
struct walk {
    size_t next_op;
    int64_t previous_end; /* Of the row before, or INT64_MAX. */
};

static struct walk begin_walk(const struct range *range)
{
    const struct communication_of_device *found = range->device->communication;
    const struct task *task = &range->device->tasks.items[range->from];
    struct walk walk = {range->from ? ops_before(found->ops.items, found->ops.count, task->start) : 0,
                        INT64_MAX};
    struct interval last = {INT64_MIN, INT64_MAX};
    for (size_t i = walk.next_op; i-- && last.start == INT64_MIN;)
        last = found->ops.items[i].is_fused ? last : found->ops.items[i].time;
    walk.previous_end = last.end;
    while (task-- > range->device->tasks.items && task->start > last.start)
        if (task_work(range->profile, range->device, task)->is_listed)
            return (struct walk){walk.next_op, task->end};
    return walk;
}

/* The cells in front of Op Name. */
static void add_identity(const struct range *range, uint32_t model, int64_t start, struct cell task,
                         struct cell stream, struct row *row)
{
    const struct layout *layout = range->data;
    row_add(row, cell_integer(range->device->id));
    if (layout->names_models)
        row_add(row, cell_name(model_name(range->profile, model)));
    row_add(row, cell_integer(model));
    row_add(row, task);
    row_add(row, stream);
    if (layout->names_models) {
        const struct iteration *iteration = iteration_at(range->device, model, start);
        row_add(row, iteration ? cell_integer(iteration->number) : cell_none());
    }
}

static void add_times(struct row *row, struct walk *walk, int64_t start, int64_t end)
{
    row_add(row, cell_time(start));
    row_add(row, cell_duration(end - start));
    row_add(row, cell_duration(start > walk->previous_end ? start - walk->previous_end : 0));
    walk->previous_end = end;
}

static void emit_ops_before(const struct range *range, struct walk *walk, int64_t time, struct row *row)
{
    const struct communication_of_device *found = range->device->communication;
    for (; walk->next_op < found->ops.count && found->ops.items[walk->next_op].time.start < time;
         walk->next_op++) {
        const struct communication_op *op = &found->ops.items[walk->next_op];
        if (op->is_fused)
            continue;
        add_identity(range, op->model, op->time.start, cell_none(), cell_none(), row);
        row_add(row, cell_name(op->title));
        row_add(row, cell_name(op->what.type));
        row_add(row, cell_none());
        row_add(row, cell_text("COMMUNICATION"));
        add_times(row, walk, op->time.start, op->time.end);
        row_add(row, cell_integer(0));
        while (row->count < ((const struct layout *)range->data)->width)
            row_add(row, cell_none());
        row_end(row);
    }
}

static void rows(const struct range *range, struct row *row)
{
    const struct device *device = range->device;
    struct record_cache cache = counter_cache(device);
    struct walk walk = begin_walk(range);
    range_each (task, range, &device->tasks) {
        const struct work *work = task_work(range->profile, device, task);
        if (!work->is_listed)
            continue;
        emit_ops_before(range, &walk, task->start, row);
        add_identity(range, work->model, task->start, cell_integer(task->id), cell_integer(task->stream),
                     row);
        row_add(row, cell_name(work->op_name));
        row_add(row, cell_name(work->op_type));
        row_add(row, cell_name(work->state));
        row_add(row, cell_name(work->task_type));
        add_times(row, &walk, task->start, task->end);
        row_add(row, cell_integer(work->blocks));
        if (has_contexts(range->profile))
            row_add(row, cell_integer(work->mix_blocks));
        row_add(row, cell_name(work->hf32));
        for (size_t way = TENSOR_INPUT; way <= TENSOR_OUTPUT; way++) {
            row_add(row, cell_name(work->tensors[way].shapes));
            row_add(row, cell_name(work->tensors[way].data_types));
            row_add(row, cell_name(work->tensors[way].formats));
        }
        if (has_contexts(range->profile))
            row_add(row, task->context == NO_CONTEXT ? cell_none() : cell_integer(task->context));
        if (!row->needed || row->needed > row->count)
            add_metrics(range, task, &cache, row);
        row_end(row);
    }
    emit_ops_before(range, &walk,
                    range->to < device->tasks.count ? device->tasks.items[range->to].start : INT64_MAX, row);
    record_cache_close(&cache);
}

void view_op_summary(struct catalog *catalog)
{
    struct layout *layout = arena_zeroed(&catalog->arena, 1, sizeof *layout);
    struct table *table = add_report(catalog, "op_summary", plan(catalog, layout));
    for (struct text rest = text_of(table->columns); rest.size; text_cut(&rest, ','))
        layout->width++;
    table->why_empty = why_no_operators(catalog->profile);
    vec_each (device, &catalog->profile->devices)
        add_rows(table, rows, device->tasks.count, device, layout);
}
