/* The device waits for the host. Each gap goes to one rule at most: a long one is a stall, and a short one
 * follows a synchronisation or a late launch. */
#include "analysis/advice/advice.h"
#include "analysis/advice/idle_time.h"
#include "analysis/advice/tally.h"
#include "base/sort.h"
#include "format/host_records.h"
#include "model/from_csv.h"

static const struct rule host_bound = {
    "host-bound", "The host launches too slowly", GROUP_SCHEDULE,
    .action =
        "Launch less often: capture the step as a graph (aclmdlRICaptureBegin, or torch.npu.graph), use "
        "fused operators or raise the batch size. Under PyTorch, also try TASK_QUEUE_ENABLE=2 and "
        "CPU_AFFINITY_CONF=1."};
static const struct rule idle_gaps = {
    "idle-gaps", "The device stands idle for long", GROUP_SCHEDULE,
    .action = "Move that work out of the loop or onto another thread: allocate and compile once, copy "
              "asynchronously, and load data ahead. Where no CANN call is behind a gap, mark the program's "
              "phases with mstx ranges and collect with --msproftx=on."};
static const struct rule needless_sync = {
    "needless-sync", "The host synchronises too often", GROUP_SCHEDULE,
    .action = "Synchronise only where the host reads a result, and order streams with aclrtStreamWaitEvent. "
              "Under PyTorch, unset ASCEND_LAUNCH_BLOCKING and take .item(), .cpu() and prints of tensors "
              "out of the loop."};

enum {
    SHORT_GAP_NS = 5000, /* Less is the scheduler's own time between queued tasks. */
    LONG_GAP_NS = 1000000,
    FEW_OPERATORS = 16, /* Between two synchronisations. One for a whole step is usual. */
    LEAST_SYNCS = 8,
    LEAST_LATE_LAUNCHES = 16,
};
#define HOST_BOUND_SHARE 0.1

DEFINE_SEARCH(gaps_ended_by, struct gap, int64_t, item->time.end <= key)

static double length_of(const struct gap *gap)
{
    return (double)(gap->time.end - gap->time.start);
}

static void report_stalls(struct advising *a, const gap_list *stalls, bool has_api_calls)
{
    double total = 0;
    const struct gap *longest = stalls->items;
    vec_each (gap, stalls) {
        total += length_of(gap);
        longest = length_of(gap) > length_of(longest) ? gap : longest;
    }
    if (!longest || total < LEAST_SHARE * a->span_ns)
        return;
    struct arena *arena = &a->advice.arena;
    const char *causes = "";
    if (has_api_calls) {
        name *calls = calls_behind(a->profile, stalls);
        struct tally tally = {0};
        vec_each (gap, stalls) {
            name call = calls[gap - stalls->items];
            const char *cause = gap->is_queued    ? "a queued task waiting on the device"
                                : call == NAME_NA ? "host code outside CANN"
                                                  : name_string(a->profile, call);
            tally_add(&tally, cause, 1, length_of(gap));
            if (gap == longest && stalls->count > 1)
                causes = arena_text(arena, ", in %s", cause);
        }
        causes = arena_text(arena, "%s. Behind the idle time: %s", causes, tally_text(&tally, arena));
        tally_free(&tally);
        free(calls);
    }
    add_finding(a, &idle_gaps, (struct claim){.saving_ns = total, .whole_ns = a->span_ns},
                "%zu %s of 1 ms or more %s %.0f%% of the time from the first operator "
                "to the last. The longest lasts %s and begins %s after the "
                "first task%s.",
                stalls->count, stalls->count == 1 ? "gap" : "gaps", stalls->count == 1 ? "takes" : "take",
                100 * total / a->span_ns, time_text(arena, length_of(longest)),
                time_text(arena, (double)(longest->time.start - a->device->tasks.items[0].start)), causes);
}

/* By site, whether it waits for the device. Null if too few calls do. */
static bool *find_sync_sites(const struct profile *profile)
{
    bool *syncs = zeroed(profile->sites.count, sizeof *syncs);
    uint64_t calls = 0;
    vec_each (site, &profile->sites)
        if ((site->level == LEVEL_ACL || site->level == LEVEL_RUNTIME) &&
            strstr(name_string(profile, site->title), "Synchronize")) {
            syncs[site - profile->sites.items] = true;
            calls += site->calls;
        }
    if (calls >= LEAST_SYNCS)
        return syncs;
    free(syncs);
    return NULL;
}

