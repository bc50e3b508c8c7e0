/* The host's API calls. */
#include "base/sort.h"
#include "model/edges.h"
#include "model/loading.h"

const struct record_kind api_kind =
    HOST_KIND("api_event.data", struct api_record,
              "these API calls are missing, and kernels that they launched may lack their operator's name");

struct site_key {
    uint32_t level, type, thread, request;
    uint64_t item;
};

/* One end of a call that was reported as two events. */
struct half {
    int64_t time;
    struct site_key key;
    bool is_paired;
};

static bool call_before(const struct call *a, const struct call *b, const struct profile *profile)
{
    return a->start != b->start ? a->start < b->start
                                : call_site(profile, a)->level > call_site(profile, b)->level;
}

static bool half_before(const struct half *a, const struct half *b)
{
    int order = memcmp(&a->key, &b->key, sizeof a->key);
    return order ? order < 0 : a->time < b->time;
}

DEFINE_SORT(sort_calls, struct call, call_before(a, b, context))
DEFINE_SORT(sort_halves, struct half, half_before(a, b))
DEFINE_SORT(sort_halves_by_time, struct half, a->time < b->time)

static struct site make_site(struct host_loading *host, const struct site_key *key)
{
    struct profile *profile = host->profile;
    struct site site = {key->level,   key->type, key->thread,
                        key->request, key->item, .type_name = type_name(host, key->level, key->type)};
    struct text type = name_text(profile, site.type_name);
    bool item_is_number = !key->item || key->level == LEVEL_MODEL || text_is(type, "step_info");
    site.reaches_device = key->level == LEVEL_NODE || text_is(type, "aclrtRecordEvent") ||
                          text_is(type, "aclrtStreamWaitEvent");
    site.item_name = item_is_number ? intern_format(&profile->strings, "%llu", (unsigned long long)key->item)
                                    : hash_name(host, key->item);
    site.title = key->level == LEVEL_COMMUNICATION ? site.item_name : site.type_name;
    site.level_name = listed_name(profile, level_names, key->level);
    site.family =
        key->level == LEVEL_ACL ? listed_name(profile, acl_family_names, key->type >> 16) : site.type_name;
    return site;
}

static bool is_site(const struct site *site, struct site_key key)
{
    return site->item == key.item && site->type == key.type && site->thread == key.thread &&
           site->level == key.level && site->request == key.request;
}

static inline struct site *add_call(struct host_loading *host, struct intern *keys, struct site_key key,
                                    int64_t start, int64_t end)
{
    struct profile *profile = host->profile;
    if (key.level != LEVEL_MODEL) /* Elsewhere it is not set. */
        key.request = 0;
    /* A few sites make most calls, and this is cheaper than hashing the whole key. */
    uint32_t *recent =
        &host->recent_sites[(key.type + key.thread * 7 + key.item) % COUNT_OF(host->recent_sites)];
    uint32_t site = *recent;
    if (site >= profile->sites.count || !is_site(&profile->sites.items[site], key)) {
        struct site_key whole = key;
        site = *recent = intern(keys, &whole, sizeof whole);
        if (site == profile->sites.count)
            vec_push(&profile->sites, make_site(host, &whole));
    }
    vec_push(&profile->calls, {.start = start, .end = end, .site = site});
    profile->sites.items[site].calls++;
    return &profile->sites.items[site];
}

/* A model that was loaded before collection began reports its loading late, and that is wanted. */
static void mark_early(const struct host_loading *host)
{
    struct profile *profile = host->profile;
    int64_t loading_until = INT64_MIN;
    vec_each (call, &profile->calls) {
        if (call->start >= host->side->begin)
            break;
        if (text_is(name_text(profile, call_site(profile, call)->title), "ModelLoad"))
            loading_until = MAX(loading_until, call->end);
        call->early = call->end < host->side->begin && call->end > loading_until;
    }
}

/* The lone halves of calls that were under way when collection started or stopped. */
static uint64_t count_cut_halves(const struct side *host, struct half *halves, size_t count)
{
    struct edges edges = edges_of(host);
    edges.any_whole = true; /* One long call may end in a window, and the next begin. */
    sort_halves_by_time(halves, count, NULL);
    for (const struct half *half = halves; half < halves + count; half++)
        edges_see(&edges, (uint16_t)(half->key.thread * 31 + half->key.type), half->is_paired);
    return edges_finish(&edges);
}

void read_calls(struct host_loading *host)
{
    struct profile *profile = host->profile;
    struct intern keys = {0};
    VEC(struct half) halves = {0};
    uint64_t impossible = 0, unpaired = 0;
    double ns_per_count = (double)host->side->clock.tick / 0x1p64;
    vec_reserve(&profile->calls, most_records(host->side, &api_kind));
    struct reader reader = reader_open(host->side, &api_kind, host->findings);
    for (const struct api_record *record; (record = reader_next(&reader));) {
        if (!record->begin) /* Profiling was switched on during the call. */
            continue;
        struct site_key key = {record->head.level, record->head.type, record->head.thread, record->request,
                               record->item};
        int64_t start = epoch_ns(&host->side->clock, record->begin);
        int64_t end = record->end == API_EVENT_HALF ? start : epoch_ns(&host->side->clock, record->end);
        if (start == BAD_TIME || end < start)
            impossible++;
        else if (record->end == API_EVENT_HALF)
            vec_push(&halves, {start, key, false});
        else
            add_call(host, &keys, key, start, end)->excess_ns +=
                (double)(int64_t)(record->end - record->begin) * ns_per_count - (double)(end - start);
    }
    sort_halves(halves.items, halves.count, NULL);
    vec_each (half, &halves) {
        if (half == vec_last(&halves) || memcmp(&half->key, &half[1].key, sizeof half->key) != 0) {
            unpaired++;
            continue;
        }
        add_call(host, &keys, half->key, half->time, half[1].time);
        half->is_paired = half[1].is_paired = true;
        half++;
    }
    if (unpaired)
        unpaired -= count_cut_halves(host->side, halves.items, halves.count);
    vec_free(&halves);
    intern_free(&keys);
    lose_records(host->side, &api_kind, host->findings, impossible, "has calls with impossible times");
    lose_records(host->side, &api_kind, host->findings, unpaired, "has only one end of these calls");
    sort_calls(profile->calls.items, profile->calls.count, profile);
    mark_early(host);
}
