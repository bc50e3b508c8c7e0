/* Steps from the order of the operators alone. Some operator runs a fixed number of times in each step, and
 * cutting the run at it gives pieces that hold much the same operators. Layers repeat too, so the rarest such
 * operator wins. Pieces are compared as bags of names: streams interleave, and shapes grow from step to step.
 */
#include "analysis/spread.h"
#include "analysis/step_sources.h"
#include "base/sort.h"
#include "base/tuples.h"

#include <math.h>

enum { MOST_ANCHORS = 24, MOST_PER_STEP = 8, SAMPLES = 32 };

struct sequence {
    const struct device *device;
    indices tasks, symbols; /* Of the operators, in order of start. Symbols count by first use. */
    indices uses;           /* By symbol. */
    uint32_t *bag;          /* By symbol. Zero between comparisons. */
    indices cuts;           /* Places in `symbols`. */
    size_t length;          /* The median distance between cuts. */
};

DEFINE_SORT(sort_by_uses, uint32_t, ((const uint32_t *)context)[*a] < ((const uint32_t *)context)[*b])

static void read_sequence(struct sequence *s, const struct profile *profile)
{
    uint32_t *symbol_of = zeroed(profile->works.count + 1, sizeof *symbol_of); /* By work, plus one. */
    struct tuples kinds = {0};
    s->uses.room = profile->works.count + 1;
    s->uses.items = zeroed(s->uses.room, sizeof *s->uses.items);
    vec_reserve(&s->tasks, s->device->tasks.count);
    vec_reserve(&s->symbols, s->device->tasks.count);
    vec_each (task, &s->device->tasks) {
        const struct work *work = task_work(profile, s->device, task);
        if (!work->is_op)
            continue;
        uint32_t *symbol = &symbol_of[work - profile->works.items];
        if (!*symbol)
            *symbol = tuple_number(&kinds, (struct tuple){work->op_name, {work->runtime_type}}) + 1;
        s->uses.count = kinds.all.count;
        s->uses.items[*symbol - 1]++;
        vec_push(&s->tasks, task - s->device->tasks.items);
        vec_push(&s->symbols, *symbol - 1);
    }
    tuples_free(&kinds);
    free(symbol_of);
}

/* Whether the pieces on both sides of `middle` share nine tenths. The second may wrap round to the start. */
static bool are_alike(const struct sequence *s, size_t from, size_t middle, size_t to)
{
    size_t longer = MAX(middle - from, to - middle), shared = 0;
    if (10 * MIN(middle - from, to - middle) < 9 * longer)
        return false;
    for (size_t i = from; i < middle; i++)
        s->bag[s->symbols.items[i]]++;
    for (size_t i = middle; i < to; i++) {
        uint32_t *left = &s->bag[s->symbols.items[i < s->symbols.count ? i : i - s->symbols.count]];
        shared += *left > 0;
        *left -= *left > 0;
    }
    for (size_t i = from; i < middle; i++)
        s->bag[s->symbols.items[i]] = 0;
    return 10 * shared >= 9 * longer;
}

/* Whether every `stride`th of the places cuts at least half of the run into pieces that are mostly alike. */
static bool cuts_evenly(const struct sequence *s, const indices *places, size_t stride)
{
    size_t count = (places->count + stride - 1) / stride;
    if (count < 2)
        return false;
    const uint32_t *at = places->items;
    if (2 * (size_t)(at[(count - 1) * stride] - at[0]) * count < s->symbols.count * (count - 1))
        return false;
    if (count == 2)
        return are_alike(s, at[0], at[stride], s->symbols.count + at[0]);
    size_t pairs = MIN(count - 2, SAMPLES), alike = 0;
    for (size_t i = 0; i < pairs; i++) {
        size_t first = i * (count - 2) / pairs * stride;
        alike += are_alike(s, at[first], at[first + stride], at[first + 2 * stride]);
    }
    return 2 * alike > pairs || (pairs == 2 && alike);
}

