/* A rank is slow if it computes or idles for longer than its peers in the same step. Its communication does
 * not count: that grows in the ranks that wait for it. */
#include "analysis/cluster/internal.h"
#include "base/sort.h"

#include <math.h>

enum measure { COMPUTE, IDLE, PAUSE, KERNELS, ELEMENTS, LENGTH, MEASURES, JUDGED = PAUSE };

/* Healthy cards and hosts differ by less than these. */
static const double least_of_compute = 0.06, least_idle_of_own = 0.05, least_of_idle = 0.25,
                    least_of_step = 0.01, least_more_work = 0.05;
/* In standard deviations: of one rank from step to step, and between ranks. */
static const double beyond_noise = 6, beyond_spread = 4;
static const double median_deviation = 0.6745; /* Of a normal distribution. */

struct comparison {
    uint32_t member, step, number;
    bool counts;
    int64_t own[MEASURES], usual[MEASURES];
};
typedef VEC(struct comparison) comparisons;
typedef VEC(struct verdict) verdicts;

DEFINE_SORT(sort_by_number, struct comparison, a->number < b->number)
DEFINE_SORT(sort_by_member, struct comparison,
            a->member != b->member ? a->member < b->member : a->step < b->step)

struct judging {
    struct cluster *cluster;
    const struct peer_set *set;
    comparisons steps; /* Those that count, by member. */
    samples scratch;
    double noise[JUDGED], spread[JUDGED];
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
    int64_t kernels = usual_of(j, first, end, KERNELS);
    for (struct comparison *step = first; step < end; step++)
        step->counts = 4 * llabs(step->own[KERNELS] - kernels) <= kernels;
    for (enum measure measure = 0; measure < MEASURES; measure++) {
        int64_t usual = usual_of(j, first, end, measure);
        for (struct comparison *step = first; step < end; step++)
            step->usual[measure] = usual;
    }
    first->counts &= end - first > 1;
}

