#include "model/from_csv.h"

#include "base/sort.h"
#include "format/host_records.h"
#include "model/communication.h"
#include "model/dialect.h"
#include "model/from_csv_times.h"
#include "model/graphs.h"
#include "model/loading.h"
#include "model/marks.h"
#include "model/steps.h"
#include "model/task_values.h"

#include <ctype.h>

enum { MOST_DEVICES = 1024, MOST_WORKS = 1 << 26 };

struct building {
    struct profile *profile;
    struct kernel_csv file;
    struct intern work_keys; /* An id is its work's index less one. */
    bytes key, text;
    csv_runs runs[MOST_DEVICES];
    uint64_t rows, startless;
};

static name name_from(struct building *b, struct text cell, bool is_shape)
{
    if (!cell.size)
        return NAME_NA;
    /* The apostrophe that keeps a name from being taken for a formula. */
    if (cell.size > 1 && *cell.data == '\'' && cell.data[1] && strchr("=+-@", cell.data[1]))
        cell = (struct text){cell.data + 1, cell.size - 1};
    /* Shapes have quotes of their own, which some programs drop. */
    size_t quotes = is_shape && *cell.data != '"';
    b->text.count = 0;
    vec_append(&b->text, "\"", quotes);
    csv_append_text(&b->text, cell);
    vec_append(&b->text, "\"", quotes);
    return intern(&b->profile->strings, b->text.items, b->text.count);
}

DEFINE_SORT(sort_model_names, struct model_name, a->model < b->model)

static void add_work(struct building *b, const struct kernel_row *row, bool communicates)
{
    name names[KERNEL_TEXTS];
    for (size_t i = 0; i < KERNEL_TEXTS; i++)
        names[i] = name_from(b, row->texts[i], i == KERNEL_INPUT_SHAPES || i == KERNEL_OUTPUT_SHAPES);
    const uint32_t *numbers = row->numbers;
    struct profile *profile = b->profile;
    vec_push(
        &profile->works,
        {
            .runtime_type = names[KERNEL_TASK_TYPE],
            .kernel = names[KERNEL_NAME],
            .model = numbers[KERNEL_MODEL],
            .context = numbers[KERNEL_CONTEXT],
            .is_kernel = !communicates,
            .is_op = !communicates,
            .is_listed = !communicates,
            .op_name = names[KERNEL_NAME],
            .op_type = names[KERNEL_TYPE],
            .task_type = names[KERNEL_TASK_TYPE],
            .state = names[KERNEL_STATE],
            .hf32 = names[KERNEL_HF32],
            .attributes = NAME_EMPTY,
            .blocks = numbers[KERNEL_BLOCKS] == NONE ? 0 : numbers[KERNEL_BLOCKS],
            .mix_blocks = numbers[KERNEL_MIX_BLOCKS] == NONE ? 0 : numbers[KERNEL_MIX_BLOCKS],
            .tensors = {{names[KERNEL_INPUT_SHAPES], names[KERNEL_INPUT_TYPES], names[KERNEL_INPUT_FORMATS]},
                        {names[KERNEL_OUTPUT_SHAPES], names[KERNEL_OUTPUT_TYPES],
                         names[KERNEL_OUTPUT_FORMATS]}},
        });
    profile->detailed |= !communicates && names[KERNEL_TYPE] != NAME_NA;
    struct graphs_of_host *graphs = profile->graphs;
    if (names[KERNEL_MODEL_NAME] != NAME_NA &&
        (!graphs->names.count || vec_last(&graphs->names)->model != numbers[KERNEL_MODEL]))
        vec_push(&graphs->names, {numbers[KERNEL_MODEL], names[KERNEL_MODEL_NAME]});
}

static uint32_t work_of(struct building *b, const struct kernel_row *row, bool communicates)
{
    b->key.count = 0;
    vec_append(&b->key, &row->numbers[KERNEL_MODEL], (KERNEL_DEVICE - KERNEL_MODEL) * sizeof *row->numbers);
    vec_push(&b->key, (char)communicates);
    for (size_t i = 0; i < KERNEL_TEXTS; i++) {
        vec_append(&b->key, row->texts[i].data, row->texts[i].size);
        vec_push(&b->key, '\0');
    }
    uint32_t work = intern(&b->work_keys, b->key.items, b->key.count) + 1;
    if (work == b->profile->works.count)
        add_work(b, row, communicates);
    return work;
}

