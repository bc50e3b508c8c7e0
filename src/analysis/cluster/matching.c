/* Which operators of different ranks are one collective or one message, and what that says of their clocks.
 * No record ties them, but members run a group's operators in the same order, and finish each together. */
#include "analysis/cluster/internal.h"

#include <math.h>

enum {
    SHIFT_REACH = 512, /* In operators: how much later than another a rank's capture may have begun. */
    SHIFT_SAMPLES = 48,
    LEAST_OVERLAP = 8,
    IN_STEP_NS = 20000
};

static void take_seat(channels *all, struct intern *keys, const uint32_t key[4], uint32_t rank, uint32_t op)
{
    uint32_t at = intern(keys, key, 4 * sizeof *key);
    if (at >= all->count)
        vec_push(all, {.group = key[0], .pattern = key[1]});
    struct channel *channel = &all->items[at];
    if (!channel->seats.count || vec_last(&channel->seats)->rank != rank)
        vec_push(&channel->seats, {.rank = rank});
    vec_push(&vec_last(&channel->seats)->ops, op);
}

/* False if it cannot be told whom the operator meets. */
static bool seat_op(const struct cluster *cluster, channels *all, struct intern *keys, uint32_t rank,
                    uint32_t at)
{
    const struct rank_op *op = &cluster->ranks.items[rank].summary.ops.items[at];
    if (op->group == NONE)
        return false;
    uint32_t group = cluster->ranks.items[rank].groups[op->group];
    if (op->pattern < PATTERN_SEND) {
        take_seat(all, keys, (uint32_t[]){group, PATTERN_COLLECTIVE, 0, 0}, rank, at);
        return true;
    }
    uint32_t own = position_in(cluster, rank, op->group), partners[] = {op->partners[0], op->partners[1]};
    if (partners[0] == NONE && cluster->groups.items[group].members.count == 2 && own < 2)
        partners[0] = 1 - own;
    for (size_t i = 0; i < 2 && partners[i] != NONE; i++) {
        bool is_first = op->pattern == PATTERN_BATCH ? own < partners[i] : op->pattern == PATTERN_SEND;
        take_seat(all, keys,
                  (uint32_t[]){group, op->pattern == PATTERN_BATCH ? PATTERN_BATCH : PATTERN_SEND,
                               is_first ? own : partners[i], is_first ? partners[i] : own},
                  rank, at);
    }
    return partners[0] != NONE;
}

static int64_t end_of(const struct cluster *cluster, const struct seat *seat, int64_t at)
{
    return cluster->ranks.items[seat->rank].summary.ops.items[seat->ops.items[at]].time.end;
}

/* The seat's operators that the model has too. */
static struct interval shared_ops(const struct seat *model, const struct seat *seat, int64_t shift)
{
    return (struct interval){MAX(0, -shift),
                             MIN((int64_t)seat->ops.count, (int64_t)model->ops.count - shift)};
}

/* By how much, on average, the times between two ends differ. That does not depend on the clocks. */
static double misfit(const struct cluster *cluster, const struct seat *model, const struct seat *seat,
                     int64_t shift)
{
    struct interval ops = shared_ops(model, seat, shift);
    if (length_of(ops) < MAX(LEAST_OVERLAP, (int64_t)seat->ops.count / 2))
        return INFINITY;
    int64_t stride = length_of(ops) / SHIFT_SAMPLES + 1, count = 0;
    double sum = 0;
    for (int64_t i = ops.start + stride; i < ops.end; i += stride, count++)
        sum += fabs((double)(end_of(cluster, seat, i) - end_of(cluster, seat, i - stride)) -
                    (double)(end_of(cluster, model, i + shift) - end_of(cluster, model, i + shift - stride)));
    return sum / (double)count;
}

static int64_t best_shift(const struct cluster *cluster, const struct seat *model, const struct seat *seat)
{
    int64_t spare = (int64_t)(model->ops.count - seat->ops.count), best = 0;
    double unshifted = misfit(cluster, model, seat, 0), least = unshifted / 3;
    if (!spare && unshifted < IN_STEP_NS)
        return 0;
    for (int64_t shift = -SHIFT_REACH; shift <= spare + SHIFT_REACH; shift++) {
        double found = misfit(cluster, model, seat, shift);
        if (found < least) {
            least = found;
            best = shift;
        }
    }
    return best;
}

