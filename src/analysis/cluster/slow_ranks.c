/* A rank is slow if it computes or idles for longer than its peers in the same step. Its communication does
 * not count: that grows in the ranks that wait for it. */
#include "analysis/cluster/internal.h"
#include "base/sort.h"

#include <math.h>

enum measure { COMPUTE, IDLE, PAUSE, KERNELS, ELEMENTS, LENGTH, KERNEL_TIME, MEASURES, JUDGED = PAUSE };

/* Healthy cards and hosts differ by less than these. */
static const double least_of_compute = 0.06, least_idle_of_own = 0.05, least_of_idle = 0.25,
                    least_of_step = 0.01, least_lone_pause = 0.04, least_more_work = 0.05;
/* In standard deviations: of one rank from step to step, and between ranks. */
static const double beyond_noise = 6, beyond_spread = 4;
/* Hosts pause now and then, far beyond any deviation. So one step must also exceed a typical rank's worst. */
static const double beyond_worst = 4;
static const double median_deviation = 0.6745; /* Of a normal distribution. */
enum { LEAST_STEADY_STEPS = 3 };               /* In fewer, one chance pause makes the median. */

struct comparison {
    uint32_t member, step, number;
    bool counts;
    bool may_be_cut; /* At an end of its capture, or in one that has lost records. */
    int64_t own[MEASURES], usual[MEASURES];
};
typedef VEC(struct comparison) comparisons;

DEFINE_SORT(sort_indices, uint32_t, *a < *b)
DEFINE_SORT(sort_by_number, struct comparison, a->number < b->number)
DEFINE_SORT(sort_by_member, struct comparison,
            a->member != b->member ? a->member < b->member : a->step < b->step)

struct judging {
    struct cluster *cluster;
    const struct peer_set *set;
    comparisons steps; /* Those that count, by member. */
    samples scratch;
    double noise[JUDGED], spread[JUDGED], worst[JUDGED];
    int64_t launch_gap, idle_per_kernel; /* The medians of the whole job. */
    bool is_held_to_job;
    indices uncompared;
    const struct rank_summary *typical;
    verdicts *found;
};

static int64_t excess(const struct comparison *step, enum measure measure)
{
    return step->own[measure] - step->usual[measure];
}

static int64_t usual_of(struct judging *j, const struct comparison *first, const struct comparison *end,
                        enum measure measure)
{
    j->scratch.count = 0;
    for (; first < end; first++)
        if (first->counts)
            vec_push(&j->scratch, first->own[measure]);
    return median_of(&j->scratch);
}

/* A step that a capture holds only a part of is compared with none. */
static void compare_step(struct judging *j, struct comparison *first, const struct comparison *end)
{
    j->scratch.count = 0;
    for (struct comparison *step = first; step < end; step++)
        vec_push(&j->scratch, -step->own[KERNELS]);
    int64_t kernels = -median_of(&j->scratch); /* Of two counts, the whole step's is the larger. */
    size_t whole = 0;
    for (struct comparison *step = first; step < end; step++) {
        step->counts = (step->may_be_cut ? 50 : 4) * llabs(step->own[KERNELS] - kernels) <= kernels;
        whole += step->counts;
    }
    for (enum measure measure = 0; measure < MEASURES; measure++) {
        int64_t usual = usual_of(j, first, end, measure);
        for (struct comparison *step = first; step < end; step++)
            step->usual[measure] = usual;
    }
    for (struct comparison *step = first; step < end && j->set->members.count > 1; step++)
        step->counts &= whole > 1;
}

static void measure_job(struct judging *j)
{
    samples gaps = {0}, idling = {0};
    vec_each (rank, &j->cluster->ranks)
        vec_each (step, &rank->summary.steps)
            if (step->launch_gap && step->kernels) {
                vec_push(&gaps, step->launch_gap);
                vec_push(&idling, step->ns[OVERLAP_FREE] / step->kernels);
            }
    j->launch_gap = median_of(&gaps);
    j->idle_per_kernel = median_of(&idling);
    vec_free(&gaps);
    vec_free(&idling);
}

/* Where one machine holds most of a set, such as a whole stage, its ranks are all as slow as their peers. But
 * what a launch costs the host hardly depends on the stage, so one whose launches come at under half of the
 * job's pace is held to the whole job's idling. */