/* The row of a communication operator, and not of a kernel that carries one out. */
static bool is_collective(const struct kernel_row *row)
{
    struct text type = row->texts[KERNEL_TASK_TYPE], title = row->texts[KERNEL_NAME];
    bool communicates =
        type.size ? text_is(type, "COMMUNICATION") || text_is(type, "HCCL") : text_starts(title, "hcom_");
    return communicates && !text_ends(title, "AivKernel") && !text_ends(title, "AicpuKernel");
}

static char *read_runs(struct building *b)
{
    struct csv_source *source = b->profile->csv;
    vec_each (title, &b->file.metric_titles)
        vec_push(&source->metric_titles, arena_text(&b->profile->arena, "%s", *title));
    size_t width = source->metric_titles.count;
    for (struct kernel_row row; kernel_csv_next(&b->file, &row); b->rows++) {
        const uint32_t *numbers = row.numbers;
        uint32_t device = numbers[KERNEL_DEVICE] == NONE ? 0 : numbers[KERNEL_DEVICE];
        if (device >= MOST_DEVICES || b->profile->works.count == MOST_WORKS)
            return formatted("line %llu passes the limit of %d devices or %d distinct kernels",
                             (unsigned long long)b->file.cursor.line, MOST_DEVICES, MOST_WORKS);
        struct csv_run run = {
            row.start,
            row.duration,
            row.wait,
            .id = numbers[KERNEL_TASK] == NONE ? 0 : numbers[KERNEL_TASK],
            .stream = numbers[KERNEL_STREAM] == NONE ? 0 : numbers[KERNEL_STREAM],
            .communicates = is_collective(&row),
            .is_iteration = numbers[KERNEL_STEP] == NONE,
        };
        run.step = numbers[run.is_iteration ? KERNEL_ITERATION : KERNEL_STEP];
        run.work = work_of(b, &row, run.communicates);
        vec_reserve(&source->metrics, width);
        if (kernel_csv_metrics(&b->file, source->metrics.items + source->metrics.count)) {
            source->metrics.count += width;
            run.metrics = source->metrics.count / width;
        }
        b->startless += row.start == NO_TIME;
        vec_push(&b->runs[device], run);
    }
    return NULL;
}

/* Without the _<group's tag>_<place>_<run> that makes each run's name its own. */
static name collective_title(struct building *b, name title)
{
    struct text text = name_text(b->profile, title);
    for (int part = 0; part < 3; part++) {
        size_t size = text.size;
        while (size && isdigit((unsigned char)text.data[size - 1]))
            size--;
        if (size < 2 || size == text.size || text.data[size - 1] != '_')
            break;
        text.size = size - 1;
    }
    return name_from(b, text, false);
}

static void add_run(struct building *b, struct device *device, const struct csv_run *run)
{
    const struct work *work = &b->profile->works.items[run->work];
    struct interval time = {run->start, run->start + run->duration};
    if (run->communicates) {
        name title = collective_title(b, work->op_name);
        vec_push(&device->communication->ops,
                 {time,
                  {NONE, NONE, title, work->op_type == NAME_NA ? title : work->op_type, .group = NO_GROUP,
                   .relay = -1, .retry = -1},
                  .title = work->op_name,
                  .model = work->model});
        return;
    }
    vec_push(&device->tasks,
             {time.start, time.end, .counters_at = run->metrics, .device_type = TYPE_UNKNOWN,
              .launch = device->launches.count, .id = run->id, .stream = run->stream,
              .context = work->context == NONE ? NO_CONTEXT : work->context, .is_known = true});
    vec_push(&device->launches, {time.start, .work = run->work, .call = NONE, .id = run->id,
                                 .stream = run->stream, .ran = true});
    device->operators++;
}

/* A step lasts from its first row's start to its last end. */
static void add_steps(const struct profile *profile, struct device *device, const csv_runs *runs)
{
    struct steps_of_device *steps = device->steps = zeroed(1, sizeof *steps);
    struct intern seen = {0};
    vec_each (run, runs) {
        if (run->step == NONE)
            continue;
        uint32_t key[] = {run->is_iteration ? profile->works.items[run->work].model : NONE, run->step};
        /* Kernels outside any graph have an Infer ID too. */
        if (run->is_iteration && key[0] == NONE)
            continue;
        uint32_t at = intern(&seen, key, sizeof key);
        if (at == steps->iterations.count)
            vec_push(&steps->iterations, {run->start, .model = key[0], .number = run->step});
        steps->iterations.items[at].end = MAX(steps->iterations.items[at].end, run->start + run->duration);
    }
    intern_free(&seen);
    order_steps(device);
}

