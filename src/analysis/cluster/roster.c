/* Which capture is which rank, and who is absent. */
#include "analysis/cluster/internal.h"
#include "base/sort.h"

static const char *path_of(const struct rank_summary *summary)
{
    return summary_string(summary, summary->is.path);
}

static bool is_usable(const struct rank_summary *summary)
{
    return summary->is.fault == NAME_EMPTY;
}

static int compare_hosts(const struct rank_summary *a, const struct rank_summary *b)
{
    int order = strverscmp(summary_string(a, a->is.host_uid), summary_string(b, b->is.host_uid));
    return order ? order : strverscmp(summary_string(a, a->is.host), summary_string(b, b->is.host));
}

static int compare_cards(const struct rank_summary *a, const struct rank_summary *b)
{
    int order = compare_hosts(a, b);
    return order ? order : (a->is.device > b->is.device) - (a->is.device < b->is.device);
}

/* Of one rank's captures, the newest that can be read comes first. */
static bool comes_before(const struct rank_summary *a, const struct rank_summary *b)
{
    if (a->is.rank != b->is.rank)
        return a->is.rank < b->is.rank;
    int order = a->is.rank == NONE ? compare_cards(a, b) : 0;
    if (order)
        return order < 0;
    if (is_usable(a) != is_usable(b))
        return is_usable(a);
    if (is_usable(a) && a->steps.items->time.start != b->steps.items->time.start)
        return a->steps.items->time.start > b->steps.items->time.start;
    order = strverscmp(path_of(a), path_of(b));
    return order ? order > 0 : a->is.device < b->is.device;
}

DEFINE_SORT(sort_summaries, struct rank_summary, comes_before(a, b))
DEFINE_SORT(sort_problems, struct rank_problem, a->first < b->first)
DEFINE_SEARCH(members_before, uint32_t, uint32_t, *item < key)

/* A group that has all captures in it is the whole job's, and a position in it is a rank. */
static uint64_t world_group(const rank_summaries *summaries, bool *lacks_members)
{
    struct intern keys = {0};
    indices members = {0};
    size_t usable = 0;
    vec_each (summary, summaries)
        usable += is_usable(summary);
    uint64_t world = 0;
    uint32_t largest = 0;
    vec_each (summary, summaries)
        vec_each (group, &summary->groups) {
            uint32_t at = intern(&keys, &group->key, sizeof group->key);
            if (at >= members.count)
                vec_push(&members, 0);
            members.items[at] += group->position != NONE;
            if (members.items[at] == usable && group->size > largest) {
                world = group->key;
                largest = group->size;
            }
        }
    vec_each (summary, summaries)
        vec_each (group, &summary->groups) {
            uint32_t at = intern_find(&keys, &group->key, sizeof group->key);
            *lacks_members |= at < members.count && members.items[at] < group->size;
        }
    intern_free(&keys);
    vec_free(&members);
    return world;
}

/* The places between two captures, if every host uses the same cards. */
static uint32_t cards_between(const struct rank_summary *a, const struct rank_summary *b,
                              struct interval cards)
{
    if (a && !compare_hosts(a, b))
        return b->is.device - a->is.device - 1;
    return (a ? cards.end - a->is.device : 0) + b->is.device - cards.start;
}

static void number_unnumbered(struct cluster *cluster, rank_summaries *summaries)
{
    sort_summaries(summaries->items, summaries->count, NULL);
    bool lacks_members = false;
    uint64_t world = world_group(summaries, &lacks_members);
    struct interval cards = {INT64_MAX, 0};
    uint32_t next = 0;
    vec_each (summary, summaries) {
        vec_each (group, &summary->groups)
            if (summary->is.rank == NONE && group->key == world)
                summary->is.rank = group->position;
        if (summary->is.rank != NONE)
            next = MAX(next, summary->is.rank + 1);
        if (summary->is.device != NONE)
            cards =
                (struct interval){MIN(cards.start, summary->is.device), MAX(cards.end, summary->is.device)};
    }
    /* Where no capture has a number, a damaged or missing one keeps its card's place, or all behind it would
     * move up. */
    bool has_numbers = next;
    const struct rank_summary *previous = NULL;
    size_t guessed = 0;
    vec_each (summary, summaries) {
        bool has_card = summary->is.device != NONE && summary->is.host != NAME_EMPTY;
        if (summary->is.rank != NONE || (!is_usable(summary) && (has_numbers || !has_card)))
            continue;
        bool is_again = previous && !compare_cards(previous, summary);
        if (lacks_members && !has_numbers && !is_again)
            next += cards_between(previous, summary, cards);
        summary->is.rank = is_again ? previous->is.rank : next++;
        previous = summary;
        guessed++;
    }
    if (guessed)
        vec_push(
            &cluster->notes,
            arena_text(&cluster->arena,
                       "No rank is recorded in %zu capture%s, so the numbers follow the order of hosts and "
                       "cards. Go by host and card.",
                       guessed, plural(guessed)));
    sort_summaries(summaries->items, summaries->count, NULL);
}

