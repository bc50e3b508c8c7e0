#include "analysis/cluster/exchange.h"

#include "base/number.h"
#include "base/parallel.h"
#include "base/sort.h"

#include <inttypes.h>

static inline int compare_places(const struct exchange_place *a, const struct exchange_place *b)
{
    if (a->set != b->set)
        return a->set < b->set ? -1 : 1;
    if (a->step != b->step)
        return a->step < b->step ? -1 : 1;
    if (a->communicator != b->communicator)
        return a->communicator < b->communicator ? -1 : 1;
    return (a->title > b->title) - (a->title < b->title);
}

DEFINE_SORT(sort_ops, struct exchange_op,
            compare_places(&a->at, &b->at) ? compare_places(&a->at, &b->at) < 0 : a->rank < b->rank)
DEFINE_SORT(sort_links, struct exchange_link,
            compare_places(&a->at, &b->at) ? compare_places(&a->at, &b->at) < 0 : a->link.key < b->link.key)

struct building {
    struct exchange *exchange;
    const struct cluster *cluster;
    struct transit_steps *steps; /* For each rank. */
    struct intern keys;          /* Of the exchange's groups. */
    struct intern seats;         /* Pairs of a communicator and a position in it. */
    indices seated;              /* For each, the rank's number. */
};

/* While the exchange is built, the `title` of an operator's group is its place in the cluster's. */
static void arrange_rank(void *context, size_t index, unsigned worker)
{
    (void)worker;
    struct building *b = context;
    const struct cluster_rank *rank = &b->cluster->ranks.items[index];
    const struct rank_summary *summary = &rank->summary;
    struct analysis analysis = {0};
    analysis.ops.items =
        arena_zeroed(&b->exchange->arena, summary->details.count, sizeof *analysis.ops.items);
    vec_each (detail, &summary->details) {
        uint32_t own = summary->ops.items[detail->op].group;
        struct group group = {own == NONE ? 0 : summary->groups.items[own].key,
                              .title = own == NONE ? NONE : rank->groups[own]};
        struct transit *packets = summary->transits.items + detail->first_transit;
        analysis.ops.items[analysis.ops.count++] =
            (struct op_analysis){detail->title,
                                 group,
                                 detail->has_times,
                                 detail->times,
                                 {packets, detail->packets, 0},
                                 {packets + detail->packets, detail->links, 0}};
    }
    step_spans spans = {0};
    vec_each (step, &summary->step_times)
        vec_push(&spans, step->span);
    b->steps[index] = transits_by_step(&(struct profile){.strings = summary->strings}, &analysis, &spans);
    vec_free(&spans);
}

static void seat(struct building *b, uint32_t communicator, uint32_t position, uint32_t number)
{
    const uint32_t key[] = {communicator, position};
    if (intern(&b->seats, key, sizeof key) == b->seated.count)
        vec_push(&b->seated, number);
}

static uint32_t seated_at(const struct building *b, uint32_t communicator, uint32_t position)
{
    const uint32_t key[] = {communicator, position};
    uint32_t at = intern_find(&b->seats, key, sizeof key);
    return at == NONE ? NONE : b->seated.items[at];
}

static struct exchange_place place_of(struct building *b, const struct group *group, int kind, int64_t step,
                                      const char *title)
{
    struct exchange *exchange = b->exchange;
    const uint32_t key[] = {group->title, kind};
    uint32_t at = intern(&b->keys, key, sizeof key);
    if (at == exchange->groups.count)
        vec_push(&exchange->groups,
                 {group->title == NONE ? "N/A" : arena_text(&exchange->arena, "%" PRIu64, group->key), kind,
                  group->title, .id = "", .purpose = ""});
    return (struct exchange_place){step, 0, group->title, intern_string(&exchange->titles, title), at};
}

static void add_class(struct building *b, const struct cluster_rank *rank, const struct transit_class *class,
                      int kind, int64_t step)
{
    struct exchange *exchange = b->exchange;
    vec_each (op, &class->ops) {
        struct exchange_place at =
            place_of(b, &(*op)->group, kind, step, summary_string(&rank->summary, (*op)->title));
        vec_push(&exchange->ops, {at, rank->number, *op});
        indices *members = &exchange->groups.items[at.group].members;
        if (!members->count || *vec_last(members) != rank->number)
            vec_push(members, rank->number);
    }
    vec_each (ranked, &class->links) {
        struct exchange_place at = place_of(b, ranked->group, kind, step, ranked->title);
        uint32_t source = seated_at(b, at.communicator, ranked->link.key >> 32),
                 destination = seated_at(b, at.communicator, (uint32_t)ranked->link.key);
        if (source == NONE || destination == NONE) /* A missing rank, whose number nothing tells. */
            continue;
        vec_push(&exchange->links,
                 {at, ranked->link, ranked->op ? summary_string(&rank->summary, ranked->op->title) : ""});
        vec_last(&exchange->links)->link.key = (uint64_t)source << 32 | destination;
    }
}

/* What was recorded comes before what was declared. */
static void seat_ranks(struct building *b)
{
    vec_each (rank, &b->cluster->ranks)
        for (size_t i = 0; i < rank->summary.groups.count; i++)
            seat(b, rank->groups[i], rank->summary.groups.items[i].position, rank->number);
    vec_each (rank, &b->cluster->ranks)
        vec_each (declared, &rank->summary.declared)
            for (uint32_t i = 0; i < declared->count; i++)
                seat(b, rank->groups[declared->group], i,
                     rank->summary.declared_ranks.items[declared->first + i]);
}

