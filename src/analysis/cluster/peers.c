/* Which ranks do the same work by design. Durations play no part, since they are what gets compared.
 * Ranks that share collectives are peers, unless they are stages of one pipeline, hold other experts or run
 * other kernels. */
#include "analysis/cluster/internal.h"
#include "base/sort.h"

DEFINE_SEARCH(steps_ended_by, struct rank_step, int64_t, item->time.end <= key)

static uint32_t root_of(uint32_t *parents, uint32_t at)
{
    while (parents[at] != at)
        at = parents[at] = parents[parents[at]];
    return at;
}

static uint32_t *singletons(size_t count)
{
    uint32_t *parents = resize(NULL, count + 1, sizeof *parents);
    for (uint32_t i = 0; i < count; i++)
        parents[i] = i;
    return parents;
}

static void join(uint32_t *parents, uint32_t a, uint32_t b)
{
    a = root_of(parents, a);
    b = root_of(parents, b);
    parents[MAX(a, b)] = MIN(a, b);
}

static uint64_t work_mark(const struct rank_summary *summary)
{
    uint64_t mark = 0;
    vec_each (kind, &summary->kernels)
        mark += (uint64_t)summary->strings.entries.items[kind->title].hash * kind->count;
    vec_each (op, &summary->ops)
        mark = 31 * mark + op->pattern;
    return mark;
}

/* Context parallelism passes messages round a ring of ranks that all run the very same kernels, and
 * communicate in the same order. A pipeline's ends differ from each other. */
static void dissolve_rings(const struct cluster *cluster, uint32_t *pipelines)
{
    size_t count = cluster->ranks.count;
    uint64_t *marks = zeroed(count + 1, sizeof *marks);
    bool *differs = zeroed(count + 1, sizeof *differs);
    for (uint32_t rank = 0; rank < count; rank++) {
        uint32_t first = pipelines[rank] = root_of(pipelines, rank);
        marks[rank] = work_mark(&cluster->ranks.items[rank].summary);
        differs[first] |= marks[rank] != marks[first];
    }
    for (uint32_t rank = 0; rank < count; rank++)
        if (!differs[pipelines[rank]])
            pipelines[rank] = rank;
    free(marks);
    free(differs);
}

/* Ranks that pass each other messages. */
static uint32_t *find_pipelines(const struct cluster *cluster, const channels *all)
{
    uint32_t *pipelines = singletons(cluster->ranks.count);
    vec_each (channel, all)
        if (channel->pattern != PATTERN_COLLECTIVE)
            vec_each (seat, &channel->seats)
                join(pipelines, channel->seats.items->rank, seat->rank);
    /* A group of only some ranks is one pipeline, even where a stage is missing or partners are not recorded.
     */
    vec_each (group, &cluster->groups)
        if (group->has_messages && (group->members.count < cluster->ranks.count || !group->has_collectives))
            vec_each (member, &group->members)
                join(pipelines, group->members.items[0], *member);
    dissolve_rings(cluster, pipelines);
    return pipelines;
}

struct staging {
    uint32_t *pipelines, *stages;
    uint32_t *next;                       /* Each stage's ranks form a ring. */
    uint32_t *stage_seen, *pipeline_seen; /* The last attempt that met them. */
    uint32_t attempt;
};

/* Such as the group of the tied embeddings, or the whole job's. */
static bool spans_stages(struct staging *s, const struct channel *channel)
{
    s->attempt++;
    vec_each (seat, &channel->seats) {
        uint32_t stage = root_of(s->stages, seat->rank), rank = stage;
        if (s->stage_seen[stage] == s->attempt)
            continue;
        s->stage_seen[stage] = s->attempt;
        do {
            uint32_t *seen = &s->pipeline_seen[root_of(s->pipelines, rank)];
            if (*seen == s->attempt)
                return true;
            *seen = s->attempt;
            rank = s->next[rank];
        } while (rank != stage);
    }
    return false;
}

static size_t ops_in(const struct channel *channel)
{
    return channel->seats.items->ops.count;
}

DEFINE_SORT(sort_by_use, struct channel, ops_in(a) > ops_in(b))

static uint32_t *find_stages(const struct cluster *cluster, const channels *all)
{
    size_t count = cluster->ranks.count;
    struct staging s = {find_pipelines(cluster, all),
                        singletons(count),
                        singletons(count),
                        zeroed(count + 1, sizeof(uint32_t)),
                        zeroed(count + 1, sizeof(uint32_t)),
                        0};
    channels by_use = {0};
    vec_each (channel, all)
        if (channel->pattern == PATTERN_COLLECTIVE)
            vec_push(&by_use, *channel);
    sort_by_use(by_use.items, by_use.count, NULL);
    vec_each (channel, &by_use) {
        bool is_new = false;
        uint32_t first = channel->seats.items->rank;
        vec_each (seat, &channel->seats)
            is_new |= root_of(s.stages, seat->rank) != root_of(s.stages, first);
        if (!is_new || spans_stages(&s, channel))
            continue;
        vec_each (seat, &channel->seats)
            if (root_of(s.stages, seat->rank) != root_of(s.stages, first)) {
                join(s.stages, first, seat->rank);
                uint32_t behind = s.next[first];
                s.next[first] = s.next[seat->rank];
                s.next[seat->rank] = behind;
            }
    }
    /* Ranks that share nothing with any other, such as the replicas of a server, go by their kernels alone.
     */
    uint32_t loner = NONE;
    for (uint32_t rank = 0; rank < count; rank++)
        if (!cluster->ranks.items[rank].summary.groups.count)
            join(s.stages, loner = MIN(loner, rank), rank);
    vec_free(&by_use);
    free(s.pipelines);
    free(s.next);
    free(s.stage_seen);
    free(s.pipeline_seen);
    return s.stages;
}