static void cut_at(struct sequence *s, uint32_t anchor)
{
    indices places = {0};
    for (size_t i = 0; i < s->symbols.count; i++)
        if (s->symbols.items[i] == anchor)
            vec_push(&places, i);
    size_t stride = 1;
    while (stride <= MOST_PER_STEP && !cuts_evenly(s, &places, stride))
        stride++;
    /* Several uses in a step show only over many steps: else any run would split into halves. */
    if (stride == 1 || (stride <= MOST_PER_STEP && places.count >= 4 * stride))
        for (size_t i = 0; i < places.count; i += stride)
            vec_push(&s->cuts, places.items[i]);
    vec_free(&places);
}

static void find_cuts(struct sequence *s)
{
    indices order = {0};
    for (uint32_t symbol = 0; symbol < s->uses.count; symbol++)
        if (s->uses.items[symbol] > 1)
            vec_push(&order, symbol);
    sort_by_uses(order.items, order.count, s->uses.items);
    s->bag = zeroed(s->uses.count + 1, sizeof *s->bag);
    for (size_t i = 0, tried = 0; i < order.count && tried < MOST_ANCHORS && !s->cuts.count; i++) {
        /* Of those that run equally often the first may belong to the start-up, so the last is tried too. */
        uint32_t uses = s->uses.items[order.items[i]];
        if (i && i + 1 < order.count && s->uses.items[order.items[i - 1]] == uses &&
            s->uses.items[order.items[i + 1]] == uses)
            continue;
        cut_at(s, order.items[i]);
        tried++;
    }
    free(s->bag);
    vec_free(&order);
    int64_t *lengths = zeroed(s->cuts.count + 1, sizeof *lengths);
    for (size_t i = 1; i < s->cuts.count; i++)
        lengths[i - 1] = s->cuts.items[i] - s->cuts.items[i - 1];
    s->length = s->cuts.count ? (size_t)spread_of(lengths, s->cuts.count - 1).p50 : 0;
    free(lengths);
}

static const struct task *task_at(const struct sequence *s, size_t place)
{
    return &s->device->tasks.items[s->tasks.items[place]];
}

/* How many operators before a cut a step begins: with the run if that holds only whole steps, else where the
 * device usually pauses longest. */
static size_t lead_of(const struct sequence *s)
{
    const uint32_t *cuts = s->cuts.items;
    if (cuts[0] + s->symbols.count - *vec_last(&s->cuts) == s->length)
        return cuts[0];
    size_t best = 0, samples = MIN(s->cuts.count - 1, SAMPLES);
    double longest = 0;
    for (size_t lead = 0; lead < s->length; lead++) {
        double pause = 0; /* Logarithms, so that one stall does not decide. */
        for (size_t i = 0; i < samples; i++) {
            size_t cut = cuts[1 + i * (s->cuts.count - 1) / samples];
            if (cut > lead)
                pause +=
                    log1p((double)MAX(task_at(s, cut - lead)->start - task_at(s, cut - lead - 1)->end, 0));
        }
        if (pause > longest) {
            longest = pause;
            best = lead;
        }
    }
    return best;
}

static void add_step(struct steps *steps, const struct sequence *s, size_t from, size_t to)
{
    struct interval time = {task_at(s, from)->start, task_at(s, from)->end};
    for (size_t i = from; i < to; i++)
        time.end = MAX(time.end, task_at(s, i)->end);
    vec_push(&steps->all, {time, steps->all.count + 1, NONE});
}

void add_sequence_steps(struct steps *steps, const struct profile *profile, const struct device *device)
{
    struct sequence s = {.device = device};
    read_sequence(&s, profile);
    if (s.uses.count > 1) /* One kernel that runs again and again is a benchmark. */
        find_cuts(&s);
    size_t lead = s.length > 1 ? lead_of(&s) : 0;
    for (size_t i = 0; s.length > 1 && i < s.cuts.count; i++) {
        if (s.cuts.items[i] < lead)
            continue;
        size_t from = s.cuts.items[i] - lead;
        size_t to = i + 1 < s.cuts.count ? s.cuts.items[i + 1] - lead : from + s.length;
        if (to <= s.symbols.count)
            add_step(steps, &s, from, to);
    }
    if (steps->all.count > 1)
        steps->origin = formatted("a repeating sequence of %zu kernels", s.length);
    else
        vec_free(&steps->all);
    vec_free(&s.tasks);
    vec_free(&s.symbols);
    vec_free(&s.uses);
    vec_free(&s.cuts);
}
