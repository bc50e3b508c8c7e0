/* From verdicts on ranks to findings, which may be a whole machine's. */
#include "analysis/cluster/internal.h"
#include "base/sort.h"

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
void add_culprits(struct cluster *cluster, verdicts *found)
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