/* Where partners are not recorded, the order of sends and receives still tells stages apart. */
static uint32_t message_order(const struct cluster *cluster, const struct cluster_rank *rank)
{
    uint32_t order = 1;
    vec_each (op, &rank->summary.ops) {
        if (op->pattern < PATTERN_SEND || op->partners[0] != NONE || order >= 1U << 30)
            continue;
        if (op->group == NONE ||
            cluster->groups.items[rank->groups[op->group]].members.count == cluster->ranks.count)
            order = order << 1 | (op->pattern == PATTERN_SEND);
    }
    return order;
}

static uint32_t expert_position(const struct cluster *cluster, uint32_t rank)
{
    vec_each (op, &cluster->ranks.items[rank].summary.ops)
        if (op->pattern == PATTERN_ALL_TO_ALL && op->group != NONE)
            return position_in(cluster, rank, op->group);
    return NONE;
}

static int64_t kernels_per_step(const struct cluster_rank *rank, samples *scratch)
{
    scratch->count = 0;
    vec_each (step, &rank->summary.steps)
        vec_push(scratch, step->kernels);
    return median_of(scratch);
}

struct role {
    uint32_t rank, stage, order;
    int64_t kernels;
    uint32_t expert;
};

DEFINE_SORT(sort_roles, struct role,
            a->stage != b->stage   ? a->stage < b->stage
            : a->order != b->order ? a->order < b->order
                                   : a->kernels < b->kernels)
DEFINE_SORT(sort_by_expert, struct role, a->expert < b->expert)
DEFINE_SORT(sort_members, uint32_t, *a < *b)
DEFINE_SORT(sort_sets, struct peer_set, a->members.items[0] < b->members.items[0])

/* Holders of the same experts are peers. If some have no replica, all are, and are judged more narrowly. */
static void add_sets(struct cluster *cluster, struct role *roles, size_t count)
{
    sort_by_expert(roles, count, NULL);
    bool mixes = false;
    for (size_t i = 0; i < count && count > 1; i++)
        mixes |= (i == 0 || roles[i - 1].expert != roles[i].expert) &&
                 (i + 1 == count || roles[i + 1].expert != roles[i].expert);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || (!mixes && roles[i - 1].expert != roles[i].expert))
            vec_push(&cluster->peer_sets, {.mixes_experts = mixes});
        vec_push(&vec_last(&cluster->peer_sets)->members, roles[i].rank);
    }
}

/* Steps that nobody marked are counted from each capture's start, so they take the numbers of the steps that
 * one peer ran at the same time. */
static void number_steps(struct cluster *cluster, const struct peer_set *set)
{
    const struct cluster_rank *model = &cluster->ranks.items[set->members.items[0]];
    vec_each (member, &set->members)
        if (cluster->ranks.items[*member].summary.steps.count > model->summary.steps.count)
            model = &cluster->ranks.items[*member];
    vec_each (member, &set->members) {
        struct cluster_rank *rank = &cluster->ranks.items[*member];
        const struct rank_step *own = rank->summary.steps.items, *theirs = model->summary.steps.items;
        size_t count = rank->summary.steps.count, middle = count / 2;
        int64_t lead = 0;
        if (rank->summary.is.step_source != STEPS_MARKED && rank->summary.groups.count &&
            count < model->summary.steps.count) {
            int64_t time = own[middle].time.start + length_of(own[middle].time) / 2 + rank->clock_offset -
                           model->clock_offset;
            size_t at = steps_ended_by(theirs, model->summary.steps.count - 1, time);
            lead = MAX((int64_t)theirs[at].number - own[middle].number, 0);
        }
        for (size_t i = 0; i < count; i++)
            rank->steps[i].number = own[i].number + lead;
    }
}

void find_peers(struct cluster *cluster, const channels *all)
{
    size_t count = cluster->ranks.count;
    uint32_t *stages = find_stages(cluster, all);
    struct role *roles = resize(NULL, count + 1, sizeof *roles);
    samples scratch = {0};
    for (uint32_t i = 0; i < count; i++)
        roles[i] =
            (struct role){i, root_of(stages, i), message_order(cluster, &cluster->ranks.items[i]),
                          kernels_per_step(&cluster->ranks.items[i], &scratch), expert_position(cluster, i)};
    sort_roles(roles, count, NULL);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && roles[end].stage == roles[first].stage &&
               roles[end].order == roles[first].order && 4 * roles[end].kernels <= 5 * roles[end - 1].kernels)
            end++;
        add_sets(cluster, roles + first, end - first);
    }
    vec_each (set, &cluster->peer_sets)
        sort_members(set->members.items, set->members.count, NULL);
    sort_sets(cluster->peer_sets.items, cluster->peer_sets.count, NULL);
    indices alone = {0};
    vec_each (set, &cluster->peer_sets) {
        vec_each (member, &set->members)
            cluster->ranks.items[*member].peers = set - cluster->peer_sets.items;
        if (set->members.count == 1)
            vec_push(&alone, set->members.items[0]);
        number_steps(cluster, set);
    }
    note_ranks(cluster, &alone,
               "no other rank does the same work, so there is none to compare kernels with.");
    vec_free(&scratch);
    free(roles);
    free(stages);
}
