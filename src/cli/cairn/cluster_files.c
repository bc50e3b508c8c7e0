#include "cli/cairn/cluster_files.h"

#include "base/file.h"
#include "base/print.h"
#include "cli/cairn/cluster_trace.h"
#include "sinks/cluster/outputs.h"
#include "sinks/html/page.h"

#include <errno.h>
#include <libgen.h>

static const struct flag flags[CLUSTER_FILE_FLAGS] = {
    [FILE_HTML] = {"html", "FILE", .help = "Write a report with heat maps."},
    [FILE_TRACE] = {"trace", "FILE",
                    .help = "Write one timeline on aligned clocks: Perfetto's, or JSON to *.json."},
    [FILE_RANKS] = {"ranks", "LIST", .is_list = true,
                    .help = "Its ranks, as 0,8-11 (default: the slow ones, each with a peer)."},
    [FILE_INSIGHT] = {"insight", "DIR", .help = "Write DIR/" INSIGHT_DIRECTORY ", for MindStudio Insight."},
};

struct flag_group cluster_file_flags(const char *given[CLUSTER_FILE_FLAGS])
{
    return (struct flag_group){"Files", flags, CLUSTER_FILE_FLAGS, given};
}

static bool may_replace(int flag, const char *given)
{
    if (!given)
        return true;
    char *path = flag_path(given);
    bool may = flag == FILE_HTML ? page_may_replace(path) : timeline_may_replace(path, names_json(path));
    if (!may)
        refuse("%s exists and is not an earlier %s. Name another file with --%s", path,
               flag == FILE_HTML ? "report" : "timeline", flags[flag].name);
    free(path);
    return may;
}

bool check_cluster_files(const char *const *given)
{
    if (given[FILE_RANKS] && !given[FILE_TRACE])
        return refuse("--ranks chooses the ranks of the timeline: add --trace");
    for (int flag = 0; flag < CLUSTER_FILE_FLAGS; flag++)
        if (flag != FILE_RANKS && (flag_is(given[flag], "-") || flag_is(given[flag], "")))
            return refuse("--%s takes a path", flags[flag].name);
    return (!given[FILE_RANKS] || check_rank_list(given[FILE_RANKS])) &&
           may_replace(FILE_HTML, given[FILE_HTML]) && may_replace(FILE_TRACE, given[FILE_TRACE]);
}

/* Frees `failure`. */
static bool tell(int flag, const char *path, char *failure)
{
    if (failure)
        print_line(stderr, "%s: cannot write %s: %s. Name another place with --%s.",
                   program_invocation_short_name, path, failure, flags[flag].name);
    else
        print_line(stderr, "Wrote %s. Open %s.", path,
                   flag == FILE_HTML    ? "it in a browser"
                   : flag == FILE_TRACE ? "it at https://ui.perfetto.dev"
                                        : "the folder that holds it in MindStudio Insight");
    bool is_written = !failure;
    free(failure);
    return is_written;
}

static char *failure_of(int error)
{
    return error ? formatted("%s", strerror(-error)) : NULL;
}

struct page_input {
    const struct cluster *cluster;
    const char *title;
};

static void fill_page(FILE *out, const void *context)
{
    const struct page_input *page = context;
    write_cluster_page(out, page->cluster, page->title);
}

static bool write_html(const struct cluster *cluster, const char *path, const char *input)
{
    /* Without the folders above it: the page gets sent to others. */
    char *named = flag_path(input), *whole = realpath(named, NULL);
    struct page_input page = {cluster, basename(whole ? whole : named)}; /* It may be on other nodes only. */
    int error = page_save(path, fill_page, &page, &(long){0});
    free(whole);
    free(named);
    return tell(FILE_HTML, path, failure_of(error));
}

static bool write_trace(const struct cluster *cluster, const char *path, const char *list)
{
    indices ranks = choose_ranks(cluster, list);
    bool is_written =
        ranks.count && tell(FILE_TRACE, path, failure_of(write_cluster_trace(cluster, &ranks, path)));
    vec_free(&ranks);
    return is_written;
}

static bool write_insight(const struct cluster *cluster, const char *root)
{
    char *path = formatted("%s/" INSIGHT_DIRECTORY, root);
    int error = make_directories(root, 0750);
    bool is_written =
        tell(FILE_INSIGHT, path, error ? failure_of(error) : write_insight_files(cluster, root));
    free(path);
    return is_written;
}

bool write_cluster_files(const struct cluster *cluster, const char *const *given, const char *input)
{
    bool are_written = true;
    for (int flag = 0; flag < CLUSTER_FILE_FLAGS; flag++) {
        if (!given[flag] || flag == FILE_RANKS)
            continue;
        char *path = flag_path(given[flag]);
        are_written &= flag == FILE_HTML    ? write_html(cluster, path, input)
                       : flag == FILE_TRACE ? write_trace(cluster, path, given[FILE_RANKS])
                                            : write_insight(cluster, path);
        free(path);
    }
    return are_written;
}