static void compare_with_job(struct judging *j)
{
    const struct cluster_rank *ranks = j->cluster->ranks.items;
    j->scratch.count = 0;
    vec_each (member, &j->set->members)
        vec_push(&j->scratch, ranks[*member].host_id);
    uint32_t host = median_of(&j->scratch);
    size_t on_host = 0;
    vec_each (member, &j->set->members)
        on_host += ranks[*member].host_id == host;
    j->is_held_to_job = false;
    if (2 * on_host <= j->set->members.count)
        return;
    vec_each (step, &j->steps) {
        int64_t idle = j->idle_per_kernel * step->own[KERNELS];
        if (ranks[step->member].summary.steps.items[step->step].launch_gap > 2 * j->launch_gap &&
            step->usual[IDLE] > 2 * idle) {
            step->usual[IDLE] = idle;
            j->is_held_to_job = true;
        }
    }
}

static void compare_steps(struct judging *j)
{
    j->steps.count = 0;
    vec_each (member, &j->set->members) {
        const struct cluster_rank *rank = &j->cluster->ranks.items[*member];
        for (uint32_t i = 0; i < rank->summary.steps.count; i++) {
            const struct rank_step *step = &rank->summary.steps.items[i];
            bool may_be_cut = rank->summary.is.may_lack_tasks || i == 0 || i + 1 == rank->summary.steps.count;
            vec_push(&j->steps,
                     {*member, i, rank->steps[i].number, true, may_be_cut,
                      .own = {step->ns[OVERLAP_COMPUTING], step->ns[OVERLAP_FREE], step->longest_pause,
                              step->kernels, (int64_t)fmin(step->elements, 0x1p62), length_of(step->time),
                              step->kernel_time}});
        }
    }
    struct comparison *steps = j->steps.items;
    sort_by_number(steps, j->steps.count, NULL);
    for (size_t first = 0, end = 0; first < j->steps.count; first = end) {
        while (end < j->steps.count && steps[end].number == steps[first].number)
            end++;
        compare_step(j, steps + first, steps + end);
    }
    size_t kept = 0;
    vec_each (step, &j->steps)
        if (step->counts)
            steps[kept++] = *step;
    j->steps.count = kept;
    sort_by_member(steps, kept, NULL);
    size_t at = 0;
    vec_each (member, &j->set->members) {
        if (at == kept || steps[at].member != *member)
            vec_push(&j->uncompared, *member);
        while (at < kept && steps[at].member == *member)
            at++;
    }
}

static size_t member_end(const struct judging *j, size_t first)
{
    size_t end = first;
    while (end < j->steps.count && j->steps.items[end].member == j->steps.items[first].member)
        end++;
    return end;
}

static int64_t median_excess(struct judging *j, size_t first, size_t end, enum measure measure)
{
    j->scratch.count = 0;
    for (size_t i = first; i < end; i++)
        vec_push(&j->scratch, excess(&j->steps.items[i], measure));
    return median_of(&j->scratch);
}

/* Of the ranks at the middle level, the steadiest: one that is slow in a few steps has that level too. */
static void choose_typical(struct judging *j, int64_t middle)
{
    const struct comparison *steps = j->steps.items;
    int64_t least = INT64_MAX;
    for (size_t first = 0, end = 0; first < j->steps.count; first = end) {
        end = member_end(j, first);
        int64_t peak = 0;
        for (size_t i = first; i < end; i++)
            peak = MAX(peak, llabs(excess(&steps[i], COMPUTE)));
        if (peak <= least && median_excess(j, first, end, COMPUTE) == middle) {
            least = peak;
            j->typical = &j->cluster->ranks.items[steps[first].member].summary;
        }
    }
}

/* Neither estimate grows with a slow rank: the noise is in changes from step to step, and the spread is that
 * of the faster half. */
