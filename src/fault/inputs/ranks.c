/* Which host and rank a process is. HCCL says so in the run/ log when the process joins a communicator:
 *   Entry-HcclCommInitRootInfoInner:ranks[16], rank[3], rootinfo: host ip[..] .. identifier[..]
 *   SetupAgent rankNum[16], rank[3], rootInfo identifier[..], server[..], logicDevId[3], phydevId[3]
 *   hcclCommInitInfo:commId[..], rank[3], totalRanks[16], serverId[..], .. identifier[..]
 *   HcclCommInitRootInfo success,take time [..]us, rankNum[16], rank[3], rootInfo identifier[..], server[..]
 * `host ip` is the root's, not this host's. */
#include "base/number.h"
#include "base/sort.h"
#include "fault/inputs/internal.h"
#include "fault/log/header.h"

static const char *find(struct text text, const char *words)
{
    return memmem(text.data, text.size, words, strlen(words));
}

/* What stands between `opening`, which ends in a bracket, and the closing one. */
static struct text bracketed(struct text line, const char *opening)
{
    const char *at = find(line, opening);
    if (!at)
        return text_of("");
    at += strlen(opening);
    return text_cut(&(struct text){at, line.data + line.size - at}, ']');
}

static int64_t number_in(struct text line, const char *opening)
{
    uint64_t value;
    return parse_unsigned(bracketed(line, opening), &value) && value < INT32_MAX ? (int64_t)value : UNSAID;
}

static const char *kept(struct arena *arena, struct text text)
{
    return text.size ? arena_text(arena, "%.*s", (int)text.size, text.data) : NULL;
}

/* Ranks count within a communicator, so the job's rank is that in the largest. */
static void learn(struct membership *known, const struct membership *news)
{
    if (news->ranks > known->ranks) {
        known->ranks = news->ranks;
        known->rank = news->rank;
        known->communicator = news->communicator;
        known->joined = UNSAID;
    }
    if (known->joined == UNSAID && news->ranks == known->ranks &&
        same_text(news->communicator, known->communicator))
        known->joined = news->joined;
    known->server = known->server ? known->server : news->server;
    known->physical_id = MAX(known->physical_id, news->physical_id);
}

static bool read_membership(struct text line, struct arena *arena, struct membership *m)
{
    const char *module = find(line, "] HCCL("),
               *start = module ? memrchr(line.data, '[', module - line.data) : NULL;
    struct plog_header header;
    if (!start || !read_plog_header((struct text){start, line.data + line.size - start}, &header))
        return false;
    line = header.rest;
    int64_t counts[] = {number_in(line, ":ranks["), number_in(line, "rankNum["),
                        number_in(line, "totalRanks[")};
    *m = (struct membership){header.pid,
                             number_in(line, ", rank["),
                             MAX(counts[0], MAX(counts[1], counts[2])),
                             number_in(line, "phydevId["),
                             header.microseconds,
                             .joined = UNSAID};
    if (m->rank == UNSAID || m->rank >= m->ranks)
        return false;
    if (find(line, "hcclCommInitInfo") || find(line, " success"))
        m->joined = header.microseconds;
    struct text server = bracketed(line, find(line, "serverId[") ? "serverId[" : "server[");
    m->server = kept(arena, text_cut(&server, '%')); /* The interface follows. */
    m->communicator = kept(arena, bracketed(line, "identifier["));
    return true;
}

void find_memberships(struct text log, struct arena *arena, memberships *found)
{
    struct intern pids = {0};
    for (const char *hit; log.size && (hit = find(log, "], rank["));) {
        const char *before = memrchr(log.data, '\n', hit - log.data), *start = before ? before + 1 : log.data;
        log = (struct text){start, log.data + log.size - start};
        struct membership news;
        if (!read_membership(text_line(&log), arena, &news))
            continue;
        uint32_t id = intern(&pids, &news.pid, sizeof news.pid);
        if (id == found->count)
            vec_push(found, news);
        else
            learn(&found->items[id], &news);
    }
    intern_free(&pids);
}

DEFINE_SORT(sort_memberships, struct membership, a->pid != b->pid ? a->pid < b->pid : a->began < b->began)
DEFINE_SEARCH(count_before, struct membership, int64_t, item->pid < key)

/* A restarted container uses its pids again: the process is the last that began before the fault. */
static const struct membership *membership_of(const memberships *all, const struct fault *fault)
{
    const struct membership *best = NULL;
    for (size_t i = count_before(all->items, all->count, fault->pid);
         i < all->count && all->items[i].pid == fault->pid; i++)
        if (!best || all->items[i].began <= fault->microseconds)
            best = &all->items[i];
    return best;
}

/* How many servers the place's logs name: none, one or more. */
static unsigned count_servers(const struct place *place, const char **first)
{
    *first = NULL;
    vec_each (m, &place->memberships) {
        if (*first && m->server && !same_text(*first, m->server))
            return 2;
        *first = *first ? *first : m->server;
    }
    return *first != NULL;
}

/* Only then is a folder of any name taken for a host. */
static bool is_cluster(const place_list *places)
{
    vec_each (place, places) {
        if (place->memberships.count || place->rank != UNSAID)
            return true;
        vec_each (fault, &place->faults.list)
            if (fault->class == FAULT_HCCL || fault->rank != UNSAID)
                return true;
    }
    return false;
}

/* `host` is that of the whole place, or null. */
static void identify(struct fault *fault, const struct place *place, const char *host)
{
    const struct membership *m = membership_of(&place->memberships, fault);
    if (!fault->host)
        fault->host = host || !m ? host : m->server;
    if (fault->rank == UNSAID)
        fault->rank = place->rank != UNSAID || !m ? place->rank : m->rank;
    fault->physical_id = m ? m->physical_id : UNSAID;
}

void identify_faults(place_list *places, sightings *all, struct clocks *clocks)
{
    bool trusts_folders = is_cluster(places);
    vec_each (place, places) {
        uint32_t id = place - places->items;
        sort_memberships(place->memberships.items, place->memberships.count, NULL);
        const char *host;
        unsigned servers = count_servers(place, &host);
        if (servers > 1)
            host = NULL;
        else if (place->is_surely_host || (!servers && trusts_folders))
            host = place->host;
        vec_each (m, &place->memberships) {
            uint32_t clock = clock_named(clocks, host ? host : m->server, id);
            note_start(&clocks->list.items[clock], m);
        }
        vec_each (fault, &place->faults.list) {
            identify(fault, place, host);
            vec_push(all, {*fault, id, .clock = clock_named(clocks, fault->host, id)});
        }
        place->faults.list.count = 0;
    }
}
