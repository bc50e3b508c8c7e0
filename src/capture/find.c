/* A capture is known by what it holds, since users rename the directory. */
#include "base/intern.h"
#include "base/number.h"
#include "base/staging.h"
#include "base/walk.h"
#include "capture/internal.h"

#include <dirent.h>
#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

int side_number(const char *name)
{
    uint64_t number = 0;
    if (strcmp(name, "host") == 0)
        return HOST_SIDE;
    bool is_device = text_starts(text_of(name), "device_") &&
                     parse_unsigned(text_of(name + strlen("device_")), &number) && number <= UINT16_MAX;
    return is_device ? (int)number : HOST_SIDE - 1;
}

bool any_entry(const char *path, bool (*test)(const char *path, const char *name))
{
    DIR *directory = opendir(path);
    bool found = false;
    for (const struct dirent *entry; directory && !found && (entry = readdir(directory));)
        found = test(path, entry->d_name);
    if (directory)
        closedir(directory);
    return found;
}

static bool is_slice(const char *path, const char *name)
{
    (void)path;
    return strstr(name, ".slice_");
}

/* Records alone count too: a capture that has lost its metadata must be named, not passed over. */
static bool is_side_content(const char *path, const char *name)
{
    if (strcmp(name, "data") == 0) {
        char *data = formatted("%s/data", path);
        bool found = any_entry(data, is_slice);
        free(data);
        return found;
    }
    return text_starts(text_of(name), "info.json") || text_starts(text_of(name), "start_info") ||
           strcmp(name, "sample.json") == 0;
}

static bool is_side(const char *path, const char *name)
{
    if (side_number(name) < HOST_SIDE)
        return false;
    char *side = formatted("%s/%s", path, name);
    bool found = any_entry(side, is_side_content);
    free(side);
    return found;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

/* A link such as "latest" must neither export its capture a second time nor lend it a name. */
static void drop_aliases(paths *found)
{
    struct intern seen = {0};
    size_t kept = 0;
    vec_each (path, found) {
        struct stat status = {0};
        stat(*path, &status);
        uint64_t identity[] = {status.st_dev, status.st_ino};
        uint32_t first = intern(&seen, identity, sizeof identity);
        if (first == kept) {
            found->items[kept++] = *path;
        } else if (is_link(found->items[first])) {
            free(found->items[first]);
            found->items[first] = *path;
        } else {
            free(*path);
        }
    }
    found->count = kept;
    intern_free(&seen);
}

/* Its metadata and slices lie in the directory itself. */
static bool is_job(const char *path)
{
    char *real = realpath(path, NULL);
    bool has_name = real && text_starts(text_of(strrchr(real, '/') + 1), "JOB");
    free(real);
    return has_name && (any_entry(path, is_side_content) || any_entry(path, is_slice));
}

void search_free(struct search *search)
{
    paths *lists[] = {&search->captures, &search->closed, &search->too_old};
    for (size_t i = 0; i < 3; i++) {
        vec_each (path, lists[i])
            free(*path);
        vec_free(lists[i]);
    }
}

static bool is_capture(const char *path)
{
    return any_entry(path, is_side);
}

/* Links that part and meet again would double the work at each level. */
static bool is_first_visit(struct intern *entered, const FTSENT *entry)
{
    uint64_t identity[] = {entry->fts_statp->st_dev, entry->fts_statp->st_ino};
    uint32_t known = intern_count(entered);
    return intern(entered, identity, sizeof identity) == known;
}

int find_captures(const char *root, struct search *search)
{
    return find_directories(root, is_capture, search);
}

int find_directories(const char *root, bool (*is_wanted)(const char *path), struct search *search)
{
    DIR *directory = opendir(root);
    if (!directory)
        return -errno;
    closedir(directory);
    char *roots[] = {(char *)root, NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!walk)
        return -errno;
    struct intern entered = {0};
    for (FTSENT *entry; (entry = fts_read(walk));) {
        bool is_closed =
            entry->fts_info == FTS_DNR || (entry->fts_info == FTS_NS && entry->fts_errno == EACCES);
        if (is_closed && strcmp(entry->fts_name, "lost+found") != 0)
            vec_push(&search->closed, formatted("%s: %s", entry->fts_path, strerror(entry->fts_errno)));
        if (entry->fts_info != FTS_D)
            continue;
        bool is_hidden = entry->fts_level > 0 && text_starts(text_of(entry->fts_name), STAGING_PREFIX);
        bool is_found = !is_hidden && is_wanted(entry->fts_path);
        if (!is_hidden && !is_found && !is_job(entry->fts_path)) {
            if (entry->fts_level >= ANY_DEPTH)
                vec_push(&search->closed,
                         formatted("%s: folders are searched %d deep", entry->fts_path, ANY_DEPTH));
            if (entry->fts_level >= ANY_DEPTH || !is_first_visit(&entered, entry))
                fts_set(walk, entry, FTS_SKIP);
            continue;
        }
        fts_set(walk, entry, FTS_SKIP);
        paths *list = is_found ? &search->captures : &search->too_old;
        if (!is_hidden)
            vec_push(list, formatted("%s", entry->fts_path));
    }
    fts_close(walk);
    intern_free(&entered);
    drop_aliases(&search->captures);
    return 0;
}

char *capture_around(const char *path)
{
    char *above = realpath(path, NULL);
    for (char *slash; above && (slash = strrchr(above, '/')) > above;) {
        *slash = '\0';
        if (any_entry(above, is_side))
            return above;
    }
    free(above);
    return NULL;
}