static void compare_steps(struct judging *j)
{
    j->steps.count = 0;
    vec_each (member, &j->set->members) {
        const struct cluster_rank *rank = &j->cluster->ranks.items[*member];
        for (uint32_t i = 0; i < rank->summary.steps.count; i++) {
            const struct rank_step *step = &rank->summary.steps.items[i];
            vec_push(&j->steps,
                     {*member, i, rank->steps[i].number, true,
                      .own = {step->ns[OVERLAP_COMPUTING], step->ns[OVERLAP_FREE], step->longest_pause,
                              step->kernels, (int64_t)fmin(step->elements, 0x1p62), length_of(step->time)}});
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

/* Neither estimate grows with a slow rank: the noise is in changes from step to step, and the spread is that
 * of the faster half. */
static void measure_noise(struct judging *j, enum measure measure)
{
    samples changes = {0}, levels = {0};
    const struct comparison *steps = j->steps.items;
    size_t pairs = 0;
    for (size_t first = 0, end = 0; first < j->steps.count; first = end) {
        end = member_end(j, first);
        vec_push(&levels, median_excess(j, first, end, measure));
        /* A rank that is itself the median twice running shows no noise. */
        for (size_t i = first + 1; i < end; i++, pairs++)
            if (excess(&steps[i], measure) || excess(&steps[i - 1], measure))
                vec_push(&changes, llabs(excess(&steps[i], measure) - excess(&steps[i - 1], measure)));
    }
    bool is_known = changes.count >= 5 && 3 * changes.count >= pairs;
    j->noise[measure] = is_known ? (double)median_of(&changes) / median_deviation / M_SQRT2 : 0;
    int64_t middle = median_of(&levels);
    int64_t quartile =
        levels.count >= 5 ? value_of_rank(levels.items, levels.count, (levels.count - 1) / 4) : middle;
    j->spread[measure] = (double)(middle - quartile) / median_deviation;
    for (size_t first = 0, end = 0; measure == COMPUTE && first < j->steps.count; first = end) {
        end = member_end(j, first);
        if (median_excess(j, first, end, measure) == middle)
            j->typical = &j->cluster->ranks.items[steps[first].member].summary;
    }
    vec_free(&changes);
    vec_free(&levels);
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

/* False if the job's design explains it. */
static bool find_cause(const struct judging *j, struct verdict *verdict, enum measure measure,
                       int64_t in_pauses)
{
    if (measure == IDLE) {
        verdict->cause = 2 * in_pauses > verdict->lost ? SLOW_LATE_ARRIVAL : SLOW_HOST;
        /* Where records are missing, the device only seems to idle. */
        return !j->cluster->ranks.items[verdict->rank].summary.is.losses;
    }
    compare_kernels(j, verdict);
    bool has_more =
        verdict->more_work > fmax(least_more_work, (double)verdict->lost / (double)verdict->usual / 4);
    verdict->cause = has_more ? SLOW_MORE_WORK : SLOW_KERNELS;
    /* A busy expert slows the experts' kernels, and a slow card nearly all. */
    return !j->set->mixes_experts || (!has_more && 4 * verdict->slow_kinds > 3 * verdict->kinds);
}

static void judge_rank(struct judging *j, size_t first, size_t end, enum measure measure)
{
    const struct comparison *steps = j->steps.items;
    struct cluster_rank *rank = &j->cluster->ranks.items[steps[first].member];
    /* What holds in most steps stands out of noise that would hide it in one. */
    double level = (double)median_excess(j, first, end, measure), noise = beyond_noise * j->noise[measure];
    bool is_steady = level > noise / sqrt((double)(end - first)) &&
                     level > least_excess(j, &steps[(first + end) / 2], measure);
    struct verdict verdict = {.rank = steps[first].member, .compared = end - first};
    indices slow = {0};
    int64_t in_pauses = 0;
    for (const struct comparison *step = steps + first; step < steps + end; step++) {
        double least = least_excess(j, step, measure), lost = (double)excess(step, measure);
        rank->steps[step->step].excess = excess(step, COMPUTE) + excess(step, IDLE);
        /* Where the host sets the pace, faster kernels leave more idle time, and nothing is lost. */
        if (lost <= (is_steady ? least / 2 : fmax(least, noise)) ||
            (double)rank->steps[step->step].excess < lost / 2)
            continue;
        vec_push(&slow, step->step);
        vec_push(&verdict.steps, step->number);
        verdict.lost += excess(step, measure);
        verdict.usual += step->usual[measure];
        verdict.longest_pause = MAX(verdict.longest_pause, step->own[PAUSE]);
        in_pauses += excess(step, PAUSE);
        enum measure work = step->usual[ELEMENTS] ? ELEMENTS : KERNELS;
        verdict.more_work += quotient((double)excess(step, work), (double)step->usual[work]);
    }
    verdict.more_work = quotient(verdict.more_work, (double)slow.count);
    if (slow.count && find_cause(j, &verdict, measure, in_pauses)) {
        vec_each (step, &slow)
            rank->steps[*step].is_slow = true;
        vec_push(j->found, verdict);
    } else {
        vec_free(&verdict.steps);
    }
    vec_free(&slow);
}

/* A host's kernels, its extra work and its idling are three findings. */
static uint64_t host_key(const struct verdict *verdict, const struct cluster *cluster)
{
    return (uint64_t)cluster->ranks.items[verdict->rank].host_id << 8 | MIN(verdict->cause, SLOW_HOST);
}

DEFINE_SORT(sort_verdicts, struct verdict,
            host_key(a, context) != host_key(b, context) ? host_key(a, context) < host_key(b, context)
                                                         : a->rank < b->rank)

static void add_culprit(struct cluster *cluster, const struct verdict *alike, size_t count)
{
    struct culprit culprit = {.scope = count > 1 ? SCOPE_HOST : SCOPE_RANK};
    const struct verdict *worst = alike;
    for (size_t i = 0; i < count; i++) {
        vec_push(&culprit.ranks, alike[i].rank);
        worst = alike[i].lost > worst->lost ? &alike[i] : worst;
    }
    culprit.cause = worst->cause;
    culprit.lost = worst->lost;
    culprit.is_intermittent = 2 * worst->steps.count < worst->compared;
    vec_append(&culprit.steps, worst->steps.items, worst->steps.count);
    describe_ranks(cluster, &culprit, worst);
    vec_push(&cluster->culprits, culprit);
}

/* What most ranks of a machine have in common is the machine's. */
static void add_culprits(struct cluster *cluster, verdicts *found)
{
    uint32_t *ranks_on = zeroed(cluster->hosts.count + 1, sizeof *ranks_on);
    vec_each (rank, &cluster->ranks)
        ranks_on[rank->host_id]++;
    sort_verdicts(found->items, found->count, cluster);
    for (size_t first = 0, end = 0; first < found->count; first = end) {
        const struct verdict *verdict = &found->items[first];
        while (end < found->count && host_key(&found->items[end], cluster) == host_key(verdict, cluster))
            end++;
        bool is_host = cluster->hosts.count > 1 && verdict->cause != SLOW_MORE_WORK &&
                       2 * (end - first) > ranks_on[cluster->ranks.items[verdict->rank].host_id];
        size_t together = is_host ? end - first : 1;
        for (size_t i = first; i < end; i += together)
            add_culprit(cluster, &found->items[i], together);
    }
    free(ranks_on);
}

void find_slow_ranks(struct cluster *cluster)
{
    verdicts found = {0};
    struct judging j = {cluster, .found = &found};
    vec_each (set, &cluster->peer_sets) {
        j.set = set;
        compare_steps(&j);
        for (enum measure measure = 0; measure < JUDGED; measure++) {
            measure_noise(&j, measure);
            for (size_t first = 0; first < j.steps.count; first = member_end(&j, first))
                judge_rank(&j, first, member_end(&j, first), measure);
        }
    }
    add_culprits(cluster, &found);
    vec_each (verdict, &found)
        vec_free(&verdict->steps);
    vec_free(&found);
    vec_free(&j.steps);
    vec_free(&j.scratch);
}
