/* Telling a shift from noise. One profile shows only how a kernel's runs scatter. How far a whole process
 * lies from the next, with other addresses and another temperature, shows in how the operators' changes
 * scatter. */
#include "analysis/diff.h"
#include "base/sort.h"
#include "base/tuples.h"

#include <math.h>

#define FALSE_ALARMS 0.01 /* The chance that noise passes for a shift anywhere in one comparison. */
#define LEAST_CHANGE 0.01
#define LEAST_NS 50 /* Devices time their tasks in ticks of up to 20 ns, at both ends. */
#define LONE_RUN 2  /* On a card, a single run now and then strays by ten times its peers' scatter. */
#define MAD_TO_SIGMA 1.4826

enum {
    ENOUGH_PEERS = 8,
    BAND = 16,
    PEER_FREEDOM = 6, /* What the other operators say of one is rough, so its tails are kept heavy. */
};

typedef VEC(double) reals;
DEFINE_SORT(sort_reals, double, *a < *b)

static double median(reals *values)
{
    sort_reals(values->items, values->count, NULL);
    return values->count ? (values->items[values->count / 2] + values->items[(values->count - 1) / 2]) / 2
                         : 0;
}

/* Their standard deviation, unmoved by the few that did change. Frees them. */
static double scatter(reals *values)
{
    double middle = median(values);
    vec_each (value, values)
        *value = fabs(*value - middle);
    double sigma = values->count < ENOUGH_PEERS ? 0 : MAD_TO_SIGMA * median(values);
    vec_free(values);
    return sigma;
}

static double pairs_of(const struct change *change)
{
    return (double)MIN(change->runs[BEFORE].count, change->runs[AFTER].count);
}

/* What its peers say of an operator's noise. */
struct noise {
    double least, of_pair,
        freedom; /* For one with few runs: the least error of its change, or of each pair. */
    double of_process;
};

static struct noise noise_of_band(const struct diff *diff, const uint32_t *band, size_t count,
                                  struct noise overall)
{
    reals changes = {0}, errors = {0};
    bool is_rare = has_few_runs(&diff->changes.items[*band]);
    for (size_t i = 0; i < count; i++) {
        const struct estimate *typical = &diff->changes.items[band[i]].estimates[MEASURE_TYPICAL];
        vec_push(&changes, typical->change);
        vec_push(&errors, typical->error);
    }
    double sigma = scatter(&changes), explained = median(&errors);
    vec_free(&errors);
    if (!is_rare)
        return (struct noise){.of_process = sqrt(fmax(sigma * sigma - explained * explained, 0))};
    return count < ENOUGH_PEERS
               ? overall
               : (struct noise){.least = sigma, .of_pair = LONE_RUN * sigma, .freedom = PEER_FREEDOM};
}

/* For want of peers with few runs: how one pair of runs scatters in any operator. */
static struct noise overall_noise(const struct diff *diff, const indices *peers)
{
    reals errors = {0};
    double freedom = 0;
    vec_each (id, peers) {
        const struct change *change = &diff->changes.items[*id];
        const struct estimate *typical = &change->estimates[MEASURE_TYPICAL];
        if (typical->freedom > 0)
            vec_push(&errors, typical->error * sqrt(pairs_of(change)));
        freedom += typical->freedom;
    }
    struct noise noise = {.of_pair = median(&errors), .freedom = fmin(freedom, PEER_FREEDOM)};
    vec_free(&errors);
    return noise;
}

/* By both profiles, so that a change does not choose its own peers. */
static bool is_longer(const struct change *a, const struct change *b)
{
    const struct estimate *x = &a->estimates[MEASURE_TYPICAL], *y = &b->estimates[MEASURE_TYPICAL];
    return has_few_runs(a) != has_few_runs(b) ? has_few_runs(a) : x->before * x->after > y->before * y->after;
}
DEFINE_SORT(sort_peers, uint32_t,
            is_longer((const struct change *)context + *a, (const struct change *)context + *b))

/* For each change. On a card, a kernel of 15 us moves by 8% from run to run and one of 150 us by 1%, so an
 * operator's peers are those of about its duration. */
