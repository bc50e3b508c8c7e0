#include "base/number.h"
#include "cli/asys/commands.h"
#include "cli/asys/options.h"
#include "fault/bundle/log_clock.h"

#include <sys/stat.h>

enum { TASK_DIR, ALL, SINCE, PID, FLAGS };

static const struct flag flags[FLAGS] = {
    [TASK_DIR] = {"task_dir", "DIR", .help = "Where the task ran, for its dumps, graphs and kernel files."},
    [ALL] = {"all", .help = "Take everything, not only what is around the latest fault."},
    [SINCE] = {"since", "TIME",
               .help = "Take what was written since then: 30m, 2h, 1d, 14:05 or\n"
                       "\"2026-09-10 08:50\"."},
    [PID] = {"pid", "PID,...", .help = "Take these processes.", .is_list = true},
};

static const char usage[] =
    "usage: asys collect [OPTION...]\n\n"
    "Copies the logs, traces, dumps and kernel files of the latest fault into a bundle,\n"
    "and says what is missing. For example:\n"
    "  asys collect --task_dir=~/train --tar\n";

static bool read_choice(struct bundle_request *request, const char *const *given)
{
    struct stat status;
    if (request->task_dir && (stat(request->task_dir, &status) != 0 || !S_ISDIR(status.st_mode)))
        return refuse("--task_dir=%s is no directory", request->task_dir);
    request->wants_all = given[ALL];
    if (given[ALL] && (given[SINCE] || given[PID]))
        return refuse("--all takes everything, so it cannot go with --since or --pid");
    if (given[SINCE] && !log_clock_parse(given[SINCE], &request->since))
        return refuse("--since=%s is not valid; give an age such as 30m, 2h or 1d, or a time such as "
                      "\"2026-09-10 08:50\"",
                      given[SINCE]);
    for (struct text rest = text_of(given[PID] ? given[PID] : ""); rest.size;) {
        uint64_t pid = 0;
        if (!parse_unsigned(text_cut(&rest, ','), &pid) || !pid || pid > INT32_MAX)
            return refuse("--pid=%s is not valid; give process ids, parted by commas", given[PID]);
        vec_push(&request->pids, (int64_t)pid);
    }
    return true;
}

int command_collect(int argc, char **argv)
{
    const char *given[FLAGS] = {0};
    struct bundle_options options;
    int status = 0;
    if (!bundle_options_read(&options, &(struct flag_group){"What to take", flags, FLAGS, given}, usage, argc,
                             argv, &status))
        return status;
    char *task_dir = given[TASK_DIR] ? flag_path(given[TASK_DIR]) : NULL;
    options.request.task_dir = task_dir;
    status = !read_choice(&options.request, given) ? EXIT_USAGE : !bundle_make(&options.request, stdout);
    bundle_options_free(&options);
    free(task_dir);
    return status;
}
