/* What the analysis says, in words. */
#include "analysis/cluster/internal.h"
#include "base/shown.h"

const char *slow_cause_name(enum slow_cause cause)
{
    static const char *const names[] = {"slow_kernels", "more_work", "slow_host", "late_arrival",
                                        "slow_link"};
    return names[cause];
}

const char *slow_scope_name(enum slow_scope scope)
{
    static const char *const names[] = {"rank", "host", "link"};
    return names[scope];
}

/* Behind `most` ranges, the rest are only counted. */
static char *number_list(const indices *numbers, size_t most)
{
    bytes text = {0};
    for (size_t first = 0, end = 1; first < numbers->count; first = end++, most--) {
        while (end < numbers->count && (!most || numbers->items[end] == numbers->items[end - 1] + 1))
            end++;
        const char *comma = first ? ", " : "";
        char *part = !most ? formatted(" and %zu more", end - first)
                     : end - first > 1
                         ? formatted("%s%u-%u", comma, numbers->items[first], numbers->items[end - 1])
                         : formatted("%s%u", comma, numbers->items[first]);
        vec_append(&text, part, strlen(part));
        free(part);
    }
    vec_push(&text, '\0');
    return text.items;
}

char *rank_list(const struct cluster *cluster, const indices *ranks)
{
    indices numbers = {0};
    vec_each (rank, ranks)
        vec_push(&numbers, cluster->ranks.items[*rank].number);
    char *text = number_list(&numbers, 12);
    vec_free(&numbers);
    return text;
}

void note_ranks(struct cluster *cluster, indices *ranks, const char *text)
{
    char *list = rank_list(cluster, ranks);
    if (ranks->count)
        vec_push(&cluster->notes,
                 arena_text(&cluster->arena, "Rank%s %s: %s", plural(ranks->count), list, text));
    free(list);
    vec_free(ranks);
}

static const char *rank_place(struct cluster *cluster, uint32_t index)
{
    const struct cluster_rank *rank = &cluster->ranks.items[index];
    return arena_text(&cluster->arena, "%u (%s, card %u)", rank->number, rank->host, rank->summary.is.device);
}

static const char *evidence_of(struct arena *arena, const struct verdict *verdict)
{
    double steps = (double)verdict->steps.count;
    struct shown own = shown(SHOW_TIME, (double)(verdict->usual + verdict->lost) / steps),
                 usual = shown(SHOW_TIME, (double)verdict->usual / steps);
    const char *detail = "";
    if (verdict->cause == SLOW_HOST)
        detail = " It is spread over many gaps between kernels.";
    else if (verdict->cause == SLOW_LATE_ARRIVAL)
        detail = arena_text(arena, " Most of it is one pause, of up to %s.",
                            shown(SHOW_TIME, (double)verdict->longest_pause).text);
    else if (verdict->cause == SLOW_MORE_WORK)
        detail = arena_text(arena, " It has %.0f%% more to do.", 100 * verdict->more_work);
    else if (verdict->kernel)
        detail = arena_text(arena,
                            " Slower are %u of %u kinds of kernel; %s loses most, at %.2fx over the capture.",
                            verdict->slow_kinds, verdict->kinds, verdict->kernel, verdict->kernel_ratio);
    return arena_text(arena, "%s for %s in such a step, and its peers for %s.%s",
                      verdict->cause < SLOW_HOST ? "computes" : "idles", own.text, usual.text, detail);
}

void describe_ranks(struct cluster *cluster, struct culprit *culprit, const struct verdict *worst)
{
    static const struct {
        const char *what, *advice;
    } causes[] = {
        [SLOW_KERNELS] =
            {"runs slow kernels",
             "Check the card's frequency, temperature and memory errors with npu-smi info, and whether "
             "another process uses it. cairn diff against a peer's capture lists the kernels."},
        [SLOW_MORE_WORK] =
            {"has more work than its peers",
             "Balance the batches or sequence lengths among ranks. cairn diff against a peer's "
             "capture lists the shapes."},
        [SLOW_HOST] =
            {"launches slowly",
             "Look on the host for busy or throttled CPUs, and bind each rank to cores near its card. "
             "cairn stats --show=api on its capture ranks the calls."},
        [SLOW_LATE_ARRIVAL] =
            {"pauses and arrives late at collectives",
             "Look for data loading, garbage collection, logging or a checkpoint in that step: "
             "cairn trace on its capture shows what the host did."},
    };
    struct arena *arena = &cluster->arena;
    const struct cluster_rank *rank = &cluster->ranks.items[worst->rank];
    char *ranks = rank_list(cluster, &culprit->ranks), *steps = number_list(&worst->steps, 6);
    const char *who = culprit->scope == SCOPE_HOST
                          ? arena_text(arena, "Host %s (ranks %s)", rank->host, ranks)
                          : arena_text(arena, "Rank %s", rank_place(cluster, worst->rank));
    const char *when = rank->summary.is.step_source == STEPS_NONE ? ""
                       : worst->steps.count == worst->compared
                           ? " in every step"
                           : arena_text(arena, " in %zu of %u steps (step%s %s)", worst->steps.count,
                                        worst->compared, plural(worst->steps.count), steps);
    culprit->what = arena_text(arena, "%s %s%s.", who, causes[worst->cause].what, when);
    culprit->evidence = arena_text(arena, "Rank %u %s", rank->number, evidence_of(arena, worst));
    culprit->advice =
        culprit->scope == SCOPE_HOST && worst->cause == SLOW_KERNELS
            ? "Check the machine's cooling and power limit, and its cards' frequencies with npu-smi info."
            : causes[worst->cause].advice;
    free(ranks);
    free(steps);
}

void describe_link(struct cluster *cluster, struct culprit *culprit, const struct cluster_link *link,
                   bool both_ways)
{
    struct arena *arena = &cluster->arena;
    const char *medium = medium_name(link->medium);
    culprit->what = arena_text(arena, "The %s%slink from rank %s to rank %s is slow%s.", medium ? medium : "",
                               medium ? " " : "", rank_place(cluster, link->source),
                               rank_place(cluster, link->destination), both_ways ? ", both ways" : "");
    culprit->evidence = arena_text(arena, "It moves %s at %.3g GB/s, and links like it at %.3g GB/s.",
                                   shown(SHOW_BYTES, (double)link->size).text,
                                   quotient((double)link->size, (double)link->duration),
                                   quotient((double)link->size, (double)link->usual_duration));
    culprit->advice =
        link->medium == MEDIUM_RDMA
            ? "Check both ports with hccn_tool for link state, retransmissions and pause frames, then the "
              "cable and the switch."
            : "Check both cards' link health with npu-smi info, and whether another job shares the link.";
}
