#include "base/staging.h"

#include "base/file.h"
#include "base/intern.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A signal handler reads the list, so it is whole after each store. The lock is among those that change it.
 */
static struct staging *_Atomic open_staging;
static pthread_mutex_t open_lock = PTHREAD_MUTEX_INITIALIZER;

/* Other threads may still add files, hence the rounds. */
static void remove_open(void)
{
    enum { ROUNDS = 8 };
    for (const struct staging *staging = open_staging; staging; staging = staging->outer)
        for (int round = 0; round < ROUNDS && remove_tree(staging->path) == -ENOTEMPTY; round++)
            continue;
}

/* Ctrl-C must not leave gigabytes hidden. */
static void remove_open_and_end(int number)
{
    remove_open();
    signal(number, SIG_DFL);
    raise(number);
}

static bool remove_open_at_end(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        struct sigaction before, action = {.sa_handler = remove_open_and_end};
        if (sigaction(endings[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN) /* nohup ignores. */
            sigaction(endings[i], &action, NULL);
    }
    return atexit(remove_open) == 0;
}

/* A writer locks its directory before it puts a file there, and holds the lock as long as it lives. */
static void remove_if_abandoned(const char *root, const char *name)
{
    char *path = formatted("%s/%s", root, name);
    char *mark = formatted("%s/locked", path);
    int fd = open(mark, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    /* If the mark is gone by now, its writer has finished, and the name may be another's. */
    struct stat status;
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0 && fstat(fd, &status) == 0 && status.st_nlink)
        remove_tree(path);
    if (fd >= 0)
        close(fd);
    free(mark);
    free(path);
}

static void note_stamps(const char *path, struct intern *stamps)
{
    DIR *directory = opendir(path);
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        const char *stamp = strrchr(entry->d_name, '_');
        if (text_starts(text_of(entry->d_name), STAGING_PREFIX))
            remove_if_abandoned(path, entry->d_name);
        else if (stamp && strspn(stamp + 1, "0123456789") == STAMP_SIZE - 1)
            intern(stamps, stamp + 1, STAMP_SIZE - 1);
    }
    if (directory)
        closedir(directory);
}

