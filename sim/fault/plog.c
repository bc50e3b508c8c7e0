#include "fault/plog.h"

#include "base/file.h"
#include "runtime/rt.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LINE_LIMIT = 1022, DIRECTORY_MODE = 0750, FILE_MODE = 0640 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bytes reported;

const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *folder_variable(const char *name)
{
    const char *path = variable(name);
    if (!path)
        return NULL;
    /* Only a directory has a ".". */
    char *inside = formatted("%s/.", path);
    int error = -make_directories(path, DIRECTORY_MODE);
    if (!error && access(inside, R_OK | W_OK) != 0)
        error = errno;
    free(inside);
    if (error)
        (void)fprintf(stderr, "cairn simulator: ignoring %s=%s: %s\n", name, path, strerror(error));
    return error ? NULL : path;
}

static bool variable_is(const char *name, const char *value)
{
    const char *actual = getenv(name);
    return actual && strcmp(actual, value) == 0;
}

struct timespec wall_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return time;
}

static const char *to_second(struct arena *arena, struct timespec time, const char *date, char gap,
                             const char *clock)
{
    struct tm local;
    localtime_r(&time.tv_sec, &local);
    return arena_text(arena, "%04d%s%02d%s%02d%.1s%02d%s%02d%s%02d", local.tm_year + 1900, date,
                      local.tm_mon + 1, date, local.tm_mday, (char[]){gap, 0}, local.tm_hour, clock,
                      local.tm_min, clock, local.tm_sec);
}

const char *file_stamp(struct arena *arena, struct timespec time)
{
    return arena_text(arena, "%s%03ld", to_second(arena, time, "", 0, ""), time.tv_nsec / 1000000);
}

static const char *line_stamp(struct arena *arena, struct timespec time, char gap)
{
    return arena_text(arena, "%s.%03ld.%03ld", to_second(arena, time, "-", gap, ":"), time.tv_nsec / 1000000,
                      time.tv_nsec / 1000 % 1000);
}

FILE *create_file(const char *directory, const char *name)
{
    char *path = formatted("%s/%s", directory, name);
    int error = -make_directories(directory, DIRECTORY_MODE);
    int fd = error ? -1 : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, FILE_MODE);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
    if (!file)
        (void)fprintf(stderr, "cairn simulator: cannot write %s: %s\n", path,
                      strerror(error ? error : errno));
    free(path);
    return file;
}

bool finish_file(FILE *file, const char *name)
{
    bool failed = ferror(file);
    failed |= fclose(file) != 0;
    if (failed)
        (void)fprintf(stderr, "cairn simulator: cannot write all of %s: %s\n", name, strerror(errno));
    return !failed;
}

static const char *work_folder(struct arena *arena, const char *name)
{
    const char *work = variable("ASCEND_WORK_PATH"), *home = variable("HOME");
    return work ? arena_text(arena, "%s/%s", work, name)
                : arena_text(arena, "%s/ascend/%s", home ? home : ".", name);
}

static FILE *log_file(struct arena *arena, bool is_run)
{
    static FILE *files[2];
    static bool tried[2];
    if (variable_is("ASCEND_SLOG_PRINT_TO_STDOUT", "1"))
        return stdout;
    if (!tried[is_run]) {
        tried[is_run] = true;
        const char *root = variable("ASCEND_PROCESS_LOG_PATH");
        files[is_run] =
            create_file(arena_text(arena, "%s/%s/plog", root ? root : work_folder(arena, "log"),
                                   is_run ? "run" : "debug"),
                        arena_text(arena, "plog-%d_%s.log", getpid(), file_stamp(arena, wall_time())));
    }
    return files[is_run];
}

/* Only the first message has a time. */
static void keep_for_console(struct arena *arena, const char *time, const char *function, const char *text)
{
    bool is_first = reported.count == 0;
    const char *lead =
        is_first ? arena_text(arena, "EZ9999: Inner Error!\nEZ9999[PID: %d] %s (EZ9999):  ", getpid(), time)
                 : "       ";
    const char *message =
        arena_text(arena, "%s%s[FUNC:%s][FILE:simulator.cc][LINE:1]\n%s", lead, text, function,
                   is_first ? "        TraceBack (most recent call last):\n" : "");
    vec_append(&reported, message, strlen(message));
}

void plog(enum log_kind kind, const char *function, const char *format, ...)
{
    struct arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    char *text = formatted_list(format, arguments);
    va_end(arguments);
    long thread = syscall(SYS_gettid);
    bool is_dumper = kind >= LOG_DUMPER, is_run = kind == LOG_OPERATOR;
    const char *time = line_stamp(&arena, wall_time(), '-');
    const char *line =
        arena_text(&arena, "[%s] %s(%d,%s):%s [simulator.cc:1]%s%s", is_run ? "INFO" : "ERROR",
                   is_dumper ? "IDEDD" : "RUNTIME", getpid(), program_invocation_short_name, time,
                   is_dumper ? arena_text(&arena, "[tid:%ld] ", thread)
                             : arena_text(&arena, "%ld %s:", thread, function),
                   text);

    pthread_mutex_lock(&lock);
    /* Level 4 silences the debug log only. */
    FILE *file = is_run || !variable_is("ASCEND_GLOBAL_LOG_LEVEL", "4") ? log_file(&arena, is_run) : NULL;
    if (file) {
        (void)fprintf(file, "%.*s\n", LINE_LIMIT, line);
        (void)fflush(file);
    }
    if (kind == LOG_REPORTED)
        keep_for_console(&arena, time, function, text);
    pthread_mutex_unlock(&lock);
    free(text);
    arena_free(&arena);
}

const char *cairn_sim_recent_errors(void)
{
    static char *given;
    pthread_mutex_lock(&lock);
    free(given);
    char *text = given = reported.count ? formatted("%.*s", (int)reported.count, reported.items) : NULL;
    vec_free(&reported);
    pthread_mutex_unlock(&lock);
    return text;
}

void save_trace(unsigned device, const char *event)
{
    struct arena arena = {0};
    struct timespec now = wall_time();
    const char *stamp = arena_text(&arena, "%s%03ld", file_stamp(&arena, now), now.tv_nsec / 1000 % 1000);
    const char *name = arena_text(&arena, "schedule_tracer_RUNTIME_ATRACE_DEV%u_TS0.txt", device);
    FILE *file =
        create_file(arena_text(&arena, "%s/trace_%d_%d_%s/schedule_event_%d_%s",
                               work_folder(&arena, "atrace"), getpgrp(), getpid(), stamp, getpid(), stamp),
                    name);
    if (file) {
        (void)fprintf(file, "%s %s\n", line_stamp(&arena, now, ' '), event);
        finish_file(file, name);
    }
    arena_free(&arena);
}
