/* The bandwidth matrix. A link is compared with those of the same medium, in groups of the same size, for the
 * same operator and transfers of the same size. */
#include "analysis/cluster/internal.h"
#include "base/sort.h"

static const double least_slowdown = 1.5, least_of_capture = 0.001;
enum { LEAST_TRANSFERS = 3 };

struct link_use {
    struct cluster_link link;
    uint32_t kind;
};
typedef VEC(struct link_use) link_uses;

static uint64_t ends_of(const struct cluster_link *link)
{
    return (uint64_t)link->source << 32 | link->destination;
}

static double pace(const struct cluster_link *link)
{
    return (double)link->duration / (double)link->size;
}

DEFINE_SORT(sort_by_pace, struct link_use,
            a->kind != b->kind ? a->kind < b->kind : pace(&a->link) < pace(&b->link))
DEFINE_SORT(sort_by_ends, struct link_use,
            ends_of(&a->link) != ends_of(&b->link) ? ends_of(&a->link) < ends_of(&b->link)
                                                   : a->link.medium < b->link.medium)
DEFINE_SEARCH(links_before, struct cluster_link, uint64_t, ends_of(item) < key)

/* Leaves out links to ranks that have no capture. */
static link_uses list_uses(const struct cluster *cluster)
{
    struct intern seats = {0}, kinds = {0};
    indices rank_in_seat = {0};
    vec_each (rank, &cluster->ranks)
        for (size_t i = 0; i < rank->summary.groups.count; i++) {
            uint32_t seat[] = {rank->groups[i], rank->summary.groups.items[i].position};
            if (intern(&seats, seat, sizeof seat) == rank_in_seat.count)
                vec_push(&rank_in_seat, rank - cluster->ranks.items);
        }
    link_uses uses = {0};
    vec_each (rank, &cluster->ranks)
        vec_each (link, &rank->summary.links) {
            uint32_t far[] = {rank->groups[link->group], link->destination};
            uint32_t seat = intern_find(&seats, far, sizeof far);
            if (seat >= rank_in_seat.count)
                continue;
            uint32_t kind = intern_format(&kinds, "%u %u %u %s", link->medium, link->size_class,
                                          rank->summary.groups.items[link->group].size,
                                          summary_string(&rank->summary, link->type));
            vec_push(&uses, {{rank - cluster->ranks.items, rank_in_seat.items[seat], link->medium,
                              link->count, link->size, link->duration, 0, false},
                             kind});
        }
    intern_free(&seats);
    intern_free(&kinds);
    vec_free(&rank_in_seat);
    return uses;
}

static uint64_t pair_of(const struct cluster_link *link)
{
    return (uint64_t)MIN(link->source, link->destination) << 32 | MAX(link->source, link->destination);
}

/* Returns whether any link has a like one between other ranks. */
static bool sum_links(struct cluster *cluster)
{
    bool has_like = false;
    link_uses uses = list_uses(cluster);
    sort_by_pace(uses.items, uses.count, NULL);
    for (size_t first = 0, end = 0; first < uses.count; first = end) {
        while (end < uses.count && uses.items[end].kind == uses.items[first].kind)
            end++;
        double usual = pace(&uses.items[first + (end - first - 1) / 2].link);
        for (size_t i = first; i < end; i++) {
            uses.items[i].link.usual_duration = (int64_t)(usual * (double)uses.items[i].link.size);
            has_like |= pair_of(&uses.items[i].link) != pair_of(&uses.items[first].link);
        }
    }
    sort_by_ends(uses.items, uses.count, NULL);
    vec_each (use, &uses) {
        struct cluster_link *sum = cluster->links.count ? vec_last(&cluster->links) : NULL;
        if (!sum || ends_of(sum) != ends_of(&use->link) || sum->medium != use->link.medium) {
            vec_push(&cluster->links, use->link);
            continue;
        }
        sum->count += use->link.count;
        sum->size += use->link.size;
        sum->duration += use->link.duration;
        sum->usual_duration += use->link.usual_duration;
    }
    vec_free(&uses);
    return has_like;
}

static int64_t lost_on(const struct cluster_link *link)
{
    return link->duration - link->usual_duration;
}

static const struct cluster_link *slow_way_back(const struct cluster *cluster,
                                                const struct cluster_link *link)
{
    uint64_t back = (uint64_t)link->destination << 32 | link->source;
    for (size_t i = links_before(cluster->links.items, cluster->links.count, back);
         i < cluster->links.count && ends_of(&cluster->links.items[i]) == back; i++)
        if (cluster->links.items[i].is_slow && cluster->links.items[i].medium == link->medium)
            return &cluster->links.items[i];
    return NULL;
}

void find_slow_links(struct cluster *cluster)
{
    if (!sum_links(cluster) && cluster->links.count)
        vec_push(
            &cluster->notes,
            "No link has a like one between other ranks, so one that is slow both ways would not be found.");
    vec_each (link, &cluster->links) {
        const struct rank_summary *source = &cluster->ranks.items[link->source].summary;
        int64_t span = vec_last(&source->steps)->time.end - source->steps.items->time.start;
        link->is_slow = link->count >= LEAST_TRANSFERS &&
                        (double)link->duration > least_slowdown * (double)link->usual_duration &&
                        (double)lost_on(link) > least_of_capture * (double)span;
    }
    vec_each (link, &cluster->links) {
        const struct cluster_link *back = link->is_slow ? slow_way_back(cluster, link) : NULL;
        if (!link->is_slow || (back && link->source > link->destination))
            continue;
        struct culprit culprit = {SLOW_LINK, SCOPE_LINK,
                                  .lost = MAX(lost_on(link), back ? lost_on(back) : 0)};
        vec_push(&culprit.ranks, link->source);
        vec_push(&culprit.ranks, link->destination);
        describe_link(cluster, &culprit, link, back);
        vec_push(&cluster->culprits, culprit);
    }
    if (!cluster->links.count && cluster->groups.count)
        vec_push(
            &cluster->notes,
            "No transfer between these ranks is recorded, so links are not judged. Level 1 records them.");
}