static struct noise *find_noise(const struct diff *diff)
{
    struct noise *noise = zeroed(diff->changes.count + 1, sizeof *noise);
    indices peers = {0};
    size_t rare = 0;
    vec_each (change, &diff->changes)
        if (has_both(change) && !change->communicates) {
            vec_push(&peers, change - diff->changes.items);
            rare += has_few_runs(change);
        }
    sort_peers(peers.items, peers.count, diff->changes.items);
    struct noise overall = overall_noise(diff, &peers);
    for (size_t from = 0; from < peers.count;) {
        size_t left = (from < rare ? rare : peers.count) - from, count = left / BAND < 2 ? left : BAND;
        struct noise found = noise_of_band(diff, peers.items + from, count, overall);
        for (; count; count--)
            noise[peers.items[from++]] = found;
    }
    vec_free(&peers);
    return noise;
}

/* A sum of independent errors, with Welch and Satterthwaite's degrees of freedom. */
struct error_sum {
    double variance, doubt;
};

static void add_error(struct error_sum *sum, double error, double freedom)
{
    sum->variance += error * error;
    sum->doubt += freedom > 0 ? pow(error, 4) / freedom : 0;
}

static void set_errors(struct estimate *estimate, struct error_sum sum)
{
    estimate->error = sqrt(sum.variance);
    if (sum.doubt > 0)
        estimate->freedom = sum.variance * sum.variance / sum.doubt + 1e-9;
}

static struct estimate with_noise(const struct change *change, enum measure measure,
                                  const struct noise *noise)
{
    struct estimate estimate = change->estimates[measure];
    if (change->communicates)
        return estimate;
    if (has_few_runs(change)) {
        estimate.error = fmax(estimate.error, fmax(noise->of_pair / sqrt(pairs_of(change)), noise->least));
        estimate.freedom = fmax(estimate.freedom, noise->freedom);
    }
    struct error_sum sum = {0};
    add_error(&sum, estimate.error, estimate.freedom);
    add_error(&sum, noise->of_process, PEER_FREEDOM);
    set_errors(&estimate, sum);
    return estimate;
}

/* `allowed` is this test's part of the false alarms. */
static void decide(struct change *change, struct estimate estimate, double allowed)
{
    change->judged = estimate;
    change->chance = chance_of(estimate.change, estimate.error, estimate.freedom);
    bool is_visible =
        fabs(estimate.change) >= LEAST_CHANGE && fabs(estimate.after - estimate.before) >= LEAST_NS;
    change->verdict = !is_visible                ? VERDICT_SAME
                      : estimate.freedom < 1     ? VERDICT_UNJUDGED
                      : change->chance > allowed ? VERDICT_SAME
                      : estimate.change > 0      ? VERDICT_SLOWER
                                                 : VERDICT_FASTER;
}

/* A third of the false alarms goes to each measure of the shapes, and a third to their sums. Half of that is
 * shared equally and half by time, so that the operators that matter are tested most keenly. */
static double allowance(const struct diff *diff, const struct change *change)
{
    double share = change->communicates ? 0 : change->totals[BEFORE] / fmax(diff->total.totals[BEFORE], 1);
    return FALSE_ALARMS / 3 * (share + 1 / (double)diff->compared) / 2;
}

/* Beyond what the second profile's length explains, in a run as long as the first. Any part of the runs may
 * belong to the start-up, and without steps a profile may end anywhere in one. */
static double extra_runs(const struct diff *diff, const struct change *change)
{
    double before = (double)change->runs[BEFORE].count, after = (double)change->runs[AFTER].count;
    double least = before * fmin(diff->length, 1), most = before * fmax(diff->length, 1);
    bool is_exact = diff->length == 1 || diff->steps[BEFORE];
    double slack = is_exact ? 0.02 * most : 0.1 * most + 1;
    if (has_both(change) && after >= least - slack && after <= most + slack)
        return 0;
    return after / diff->length - before;
}

/* What the changes in duration add, and what those in the number of runs do. */
static double time_by_speed(const struct change *change)
{
    return change->totals[BEFORE] * expm1(change->judged.change);
}

static double time_by_runs(const struct diff *diff, const struct change *change)
{
    if (!change->runs[BEFORE].count)
        return change->totals[AFTER] / diff->length;
    return extra_runs(diff, change) / (double)change->runs[BEFORE].count *
           (change->totals[BEFORE] + time_by_speed(change));
}

