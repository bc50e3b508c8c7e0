#include "cli/cairn/cluster_trace.h"

#include "base/number.h"
#include "base/parallel.h"
#include "base/print.h"
#include "cli/flags.h"
#include "cli/sources.h"
#include "model/torch.h"
#include "sinks/cluster/outputs.h"
#include "views/cluster/timeline.h"
#include "views/torch/views.h"

#include <errno.h>
#include <strings.h>
#include <unistd.h>

/* All chosen ranks are in memory at once, and a viewer shows few side by side. */
enum { USUAL_RANKS = 8, MOST_RANKS = 64 };

static bool take_number(struct text text, uint64_t *number)
{
    while (text.size && *text.data == ' ')
        text = (struct text){text.data + 1, text.size - 1};
    while (text_ends(text, " "))
        text.size--;
    return parse_unsigned(text, number) && *number < NONE;
}

/* Appends no more than MOST_RANKS + 1 numbers. */
static bool read_list(const char *list, indices *numbers)
{
    for (struct text rest = text_of(list); rest.size;) {
        struct text item = text_cut(&rest, ','), tail = item, head = text_cut(&tail, '-');
        uint64_t first = 0, last = 0;
        if (!take_number(head, &first) || !take_number(head.size == item.size ? head : tail, &last) ||
            last < first)
            return false;
        for (; first <= last && numbers->count <= MOST_RANKS; first++)
            vec_push(numbers, (uint32_t)first);
    }
    return numbers->count > 0;
}

bool check_rank_list(const char *list)
{
    indices numbers = {0};
    bool is_valid =
        read_list(list, &numbers) || refuse("--ranks takes a list such as 0,8-11, not '%s'", list);
    if (is_valid && numbers.count > MOST_RANKS)
        is_valid = refuse("a timeline holds %d ranks at most", MOST_RANKS);
    vec_free(&numbers);
    return is_valid;
}

static void choose_listed(const struct cluster *cluster, const char *list, bool *is_chosen)
{
    indices numbers = {0};
    read_list(list, &numbers);
    vec_each (number, &numbers) {
        size_t at = 0;
        while (at < cluster->ranks.count && cluster->ranks.items[at].number != *number)
            at++;
        if (at < cluster->ranks.count)
            is_chosen[at] = true;
        else
            print_line(stderr, "%s: rank %u was not analysed, so it cannot be in the timeline.",
                       program_invocation_short_name, *number);
    }
    vec_free(&numbers);
}

static void choose_usual(const struct cluster *cluster, bool *is_chosen)
{
    bool *is_blamed = zeroed(cluster->ranks.count, sizeof *is_blamed);
    vec_each (culprit, &cluster->culprits)
        vec_each (index, &culprit->ranks)
            is_blamed[*index] = true;
    for (size_t i = 0; i < MIN(cluster->culprits.count, USUAL_RANKS / 2); i++) {
        const struct culprit *culprit = &cluster->culprits.items[i];
        uint32_t slow = culprit->ranks.items[0], other = *vec_last(&culprit->ranks);
        vec_each (peer, &cluster->peer_sets.items[cluster->ranks.items[slow].peers].members)
            if (culprit->scope != SCOPE_LINK && !is_blamed[*peer]) {
                other = *peer;
                break;
            }
        is_chosen[slow] = is_chosen[other] = true;
    }
    for (size_t i = 0; !cluster->culprits.count && i < MIN(cluster->peer_sets.count, USUAL_RANKS); i++)
        is_chosen[cluster->peer_sets.items[i].members.items[0]] = true;
    free(is_blamed);
}

indices choose_ranks(const struct cluster *cluster, const char *list)
{
    bool *is_chosen = zeroed(cluster->ranks.count, sizeof *is_chosen);
    if (list)
        choose_listed(cluster, list, is_chosen);
    else
        choose_usual(cluster, is_chosen);
    indices chosen = {0};
    for (uint32_t i = 0; i < cluster->ranks.count; i++)
        if (is_chosen[i])
            vec_push(&chosen, i);
    free(is_chosen);
    return chosen;
}