static void add_problem(struct cluster *cluster, const struct rank_summary *summary, const char *kind,
                        const char *cause)
{
    vec_push(&cluster->problems,
             {summary->is.rank, summary->is.rank, kind, arena_text(&cluster->arena, "%s", path_of(summary)),
              arena_text(&cluster->arena, "%s", cause)});
}

static void add_missing(struct cluster *cluster, uint32_t first, uint32_t end)
{
    if (first < end)
        vec_push(&cluster->problems, {first, end - 1, "missing", NULL, "no capture was found"});
}

static void add_rank(struct cluster *cluster, const struct rank_summary *summary, struct intern *hosts)
{
    const char *host = summary_string(summary, summary->is.host);
    uint32_t id = intern_format(hosts, "%s\n%s", host, summary_string(summary, summary->is.host_uid));
    if (id == cluster->hosts.count)
        vec_push(&cluster->hosts, arena_text(&cluster->arena, "%s", *host ? host : "an unnamed host"));
    vec_push(&cluster->ranks,
             {*summary, summary->is.rank, cluster->hosts.items[id], id,
              .steps = arena_zeroed(&cluster->arena, summary->steps.count, sizeof(struct cluster_step)),
              .groups = arena_zeroed(&cluster->arena, summary->groups.count + 1, sizeof(uint32_t))});
    if (summary->is.losses)
        add_problem(cluster, summary, "incomplete", summary_string(summary, summary->is.loss));
}

static void list_groups(struct cluster *cluster)
{
    struct intern keys = {0};
    vec_each (rank, &cluster->ranks) {
        vec_each (group, &rank->summary.groups) {
            uint32_t at = intern(&keys, &group->key, sizeof group->key);
            if (at == cluster->groups.count)
                vec_push(&cluster->groups,
                         {.key = group->key, .title = summary_string(&rank->summary, group->title)});
            vec_push(&cluster->groups.items[at].members, rank - cluster->ranks.items);
            rank->groups[group - rank->summary.groups.items] = at;
        }
        vec_each (op, &rank->summary.ops)
            if (op->group != NONE) {
                struct cluster_group *group = &cluster->groups.items[rank->groups[op->group]];
                *(op->pattern < PATTERN_SEND ? &group->has_collectives : &group->has_messages) = true;
            }
    }
    intern_free(&keys);
}

/* The size of the job that its groups imply, which tells of missing ranks behind the last. A group goes on
 * behind its last capture as it does between the last two. */
static uint32_t least_size(const struct cluster *cluster)
{
    uint64_t size = 0;
    struct {
        uint32_t seen, number, position;
    } *before = zeroed(cluster->groups.count + 1, sizeof *before);
    vec_each (rank, &cluster->ranks)
        for (size_t i = 0; i < rank->summary.groups.count; i++) {
            const struct rank_group *group = &rank->summary.groups.items[i];
            uint32_t at = rank->groups[i], members = cluster->groups.items[at].members.count;
            size = MAX(size, group->size);
            if (group->position >= group->size || members >= group->size)
                continue;
            if (++before[at].seen == members) {
                bool has_stride = members > 1 && group->position > before[at].position;
                uint64_t stride =
                    has_stride ? (rank->number - before[at].number) / (group->position - before[at].position)
                               : 1;
                size = MAX(size, rank->number + stride * (group->size - 1 - group->position) + 1);
            }
            before[at].number = rank->number;
            before[at].position = group->position;
        }
    free(before);
    return MIN(size, NONE);
}

void enrol_ranks(struct cluster *cluster, rank_summaries *summaries)
{
    number_unnumbered(cluster, summaries);
    struct intern hosts = {0};
    uint32_t next = 0;
    vec_each (summary, summaries) {
        bool is_again = summary->is.rank < next;
        if (summary->is.rank != NONE && !is_again) {
            add_missing(cluster, next, summary->is.rank);
            next = summary->is.rank + 1;
        }
        if (is_usable(summary) && !is_again) {
            add_rank(cluster, summary, &hosts);
            continue;
        }
        if (is_usable(summary))
            add_problem(cluster, summary, "superseded", "a newer capture of this rank is used");
        else
            add_problem(cluster, summary, "damaged", summary_string(summary, summary->is.fault));
        summary_free(summary);
    }
    vec_free(summaries);
    intern_free(&hosts);
    list_groups(cluster);
    add_missing(cluster, next, least_size(cluster));
    sort_problems(cluster->problems.items, cluster->problems.count, NULL);
}

uint32_t position_in(const struct cluster *cluster, uint32_t rank, uint32_t group)
{
    const struct cluster_rank *member = &cluster->ranks.items[rank];
    const indices *members = &cluster->groups.items[member->groups[group]].members;
    uint32_t recorded = member->summary.groups.items[group].position;
    return recorded != NONE ? recorded : members_before(members->items, members->count, rank);
}
