/* A run of a model lies between its start and end points. Without iteration-end points it is one iteration.
 * With them each closes one, and the next begins there. A pipeline begins an iteration before the last has
 * ended, so a point belongs to the oldest open iteration that has not got that far. */
#include "model/steps.h"

#include "base/sort.h"
#include "model/ts_track.h"

#include <inttypes.h>

enum { POINT_MARK = 11, POINT_MARK_RANGE = 12, CLOSED = STEP_ITERATION_END };

struct draft {
    int64_t start, end; /* No start: it follows the one before. No end: it never ended. */
    int64_t forward_start, backward_end;
    uint64_t index; /* As the graph counted it, or 0. */
    uint32_t gaps;
    uint16_t stage; /* Its latest point. */
};

/* The start or the end of an all-reduce or a get-next. */
struct edge {
    int64_t time;
    uint32_t draft, channel;
    enum step_part part;
    bool is_end;
};

struct assembly {
    struct device *device;
    VEC(struct draft) drafts;
    VEC(struct edge) edges;
    size_t first_before[CLOSED + 1]; /* For each stage: earlier drafts have reached it. */
    size_t next_run;                 /* The runs of earlier drafts are over. */
    uint64_t unpaired;
};

static bool edge_before(const struct edge *a, const struct edge *b)
{
    if (a->draft != b->draft)
        return a->draft < b->draft;
    return a->part != b->part ? a->part < b->part : a->channel < b->channel;
}

static bool is_marked_step(const struct step_point *point)
{
    return point->point == STEP_START || point->point == STEP_END;
}

DEFINE_SORT(sort_edges, struct edge, edge_before(a, b))
DEFINE_SORT(sort_by_model, struct step_point, a->model < b->model)
DEFINE_SORT(sort_by_index, struct step_point, a->index < b->index)
DEFINE_SORT(sort_iterations, struct iteration, a->model != b->model ? a->model < b->model : a->end < b->end)
DEFINE_SORT(sort_by_end, uint32_t,
            ((const struct iteration *)context)[*a].end < ((const struct iteration *)context)[*b].end)

static struct draft *open_draft(struct assembly *a, const struct step_point *point, uint16_t stage)
{
    size_t *at = &a->first_before[stage];
    while (*at < a->drafts.count && a->drafts.items[*at].stage >= stage)
        ++*at;
    if (*at == a->drafts.count)
        vec_push(&a->drafts, {.gaps = point->gaps});
    return &a->drafts.items[*at];
}

static void end_run(struct assembly *a, int64_t time)
{
    for (bool has_start = false; a->next_run < a->drafts.count; a->next_run++) {
        struct draft *draft = &a->drafts.items[a->next_run];
        if (draft->start && has_start)
            break;
        has_start |= draft->start != 0;
        if (draft->start && draft->stage != CLOSED)
            draft->end = time;
        draft->stage = CLOSED;
    }
}

static void add_edge(struct assembly *a, const struct step_point *point)
{
    struct edge edge = {point->time, open_draft(a, point, CLOSED) - a->drafts.items, point->stream,
                        PART_ALL_REDUCE, point->point % 2};
    if (point->point >= STEP_GET_NEXT) { /* It fetches for the newest iteration. */
        edge.part = PART_GET_NEXT;
        edge.draft = a->drafts.count - 1;
        edge.channel = (uint32_t)point->stream << 16 | point->point / 2;
    }
    vec_push(&a->edges, edge);
}

static void add_point(struct assembly *a, const struct step_point *point)
{
    struct draft *last = a->drafts.count ? vec_last(&a->drafts) : NULL;
    if (last && last->gaps != point->gaps) { /* What is open may have ended in the gap. */
        for (size_t i = a->first_before[CLOSED]; i < a->drafts.count; i++)
            a->drafts.items[i].stage = CLOSED;
        a->first_before[CLOSED] = a->next_run = a->drafts.count;
    }
    if (point->point == STEP_MODEL_START) {
        if (last && !last->start)
            last->stage = last->stage ? last->stage : CLOSED;
        vec_push(&a->drafts, {.start = point->time, .index = point->index, .gaps = point->gaps});
    } else if (!last && !point->gaps) {
        return; /* Collection began within this run. */
    } else if (point->point == STEP_MODEL_END) {
        end_run(a, point->time);
    } else if (point->point >= STEP_ALL_REDUCE) {
        add_edge(a, point);
    } else {
        struct draft *draft = open_draft(a, point, point->point);
        draft->stage = point->point;
        draft->index = MAX(draft->index, point->index);
        *(point->point == STEP_FORWARD_START  ? &draft->forward_start
          : point->point == STEP_BACKWARD_END ? &draft->backward_end
                                              : &draft->end) = point->time;
    }
}

static void add_parts(struct assembly *a, struct iteration *iteration, const struct edge *edge, size_t count)
{
    intervals *parts = a->device->steps->parts;
    for (size_t part = 0; part < STEP_PARTS; part++)
        iteration->parts[part].first = parts[part].count;
    for (const struct edge *end = edge + count; edge < end; edge++) {
        if (edge->is_end || edge + 1 == end || !edge[1].is_end || edge_before(edge, edge + 1)) {
            a->unpaired++;
            continue;
        }
        vec_push(&parts[edge->part], {edge->time, edge[1].time});
        iteration->parts[edge->part].count++;
        edge++;
    }
}

