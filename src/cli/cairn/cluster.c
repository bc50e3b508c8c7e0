#include "base/print.h"
#include "cli/cairn/cluster_files.h"
#include "cli/cairn/cluster_input.h"
#include "cli/cairn/commands.h"
#include "cli/flags.h"
#include "sinks/cluster_sheet.h"

#include <errno.h>
#include <strings.h>

enum { TOP, STEP_RANGE, JSON, HELP, FLAG_COUNT };
enum { USUAL_TOP = 16 };

static const struct flag flags[FLAG_COUNT] = {
    [TOP] = {"top", "N|all", .help = "The rows of each table in text, by default 16. JSON has all."},
    [STEP_RANGE] = {"step-range", "NAME", .help = "Take each mstx range of this name as a step."},
    [JSON] = {"json", .help = "Print one JSON object. Times are microseconds."},
    [HELP] = {"help", .help = "Print this help.", .alias = "h"},
};

static const struct help help = {
    "usage: cairn cluster [OPTION...] DIR...\n\n"
    "Names the rank, host or link that holds a job up, and says why. It reads the PROF_* or *_ascend_pt\n"
    "directories of all ranks. Under mpirun or srun, each process reads those that it can see.",
    "  cairn cluster ./prof\n"
    "  cairn cluster node0/ node1/ --json\n"
    "  cairn cluster ./prof --html=job.html --trace=job.pftrace --ranks=0,5 --insight=./prof\n"
    "  mpirun -n 16 --map-by node cairn cluster /local/prof",
};

int command_cluster(int argc, char **argv)
{
    const char *given[FLAG_COUNT] = {0}, *files[CLUSTER_FILE_FLAGS] = {0};
    const struct flag_group groups[] = {{"Options", flags, FLAG_COUNT, given}, cluster_file_flags(files)};
    int ending = 0;
    char **words = read_command_line(&help, groups, COUNT_OF(groups), argc, argv, &ending);
    if (!words)
        return ending;
    bool wants_all = given[TOP] && strcasecmp(given[TOP], "all") == 0;
    uint64_t top = wants_all ? SIZE_MAX : USUAL_TOP;
    if ((!wants_all && !flag_number(&flags[TOP], given[TOP], 1, UINT32_MAX, &top)) ||
        (!words[0] && !refuse("name the folder that holds the ranks' captures")) ||
        !check_cluster_files(files))
        return EXIT_USAGE;

    rank_summaries summaries = {0};
    struct summary_request wanted = {.step_range = given[STEP_RANGE], .wants_details = files[FILE_INSIGHT]};
    enum gathered gathered = gather_ranks(words, &wanted, &summaries);
    if (gathered != GATHERED)
        return gathered == GATHERED_NOTHING;
    struct cluster cluster;
    cluster_analyze(&cluster, &summaries);
    struct sheet sheet = sheet_open(stdout, given[JSON]);
    print_cluster(&sheet, &cluster, given[JSON] ? SIZE_MAX : top);
    sheet_close(&sheet);
    int status = !cluster.ranks.count;
    if (status)
        print_line(stderr, "%s: no rank can be analysed. cairn doctor says why.",
                   program_invocation_short_name);
    else
        status = !write_cluster_files(&cluster, files, words[0]);
    cluster_free(&cluster);
    return status;
}
