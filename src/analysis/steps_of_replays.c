/* Steps from graph replays. Nothing marks a replay of a captured graph, but each of its launches runs once in
 * it, so the next begins where one runs again. */
#include "analysis/step_sources.h"

struct graph {
    uint32_t first_launch;
    uint32_t open;                /* Its latest replay's index plus one, or 0. */
    uint32_t tasks, tasks_before; /* In that replay, and in the one before. */
    bool began_earlier;           /* The capture starts within a replay, which has not ended yet. */
    bool is_seen;
};

struct replaying {
    const struct profile *profile;
    const struct device *device;
    struct intern models;
    VEC(struct graph) graphs;
    uint32_t *graph_of; /* By work, or NONE. */
};

static struct graph *graph_of(const struct replaying *r, const struct task *task)
{
    uint32_t at = r->graph_of[task_work(r->profile, r->device, task) - r->profile->works.items];
    return at < r->graphs.count && task->launch != NONE ? &r->graphs.items[at] : NULL;
}

static void find_graphs(struct replaying *r)
{
    vec_each (work, &r->profile->works) {
        uint32_t at = NONE;
        if (work->replayable && work->model != NONE && (work->is_op || work->is_kernel))
            at = intern(&r->models, &work->model, sizeof work->model);
        if (at == r->graphs.count)
            vec_push(&r->graphs, {.first_launch = NONE});
        r->graph_of[work - r->profile->works.items] = at;
    }
    if (!r->graphs.count)
        return;
    vec_each (task, &r->device->tasks) {
        struct graph *graph = graph_of(r, task);
        if (graph)
            graph->first_launch = MIN(graph->first_launch, task->launch);
    }
    /* A stream runs its tasks in the order of their launches. */
    vec_each (task, &r->device->tasks) {
        struct graph *graph = graph_of(r, task);
        if (graph && !graph->is_seen &&
            task->stream == r->device->launches.items[graph->first_launch].stream) {
            graph->is_seen = true;
            graph->began_earlier = task->launch != graph->first_launch;
        }
    }
}

static void add_replays(struct steps *steps, struct replaying *r)
{
    struct run {
        uint32_t replay;
        uint16_t context;
    } *last_runs = zeroed(r->device->launches.count + 1, sizeof *last_runs);
    vec_each (task, &r->device->tasks) {
        struct graph *graph = graph_of(r, task);
        if (!graph || (graph->began_earlier && task->launch != graph->first_launch))
            continue;
        graph->began_earlier = false;
        struct run *last = &last_runs[task->launch];
        if (!graph->open || (last->replay == graph->open && last->context == task->context)) {
            vec_push(&steps->all,
                     {{task->start, task->end}, 0, task_work(r->profile, r->device, task)->model});
            graph->open = steps->all.count;
            graph->tasks_before = graph->tasks;
            graph->tasks = 0;
        }
        if (last->replay != graph->open)
            *last = (struct run){graph->open, task->context};
        graph->tasks++;
        struct interval *time = &steps->all.items[graph->open - 1].time;
        time->end = MAX(time->end, task->end);
    }
    free(last_runs);
    vec_each (graph, &r->graphs)
        if (graph->tasks < graph->tasks_before) /* The capture ends within it. */
            steps->all.items[graph->open - 1].model = NONE;
    size_t kept = 0;
    vec_each (step, &steps->all)
        if (step->model != NONE)
            steps->all.items[kept++] = *step;
    steps->all.count = kept;
}

/* A model that is captured piecewise replays its graphs in turn. Returns how many make a step. */
static size_t graphs_in_turn(const struct steps *steps)
{
    const struct step *all = steps->all.items;
    size_t period = 1, changes = 0, matches = 0, count = steps->all.count;
    while (period < count && all[period].model != all[0].model)
        period++;
    for (size_t i = period; i < count; i++) {
        changes += all[i].model != all[i - 1].model;
        matches += all[i].model == all[i - period].model;
    }
    return count >= 2 * period && 4 * MIN(changes, matches) >= 3 * (count - period) ? period : 1;
}

void add_replay_steps(struct steps *steps, const struct profile *profile, const struct device *device)
{
    struct replaying r = {profile, device, .graph_of = zeroed(profile->works.count + 1, sizeof(uint32_t))};
    find_graphs(&r);
    if (r.graphs.count)
        add_replays(steps, &r);
    size_t graphs = 0;
    vec_each (graph, &r.graphs)
        graphs += graph->open != 0;
    intern_free(&r.models);
    vec_free(&r.graphs);
    free(r.graph_of);
    if (steps->all.count <= graphs) { /* Nothing ran twice. */
        vec_free(&steps->all);
        return;
    }
    size_t pieces = graphs_in_turn(steps), count = steps->all.count / pieces;
    for (size_t i = 0; i < count; i++) {
        struct step step = steps->all.items[i * pieces];
        step.time.end = steps->all.items[i * pieces + pieces - 1].time.end;
        step.number = i + 1;
        steps->all.items[i] = step;
    }
    steps->all.count = count;
    steps->origin = pieces > 1   ? formatted("replays of %zu graphs in turn", pieces)
                    : graphs > 1 ? formatted("replays of %zu graphs", graphs)
                                 : formatted("replays of graph %u", steps->all.items->model);
}
