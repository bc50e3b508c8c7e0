#include "analysis/lanes.h"

#include "analysis/operators.h"
#include "base/sort.h"
#include "model/communication.h"
#include "model/marks.h"

enum { MOST_LANES = 64, MOST_THREADS = 16 };

struct building {
    struct span_lanes lanes;
    struct intern keys; /* An id is an index of a lane. */
    size_t most;        /* From this many lanes on, further streams or threads share one. */
};

static uint32_t find_lane(struct building *b, enum lane_kind kind, int device, uint32_t number)
{
    uint32_t key[] = {kind, (uint32_t)device, number};
    uint32_t index = intern_find(&b->keys, key, sizeof key);
    if (index < b->lanes.all.count)
        return index;
    if (b->lanes.all.count >= b->most)
        key[2] = NONE;
    index = intern(&b->keys, key, sizeof key);
    if (index >= b->lanes.all.count)
        vec_push(&b->lanes.all, {.kind = kind, .device = device, .number = key[2]});
    return index;
}

static void add_span(struct span_lanes *lanes, uint32_t index, int64_t start, int64_t end, size_t label)
{
    struct span_lane *lane = &lanes->all.items[index];
    int row = 0;
    while (row < LANE_ROWS - 1 && lane->rows[row].count && vec_last(&lane->rows[row])->end > start)
        row++;
    end = MAX(start, end);
    vec_push(&lane->rows[row], {start, end, (uint32_t)label});
    lanes->labels.items[label].total_ns += (double)(end - start);
    lanes->time = (struct interval){MIN(lanes->time.start, start), MAX(lanes->time.end, end)};
}

static struct text known_text(const struct profile *profile, name id)
{
    return name_text(profile, id == NAME_NA ? NAME_EMPTY : id);
}

/* For what has nothing but a name. `label_of` is by name, and holds an index plus one. */
static size_t named_label(struct span_lanes *lanes, uint32_t *label_of, const struct profile *profile,
                          name id)
{
    if (!label_of[id]) {
        vec_push(&lanes->labels, {name_text(profile, id), text_of(""), text_of(""), 0});
        label_of[id] = (uint32_t)lanes->labels.count;
    }
    return label_of[id] - 1;
}

static void add_device(struct building *b, const struct profile *profile, const struct device *device,
                       uint32_t *label_of)
{
    b->most = b->lanes.all.count + MAX(MOST_LANES / profile->devices.count, (size_t)4);
    vec_each (op, &device->communication->ops)
        if (has_time(op) && in_window(device, op->time.start, op->time.end))
            add_span(&b->lanes, find_lane(b, LANE_COMMUNICATION, device->id, 0), op->time.start, op->time.end,
                     named_label(&b->lanes, label_of, profile, op->what.type));
    uint32_t stream = NONE, lane = NONE;
    vec_each (task, &device->tasks) {
        if (task->has_contexts)
            continue;
        if (task->stream != stream)
            lane = find_lane(b, LANE_STREAM, device->id, stream = task->stream);
        const struct work *work = task_work(profile, device, task);
        bool is_typed = work->runtime_type > NAME_EMPTY && !work->is_generic;
        name type = is_typed ? work->runtime_type : task_device_type(profile, task);
        add_span(&b->lanes, lane, task->start, task->end,
                 work->is_op ? (size_t)(work - profile->works.items)
                             : named_label(&b->lanes, label_of, profile, type));
    }
}

static void add_host(struct building *b, const struct profile *profile, uint32_t *label_of)
{
    struct interval window = {INT64_MAX, INT64_MIN};
    vec_each (device, &profile->devices)
        window =
            (struct interval){MIN(window.start, device->window.start), MAX(window.end, device->window.end)};
    if (!profile->devices.count)
        window = (struct interval){INT64_MIN, INT64_MAX};
    b->most = b->lanes.all.count + MOST_THREADS;
    if (profile->marks)
        vec_each (mark, &profile->marks->all)
            if (mark->start <= window.end && mark->end >= window.start)
                add_span(&b->lanes, find_lane(b, LANE_MARKS, -1, 0), mark->start, mark->end,
                         named_label(&b->lanes, label_of, profile, mark->message));
    uint32_t thread = NONE, lane = NONE;
    vec_each (call, &profile->calls) {
        if (call->early || call->start > window.end || call->end < window.start)
            continue;
        const struct site *site = call_site(profile, call);
        if (site->thread != thread || lane == NONE)
            lane = find_lane(b, LANE_THREAD, -1, thread = site->thread);
        add_span(&b->lanes, lane, call->start, call->end,
                 named_label(&b->lanes, label_of, profile, site->title));
    }
}

DEFINE_SORT(sort_lanes, struct span_lane,
            a->device != b->device ? (unsigned)a->device < (unsigned)b->device
            : a->kind != b->kind   ? a->kind < b->kind
                                   : a->number < b->number)

struct span_lanes span_lanes_of(const struct profile *profile)
{
    struct building b = {.lanes.time = {INT64_MAX, INT64_MIN}};
    vec_each (work, &profile->works)
        vec_push(&b.lanes.labels, {name_text(profile, work->op_name), operator_type(profile, work),
                                   known_text(profile, work->tensors[TENSOR_INPUT].shapes), 0});
    uint32_t *label_of = zeroed(intern_count(&profile->strings), sizeof *label_of);
    vec_each (device, &profile->devices)
        add_device(&b, profile, device, label_of);
    add_host(&b, profile, label_of);
    free(label_of);
    intern_free(&b.keys);
    sort_lanes(b.lanes.all.items, b.lanes.all.count, NULL);
    if (!b.lanes.all.count)
        b.lanes.time = (struct interval){0, 0};
    return b.lanes;
}

void span_lanes_free(struct span_lanes *lanes)
{
    vec_each (lane, &lanes->all)
        for (int row = 0; row < LANE_ROWS; row++)
            vec_free(&lane->rows[row]);
    vec_free(&lanes->all);
    vec_free(&lanes->labels);
}

struct span_block span_block_at(const struct lane_span *first, const struct lane_span *end, int64_t reach)
{
    int64_t longest = first->end - first->start;
    struct span_block block = {{first->start, first->end}, longest, 1, first->label};
    for (const struct lane_span *span = first + 1; span < end; span++, block.count++) {
        if (span->start >= block.time.end && span->end - block.time.start >= reach)
            break;
        block.busy_ns += MAX(span->end - MAX(span->start, block.time.end), 0);
        block.time.end = MAX(block.time.end, span->end);
        if (span->end - span->start > longest) {
            longest = span->end - span->start;
            block.label = span->label;
        }
    }
    return block;
}
