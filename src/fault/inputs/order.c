/* Which fault came first. Cause goes before time: a rank that waited in vain is not the one that failed,
 * whatever its clock says. */
#include "base/sort.h"
#include "fault/inputs/internal.h"

enum { TIER_OWN, TIER_VICTIM, TIER_STALE };

typedef struct sighting *sighting_ref;

/* Without a pid or a rank, a file and a card stand for a process. */
static uint32_t number_processes(sightings *all)
{
    struct intern processes = {0};
    vec_each (s, all) {
        const struct fault *f = &s->fault;
        bool is_unnamed = f->pid == UNSAID && f->rank == UNSAID;
        s->process = intern_format(&processes, "%u %u %lld %lld %lld %s", s->place, s->clock,
                                   (long long)f->pid, (long long)f->rank, is_unnamed ? (long long)f->chip : 0,
                                   is_unnamed && f->file ? f->file : "");
    }
    uint32_t count = intern_count(&processes);
    intern_free(&processes);
    return count;
}

/* The order within a place stands, as far as one clock reaches. A place without any time comes last. */
static void set_moments(sightings *all, const struct clocks *clocks)
{
    for (size_t i = all->count; i--;) {
        struct sighting *s = &all->items[i];
        if (is_timed(&s->fault) && !s->fault.is_stale)
            s->moment = s->fault.microseconds - clocks->list.items[s->clock].ahead;
        else
            s->moment = i + 1 < all->count && s[1].place == s->place ? s[1].moment : INT64_MAX;
    }
    for (size_t i = 1; i < all->count; i++) {
        struct sighting *s = &all->items[i];
        if (s[-1].place == s->place && s[-1].clock == s->clock)
            s->moment = is_timed(&s->fault) ? MAX(s->moment, s[-1].moment) : s[-1].moment;
    }
}

/* HCCL also waits in vector kernels of its own, and 507057 is a copy that failed at the other end. */
static bool is_waiting(const struct fault *fault)
{
    enum { SUSPECTED_REMOTE_ERROR = 507057 };
    const char *kernel = fault->kernel.name ? fault->kernel.name : "";
    return fault->class == FAULT_HCCL || (!is_core_fault(fault) && fault->status == SUSPECTED_REMOTE_ERROR) ||
           (fault->class == FAULT_TIMEOUT && text_starts(text_of(kernel), "aiv_"));
}

static bool share_time(const struct sighting *a, const struct sighting *b, const struct clocks *clocks)
{
    return a->clock == b->clock ||
           (clocks->list.items[a->clock].is_aligned && clocks->list.items[b->clock].is_aligned);
}

/* Faults without a host may be on any, even within one file, unless they lie where CANN wrote them. */
static bool has_one_clock(const struct fault *fault)
{
    return fault->host || (fault->file && strstr(fault->file, "log/debug/plog/plog-")) ||
           (fault->file && strstr(fault->file, "cann/debug/plog/plog-"));
}

/* A hung kernel is reported only after its own
 * timeout, which may be longer than HCCL's. */
static bool explains(const struct sighting *cause, const struct sighting *victim, const struct clocks *clocks)
{
    if (!is_timed(&cause->fault) || !is_timed(&victim->fault))
        return true;
    int64_t later = (victim->fault.microseconds - clocks->list.items[victim->clock].ahead) -
                    (cause->fault.microseconds - clocks->list.items[cause->clock].ahead);
    int64_t wait = MIN(MAX(victim->fault.waited_s, 3600), INT32_MAX) * SECOND;
    bool is_comparable = has_one_clock(&cause->fault) && share_time(cause, victim, clocks);
    int64_t slack = !is_comparable ? MOST_SKEW : cause->fault.class == FAULT_TIMEOUT ? wait : 10 * SECOND;
    return later >= -slack && later <= 2 * wait + slack;
}

/* A process's first fault tells whether it failed or waited. What it logs after that goes with it. */
static void mark_victims(sightings *all, const struct clocks *clocks)
{
    sighting_ref *firsts = zeroed(number_processes(all) + 1, sizeof(sighting_ref));
    VEC(sighting_ref) causes = {0};
    vec_each (s, all) {
        if (s->fault.is_stale || firsts[s->process])
            continue;
        firsts[s->process] = s;
        if (!is_waiting(&s->fault))
            vec_push(&causes, s);
    }
    vec_each (s, all) {
        const struct sighting *first = firsts[s->process];
        if (s->fault.is_stale) {
            s->tier = TIER_STALE;
            continue;
        }
        for (size_t i = 0;
             i < causes.count && is_waiting(&s->fault) && is_waiting(&first->fault) && !s->fault.is_victim;
             i++)
            s->fault.is_victim = explains(causes.items[i], s, clocks);
        s->tier = s->fault.is_victim || first->fault.is_victim ? TIER_VICTIM : TIER_OWN;
    }
    vec_free(&causes);
    free(firsts);
}

DEFINE_SORT(sort_sightings, struct sighting, a->tier != b->tier ? a->tier < b->tier : a->moment < b->moment)

static void note_doubts(const sightings *all, const struct clocks *clocks, struct findings *findings)
{
    const struct sighting *first = all->items, *rival = NULL;
    bool all_wait = true, is_many = false;
    vec_each (s, all) {
        if (s->tier != TIER_OWN)
            break;
        all_wait &= is_waiting(&s->fault);
        is_many |= s->process != first->process;
        bool is_sure = is_timed(&first->fault) && is_timed(&s->fault) && share_time(first, s, clocks) &&
                       s->moment - first->moment > 2 * SECOND;
        if (!rival && first->fault.host && s->fault.host && s->clock != first->clock && !is_sure)
            rival = s;
    }
    if (all_wait && is_many)
        add_note(findings, "Every rank here only waited for another. Look for a rank that logged no timeout: "
                           "it hung, was killed, or its logs are missing.");
    else if (rival)
        add_note(findings,
                 "%s and %s each have a fault of their own, and which came first rests on their clocks. %s",
                 first->fault.host, rival->fault.host,
                 share_time(first, rival, clocks)
                     ? "The logs cannot compare those so closely."
                     : "Add both hosts' run/plog files, by which clocks are compared.");
}

void order_faults(sightings *all, struct clocks *clocks, struct faults *faults)
{
    if (!all->count)
        return;
    drop_copies(all);
    align_clocks(clocks, all, &faults->findings);
    set_moments(all, clocks);
    mark_victims(all, clocks);
    sort_sightings(all->items, all->count, NULL);
    note_doubts(all, clocks, &faults->findings);
    vec_each (s, all)
        vec_push(&faults->list, s->fault);
}