static void fit_seats(const struct cluster *cluster, struct channel *channel, samples *lags)
{
    const struct seat *model = channel->seats.items;
    vec_each (seat, &channel->seats)
        if (seat->ops.count > model->ops.count)
            model = seat;
    vec_each (seat, &channel->seats) {
        if (seat == model)
            continue;
        seat->shift = best_shift(cluster, model, seat);
        struct interval ops = shared_ops(model, seat, seat->shift);
        lags->count = 0;
        for (int64_t i = ops.start; i < ops.end; i++)
            vec_push(lags, end_of(cluster, model, i + seat->shift) - end_of(cluster, seat, i));
        seat->clock_offset = median_of(lags);
    }
}

channels match_operators(struct cluster *cluster)
{
    channels all = {0};
    struct intern keys = {0};
    indices unmatched = {0};
    for (uint32_t rank = 0; rank < cluster->ranks.count; rank++) {
        bool is_whole = true;
        for (uint32_t op = 0; op < cluster->ranks.items[rank].summary.ops.count; op++)
            is_whole &= seat_op(cluster, &all, &keys, rank, op);
        if (!is_whole)
            vec_push(&unmatched, rank);
    }
    intern_free(&keys);
    note_ranks(cluster, &unmatched,
               "some operators name no group or partner, so their waits count as communication. Level 1 "
               "records both.");
    samples lags = {0};
    vec_each (channel, &all)
        fit_seats(cluster, channel, &lags);
    vec_free(&lags);
    return all;
}

void channels_free(channels *all)
{
    vec_each (channel, all) {
        vec_each (seat, &channel->seats)
            vec_free(&seat->ops);
        vec_free(&channel->seats);
    }
    vec_free(all);
}

/* A channel, and what turns the clock of its longest seat into the common one. */
struct tie {
    const struct channel *channel;
    int64_t offset;
};
typedef VEC(struct tie) ties;

struct aligning {
    struct cluster *cluster;
    ties *of_rank; /* With the seat's own offset. */
    bool *is_placed, *is_queued;
    const struct channel *first;
    ties queues[2]; /* Collectives, and messages: these end less closely together, so they come last. */
    bool from_first_rank;
};

static void place(struct aligning *a, uint32_t rank, int64_t offset)
{
    if (a->is_placed[rank])
        return;
    a->is_placed[rank] = true;
    a->cluster->ranks.items[rank].clock_offset = offset;
    a->cluster->ranks.items[rank].is_aligned = a->from_first_rank;
    vec_each (tie, &a->of_rank[rank])
        if (!a->is_queued[tie->channel - a->first]) {
            a->is_queued[tie->channel - a->first] = true;
            vec_push(&a->queues[tie->channel->pattern != PATTERN_COLLECTIVE],
                     {tie->channel, offset - tie->offset});
        }
}

void align_rank_clocks(struct cluster *cluster, const channels *all)
{
    size_t count = cluster->ranks.count, done[2] = {0};
    struct aligning a = {cluster, zeroed(count + 1, sizeof(ties)), zeroed(count + 1, sizeof(bool)),
                         zeroed(all->count + 1, sizeof(bool)), .first = all->items};
    vec_each (channel, all)
        vec_each (seat, &channel->seats)
            vec_push(&a.of_rank[seat->rank], {channel, seat->clock_offset});
    indices loose = {0};
    for (uint32_t rank = 0; rank < count; rank++) {
        a.from_first_rank = rank == 0;
        place(&a, rank, 0);
        while (done[0] < a.queues[0].count || done[1] < a.queues[1].count) {
            size_t queue = done[0] == a.queues[0].count;
            struct tie tie = a.queues[queue].items[done[queue]++];
            vec_each (seat, &tie.channel->seats)
                place(&a, seat->rank, tie.offset + seat->clock_offset);
        }
        if (!cluster->ranks.items[rank].is_aligned)
            vec_push(&loose, rank);
        vec_free(&a.of_rank[rank]);
    }
    note_ranks(cluster, &loose, "no communication ties their clocks to the first rank's.");
    vec_free(&a.queues[0]);
    vec_free(&a.queues[1]);
    free(a.of_rank);
    free(a.is_placed);
    free(a.is_queued);
}
