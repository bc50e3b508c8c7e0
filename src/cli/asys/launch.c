#include "base/print.h"
#include "cli/asys/commands.h"
#include "cli/asys/options.h"
#include "launch/recorded.h"

#include <unistd.h>

static const struct flag task_flag = {"task", "COMMAND", .help = "What to run, as for a shell."};

static const char usage[] =
    "usage: asys launch --task=COMMAND [OPTION...]\n\n"
    "Runs the task with logs, dumps and graphs switched on, which slows it, and bundles\n"
    "them. The exit status is the task's. For example:\n"
    "  asys launch --task=\"python3 train.py\" --tar\n";

static int run_and_bundle(struct bundle_request request, const char *command)
{
    struct task task;
    int status = EXIT_FAILURE, screen = task_prepare(&task, request.output, command);
    if (screen < 0) {
        print_line(stderr, "asys: cannot write in %s: %s. Choose another place with --output=DIR",
                   request.output, strerror(-screen));
    } else {
        launch_recorded(command, screen, &status);
        close(screen);
        request.task = &task;
        putchar('\n');
        if (!bundle_make(&request, stdout) && !status)
            status = EXIT_FAILURE;
    }
    task_close(&task);
    return status;
}

int command_launch(int argc, char **argv)
{
    const char *command = NULL;
    struct bundle_options options;
    int status = 0;
    if (!bundle_options_read(&options, &(struct flag_group){"The task", &task_flag, 1, &command}, usage, argc,
                             argv, &status))
        return status;
    if (command)
        status = run_and_bundle(options.request, command);
    else
        refuse("say what to run: --task=\"COMMAND\"");
    bundle_options_free(&options);
    return command ? status : EXIT_USAGE;
}
