#include "cli/msprof/torch_npu.h"

#include "base/file.h"
#include "base/text.h"
#include "capture/torch.h"
#include "sinks/layout.h"

#include <dirent.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <unistd.h>

enum {
    MOST_WRAPPERS = 2,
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

static bytes command_line_of(pid_t process)
{
    char *path = formatted("/proc/%d/cmdline", process);
    bytes line = {0};
    int file = open_regular(path);
    if (file >= 0) {
        vec_reserve(&line, PATH_MAX);
        ssize_t size = read_at(file, line.items, PATH_MAX, 0);
        line.count = MAX(size, 0);
        close(file);
    }
    free(path);
    return line;
}

static bool is_fork_of(pid_t child, pid_t parent)
{
    bytes a = command_line_of(child), b = command_line_of(parent);
    bool is_same = a.count && a.count == b.count && memcmp(a.items, b.items, a.count) == 0;
    vec_free(&a);
    vec_free(&b);
    return is_same;
}

static bool may_hold_epoll(pid_t process)
{
    char *path = formatted("/proc/%d/fd", process);
    DIR *descriptors = opendir(path);
    free(path);
    if (!descriptors)
        return true; /* A needless wait costs less than lost results. */
    bool holds = false;
    for (struct dirent *entry; !holds && (entry = readdir(descriptors));) {
        char target[64] = "";
        holds = readlinkat(dirfd(descriptors), entry->d_name, target, sizeof target - 1) > 0 &&
                strstr(target, "[eventpoll]");
    }
    closedir(descriptors);
    return holds;
}

/* torch_npu sets no variable, and servers rename their processes. But what runs msprof is then a fork of the
 * task manager, and has inherited its epoll descriptor. */
static bool is_run_by_task_manager(void)
{
    pid_t caller = getppid();
    for (int wrappers = 0; wrappers <= MOST_WRAPPERS && caller; wrappers++) {
        pid_t parent = parent_of(caller);
        if (is_fork_of(caller, parent) && may_hold_epoll(caller))
            return true;
        caller = parent;
    }
    return false;
}

static bool is_under_torch_npu(const char *capture)
{
    return lies_in_torch_directory(capture) && is_run_by_task_manager();
}

void name_columns_for_torch_npu(struct catalog *catalog, const char *capture)
{
    if (!is_under_torch_npu(capture))
        return;
    char *above = formatted("%s/..", capture);
    struct torch_directory directory;
    struct findings left_to_torch_npu = {0};
    torch_directory_open(&directory, above, &left_to_torch_npu);
    if (torch_predates_26(&directory)) {
        struct table *summary = find_table(&catalog->reports, "op_summary");
        char *columns = arena_text(&catalog->arena, "%s", summary->columns);
        static const char old_name[] = "Block Dim";
        for (char *found = columns; (found = strstr(found, "Block Num"));)
            memcpy(found, old_name, sizeof old_name - 1);
        summary->columns = columns;
    }
    torch_directory_close(&directory);
    findings_free(&left_to_torch_npu);
    free(above);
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
    if (!is_under_torch_npu(capture))
        return;
    puts("Waiting until torch_npu has seen the files.");
    char *polled = formatted("%s/%s", capture, has_text ? REPORT_DIRECTORY : ".");
    await_listing(polled, has_text ? TEXT_PATIENCE_MS : DATABASE_PATIENCE_MS);
    free(polled);
    /* The thread has yet to report, and the listing may have been another task's. */
    poll(NULL, 0, OVER_ONE_POLL_MS);
}