static void measure_noise(struct judging *j, enum measure measure)
{
    samples changes = {0}, levels = {0}, peaks = {0};
    const struct comparison *steps = j->steps.items;
    size_t pairs = 0;
    for (size_t first = 0, end = 0; first < j->steps.count; first = end) {
        end = member_end(j, first);
        vec_push(&levels, median_excess(j, first, end, measure));
        int64_t peak = 0;
        for (size_t i = first; i < end; i++)
            peak = MAX(peak, excess(&steps[i], measure) - *vec_last(&levels));
        vec_push(&peaks, peak);
        /* A rank that is itself the median twice running shows no noise. */
        for (size_t i = first + 1; i < end; i++, pairs++)
            if (excess(&steps[i], measure) || excess(&steps[i - 1], measure))
                vec_push(&changes, llabs(excess(&steps[i], measure) - excess(&steps[i - 1], measure)));
    }
    bool is_known = changes.count >= 5 && 3 * changes.count >= pairs;
    j->noise[measure] = is_known ? (double)median_of(&changes) / median_deviation / M_SQRT2 : 0;
    /* The worst step of a machine's only ranks may be the very fault. */
    j->worst[measure] = peaks.count > 1 && !j->is_held_to_job ? (double)median_of(&peaks) : 0;
    int64_t middle = median_of(&levels);
    int64_t quartile = levels.count >= 5 && !j->is_held_to_job
                           ? value_of_rank(levels.items, levels.count, (levels.count - 1) / 4)
                           : middle;
    j->spread[measure] = (double)(middle - quartile) / median_deviation;
    if (measure == COMPUTE)
        choose_typical(j, middle);
    vec_free(&changes);
    vec_free(&levels);
    vec_free(&peaks);
}

static double least_excess(const struct judging *j, const struct comparison *step, enum measure measure)
{
    double compute = (double)step->usual[COMPUTE], idle = (double)step->usual[IDLE];
    double least = measure == COMPUTE ? least_of_compute * compute
                                      : fmax(least_idle_of_own * (compute + idle), least_of_idle * idle);
    return fmax(fmax(least, least_of_step * (double)step->usual[LENGTH]), beyond_spread * j->spread[measure]);
}

/* Compares the mean of each kind of kernel with a typical peer's. */
static void compare_kernels(const struct judging *j, struct verdict *verdict)
{
    const struct cluster_rank *rank = &j->cluster->ranks.items[verdict->rank];
    const struct rank_summary *own = &rank->summary, *peer = j->typical;
    const struct rank_kernels **theirs = zeroed(intern_count(&peer->strings), sizeof(void *));
    double total = 0, most = 0;
    vec_each (kind, &peer->kernels) {
        theirs[kind->title] = kind;
        total += (double)kind->duration;
    }
    vec_each (kind, &own->kernels) {
        struct text title = interned_text(&own->strings, kind->title);
        uint32_t id = intern_find(&peer->strings, title.data, title.size);
        if (id == NONE || !theirs[id] || (double)theirs[id]->duration <= total / 200)
            continue;
        double usual = (double)theirs[id]->duration / theirs[id]->count * kind->count;
        double lost = (double)kind->duration - usual;
        verdict->kinds++;
        verdict->slow_kinds += lost / usual > (double)verdict->lost / total / 3;
        if (lost > most) {
            most = lost;
            verdict->kernel = title.data;
            verdict->kernel_ratio = (double)kind->duration / usual;
        }
    }
    free(theirs);
}

/* A second stream's kernels overlap the first's more or less, as the threads run, which makes none of them
 * slower. And steps that nobody marked end at a guess, with such kernels on either side of it: other work in
 * one counts only if the capture's kernels also took longer in sum. */
static bool has_only_moved(const struct judging *j, const struct verdict *verdict, int64_t in_kernels)
{
    const struct rank_summary *own = &j->cluster->ranks.items[verdict->rank].summary;
    int64_t longer = 0;
    vec_each (kind, &own->kernels)
        longer += kind->duration;
    vec_each (kind, &j->typical->kernels)
        longer -= kind->duration;
    return own->is.step_source == STEPS_SEQUENCE &&
           2 * (verdict->more_work != 0 ? longer : in_kernels) < verdict->lost;
}