static void apply_declarations(struct building *b, const struct cluster_rank *rank)
{
    const struct rank_summary *summary = &rank->summary;
    vec_each (declared, &summary->declared)
        for (uint32_t kind = 0; kind < TRANSIT_CLASSES; kind++) {
            const uint32_t key[] = {rank->groups[declared->group], kind};
            uint32_t at = intern_find(&b->keys, key, sizeof key);
            if (at == NONE)
                continue;
            struct exchange_group *group = &b->exchange->groups.items[at];
            group->id = summary_string(summary, declared->id);
            group->purpose = summary_string(summary, declared->purpose);
            if (declared->count) {
                group->members.count = 0;
                vec_append(&group->members, summary->declared_ranks.items + declared->first, declared->count);
            }
        }
}

static void add_op_totals(struct exchange *exchange)
{
    __typeof__(exchange->ops) parts = {0};
    vec_each (op, &exchange->ops) {
        vec_push(&parts, *op);
        vec_last(&parts)->at.title = NONE;
    }
    sort_ops(parts.items, parts.count, NULL);
    struct op_analysis sum = {0};
    vec_each (part, &parts) {
        struct op_analysis without_links = *part->op;
        without_links.links.count = 0;
        op_analysis_add(&sum, &without_links);
        if (part != vec_last(&parts) && !compare_places(&part->at, &part[1].at) && part->rank == part[1].rank)
            continue;
        op_analysis_merge(&sum);
        struct op_analysis total = {.times = sum.times, .packets.count = sum.packets.count};
        total.packets.items =
            arena_copy(&exchange->arena, sum.packets.items, sum.packets.count * sizeof *sum.packets.items);
        vec_push(&exchange->ops, {part->at, part->rank, arena_copy(&exchange->arena, &total, sizeof total)});
        sum.times = (struct op_times){0};
        sum.packets.count = 0;
    }
    vec_free(&sum.packets);
    vec_free(&sum.links);
    vec_free(&parts);
    sort_ops(exchange->ops.items, exchange->ops.count, NULL);
}

static void add_link_totals(struct exchange *exchange)
{
    for (size_t i = 0, count = exchange->links.count; i < count; i++)
        if (!*exchange->links.items[i].op_title) {
            vec_push(&exchange->links, exchange->links.items[i]);
            vec_last(&exchange->links)->at.title = NONE;
        }
    sort_links(exchange->links.items, exchange->links.count, NULL);
    size_t kept = 0;
    vec_each (next, &exchange->links) {
        struct exchange_link *sum = &exchange->links.items[kept - (kept > 0)];
        if (kept && !compare_places(&sum->at, &next->at) && sum->link.key == next->link.key) {
            sum->link.size += next->link.size;
            sum->link.duration += next->link.duration;
        } else {
            exchange->links.items[kept++] = *next;
        }
    }
    exchange->links.count = kept;
}

void exchange_build(struct exchange *exchange, const struct cluster *cluster, bool by_sets)
{
    *exchange = (struct exchange){0};
    struct building b = {exchange, cluster, .steps = zeroed(cluster->ranks.count, sizeof *b.steps)};
    parallel_for(cluster->ranks.count, arrange_rank, &b);
    seat_ranks(&b);
    for (size_t i = 0; i < cluster->ranks.count; i++) {
        const struct cluster_rank *rank = &cluster->ranks.items[i];
        for (size_t at = 0; at < b.steps[i].steps.count; at++)
            for (int kind = 0; kind < TRANSIT_CLASSES; kind++)
                add_class(&b, rank, &b.steps[i].steps.items[at].classes[kind], kind,
                          rank->summary.step_times.items[at].span.number);
        transit_steps_free(&b.steps[i]);
    }
    vec_each (group, &exchange->groups)
        group->set = intern(&exchange->sets, group->members.items, group->members.count * sizeof(uint32_t));
    vec_each (rank, &cluster->ranks)
        apply_declarations(&b, rank);
    for (size_t i = 0; by_sets && i < exchange->ops.count; i++)
        exchange->ops.items[i].at.set = exchange->groups.items[exchange->ops.items[i].at.group].set;
    for (size_t i = 0; by_sets && i < exchange->links.count; i++)
        exchange->links.items[i].at.set = exchange->groups.items[exchange->links.items[i].at.group].set;
    add_op_totals(exchange);
    add_link_totals(exchange);
    free(b.steps);
    intern_free(&b.keys);
    intern_free(&b.seats);
    vec_free(&b.seated);
}

bool splits_groups(const struct exchange *exchange)
{
    struct intern communicators = {0};
    indices sets = {0};
    bool differs = false;
    vec_each (group, &exchange->groups) {
        uint32_t at = intern(&communicators, &group->communicator, sizeof group->communicator);
        if (at >= sets.count)
            vec_push(&sets, group->set);
        differs |= group->set != sets.items[at];
    }
    intern_free(&communicators);
    vec_free(&sets);
    return differs;
}

void exchange_free(struct exchange *exchange)
{
    vec_each (group, &exchange->groups)
        vec_free(&group->members);
    vec_free(&exchange->groups);
    vec_free(&exchange->ops);
    vec_free(&exchange->links);
    intern_free(&exchange->sets);
    intern_free(&exchange->titles);
    arena_free(&exchange->arena);
}

char *rank_tuple(const uint32_t *numbers, size_t count, const char *separator)
{
    char *text = zeroed(count * (sizeof "4294967295" + strlen(separator)) + NUMBER_ROOM, 1),
         *end = stpcpy(text, "(");
    for (size_t i = 0; i < count; i++)
        end = put_unsigned(stpcpy(end, i ? separator : ""), numbers[i]);
    /* Text files have Python's tuples, and so "(3,)". */
    stpcpy(end, count == 1 && strchr(separator, ' ') ? ",)" : ")");
    return text;
}