static void add_device(struct building *b, int id)
{
    struct profile *profile = b->profile;
    struct side *side = arena_zeroed(&profile->arena, 1, sizeof *side);
    *side = (struct side){profile->capture->path, arena_text(&profile->arena, "device_%d", id), .device = id};
    uint64_t global_id = 2 * count_operators(profile);
    vec_push(&profile->devices,
             {.side = side, .id = id, .first_global_id = global_id, .window = {INT64_MIN, INT64_MAX}});
    struct device *device = vec_last(&profile->devices);
    device->communication = arena_zeroed(&profile->arena, 1, sizeof *device->communication);
    device->marks = arena_zeroed(&profile->arena, 1, sizeof *device->marks);
    vec_each (run, &b->runs[id])
        add_run(b, device, run);
    add_steps(profile, device, &b->runs[id]);
}

/* Such as a sum that somebody put below the table. */
static void drop_startless(struct building *b, struct findings *findings)
{
    if (b->startless == b->rows)
        return;
    add_loss(findings, b->file.path, b->startless, "these rows are in no result",
             "has rows without a start time");
    for (csv_runs *runs = b->runs; b->startless && runs < b->runs + MOST_DEVICES; runs++) {
        size_t kept = 0;
        vec_each (run, runs)
            if (run->start != NO_TIME)
                runs->items[kept++] = *run;
        runs->count = kept;
    }
}

static char *build(struct building *b, struct findings *findings)
{
    char *refusal = read_runs(b);
    if (refusal || b->file.refusal)
        return refusal;
    if (!b->rows)
        return formatted("no row below the header has a kernel's name and duration");
    drop_startless(b, findings);
    struct profile *profile = b->profile;
    int64_t doubt = judge_digits(&b->file, profile->csv, findings);
    for (int id = 0; id < MOST_DEVICES; id++) {
        if (!place_runs(&b->runs[id], b->runs[id].count ? doubt : 0))
            return formatted("its times add up to months, so their unit cannot be right");
        if (b->runs[id].count)
            add_device(b, id);
    }
    sort_model_names(profile->graphs->names.items, profile->graphs->names.count, NULL);
    struct task_metric cycles = find_task_metric(profile, "total_cycles");
    memcpy(profile->csv->cycles_column, cycles.column, sizeof cycles.column);
    find_overlaps(profile);
    return NULL;
}

static void begin_profile(struct profile *profile, const char *path)
{
    *profile = (struct profile){0};
    struct arena *arena = &profile->arena;
    struct capture *capture = arena_zeroed(arena, 1, sizeof *capture);
    capture->path = capture->title = arena_text(arena, "%s", path);
    capture->host = (struct side){capture->path, "host", .device = HOST_SIDE};
    profile->capture = capture;
    profile->csv = arena_zeroed(arena, 1, sizeof *profile->csv);
    profile->communication = arena_zeroed(arena, 1, sizeof *profile->communication);
    profile->marks = arena_zeroed(arena, 1, sizeof *profile->marks);
    profile->graphs = arena_zeroed(arena, 1, sizeof *profile->graphs);
    intern_string(&profile->strings, "N/A");
    intern_string(&profile->strings, "");
    vec_push(&profile->works, {.model = NONE, .context = NONE, .is_generic = true});
}

char *profile_from_csv(struct profile *profile, const char *path, struct findings *findings)
{
    begin_profile(profile, path);
    struct building b = {.profile = profile};
    char *refusal = kernel_csv_open(&b.file, path) ? build(&b, findings) : NULL;
    char *of_file = kernel_csv_close(&b.file, findings);
    for (size_t id = 0; id < MOST_DEVICES; id++)
        vec_free(&b.runs[id]);
    intern_free(&b.work_keys);
    vec_free(&b.key);
    vec_free(&b.text);
    return refusal ? refusal : of_file;
}

void release_csv(struct profile *profile)
{
    vec_each (device, &profile->devices) {
        vec_free(&device->communication->ops);
        free_steps(device);
    }
    vec_free(&profile->graphs->names);
    vec_free(&profile->csv->metric_titles);
    vec_free(&profile->csv->metrics);
}
