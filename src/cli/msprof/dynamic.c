#include "cli/msprof/dynamic.h"

#include "cli/flags.h"
#include "launch/console.h"
#include "launch/vendor.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>

enum { PID_LIMIT = 512 }; /* Each takes a descriptor, of which a process usually has 1024. */

bool dynamic_read_pids(pid_list *pids, const char *given)
{
    static const char partings[] = ", \t\r\n"; /* --pid="$(pgrep python)" has a line for each. */
    for (const char *at = given + strspn(given, partings); *at; at += strspn(at, partings)) {
        size_t length = strcspn(at, partings);
        long long pid = strspn(at, "0123456789") == length ? strtoll(at, NULL, 10) : 0;
        if (pid < 1 || pid > INT_MAX)
            return refuse("--pid: \"%.*s\" is no process id; give ids parted by commas", (int)length, at);
        if (pids->count == PID_LIMIT)
            return refuse("--pid takes up to %d process ids", PID_LIMIT);
        vec_push(pids, (pid_t)pid);
        at += length;
    }
    return pids->count || refuse("--pid is empty; give process ids parted by commas");
}

struct harvest {
    const struct dynamic_run *run;
    struct targets targets;
    capture_list older, exported;
};

static void export_once(const char *capture, void *context)
{
    struct harvest *harvest = context;
    vec_each (exported, &harvest->exported)
        if (strcmp(*exported, capture) == 0)
            return;
    vec_push(&harvest->exported, formatted("%s", capture));
    harvest->run->export(capture, harvest->run->context);
}

static void export_new(void *context)
{
    struct harvest *harvest = context;
    const struct launcher *launch = harvest->run->launch;
    bool has_vendors = false;
    vec_each (target, &harvest->targets.list)
        has_vendors |= target->is_vendors;
    launch_each_capture(launch, export_once, harvest);
    if (has_vendors)
        vendor_visit_new(launch->output, &harvest->older, getpid(), export_once, harvest);
}

static int take_commands(const struct dynamic_run *run, pid_t launcher, int launcher_pipe)
{
    struct harvest harvest = {.run = run, .older = vendor_list_captures(run->launch->output)};
    struct targets *targets = &harvest.targets;
    bool is_ready = targets_init(targets, run->launch, run->settings);
    for (size_t i = 0; is_ready && i < run->pids->count; i++)
        targets_add(targets, run->pids->items[i]);
    is_ready = is_ready && (launcher || targets_alive(targets));
    if (is_ready) {
        console_run(&(struct console){targets, launcher, launcher_pipe, export_new, &harvest});
        export_new(&harvest);
        if (!harvest.exported.count)
            fputs("msprof: nothing was captured. Collection runs from the command start to stop, while a "
                  "device "
                  "is open.\n",
                  stderr);
    }
    int status = !is_ready || targets->has_failed ? EXIT_FAILURE : *run->export_status;
    targets_free(targets);
    vendor_free_list(&harvest.older);
    vendor_free_list(&harvest.exported);
    return status;
}

/* The commands get a process of their own, so that captures are exported while the application runs on, and
 * a signal means to each of the two what it means without the other. */
static int run_beside_commands(const struct dynamic_run *run)
{
    int ends[2];
    pid_t launcher = getpid();
    signal(SIGCHLD, SIG_DFL);
    fflush(NULL);
    pid_t console = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (console < 0) {
        perror("msprof: cannot start taking commands");
        return EXIT_FAILURE;
    }
    close(ends[console == 0]);
    if (console == 0)
        return take_commands(run, launcher, ends[0]);

    int status = EXIT_FAILURE, ended = 0;
    /* The input is the commands', so the application must not read it. */
    if (freopen("/dev/null", "r", stdin))
        launch_run(run->application, &status);
    else
        perror("msprof: /dev/null");
    close(ends[1]);
    while (waitpid(console, &ended, 0) < 0 && errno == EINTR)
        continue;
    return status ? status : WIFEXITED(ended) ? WEXITSTATUS(ended) : EXIT_FAILURE;
}

int dynamic_collect(const struct dynamic_run *run)
{
    return run->pids->count ? take_commands(run, 0, -1) : run_beside_commands(run);
}
