#include "fault/bundle/task.h"

#include "base/file.h"
#include "base/print.h"
#include "fault/bundle/log_clock.h"
#include "fault/bundle/secrets.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <unistd.h>

/* The vendor's values, where the user has set none. */
static const char *const defaults[][2] = {
    {"ASCEND_GLOBAL_LOG_LEVEL", "1"},
    {"ASCEND_GLOBAL_EVENT_ENABLE", "1"},
    {"ASCEND_HOST_LOG_FILE_NUM", "1000"},
    {"DUMP_GE_GRAPH", "2"},
    {"DUMP_GRAPH_LEVEL", "3"},
    {"PYTHONUNBUFFERED", "1"}, /* Python holds back what it prints to a pipe, and loses it in a crash. */
};

int task_prepare(struct task *task, const char *output, const char *command)
{
    *task = (struct task){.began = log_clock_of(time(NULL))};
    char absolute[PATH_MAX];
    int error = make_directories(output, 0750);
    if (error || !realpath(output, absolute))
        return error ? error : -errno;
    task->directory = mkdtemp(arena_text(&task->arena, "%s/asys_task_XXXXXX", absolute));
    if (!task->directory)
        return -errno;
    task->logs = arena_text(&task->arena, "%s/log", task->directory);
    task->screen = arena_text(&task->arena, "%s/screen.txt", task->directory);
    char *masked = mask_command(command, &task->secrets);
    add_environment_secrets(&task->secrets);
    char *hidden = arena_text(&task->arena, "%s", masked);
    mask_secrets(text_of(masked), strlen(masked), &task->secrets, hidden);
    task->command = hidden;
    free(masked);

    setenv("NPU_COLLECT_PATH", task->directory, true);
    setenv("ASCEND_WORK_PATH", task->directory, true);
    setenv("ASCEND_PROCESS_LOG_PATH", task->logs, true);
    setenv("ASCEND_SLOG_PRINT_TO_STDOUT", "0", true); /* With 1 there are no log files. */
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        setenv(defaults[i][0], defaults[i][1], false);
    int screen = mkdir(task->logs, 0750) ? -1 : open(task->screen, O_WRONLY | O_CREAT | O_CLOEXEC, 0640);
    return screen < 0 ? -errno : screen;
}

static int remove_if_empty(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)place;
    if (type == FTW_DP)
        rmdir(path);
    return 0;
}

void task_close(struct task *task)
{
    enum { OPEN_DIRECTORIES = 16 };
    if (task->directory) {
        nftw(task->directory, remove_if_empty, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
        if (access(task->directory, F_OK) == 0)
            print_line(stderr, "What the task wrote that is in no bundle stays in %s", task->directory);
    }
    intern_free(&task->secrets);
    arena_free(&task->arena);
}