/* For each gap, the call that waited for the device to run dry, or NAME_NA. */
static void match_syncs(const struct profile *profile, const bool *sites, const gap_list *gaps, name *syncs)
{
    size_t first = 0;
    vec_each (call, &profile->calls) {
        if (!sites[call->site])
            continue;
        while (first < gaps->count && gaps->items[first].time.start < call->start - CLOCK_SLACK_NS)
            first++;
        size_t at = first + gaps_ended_by(gaps->items + first, gaps->count - first, call->end);
        if (at < gaps->count && gaps->items[at].time.start <= call->end + CLOCK_SLACK_NS &&
            syncs[at] == NAME_NA)
            syncs[at] = call_site(profile, call)->title;
    }
}

/* Empties the gaps that it reports. */
static void report_syncs(struct advising *a, gap_list *gaps)
{
    bool *sites = gaps->count ? find_sync_sites(a->profile) : NULL;
    if (!sites)
        return;
    name *syncs = zeroed(gaps->count, sizeof *syncs);
    match_syncs(a->profile, sites, gaps, syncs);
    struct tally tally = {0};
    uint32_t before = 0, between = 0;
    for (size_t i = 0; i < gaps->count; i++) {
        const struct gap *gap = &gaps->items[i];
        if (syncs[i] == NAME_NA)
            continue;
        if (gap->operators - before <= FEW_OPERATORS && length_of(gap) < LONG_GAP_NS) {
            tally_add(&tally, name_string(a->profile, syncs[i]), 1, length_of(gap));
            between += gap->operators - before;
        } else {
            syncs[i] = NAME_NA;
        }
        before = gap->operators;
    }
    if (tally.count >= LEAST_SYNCS &&
        add_finding(a, &needless_sync, (struct claim){.saving_ns = tally.ns, .whole_ns = a->span_ns},
                    "The host waited for the device to run dry %zu times, once in %.1f operators. The device "
                    "then stood idle after %s.",
                    tally.count, (double)between / (double)tally.count, tally_text(&tally, &a->advice.arena)))
        for (size_t i = 0; i < gaps->count; i++)
            if (syncs[i] != NAME_NA)
                gaps->items[i].time.end = gaps->items[i].time.start;
    tally_free(&tally);
    free(syncs);
    free(sites);
}

static void report_late_launches(struct advising *a, const gap_list *gaps)
{
    size_t late = 0;
    double total = 0;
    vec_each (gap, gaps)
        if (!gap->is_queued && length_of(gap) > 0 && length_of(gap) < LONG_GAP_NS) {
            late++;
            total += length_of(gap);
        }
    if (late < LEAST_LATE_LAUNCHES || total < HOST_BOUND_SHARE * a->span_ns)
        return;
    uint64_t operators = 0;
    for (size_t i = 0; i < a->profile->works.count; i++)
        operators += a->uses[i].count;
    struct arena *arena = &a->advice.arena;
    add_finding(a, &host_bound, (struct claim){.saving_ns = total, .whole_ns = a->span_ns},
                "The device waited %zu times for its next task, %s on average and %.0f%% of the time from "
                "its first operator to its last. An operator runs for %s on average.%s",
                late, time_text(arena, total / (double)late), 100 * total / a->span_ns,
                time_text(arena, a->operators_ns / (double)operators),
                a->profile->csv ? " The file has no launch times, so the host is only the likely cause."
                                : "");
}

void check_host_delays(struct advising *a)
{
    if (a->profile->csv && !a->profile->csv->has_gaps)
        return;
    bool has_api_calls = false;
    vec_each (site, &a->profile->sites)
        has_api_calls |= site->level == LEVEL_ACL || site->level == LEVEL_RUNTIME;
    if (!has_api_calls && !a->profile->csv)
        add_unchecked(a, &needless_sync, "--ascendcl=on");
    gap_list gaps = find_gaps(a->profile, a->device, SHORT_GAP_NS), stalls = {0};
    vec_each (gap, &gaps)
        if (length_of(gap) >= LONG_GAP_NS)
            vec_push(&stalls, *gap);
    report_stalls(a, &stalls, has_api_calls);
    report_syncs(a, &gaps);
    report_late_launches(a, &gaps);
    vec_free(&stalls);
    vec_free(&gaps);
}