static int take_lock(struct staging *staging)
{
    char *scratch = staging_scratch(staging), *mark = formatted("%s/locked", staging->path);
    staging->lock = open(scratch, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    int error = staging->lock < 0 ? -errno : 0;
    /* On a file system without locks there is no mark, and nobody takes the directory for abandoned. */
    if (!error && flock(staging->lock, LOCK_EX | LOCK_NB) == 0 && rename(scratch, mark) != 0)
        error = -errno;
    free(scratch);
    free(mark);
    return error;
}

static void enlist(struct staging *staging)
{
    static bool registered;
    pthread_mutex_lock(&open_lock);
    staging->outer = open_staging;
    open_staging = staging;
    registered = registered || remove_open_at_end();
    pthread_mutex_unlock(&open_lock);
    staging->is_open = true;
}

static void remove_and_delist(struct staging *staging)
{
    /* Under the lock, or another writer would remove it too. NFS keeps an open file, hence the second try. */
    int error = remove_tree(staging->path);
    if (staging->lock >= 0)
        close(staging->lock);
    if (error)
        remove_tree(staging->path);
    pthread_mutex_lock(&open_lock);
    struct staging *_Atomic *link = &open_staging;
    while (*link != staging)
        link = &(*link)->outer;
    *link = staging->outer;
    pthread_mutex_unlock(&open_lock);
    staging->is_open = false;
}

/* The directory's name holds the stamp against other writers. Returns -EEXIST if it is taken. */
static int claim(struct staging *staging, const char *beside, struct intern *stamps)
{
    if (intern_find(stamps, staging->stamp, STAMP_SIZE - 1) != NONE)
        return -EEXIST;
    free(staging->path);
    staging->path = formatted("%s/" STAGING_PREFIX "%s", staging->root, staging->stamp);
    if (mkdir(staging->path, 0700) != 0)
        return -errno;
    enlist(staging);
    /* Only now is the listing final for this stamp: another writer may just have published under it. */
    note_stamps(staging->root, stamps);
    note_stamps(beside, stamps);
    if (intern_find(stamps, staging->stamp, STAMP_SIZE - 1) == NONE)
        return 0;
    remove_and_delist(staging);
    return -EEXIST;
}

int staging_open(struct staging *staging, const char *root, const char *beside)
{
    *staging = (struct staging){.root = formatted("%s", root), .lock = -1};
    int error = make_directories(root, 0750);
    if (error)
        return error;
    struct intern stamps = {0};
    char *beside_path = formatted("%s/%s", root, beside);
    time_t second = time(NULL);
    do {
        struct tm local;
        strftime(staging->stamp, STAMP_SIZE, "%Y%m%d%H%M%S", localtime_r(&second, &local));
        second++;
    } while ((error = claim(staging, beside_path, &stamps)) == -EEXIST);
    staging->has_older = intern_count(&stamps) > 0;
    intern_free(&stamps);
    free(beside_path);
    return error ? error : take_lock(staging);
}

char *staging_scratch(struct staging *staging)
{
    return formatted("%s/%u", staging->path, atomic_fetch_add(&staging->scratches, 1));
}

void staging_keep(struct staging *staging, const char *scratch, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *name = formatted_list(format, arguments);
    va_end(arguments);
    vec_push(&staging->files, {formatted("%s", scratch), formatted("%s/%s", staging->root, name)});
    free(name);
}

void staging_drop(struct staging *staging)
{
    vec_each (file, &staging->files) {
        unlink(file->from);
        free(file->from);
        free(file->to);
    }
    staging->files.count = 0;
}

static int give_name(const struct staging *staging, const struct staged *file)
{
    if (staging->keeps_existing && link(file->from, file->to) == 0)
        return 0;
    /* Some file systems have no links. */
    if (staging->keeps_existing && access(file->to, F_OK) == 0)
        return -EEXIST;
    return rename(file->from, file->to) ? -errno : 0;
}

static int publish(const struct staging *staging, const struct staged *file)
{
    int error = give_name(staging, file);
    if (error != -ENOENT)
        return error;
    char *copy = formatted("%s", file->to);
    error = make_directories(dirname(copy), 0750);
    free(copy);
    return error ? error : give_name(staging, file);
}

int staging_publish(struct staging *staging)
{
    for (size_t i = 0; i < staging->files.count; i++) {
        int error = publish(staging, &staging->files.items[i]);
        if (!error)
            continue;
        while (i--)
            unlink(staging->files.items[i].to);
        return error;
    }
    return 0;
}

void staging_close(struct staging *staging)
{
    if (staging->is_open)
        remove_and_delist(staging);
    vec_each (file, &staging->files) {
        free(file->from);
        free(file->to);
    }
    vec_free(&staging->files);
    free(staging->root);
    free(staging->path);
}

static int write_one(const char *path, bool keeps_existing, int (*fill)(void *context, const char *scratch),
                     void *context)
{
    char *directory = formatted("%s", path), *file = formatted("%s", path);
    struct staging staging;
    int error = staging_open(&staging, dirname(directory), ".");
    staging.keeps_existing = keeps_existing;
    if (!error) {
        char *scratch = staging_scratch(&staging);
        error = fill(context, scratch);
        staging_keep(&staging, scratch, "%s", basename(file));
        error = error ? error : staging_publish(&staging);
        free(scratch);
    }
    staging_close(&staging);
    free(directory);
    free(file);
    return error;
}

int write_staged(const char *path, int (*fill)(void *context, const char *scratch), void *context)
{
    return write_one(path, false, fill, context);
}

int write_staged_new(const char *path, int (*fill)(void *context, const char *scratch), void *context)
{
    return write_one(path, true, fill, context);
}
