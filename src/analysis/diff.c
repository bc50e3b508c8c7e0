/* Matching the runs of two profiles, and bringing them to one length. */
#include "analysis/diff.h"

#include "analysis/steps.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "base/tuples.h"
#include "format/host_records.h"
#include "model/communication.h"
#include "model/steps.h"

#include <math.h>

struct matching {
    struct diff *diff;
    const struct profile *const *profiles;
    bool by_shape;
    struct intern texts;
    struct tuples keys; /* A key's number is its change's index. */
    uint32_t *of_work[DIFF_SIDES];
    indices of_collective[DIFF_SIDES]; /* For each communication operator, device by device. */
};

static bool has_shapes(const struct profile *profile)
{
    vec_each (work, &profile->works)
        if (work->is_listed && work->tensors[TENSOR_INPUT].shapes > NAME_EMPTY)
            return true;
    return false;
}

static struct text bare(const struct profile *profile, name id)
{
    struct text text = name_text(profile, id == NAME_NA ? NAME_EMPTY : id);
    bool is_quoted = text.size > 1 && text_starts(text, "\"") && text_ends(text, "\"");
    return is_quoted ? (struct text){text.data + 1, text.size - 2} : text;
}

static uint32_t change_of(struct matching *m, const struct profile *profile, name title,
                          const struct work *work)
{
    struct tensor_names inputs = work && m->by_shape ? work->tensors[TENSOR_INPUT] : (struct tensor_names){0};
    struct change change = {name_text(profile, title), bare(profile, inputs.shapes),
                            bare(profile, inputs.data_types), .shape_count = 1, .communicates = !work};
    change.communicates |= text_ends(change.name, "AivKernel") || text_ends(change.name, "AicpuKernel");
    change.operator_id = intern(&m->texts, change.name.data, change.name.size);
    uint32_t shapes = intern(&m->texts, change.shapes.data, change.shapes.size);
    uint32_t data_types = intern(&m->texts, change.data_types.data, change.data_types.size);
    uint32_t id =
        tuple_number(&m->keys, (struct tuple){change.operator_id, {shapes, data_types, change.communicates}});
    if (id == m->diff->changes.count)
        vec_push(&m->diff->changes, change);
    return id;
}

static void match_side(struct matching *m, size_t side)
{
    const struct profile *profile = m->profiles[side];
    uint32_t *of_work = m->of_work[side] = resize(NULL, profile->works.count, sizeof *of_work);
    memset(of_work, 0xFF, profile->works.count * sizeof *of_work);
    vec_reserve(&m->of_collective[side], 1);
    vec_each (device, &profile->devices) {
        vec_each (task, &device->tasks) {
            const struct work *work = task_work(profile, device, task);
            uint32_t *id = &of_work[work - profile->works.items];
            if (!work->is_listed)
                continue;
            if (*id == NONE)
                *id = change_of(m, profile, work->op_name, work);
            m->diff->changes.items[*id].runs[side].count++;
        }
        vec_each (op, &device->communication->ops) {
            uint32_t id = has_time(op) && !op->is_fused ? change_of(m, profile, op->what.title, NULL) : NONE;
            vec_push(&m->of_collective[side], id);
            if (id != NONE)
                m->diff->changes.items[id].runs[side].count++;
        }
    }
}

static void add_run(struct diff *diff, uint32_t id, size_t side, int64_t duration)
{
    if (id >= diff->changes.count)
        return;
    struct change *change = &diff->changes.items[id];
    change->runs[side].durations[change->runs[side].count++] = duration;
    change->totals[side] += (double)duration;
}

static void gather_side(const struct matching *m, size_t side)
{
    struct diff *diff = m->diff;
    size_t count = 0;
    vec_each (change, &diff->changes)
        count += change->runs[side].count;
    int64_t *next = diff->durations[side] = resize(NULL, count + 1, sizeof *next);
    vec_each (change, &diff->changes) {
        size_t own = change->runs[side].count;
        change->runs[side] = (struct runs){next, 0};
        next += own;
    }
    const struct profile *profile = m->profiles[side];
    size_t collective = 0;
    vec_each (device, &profile->devices) {
        vec_each (task, &device->tasks)
            add_run(diff, m->of_work[side][task_work(profile, device, task) - profile->works.items], side,
                    task->end - task->start);
        vec_each (op, &device->communication->ops)
            add_run(diff, m->of_collective[side].items[collective++], side,
                    has_time(op) ? op->time.end - op->time.start : 0);
    }
}

