#include "cli/msprof/torch_npu.h"

#include "base/memory.h"
#include "base/text.h"
#include "sinks/layout.h"

#include <dirent.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_WRAPPERS = 4,
    OVER_ONE_POLL_MS = 150,
    TEXT_PATIENCE_MS = 2000,
    /* When both types are wanted nobody looks for the database, and all of this is spent. */
    DATABASE_PATIENCE_MS = 400,
};

static bool lies_in_torch_directory(const char *capture)
{
    char *above = formatted("%s/..", capture), *output = formatted("%s/../ASCEND_PROFILER_OUTPUT", capture);
    char path[PATH_MAX];
    bool lies =
        (realpath(above, path) && text_ends(text_of(path), "_ascend_pt")) || access(output, F_OK) == 0;
    free(above);
    free(output);
    return lies;
}

static pid_t parent_of(pid_t process)
{
    char *path = formatted("/proc/%d/status", process), line[256];
    FILE *status = fopen(path, "re");
    pid_t parent = 0;
    while (status && !parent && fgets(line, sizeof line, status))
        if (text_starts(text_of(line), "PPid:"))
            parent = (pid_t)strtol(line + strlen("PPid:"), NULL, 10);
    if (status)
        fclose(status);
    free(path);
    return parent;
}

/* Whether /proc/<process>/<entry> is the same file for both. */
static bool have_same(const char *entry, pid_t a, pid_t b)
{
    char *links[] = {formatted("/proc/%d/%s", a, entry), formatted("/proc/%d/%s", b, entry)};
    struct stat first, second;
    bool is_same = stat(links[0], &first) == 0 && stat(links[1], &second) == 0 &&
                   first.st_dev == second.st_dev && first.st_ino == second.st_ino;
    free(links[0]);
    free(links[1]);
    return is_same;
}

static bool holds_epoll(DIR *descriptors)
{
    for (struct dirent *entry; (entry = readdir(descriptors));) {
        char target[64] = "";
        if (readlinkat(dirfd(descriptors), entry->d_name, target, sizeof target - 1) > 0 &&
            strstr(target, "[eventpoll]"))
            return true;
    }
    return false;
}

/* torch_npu sets no variable, and servers rename their processes. But whoever reads our output is then a fork
 * of the task manager, and has inherited its epoll descriptor. */
static bool is_run_by_task_manager(void)
{
    struct stat output;
    if (fstat(STDOUT_FILENO, &output) != 0 || !S_ISFIFO(output.st_mode))
        return false;
    pid_t reader = getppid();
    for (int i = 0; i < MOST_WRAPPERS && have_same("fd/1", reader, getpid()); i++)
        reader = parent_of(reader);
    char *path = formatted("/proc/%d/fd", reader);
    DIR *descriptors = opendir(path);
    free(path);
    if (!descriptors)
        return true; /* A needless wait costs less than lost results. */
    bool is_fork = holds_epoll(descriptors) && have_same("exe", reader, parent_of(reader));
    closedir(descriptors);
    return is_fork;
}

/* On a busy machine a poll can be late by any fixed time, so this waits for the listing itself. */
static void await_listing(const char *directory, int patience_ms)
{
    int watcher = inotify_init1(IN_CLOEXEC);
    if (watcher < 0 || inotify_add_watch(watcher, directory, IN_OPEN) < 0)
        patience_ms = MIN(patience_ms, DATABASE_PATIENCE_MS);
    poll(&(struct pollfd){watcher, POLLIN, 0}, 1, patience_ms);
    if (watcher >= 0)
        close(watcher);
}

void outlive_torch_npu_poll(const char *capture, bool has_text)
{
    if (!lies_in_torch_directory(capture) || !is_run_by_task_manager())
        return;
    char *polled = formatted("%s/%s", capture, has_text ? REPORT_DIRECTORY : ".");
    await_listing(polled, has_text ? TEXT_PATIENCE_MS : DATABASE_PATIENCE_MS);
    free(polled);
    /* The thread has yet to report, and the listing may have been another task's. */
    poll(NULL, 0, OVER_ONE_POLL_MS);
}
