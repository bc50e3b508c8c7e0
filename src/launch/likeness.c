/* Lets an export read a dead process's rings without changing its capture. */
#include "launch/remains.h"

#include "base/text.h"
#include "collect/files.h"
#include "collect/ledger.h"

#include <dirent.h>
#include <errno.h>
#include <jansson.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEPTH_OF_DATA = 2 }; /* <capture>/<side>/data */

/* NOLINTNEXTLINE(misc-no-recursion): it ends at DEPTH_OF_DATA. */
static bool mirror(const char *from, const char *to, int depth)
{
    DIR *directory = mkdir(to, S_IRWXU) == 0 ? opendir(from) : NULL;
    bool whole = directory != NULL;
    for (const struct dirent *entry; whole && (entry = readdir(directory));) {
        if (entry->d_name[0] == '.')
            continue;
        char *source = formatted("%s/%s", from, entry->d_name), *link = formatted("%s/%s", to, entry->d_name);
        struct stat status;
        if (depth < DEPTH_OF_DATA && stat(source, &status) == 0 && S_ISDIR(status.st_mode))
            whole = mirror(source, link, depth + 1);
        else
            whole = symlink(source, link) == 0;
        free(source);
        free(link);
    }
    if (directory)
        closedir(directory);
    return whole;
}

/* The rings bear the name that the capture was made with, which its ledger remembers. */
static char *first_name(const char *capture)
{
    char *path = formatted("%s/" LEDGER_FILE, capture), *name = NULL;
    struct stat status;
    json_t *ledger =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? json_load_file(path, 0, NULL) : NULL;
    const char *text = json_string_value(json_object_get(ledger, "name"));
    if (text && !json_object_get(ledger, "ended_abruptly"))
        name = formatted("%s", text);
    json_decref(ledger);
    free(path);
    return name;
}

static bool make(struct likeness *likeness, const struct ring_remains *remains, const char *capture)
{
    char source[PATH_MAX];
    char *place = formatted("%.*s", (int)(strrchr(remains->path, '/') - remains->path), remains->path);
    errno = realpath(capture, source) ? -staging_open(&likeness->staging, place, ".") : errno;
    free(place);
    if (!likeness->staging.path || errno)
        return false;
    likeness->path = staging_scratch(&likeness->staging);
    return mirror(source, likeness->path, 0) && remains_finish(remains, likeness->path);
}

void likeness_make(struct likeness *likeness, const char *capture)
{
    *likeness = (struct likeness){0};
    char *name = first_name(capture);
    struct stat status;
    struct ring_remains remains;
    enum ring_owner owner = name && stat(capture, &status) == 0
                                ? ring_remains_find(&remains, name, status.st_uid, false)
                                : RING_OWNER_FINISHED;
    free(name);
    if (owner == RING_OWNER_RUNNING)
        fprintf(stderr, "msprof: %s is still being collected\n", capture);
    if (owner != RING_OWNER_DIED)
        return;
    if (remains.pool && make(likeness, &remains, capture)) {
        fprintf(stderr,
                "msprof: the last records of %s are read from %s. A copy on another machine lacks them\n",
                capture, remains.path);
    } else if (!remains.is_blank) {
        fprintf(stderr, "msprof: cannot read the last records of %s from %s: %s\n", capture, remains.path,
                remains.pool ? strerror(errno) : "it is damaged, or of another release");
        likeness_remove(likeness);
    }
    ring_remains_close(&remains, false);
}

void likeness_remove(struct likeness *likeness)
{
    if (likeness->path)
        staging_close(&likeness->staging);
    free(likeness->path);
    likeness->path = NULL;
}
