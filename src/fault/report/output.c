#include "fault/report/output.h"

#include "base/file.h"
#include "fault/output_files.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static void lose(struct findings *findings, const char *path, int error)
{
    add_loss(findings, path, UNKNOWN_COUNT, "the report lacks it", "cannot be written: %s", strerror(error));
}

/* A failure shows when the file is made. */
static void make_parent(const char *path)
{
    char *parent = formatted("%.*s", (int)(basename(path) - path), path);
    make_directories(parent, FOLDER_MODE);
    free(parent);
}

FILE *create_text(struct findings *findings, const char *path)
{
    make_parent(path);
    FILE *file = fopen(path, "we");
    if (!file)
        lose(findings, path, errno);
    return file;
}

void close_text(struct findings *findings, FILE *file, const char *path)
{
    bool has_failed = ferror(file);
    if (fclose(file) != 0 || has_failed)
        lose(findings, path, errno);
}

void copy_to(struct findings *findings, const char *from, const char *to)
{
    make_parent(to);
    int error = copy_file(from, to);
    if (error)
        lose(findings, to, -error);
}

void link_to(struct findings *findings, const char *from, const char *to)
{
    make_parent(to);
    char *target = realpath(from, NULL);
    int error = target ? EEXIST : errno;
    for (unsigned number = 0; target && error == EEXIST; number++) {
        char *name = number ? formatted("%s.%u", to, number) : formatted("%s", to);
        char *present = realpath(name, NULL);
        error = (present && strcmp(present, target) == 0) || symlink(target, name) == 0 ? 0 : errno;
        free(present);
        free(name);
    }
    if (error) /* Some file systems have no links, and the log is still where it was. */
        add_note(findings, "no link to %s was made: %s", from, strerror(error));
    free(target);
}

bool file_has(const char *path, const char *text, bool (*accept)(const char *rest))
{
    enum { STEP = 1 << 20, REST = 64 };
    int fd = open_regular(path);
    if (fd < 0)
        return false;
    size_t size = strlen(text), room = STEP + size + REST;
    char *window = resize(NULL, room + 1, 1);
    bool found = false;
    ssize_t got = 0;
    for (uint64_t offset = 0; !found && (got = read_at(fd, window, room, offset)) > 0; offset += STEP) {
        window[got] = '\0';
        for (const char *at = window;
             !found && (at = memmem(at, window + got - at, text, size)) && at < window + STEP; at++)
            found = !accept || accept(at + size);
    }
    free(window);
    close(fd);
    return found;
}

int run_program(const char *const *words, const char *log)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    int status = 0, error = posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return !error && waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
