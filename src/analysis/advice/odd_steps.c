/* Steps that differ from the rest: they take much longer, or run outside the graph. */
#include "analysis/advice/advice.h"
#include "analysis/breakdown.h"
#include "analysis/steps.h"
#include "base/sort.h"
#include "model/from_csv.h"

static const struct rule outlier_steps = {
    "outlier-steps", "Some steps take much longer", GROUP_SCHEDULE,
    .action = "Look at such a step with cairn stats --step. More idle time points to loading data, "
              "compiling, garbage collection or a checkpoint, more communication to a slow rank, and more "
              "computing to larger inputs."};
static const struct rule graph_fallback = {
    "graph-fallback", "Steps fell out of graph mode", GROUP_SCHEDULE,
    .action = "Capture a graph for these steps' shapes too, or pad their inputs to a captured size. In vLLM, "
              "add the batch sizes to cudagraph_capture_sizes."};

enum { LEAST_STEPS = 5, SHOWN_STEPS = 8 };
#define OUTLIER_FACTOR 1.5
#define OUTLIER_DEVIATIONS 6 /* Median absolute ones, so that steps that all vary have no outliers. */

static int64_t length_of(const struct step *step)
{
    return step->time.end - step->time.start;
}

DEFINE_SORT(sort_by_model, struct step, a->model < b->model)
DEFINE_SEARCH(tasks_before, struct task, int64_t, item->start < key)

struct step_names {
    size_t count;
    const char *text;
};

static void name_step(struct arena *arena, struct step_names *names, uint32_t number)
{
    if (names->count < SHOWN_STEPS)
        names->text = arena_text(arena, "%s%s%u", names->text, names->count ? ", " : "", number);
    else if (names->count == SHOWN_STEPS)
        names->text = arena_text(arena, "%s and more", names->text);
    names->count++;
}

struct outliers {
    struct step_names names;
    int64_t excess, worst_excess;
    const struct step *worst, *usual; /* The latter is the median of the former's model. */
};

