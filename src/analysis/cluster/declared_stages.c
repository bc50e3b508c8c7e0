/* A pipeline is what the "pp" groups connect. A stage is what the other groups connect, leaving out those
 * that hold two ranks of one pipeline. */
#include "analysis/cluster/exchange.h"

#include "base/sort.h"

#include <strings.h>

DEFINE_SEARCH(ranks_below, struct cluster_rank, uint32_t, item->number < key)

static uint32_t index_of(const struct cluster *cluster, uint32_t number)
{
    size_t at = ranks_below(cluster->ranks.items, cluster->ranks.count, number);
    return at < cluster->ranks.count && cluster->ranks.items[at].number == number ? (uint32_t)at : NONE;
}

/* `links` leads from each rank to the lowest one connected with it, or holds NONE for one in no group. */
static uint32_t lowest(uint32_t *links, uint32_t at)
{
    for (; links[at] != at; at = links[at])
        links[at] = links[links[at]];
    return at;
}

static void connect_group(uint32_t *links, const struct cluster *cluster, const struct exchange_group *group)
{
    uint32_t root = NONE;
    vec_each (number, &group->members) {
        uint32_t at = index_of(cluster, *number);
        if (at == NONE)
            continue;
        links[at] = links[at] == NONE ? at : links[at];
        uint32_t own = lowest(links, at);
        if (root != NONE)
            links[MAX(root, own)] = MIN(root, own);
        root = MIN(root, own);
    }
}

static bool crosses_stages(uint32_t *pipelines, const struct cluster *cluster,
                           const struct exchange_group *group)
{
    struct intern met = {0};
    size_t members = 0;
    vec_each (number, &group->members) {
        uint32_t at = index_of(cluster, *number);
        if (at != NONE && pipelines[at] != NONE) {
            intern(&met, &(uint32_t){lowest(pipelines, at)}, sizeof(uint32_t));
            members++;
        }
    }
    bool crosses = intern_count(&met) < members;
    intern_free(&met);
    return crosses;
}

stage_list declared_stages(const struct exchange *exchange, const struct cluster *cluster)
{
    size_t count = cluster->ranks.count;
    uint32_t *pipelines =
        memset(resize(NULL, 3 * count, sizeof *pipelines), 0xFF, 3 * count * sizeof *pipelines);
    uint32_t *links = pipelines + count, *stage_of = links + count;
    bool has_pipelines = false;
    vec_each (group, &exchange->groups)
        if (group->kind == TRANSIT_P2P && strncasecmp(group->purpose, "pp", 2) == 0) {
            connect_group(pipelines, cluster, group);
            has_pipelines = true;
        }
    vec_each (group, &exchange->groups)
        if (has_pipelines && group->kind == TRANSIT_COLLECTIVE && !crosses_stages(pipelines, cluster, group))
            connect_group(links, cluster, group);
    stage_list stages = {0};
    for (uint32_t at = 0; at < count; at++) {
        if (links[at] == NONE)
            continue;
        uint32_t root = lowest(links, at);
        if (stage_of[root] >= stages.count) {
            stage_of[root] = (uint32_t)stages.count;
            vec_push(&stages, {0});
        }
        vec_push(&stages.items[stage_of[root]], at);
    }
    free(pipelines);
    return stages;
}