bool names_json(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ".json") == 0;
}

struct shown_rank {
    const struct cluster_rank *rank;
    bool is_loaded;
    char *torch_path;
    struct torch_profile whole; /* Of a bare capture, `directory` is unused. */
    struct sources sources;
    struct source source;
    struct torch_catalog events; /* Likewise, all but its `catalog`. */
    struct catalog steps;
    struct findings findings; /* The analysis has told of these. */
};

static void load_capture(struct shown_rank *shown, const char *path)
{
    shown->torch_path = is_torch_directory(path) ? formatted("%s", path) : torch_directory_around(path);
    if (shown->torch_path) {
        torch_profile_load(&shown->whole, shown->torch_path, (struct torch_choice){true, true},
                           &shown->findings);
        torch_catalog_build(&shown->events, &shown->whole.profile, true, &shown->findings);
        return;
    }
    shown->sources = (struct sources){.shown = path, .top = path};
    source_begin(&shown->source, &shown->sources, path);
    source_open(&shown->source, &shown->whole.capture, &shown->findings);
    profile_load(&shown->whole.profile, &shown->whole.capture, &shown->findings);
    catalog_build(&shown->events.catalog, &shown->whole.profile);
}

static void load_rank(void *context, size_t index, unsigned worker)
{
    (void)worker;
    struct shown_rank *shown = (struct shown_rank *)context + index;
    const char *path = summary_string(&shown->rank->summary, shown->rank->summary.is.path);
    shown->is_loaded = !shown->rank->summary.is_elsewhere && access(path, F_OK) == 0;
    if (shown->is_loaded)
        load_capture(shown, path);
    shown->steps.profile = &shown->whole.profile;
    add_summary_events(&shown->steps, shown->rank, !shown->is_loaded);
}

static void unload_rank(struct shown_rank *shown)
{
    catalog_free(&shown->steps);
    if (shown->torch_path) {
        torch_catalog_free(&shown->events);
        torch_profile_free(&shown->whole);
    } else if (shown->is_loaded) {
        catalog_free(&shown->events.catalog);
        profile_free(&shown->whole.profile);
        capture_close(&shown->whole.capture);
        source_end(&shown->source);
    }
    free(shown->torch_path);
    findings_free(&shown->findings);
}

static void show_rank(struct catalog *merged, const struct shown_rank *shown, uint32_t position)
{
    const struct cluster_rank *rank = shown->rank;
    struct rank_timeline timeline = {&shown->steps, rank->number, rank->clock_offset, rank->host,
                                     rank->summary.is.device};
    add_rank_timeline(merged, &timeline, position);
    timeline.catalog = &shown->events.catalog;
    if (shown->is_loaded)
        add_rank_timeline(merged, &timeline, position);
    else
        print_line(stderr,
                   "%s: the capture of rank %u is not a folder on this machine, so the timeline has only "
                   "its steps and communication operators.",
                   program_invocation_short_name, rank->number);
    if (!rank->is_aligned)
        print_line(stderr, "%s: no collective ties the clock of rank %u to the first rank's.",
                   program_invocation_short_name, rank->number);
}

int write_cluster_trace(const struct cluster *cluster, const indices *ranks, const char *path)
{
    struct shown_rank *shown = zeroed(ranks->count, sizeof *shown);
    for (size_t i = 0; i < ranks->count; i++)
        shown[i].rank = &cluster->ranks.items[ranks->items[i]];
    parallel_for(ranks->count, load_rank, shown);
    const struct profile no_profile = {0};
    struct catalog merged = {.profile = &no_profile};
    for (uint32_t i = 0; i < ranks->count; i++)
        show_rank(&merged, &shown[i], i);
    int error = write_timeline_file(&merged, path, names_json(path));
    catalog_free(&merged);
    for (size_t i = 0; i < ranks->count; i++)
        unload_rank(&shown[i]);
    free(shown);
    return error;
}
