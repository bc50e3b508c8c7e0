#include "cli/cairn/cluster_input.h"

#include "base/print.h"
#include "cli/cairn/sharing.h"
#include "cli/flags.h"
#include "cli/sources.h"
#include "model/torch.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

struct place {
    const struct sources *sources;
    bool is_torch;
};

struct gathering {
    const struct summary_request *wanted;
    paths paths;
    VEC(struct place) places; /* Beside `paths`. */
    struct intern seen;
};

static void add_place(struct gathering *g, const struct sources *sources, const char *path, bool is_torch)
{
    struct stat status = {0};
    stat(path, &status);
    uint64_t identity[] = {status.st_dev, status.st_ino};
    if (intern(&g->seen, identity, sizeof identity) < g->paths.count)
        return;
    vec_push(&g->paths, formatted("%s", path));
    vec_push(&g->places, {sources, is_torch});
}

/* False after saying why the root cannot be used. Among processes, it may be on another node. */
static bool search_root(struct gathering *g, struct sources *sources, const char *root, bool *is_found)
{
    if (among_processes() && access(root, F_OK) != 0)
        return true;
    if (among_processes() && may_be_archive(root))
        return refuse("unpack %s first: processes cannot share an archive", root);
    sources_find(sources, root, NULL, NULL);
    struct search torch = {0};
    if (!sources->is_archive || sources->unpacked.top)
        find_torch_directories(sources->top, &torch);
    vec_each (path, &torch.captures)
        add_place(g, sources, *path, true);
    vec_each (path, &sources->search.captures) {
        char *around = torch_directory_around(*path);
        add_place(g, sources, around ? around : *path, around);
        free(around);
    }
    bool has_any = torch.captures.count || sources->search.captures.count;
    search_free(&torch);
    *is_found = has_any;
    if (!has_any && sources->is_whole && !among_processes())
        print_line(stderr, "%s: no PROF_* or *_ascend_pt directory is in or below %s.",
                   program_invocation_short_name, root);
    return has_any || among_processes();
}

static void summarize_place(void *context, size_t index, bytes *result)
{
    const struct gathering *g = context;
    const struct sources *sources = g->places.items[index].sources;
    const char *path = g->paths.items[index];
    struct summary_request request = *g->wanted;
    struct findings findings = {0};
    struct torch_profile whole = {0};
    if (g->places.items[index].is_torch) {
        torch_profile_load(&whole, path,
                           (struct torch_choice){.without_stacks = true, .without_memory = true}, &findings);
        const char *capture = whole.directory.capture ? whole.directory.capture : path;
        char *title = sources->is_archive ? source_below(sources, sources->shown, capture) : NULL;
        request.path = title ? title : capture;
        request.rank = whole.directory.rank < 0 ? NONE : (uint32_t)whole.directory.rank;
        summarize_ranks(&whole.profile, &findings, &request, result);
        torch_profile_free(&whole);
        free(title);
    } else {
        struct source source;
        source_begin(&source, sources, path);
        source_open(&source, &whole.capture, &findings);
        profile_load(&whole.profile, &whole.capture, &findings);
        request.path = source.title;
        request.rank = NONE;
        summarize_ranks(&whole.profile, &findings, &request, result);
        profile_free(&whole.profile);
        capture_close(&whole.capture);
        source_end(&source);
    }
    findings_free(&findings);
    result->items = resize(result->items, result->room = result->count, 1);
}

static bool are_all_found(const paths *roots, const bool *is_found)
{
    bool are_found = true;
    for (size_t i = 0; i < roots->count; i++)
        if (!is_found[i]) {
            print_line(stderr, "%s: no process found a PROF_* or *_ascend_pt directory in or below %s.",
                       program_invocation_short_name, roots->items[i]);
            are_found = false;
        }
    return are_found;
}

static bool unpack_results(shared_results *results, rank_summaries *summaries)
{
    vec_each (result, results) {
        size_t first = summaries->count;
        if (!summaries_unpack((struct text){result->bytes.items, result->bytes.count}, summaries))
            fatal("the summary of %s is cut short. All nodes must run the same build.", result->path);
        for (size_t i = first; i < summaries->count; i++)
            summaries->items[i].is_elsewhere = result->is_elsewhere;
        vec_free(&result->bytes);
    }
    return results->count;
}

enum gathered gather_ranks(char **roots, const struct summary_request *wanted, rank_summaries *summaries)
{
    struct gathering g = {.wanted = wanted};
    paths named = {0};
    for (; *roots; roots++)
        vec_push(&named, flag_path(*roots));
    struct sources *sources = zeroed(named.count + 1, sizeof *sources);
    bool is_usable = true, *is_found = zeroed(named.count + 1, sizeof *is_found);
    for (size_t i = 0; i < named.count; i++)
        is_usable &= search_root(&g, &sources[i], named.items[i], &is_found[i]);

    enum gathered outcome = GATHERED_NOTHING;
    shared_results results = {0};
    struct shared_work work = {
        (const char *const *)g.paths.items, g.paths.count, summarize_place, &g, .is_root_found = is_found,
        .root_count = named.count};
    if (is_usable || among_processes())
        outcome = !share_work(&work, &results) ? GATHERED_ELSEWHERE
                  : are_all_found(&named, is_found) && unpack_results(&results, summaries) ? GATHERED
                                                                                           : GATHERED_NOTHING;
    shared_results_free(&results);
    for (size_t i = 0; i < named.count; i++) {
        sources_close(&sources[i], outcome == GATHERED_NOTHING);
        free(named.items[i]);
    }
    vec_each (path, &g.paths)
        free(*path);
    free(sources);
    vec_free(&named);
    vec_free(&g.paths);
    vec_free(&g.places);
    free(is_found);
    intern_free(&g.seen);
    return outcome;
}