/* False if the job's design explains it. */
static bool find_cause(const struct judging *j, struct verdict *verdict, enum measure measure,
                       int64_t in_pauses, int64_t in_kernels)
{
    if (measure == IDLE) {
        verdict->cause = 2 * in_pauses > verdict->lost ? SLOW_LATE_ARRIVAL : SLOW_HOST;
        /* Where records are missing, the device only seems to idle. */
        return !j->cluster->ranks.items[verdict->rank].summary.is.may_lack_tasks;
    }
    compare_kernels(j, verdict);
    bool has_more =
        verdict->more_work > fmax(least_more_work, (double)verdict->lost / (double)verdict->usual / 4);
    verdict->cause = has_more ? SLOW_MORE_WORK : SLOW_KERNELS;
    if (has_only_moved(j, verdict, in_kernels))
        return false;
    /* A busy expert slows the experts' kernels, and a slow card nearly all. */
    return !j->set->mixes_experts || (!has_more && 4 * verdict->slow_kinds > 3 * verdict->kinds);
}

/* What one step must exceed by itself. */
static double least_alone(const struct judging *j, const struct comparison *step, enum measure measure)
{
    double pause = measure == IDLE ? least_lone_pause * (double)step->usual[LENGTH] : 0;
    return fmax(fmax(least_excess(j, step, measure), pause),
                fmax(beyond_noise * j->noise[measure], beyond_worst * j->worst[measure]));
}

static void judge_rank(struct judging *j, size_t first, size_t end, enum measure measure)
{
    const struct comparison *steps = j->steps.items;
    struct cluster_rank *rank = &j->cluster->ranks.items[steps[first].member];
    /* What holds in most steps stands out of noise that would hide it in one. */
    double level = (double)median_excess(j, first, end, measure), noise = beyond_noise * j->noise[measure];
    bool is_steady = end - first >= LEAST_STEADY_STEPS && level > noise / sqrt((double)(end - first)) &&
                     level > least_excess(j, &steps[(first + end) / 2], measure);
    struct verdict verdict = {.rank = steps[first].member, .compared = end - first};
    indices slow = {0};
    int64_t in_pauses = 0, in_kernels = 0;
    for (const struct comparison *step = steps + first; step < steps + end; step++) {
        double least = is_steady ? least_excess(j, step, measure) / 2 : least_alone(j, step, measure);
        double lost = (double)excess(step, measure);
        rank->steps[step->step].excess = excess(step, COMPUTE) + excess(step, IDLE);
        /* Where the host sets the pace, faster kernels leave more idle time, and nothing is lost. */
        if (lost <= least || (double)rank->steps[step->step].excess < lost / 2)
            continue;
        vec_push(&slow, step->step);
        vec_push(&verdict.steps, step->number);
        verdict.lost += excess(step, measure);
        verdict.usual += step->usual[measure];
        verdict.longest_pause = MAX(verdict.longest_pause, step->own[PAUSE]);
        in_pauses += excess(step, PAUSE);
        in_kernels += excess(step, KERNEL_TIME);
        enum measure work = step->usual[ELEMENTS] ? ELEMENTS : KERNELS;
        verdict.more_work += quotient((double)excess(step, work), (double)step->usual[work]);
    }
    verdict.more_work = quotient(verdict.more_work, (double)slow.count);
    if (slow.count && find_cause(j, &verdict, measure, in_pauses, in_kernels)) {
        vec_each (step, &slow)
            rank->steps[*step].is_slow = true;
        vec_push(j->found, verdict);
    } else {
        vec_free(&verdict.steps);
    }
    vec_free(&slow);
}

void find_slow_ranks(struct cluster *cluster)
{
    verdicts found = {0};
    struct judging j = {cluster, .found = &found};
    measure_job(&j);
    vec_each (set, &cluster->peer_sets) {
        j.set = set;
        compare_steps(&j);
        compare_with_job(&j);
        for (enum measure measure = 0; measure < JUDGED; measure++) {
            measure_noise(&j, measure);
            for (size_t first = 0; first < j.steps.count; first = member_end(&j, first))
                judge_rank(&j, first, member_end(&j, first), measure);
        }
    }
    add_culprits(cluster, &found);
    sort_indices(j.uncompared.items, j.uncompared.count, NULL);
    note_ranks(cluster, &j.uncompared, "no step has about as many kernels as a peer's, so none is compared.");
    vec_each (verdict, &found)
        vec_free(&verdict->steps);
    vec_free(&found);
    vec_free(&j.steps);
    vec_free(&j.scratch);
}