static void find_outliers(struct arena *arena, const struct step *steps, size_t count, struct outliers *found)
{
    int64_t *values = resize(NULL, count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = length_of(&steps[i]);
    int64_t median = spread_of(values, count).p50;
    for (size_t i = 0; i < count; i++)
        values[i] = llabs(values[i] - median);
    double limit = (double)spread_of(values, count).p50 * OUTLIER_DEVIATIONS;
    limit = MAX(limit, (double)median * (OUTLIER_FACTOR - 1));
    free(values);
    const struct step *usual = steps;
    while (length_of(usual) != median)
        usual++;
    for (const struct step *step = steps; step < steps + count; step++) {
        int64_t excess = length_of(step) - median;
        if ((double)excess <= limit)
            continue;
        name_step(arena, &found->names, step->number);
        found->excess += excess;
        if (excess > found->worst_excess)
            *found = (struct outliers){found->names, found->excess, excess, step, usual};
    }
}

static void report_outliers(struct advising *a, struct steps *steps)
{
    static const char *const parts[OVERLAP_KINDS] = {
        [OVERLAP_COMPUTING] = "computing", [OVERLAP_EXPOSED] = "communication", [OVERLAP_FREE] = "idle time"};
    struct arena *arena = &a->advice.arena;
    struct outliers found = {.names.text = ""};
    struct step *all = steps->all.items;
    sort_by_model(all, steps->all.count, NULL);
    for (size_t first = 0, end = 0; first < steps->all.count; first = end) {
        while (end < steps->all.count && all[end].model == all[first].model)
            end++;
        if (end - first >= LEAST_STEPS)
            find_outliers(arena, all + first, end - first, &found);
    }
    if (!found.worst)
        return;
    struct breakdown worst = breakdown_within(a->device, found.worst->time),
                     usual = breakdown_within(a->device, found.usual->time);
    size_t grown = OVERLAP_COMPUTING;
    for (size_t kind = OVERLAP_EXPOSED; kind < OVERLAP_KINDS; kind++)
        if (worst.ns[kind] - usual.ns[kind] > worst.ns[grown] - usual.ns[grown])
            grown = kind;
    add_finding(a, &outlier_steps,
                (struct claim){.saving_ns = MIN((double)found.excess, a->span_ns), .whole_ns = a->span_ns},
                "%zu of %zu steps (%s) took far longer than the median: %s. Step %u took %s against %s, with "
                "%s more %s.",
                found.names.count, steps->all.count, steps->origin, found.names.text, found.worst->number,
                time_text(arena, (double)worst.total), time_text(arena, (double)usual.total),
                time_text(arena, (double)(worst.ns[grown] - usual.ns[grown])), parts[grown]);
}

/* The operators that start in a stretch of time. */
struct stretch {
    int64_t in_graph, eager;
    struct interval eager_time;
};

static struct stretch stretch_of(const struct advising *a, struct interval time)
{
    const struct device *device = a->device;
    struct stretch stretch = {.eager_time = {INT64_MAX, INT64_MIN}};
    for (size_t i = tasks_before(device->tasks.items, device->tasks.count, time.start);
         i < device->tasks.count && device->tasks.items[i].start < time.end; i++) {
        const struct task *task = &device->tasks.items[i];
        const struct work *work = task_work(a->profile, device, task);
        stretch.in_graph += work->is_listed && work->model != NONE;
        if (!work->is_listed || work->model != NONE)
            continue;
        stretch.eager++;
        stretch.eager_time.start = MIN(stretch.eager_time.start, task->start);
        stretch.eager_time.end = MAX(stretch.eager_time.end, task->end);
    }
    return stretch;
}

static bool mixes_modes(const struct advising *a)
{
    bool seen[2] = {false, false};
    for (size_t i = 0; i < a->profile->works.count; i++)
        seen[a->profile->works.items[i].model != NONE] |= a->uses[i].count > 0;
    return seen[0] && seen[1];
}

/* Where replays are the steps, one that fell out is no step: it lies between two, as far more operators
 * outside the graph than usual. */
static void report_fallbacks(struct advising *a, const struct steps *steps)
{
    bool between = steps->source == STEPS_REPLAYS;
    size_t count = steps->all.count - between, graphed = 0;
    struct stretch *stretches = zeroed(count, sizeof *stretches);
    int64_t *in_graph = zeroed(count, sizeof *in_graph), *eager = zeroed(count, sizeof *eager);
    for (size_t i = 0; i < count; i++) {
        const struct step *step = &steps->all.items[i];
        stretches[i] =
            stretch_of(a, (struct interval){step->time.start, between ? step[1].time.start : step->time.end});
        if (stretches[i].in_graph) {
            in_graph[graphed] = stretches[i].in_graph;
            eager[graphed++] = stretches[i].eager;
        }
    }
    int64_t usual_graph = spread_of(in_graph, graphed).p50, usual_eager = spread_of(eager, graphed).p50;
    struct arena *arena = &a->advice.arena;
    struct step_names names = {.text = ""};
    int64_t idle = 0, operators = 0;
    for (size_t i = 0; graphed && i < count; i++) {
        const struct stretch *stretch = &stretches[i];
        int64_t extra = stretch->eager - usual_eager;
        if (2 * extra < usual_graph || (between ? extra < usual_eager : stretch->in_graph > extra))
            continue;
        name_step(arena, &names, steps->all.items[i].number);
        operators += stretch->eager;
        idle += breakdown_within(a->device, stretch->eager_time).ns[OVERLAP_FREE];
    }
    add_finding(a, &graph_fallback,
                (struct claim){.saving_ns = MIN((double)idle, a->span_ns), .whole_ns = a->span_ns},
                "%s %s %s (%s), %lld operators were launched one by one, with %s of idle time between them. "
                "A usual step runs %lld in a graph and %lld outside.",
                between ? "After" : "In", names.count == 1 ? "step" : "steps", names.text, steps->origin,
                (long long)operators, time_text(arena, (double)idle), (long long)usual_graph,
                (long long)usual_eager);
    free(eager);
    free(in_graph);
    free(stretches);
}

void check_odd_steps(struct advising *a)
{
    struct steps steps = steps_of(a->profile, a->device, NULL);
    if (steps.all.count > 1 && mixes_modes(a) && (!a->profile->csv || a->profile->csv->has_gaps))
        report_fallbacks(a, &steps);
    report_outliers(a, &steps); /* It reorders them. */
    steps_free(&steps);
}