static void judge(const struct diff *diff, struct change *change, const struct noise *noise)
{
    for (enum measure measure = 0; has_both(change) && measure < MEASURES && !has_changed(change);
         measure++) {
        change->measure = measure;
        decide(change, with_noise(change, measure, noise), allowance(diff, change));
    }
    double by_runs = time_by_runs(diff, change);
    change->added = time_by_speed(change) + by_runs;
    if (!has_both(change))
        change->verdict = change->runs[AFTER].count ? VERDICT_NEW : VERDICT_GONE;
    else if (!has_changed(change) && by_runs != 0)
        change->verdict = by_runs > 0 ? VERDICT_MORE_RUNS : VERDICT_FEWER_RUNS;
}

/* Several changes as one, by their time. */
struct summing {
    struct change sum;
    struct error_sum errors;
    double shown; /* The time that those which stand out alone add. */
    double freedom;
};

static void add_change(struct summing *s, const struct change *change)
{
    struct change *sum = &s->sum;
    sum->name = change->name;
    sum->shape_count++;
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        sum->runs[side].count += change->runs[side].count;
        sum->totals[side] += change->totals[side];
    }
    add_error(&s->errors, (change->totals[BEFORE] + time_by_speed(change)) * change->judged.error,
              change->judged.freedom);
    s->freedom = fmax(s->freedom, change->judged.freedom);
}

/* `runs` is what the sum is divided by. */
static void decide_sum(struct summing *s, double runs, double allowed)
{
    double before = fmax(s->sum.totals[BEFORE], 1), after = fmax(s->sum.totals[BEFORE] + s->sum.added, 1);
    struct estimate estimate = {before / runs, after / runs, log(after / before), .freedom = s->freedom};
    set_errors(&estimate, s->errors);
    estimate.error /= after;
    decide(&s->sum, estimate, allowed);
}

/* An operator with many shapes and few runs of each can shift as a whole, though no shape stands out. */
static void add_operators(struct diff *diff)
{
    struct tuples ids = {0};
    VEC(struct summing) sums = {0};
    vec_reserve(&sums, 1);
    vec_each (change, &diff->changes) {
        if (!has_both(change) || change->communicates)
            continue;
        uint32_t at = tuple_number(&ids, (struct tuple){.id = change->operator_id});
        if (at == sums.count)
            vec_push(&sums, {0});
        struct summing *s = &sums.items[at];
        add_change(s, change);
        s->sum.added += time_by_speed(change);
        if (change->verdict == VERDICT_SLOWER || change->verdict == VERDICT_FASTER)
            s->shown += time_by_speed(change);
    }
    vec_each (s, &sums) {
        decide_sum(s, (double)s->sum.runs[BEFORE].count, allowance(diff, &s->sum));
        if (s->sum.shape_count > 1 && has_changed(&s->sum) && s->shown / s->sum.added < 0.75)
            vec_push(&diff->changes, s->sum);
    }
    vec_free(&sums);
    tuples_free(&ids);
}

void judge_changes(struct diff *diff)
{
    vec_each (change, &diff->changes)
        diff->total.totals[BEFORE] += change->communicates ? 0 : change->totals[BEFORE];
    struct noise *noise = find_noise(diff);
    struct summing all = {0};
    vec_each (change, &diff->changes) {
        judge(diff, change, &noise[change - diff->changes.items]);
        if (change->communicates)
            continue;
        add_change(&all, change);
        all.sum.added += change->added;
    }
    free(noise);
    decide_sum(&all, 1, FALSE_ALARMS);
    diff->total = all.sum;
    add_operators(diff);
}

double change_percent(const struct change *change)
{
    return has_both(change) ? 100 * expm1(change->judged.change) : NAN;
}

bool fails_gate(const struct diff *diff, const struct change *change, struct gate gate)
{
    /* A gate that cannot tell must not pass what looks slower. */
    bool is_slower =
        change->verdict == VERDICT_SLOWER || (change == &diff->total && change->verdict == VERDICT_UNJUDGED);
    double time = change->totals[BEFORE] + time_by_speed(change);
    return is_slower && !change->communicates && change_percent(change) > gate.percent + 1e-6 &&
           100 * time >= gate.least_share * diff->total.totals[BEFORE];
}
