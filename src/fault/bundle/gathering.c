#include "fault/bundle/gathering.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <unistd.h>

static bool is_directory(const char *path, struct stat *status)
{
    return path && stat(path, status) == 0 && S_ISDIR(status->st_mode);
}

const char *directory_in(const char *variable)
{
    const char *value = getenv(variable);
    return is_directory(value, &(struct stat){0}) ? value : NULL;
}

const char *at_home(struct gathering *g, const char *name)
{
    const char *home = getenv("HOME");
    const struct passwd *user = home && *home ? NULL : getpwuid(getuid());
    return arena_text(&g->arena, "%s/%s", user ? user->pw_dir : home ? home : "", name);
}

void add_root(paths *roots, const char *path)
{
    struct stat status, other;
    if (!is_directory(path, &status))
        return;
    vec_each (root, roots)
        if (stat(*root, &other) == 0 && other.st_dev == status.st_dev && other.st_ino == status.st_ino)
            return;
    vec_push(roots, path);
}

static bool source_from(struct gathering *g, const char *path, const struct stat *status,
                        struct source *source)
{
    if (!S_ISREG(status->st_mode) && !S_ISLNK(status->st_mode))
        return false;
    source->status = *status;
    source->path = arena_text(&g->arena, "%s", path);
    source->below = source->name = basename(source->path);
    return true;
}

bool source_at(struct gathering *g, const char *path, struct source *source)
{
    struct stat status;
    return lstat(path, &status) == 0 && source_from(g, path, &status, source);
}

struct walker {
    struct gathering *g;
    size_t root_size;
    bool (*fits)(const char *name, const void *context);
    const void *context;
    sources *found;
};

static bool is_passed_over(const char *name)
{
    struct text text = text_of(name);
    return *name == '.' || text_starts(text, "asys_output_") || text_starts(text, "asys_task_");
}

static bool is_fitting(const struct walker *w, const char *name)
{
    return !w->fits || w->fits(name, w->context);
}

static bool may_be_listed(void *walker, const char *name, bool is_file)
{
    return !is_passed_over(name) && (!is_file || is_fitting(walker, name));
}

static bool list_entry(void *walker, const char *path, const struct stat *status)
{
    const struct walker *w = walker;
    struct source source;
    if (is_fitting(w, basename(path)) && source_from(w->g, path, status, &source)) {
        source.below = source.path + w->root_size + 1;
        vec_push(w->found, source);
    }
    return true;
}

static void note_unread(void *walker, const char *path, int error)
{
    const struct walker *w = walker;
    if (!w->fits) /* A search may pass others' directories, which are no loss. */
        add_note(&w->g->findings, "%s cannot be read: %s.", path, strerror(error));
}

static void note_link(struct gathering *g, const char *path)
{
    add_note(&g->findings, "%s is a link, which was not followed.", path);
}

void list_below(struct gathering *g, const char *root, const char *start, int depth,
                bool (*fits)(const char *name, const void *context), const void *context, sources *found)
{
    const char *directory = root;
    for (struct text rest = text_of(start); rest.size;) {
        struct text step = text_cut(&rest, '/');
        directory = arena_text(&g->arena, "%s/%.*s", directory, (int)step.size, step.data);
        struct stat status = {0};
        if (lstat(directory, &status) == 0 && S_ISLNK(status.st_mode))
            note_link(g, directory);
        if (!S_ISDIR(status.st_mode))
            return;
    }
    struct walker walker = {g, strlen(root), fits, context, found};
    if (is_directory(directory, &(struct stat){0}))
        walk_below(&(struct walk){may_be_listed, list_entry, note_unread, &walker}, directory, depth);
}

void take_file(struct gathering *g, enum part part, const struct source *source, const char *format, ...)
{
    if (S_ISLNK(source->status.st_mode)) {
        note_link(g, source->path);
        return;
    }
    va_list values;
    va_start(values, format);
    char *name = formatted_list(format, values);
    va_end(values);
    if (intern_string(&g->names, name) == g->entries.count)
        vec_push(&g->entries, {*source, arena_text(&g->arena, "%s", name), part, NULL});
    free(name);
}

void take_text(struct gathering *g, enum part part, const char *name, struct text text)
{
    char *path = arena_text(&g->arena, "%s/text-XXXXXX", g->scratch);
    int fd = mkostemp(path, O_CLOEXEC);
    int error = fd < 0 ? -errno : write_whole(fd, text.data, text.size);
    if (fd >= 0 && close(fd) != 0 && !error)
        error = -errno;
    struct source source;
    if (!error && source_at(g, path, &source))
        take_file(g, part, &source, "%s", name);
    else
        g->error = error ? error : -EIO;
}

void leave_out(struct gathering *g, enum part part, const struct source *source)
{
    g->left_out[part].files++;
    g->left_out[part].bytes += source->status.st_size;
}

bool is_tasks(const struct gathering *g, const char *path)
{
    return g->request->task && text_starts(text_of(path), g->request->task->directory);
}

bool is_timely(const struct gathering *g, const struct source *source)
{
    int64_t time = log_clock_in_name(source->below);
    time = time ? time : log_clock_of(source->status.st_mtime);
    /* Without logs, nothing shows that the task used a card, and the file may be any other run's. */
    bool may_be_ours = !g->request->task || g->processes.count;
    return is_tasks(g, source->path) || (may_be_ours && time >= g->from && time <= g->to);
}
