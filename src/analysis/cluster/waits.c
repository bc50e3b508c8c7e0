/* The member that comes last to a collective makes the others wait, but it may itself have been kept waiting
 * in another group. Each wait is followed back to the rank where the delay began. */
#include "analysis/cluster/internal.h"
#include "base/sort.h"

/* One run of a collective or a message, among the ranks that recorded it. */
struct meeting {
    int64_t complete; /* When the last one came, on the common clock. */
    int64_t longest_wait;
    uint32_t last, last_op;
    uint32_t since;  /* The first of that rank's operators after the channel's meeting before. */
    uint32_t origin; /* The rank where the delay began. */
    bool is_slow;    /* That rank was slow then. */
};

struct op_wait {
    int64_t wait;
    uint32_t meeting; /* Counts only with a wait. */
};

struct following {
    struct cluster *cluster;
    VEC(struct meeting) meetings;
    struct op_wait **waits; /* By rank and operator. */
    int64_t *owed;          /* By rank, or by culprit. Zero between uses. */
    indices debtors;
};

static const struct rank_op *op_in(const struct cluster *cluster, const struct seat *seat, int64_t number)
{
    int64_t at = number - seat->shift;
    return at >= 0 && at < (int64_t)seat->ops.count
               ? &cluster->ranks.items[seat->rank].summary.ops.items[seat->ops.items[at]]
               : NULL;
}

/* Members finish together, so the shortest run came last, whatever the clocks' drift. A batch may go on with
 * another partner, so there the clocks decide. */
static int64_t arrival(const struct cluster *cluster, const struct channel *channel, const struct seat *seat,
                       const struct rank_op *op)
{
    return channel->pattern == PATTERN_BATCH ? op->time.start + cluster->ranks.items[seat->rank].clock_offset
                                             : -length_of(op->time);
}

static void add_meeting(struct following *f, const struct channel *channel, int64_t number)
{
    const struct seat *last = NULL;
    int64_t latest = INT64_MIN;
    vec_each (seat, &channel->seats) {
        const struct rank_op *op = op_in(f->cluster, seat, number);
        if (op && arrival(f->cluster, channel, seat, op) > latest) {
            latest = arrival(f->cluster, channel, seat, op);
            last = seat;
        }
    }
    if (!last)
        return;
    struct cluster_rank *late = &f->cluster->ranks.items[last->rank];
    int64_t at = number - last->shift;
    struct meeting meeting = {.complete = late->summary.ops.items[last->ops.items[at]].time.start +
                                          late->clock_offset,
                              .last = last->rank,
                              .last_op = last->ops.items[at],
                              .since = at ? last->ops.items[at - 1] + 1 : 0,
                              .origin = last->rank};
    vec_each (seat, &channel->seats) {
        const struct rank_op *op = op_in(f->cluster, seat, number);
        if (!op)
            continue;
        int64_t wait = MIN(latest - arrival(f->cluster, channel, seat, op), length_of(op->time));
        struct op_wait *kept = &f->waits[seat->rank][seat->ops.items[number - seat->shift]];
        if (wait > kept->wait)
            *kept = (struct op_wait){wait, f->meetings.count};
        meeting.longest_wait = MAX(meeting.longest_wait, wait);
    }
    late->late_arrivals += meeting.longest_wait > 0 && channel->pattern == PATTERN_COLLECTIVE;
    vec_push(&f->meetings, meeting);
}

static void add_meetings(struct following *f, const struct channel *channel)
{
    struct interval numbers = {0, 0};
    vec_each (seat, &channel->seats)
        numbers = (struct interval){MIN(numbers.start, seat->shift),
                                    MAX(numbers.end, seat->shift + (int64_t)seat->ops.count)};
    for (int64_t number = numbers.start; number < numbers.end && channel->seats.count > 1; number++)
        add_meeting(f, channel, number);
}

/* What computing hides holds nobody up. */
static int64_t felt_wait(const struct following *f, uint32_t rank, uint32_t op)
{
    return MIN(f->waits[rank][op].wait, f->cluster->ranks.items[rank].summary.ops.items[op].exposed);
}

static void owe(struct following *f, uint32_t debtor, int64_t wait)
{
    if (!f->owed[debtor])
        vec_push(&f->debtors, debtor);
    f->owed[debtor] += wait;
}

/* Passes the delay on if the last rank's own waits explain half of it. A pipeline's bubbles are long in every
 * rank, so waits for a slow rank are asked first. */