/* Iterations count from 1. Past a gap that count is lost, and the graph's own takes over. */
static void finish_model(struct assembly *a, uint32_t model)
{
    sort_edges(a->edges.items, a->edges.count, NULL);
    size_t next_edge = 0;
    uint32_t number = 0, gaps = 0;
    vec_each (draft, &a->drafts) {
        size_t first_edge = next_edge, at = draft - a->drafts.items;
        while (next_edge < a->edges.count && a->edges.items[next_edge].draft == at)
            next_edge++;
        int64_t start = draft->start || !at || draft[-1].gaps != draft->gaps ? draft->start : draft[-1].end;
        if (!start || draft->end <= start)
            continue;
        number = draft->gaps == gaps ? number + 1 : MAX(number + 1, (uint32_t)draft->index);
        gaps = draft->gaps;
        if (draft->end < a->device->side->begin)
            continue;
        struct iteration iteration = {
            start, draft->end, draft->forward_start, draft->backward_end, .model = model, .number = number};
        add_parts(a, &iteration, next_edge > first_edge ? &a->edges.items[first_edge] : NULL,
                  next_edge - first_edge);
        vec_push(&a->device->steps->iterations, iteration);
    }
    a->drafts.count = a->edges.count = a->next_run = 0;
    memset(a->first_before, 0, sizeof a->first_before);
}

static bool is_repeat(const struct step_point *point)
{
    return point->time == point[-1].time && point->point == point[-1].point &&
           point->stream == point[-1].stream && point->model == point[-1].model;
}

static void add_models(struct device *device, step_points *points)
{
    struct assembly a = {.device = device};
    sort_by_model(points->items, points->count, NULL);
    vec_each (point, points) {
        if (point == points->items || !is_repeat(point))
            add_point(&a, point);
        if (point == vec_last(points) || point[1].model != point->model)
            finish_model(&a, (uint32_t)point->model);
    }
    vec_free(&a.drafts);
    vec_free(&a.edges);
    if (a.unpaired)
        add_note(&device->findings,
                 "%s: %" PRIu64
                 " all-reduce or get-next points lack their other end, and are not in step_trace.",
                 device->side->name, a.unpaired);
}

/* aclprofGetStepTimestamp() gives both ends of a step one index. */
static void add_marked_steps(struct device *device, step_points *marks)
{
    sort_by_index(marks->items, marks->count, NULL);
    vec_each (mark, marks)
        if (mark != vec_last(marks) && mark->point == STEP_START && mark[1].point == STEP_END &&
            mark[1].index == mark->index)
            vec_push(&device->steps->iterations, {mark->time, mark[1].time, .model = (uint32_t)mark->model,
                                                  .number = (uint32_t)mark->index});
}

void find_steps(struct device *device)
{
    device->steps = zeroed(1, sizeof *device->steps);
    step_points of_models = {0}, marks = {0};
    uint64_t unknown = 0;
    uint16_t first_unknown = 0;
    vec_each (point, &device->ts_track->points) {
        if (is_marked_step(point))
            vec_push(&marks, *point);
        else if (point->point <= STEP_ITERATION_END ||
                 (point->point >= STEP_ALL_REDUCE && point->point < STEP_START))
            vec_push(&of_models, *point);
        else if (point->point != POINT_MARK && point->point != POINT_MARK_RANGE && !unknown++)
            first_unknown = point->point;
    }
    if (unknown)
        add_note(&device->findings,
                 "%s: %" PRIu64 " step points of unknown kinds, such as %u, are not exported.",
                 device->side->name, unknown, first_unknown);
    add_models(device, &of_models);
    add_marked_steps(device, &marks);
    vec_free(&of_models);
    vec_free(&marks);
    order_steps(device);
}

void order_steps(struct device *device)
{
    struct steps_of_device *steps = device->steps;
    sort_iterations(steps->iterations.items, steps->iterations.count, NULL);
    for (uint32_t i = 0; i < steps->iterations.count; i++)
        vec_push(&steps->by_end, i);
    sort_by_end(steps->by_end.items, steps->by_end.count, steps->iterations.items);
    vec_each (iteration, &steps->iterations) {
        int64_t before = last_end_before(device, iteration->forward_start);
        iteration->gap = before ? iteration->forward_start - before : 0;
    }
}

void free_steps(struct device *device)
{
    if (!device->steps)
        return;
    vec_free(&device->steps->iterations);
    vec_free(&device->steps->by_end);
    for (size_t part = 0; part < STEP_PARTS; part++)
        vec_free(&device->steps->parts[part]);
    free(device->steps);
    device->steps = NULL;
}

static void read_device(const struct profile *profile, struct device *device)
{
    (void)profile;
    find_steps(device);
}

static void finish(struct host_loading *host)
{
    vec_each (device, &host->profile->devices) {
        find_survival(host->profile->capture, device);
        for (struct iteration_list list = {0}; (list = next_model(device, list)).count;) {
            bool is_whole = list.items->model == NONE || list.items->number == 1;
            for (size_t i = 0; i < list.count; i++)
                is_whole &= list.items[i].survival == SURVIVES_WHOLE;
            char *whole = is_whole ? NULL : surviving_numbers(list, SURVIVES_WHOLE);
            if (whole)
                add_note(&device->findings,
                         "%s: of model %u's iterations, these are whole: %s. What is left of the others is "
                         "exported too.",
                         device->side->name, list.items->model, whole);
            free(whole);
        }
    }
}

static bool has_iterations(const struct profile *profile)
{
    vec_each (device, &profile->devices)
        if (device->steps->iterations.count)
            return true;
    return false;
}

static void release(struct profile *profile)
{
    vec_each (device, &profile->devices)
        free_steps(device);
}

const struct subject steps_subject = {
    .read_device = read_device, .finish = finish, .has_records = has_iterations, .release = release};