static void estimate_change(void *context, size_t index, unsigned worker)
{
    (void)worker;
    struct change *change = (struct change *)context + index;
    if (has_both(change))
        estimate_shift(change->runs[BEFORE], change->runs[AFTER], change->estimates);
}

DEFINE_SEARCH(tasks_before, struct task, int64_t, item->start < key)

/* Over all devices. 0 unless the program's own steps hold nearly all tasks. A repeating sequence will not do:
 * with one kernel changed, it may be found at another period. */
static size_t count_steps(const struct profile *profile, const char *range)
{
    size_t count = 0, within = 0, all = 0;
    vec_each (device, &profile->devices) {
        all += device->tasks.count;
        if (!range && !profile->torch && !(device->steps && device->steps->iterations.count))
            continue;
        struct steps steps = steps_of(profile, device, range);
        vec_each (step, &steps.all) {
            size_t tasks = tasks_before(device->tasks.items, device->tasks.count, step->time.end) -
                           tasks_before(device->tasks.items, device->tasks.count, step->time.start);
            count += tasks && steps.source != STEPS_SEQUENCE;
            within += tasks;
        }
        steps_free(&steps);
    }
    return (double)within >= 0.98 * (double)all ? count : 0;
}

struct vote {
    double ratio, weight;
};
DEFINE_SORT(sort_votes, struct vote, a->ratio < b->ratio)

/* The weighted median of the operators' ratios of runs. By the root of the runs, neither the many operators
 * that run once at the start nor one that runs very often decide alone. A tie goes to the ratio nearer to 1.
 */
static double ratio_of_runs(const struct diff *diff)
{
    VEC(struct vote) votes = {0};
    double half = 0, passed = 0, ratio = NAN;
    vec_each (change, &diff->changes)
        if (has_both(change)) {
            double before = (double)change->runs[BEFORE].count, after = (double)change->runs[AFTER].count;
            vec_push(&votes, {after / before, sqrt(fmin(before, after))});
            half += vec_last(&votes)->weight / 2;
        }
    sort_votes(votes.items, votes.count, NULL);
    vec_each (vote, &votes) {
        bool is_middle = passed <= half + 1e-6 && passed + vote->weight >= half - 1e-6;
        if (is_middle && (isnan(ratio) || fabs(log(vote->ratio)) < fabs(log(ratio))))
            ratio = vote->ratio;
        passed += vote->weight;
    }
    vec_free(&votes);
    return isnan(ratio) ? 1 : ratio;
}

static void find_length(struct diff *diff, const struct profile *const *profiles, const char *range)
{
    size_t before = count_steps(profiles[BEFORE], range), after = count_steps(profiles[AFTER], range);
    diff->length = before && after ? (double)after / (double)before : ratio_of_runs(diff);
    diff->steps[BEFORE] = after ? before : 0;
    diff->steps[AFTER] = before ? after : 0;
}

/* Communication comes last: it mostly waits for other ranks, and would bury the kernels. */
static int rank_of(const struct change *change)
{
    return has_changed(change) ? change->communicates : 2 + change->communicates;
}

DEFINE_SORT(sort_changes, struct change,
            rank_of(a) != rank_of(b) ? rank_of(a) < rank_of(b) : fabs(a->added) > fabs(b->added))

struct diff diff_profiles(const struct profile *const profiles[DIFF_SIDES], const char *step_range)
{
    bool shaped[] = {has_shapes(profiles[BEFORE]), has_shapes(profiles[AFTER])};
    struct diff diff = {.drops_shapes = shaped[BEFORE] != shaped[AFTER]};
    vec_reserve(&diff.changes, 1);
    struct matching m = {&diff, profiles, .by_shape = shaped[BEFORE] && shaped[AFTER]};
    for (size_t side = 0; side < DIFF_SIDES; side++)
        match_side(&m, side);
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        gather_side(&m, side);
        free(m.of_work[side]);
        vec_free(&m.of_collective[side]);
    }
    intern_free(&m.texts);
    tuples_free(&m.keys);
    bool is_large = count_operators(profiles[BEFORE]) + count_operators(profiles[AFTER]) > WORTH_THREADS;
    (is_large ? parallel_for : serial_for)(diff.changes.count, estimate_change, diff.changes.items);
    vec_each (change, &diff.changes)
        diff.compared += has_both(change);
    find_length(&diff, profiles, step_range);
    judge_changes(&diff);
    sort_changes(diff.changes.items, diff.changes.count, NULL);
    vec_each (change, &diff.changes)
        diff.changed += has_changed(change);
    return diff;
}

void diff_free(struct diff *diff)
{
    vec_free(&diff->changes);
    free(diff->durations[BEFORE]);
    free(diff->durations[AFTER]);
}