static bool pass_on(struct following *f, struct meeting *meeting, bool to_slow)
{
    for (uint32_t op = meeting->since; op < meeting->last_op; op++) {
        int64_t wait = felt_wait(f, meeting->last, op);
        if (wait > 0 && f->meetings.items[f->waits[meeting->last][op].meeting].is_slow == to_slow)
            owe(f, f->meetings.items[f->waits[meeting->last][op].meeting].origin, wait);
    }
    int64_t sum = 0, most = 0;
    uint32_t origin = NONE;
    vec_each (debtor, &f->debtors) {
        sum += f->owed[*debtor];
        origin = f->owed[*debtor] > most ? *debtor : origin;
        most = MAX(most, f->owed[*debtor]);
        f->owed[*debtor] = 0;
    }
    f->debtors.count = 0;
    if (origin == NONE || 2 * sum < meeting->longest_wait)
        return false;
    meeting->origin = origin;
    meeting->is_slow = to_slow;
    return true;
}

DEFINE_SORT(sort_by_time, uint32_t,
            ((const struct meeting *)context)[*a].complete < ((const struct meeting *)context)[*b].complete)

static void find_origins(struct following *f)
{
    indices order = {0};
    for (uint32_t i = 0; i < f->meetings.count; i++)
        vec_push(&order, i);
    sort_by_time(order.items, order.count, f->meetings.items);
    vec_each (at, &order) {
        struct meeting *meeting = &f->meetings.items[*at];
        const struct cluster_rank *last = &f->cluster->ranks.items[meeting->last];
        uint32_t step = last->summary.ops.items[meeting->last_op].step;
        /* It cannot explain a wait much longer than what it lost. */
        meeting->is_slow = step != NONE && last->steps[step].is_slow &&
                           2 * last->steps[step].excess >= meeting->longest_wait;
        if (!meeting->is_slow && !pass_on(f, meeting, true) && !pass_on(f, meeting, false))
            meeting->is_slow = step != NONE && last->steps[step].is_slow;
    }
    vec_free(&order);
}

static void charge_waits(struct following *f, uint32_t index, const uint32_t *culprit_of)
{
    struct cluster *cluster = f->cluster;
    struct cluster_rank *rank = &cluster->ranks.items[index];
    for (uint32_t op = 0; op < rank->summary.ops.count; op++) {
        int64_t wait = felt_wait(f, index, op);
        uint32_t step = rank->summary.ops.items[op].step;
        if (wait <= 0 || step == NONE || !f->meetings.count)
            continue;
        const struct meeting *meeting = &f->meetings.items[f->waits[index][op].meeting];
        rank->steps[step].time.wait += wait;
        if (meeting->origin != index)
            cluster->ranks.items[meeting->origin].caused_wait += wait;
        if (meeting->is_slow && culprit_of[meeting->origin] != culprit_of[index])
            owe(f, culprit_of[meeting->origin], wait);
    }
    /* What goes beyond the culprit's own loss is the job's design, such as a pipeline's bubble. */
    vec_each (debtor, &f->debtors) {
        struct culprit *culprit = &cluster->culprits.items[*debtor];
        culprit->caused_wait += MIN(f->owed[*debtor], culprit->lost);
        culprit->waiting_ranks++;
        f->owed[*debtor] = 0;
    }
    f->debtors.count = 0;
}

static void share_out_time(struct cluster_rank *rank)
{
    for (size_t i = 0; i < rank->summary.steps.count; i++) {
        const struct rank_step *step = &rank->summary.steps.items[i];
        int64_t wait = MIN(rank->steps[i].time.wait, step->ns[OVERLAP_EXPOSED]);
        rank->steps[i].time =
            (struct time_shares){step->ns[OVERLAP_COMPUTING], step->ns[OVERLAP_EXPOSED] - wait, wait,
                                 step->ns[OVERLAP_FREE], length_of(step->time)};
        add_shares(&rank->time, &rank->steps[i].time);
    }
}

void follow_waits(struct cluster *cluster, const channels *all)
{
    size_t count = cluster->ranks.count;
    struct arena arena = {0};
    struct following f = {cluster, .waits = arena_zeroed(&arena, count + 1, sizeof(void *)),
                          .owed = arena_zeroed(&arena, count + cluster->culprits.count + 1, sizeof(int64_t))};
    uint32_t *culprit_of = arena_zeroed(&arena, count + 1, sizeof *culprit_of);
    for (size_t i = 0; i < count; i++) {
        f.waits[i] =
            arena_zeroed(&arena, cluster->ranks.items[i].summary.ops.count + 1, sizeof(struct op_wait));
        culprit_of[i] = NONE;
    }
    /* The costliest one that a rank is part of. */
    vec_each (culprit, &cluster->culprits)
        for (size_t i = 0; i < culprit->ranks.count && culprit->scope != SCOPE_LINK; i++)
            if (culprit_of[culprit->ranks.items[i]] == NONE)
                culprit_of[culprit->ranks.items[i]] = culprit - cluster->culprits.items;
    vec_each (channel, all)
        add_meetings(&f, channel);
    find_origins(&f);
    for (uint32_t i = 0; i < count; i++) {
        charge_waits(&f, i, culprit_of);
        share_out_time(&cluster->ranks.items[i]);
    }
    vec_free(&f.meetings);
    vec_free(&f.debtors);
    arena_free(&arena);
}
