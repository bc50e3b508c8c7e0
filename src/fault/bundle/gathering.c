#include "fault/bundle/gathering.h"

#include "base/file.h"

#include <dirent.h>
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

bool source_at(struct gathering *g, const char *path, struct source *source)
{
    if (lstat(path, &source->status) != 0 ||
        !(S_ISREG(source->status.st_mode) || S_ISLNK(source->status.st_mode)))
        return false;
    source->path = arena_text(&g->arena, "%s", path);
    const char *slash = strrchr(source->path, '/');
    source->below = source->name = slash ? slash + 1 : source->path;
    return true;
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

static void walk_directory(const struct walker *w, const char *directory, int depth)
{
    struct dirent **names = NULL;
    int count = scandir(directory, &names, NULL, alphasort);
    if (count < 0 && !w->fits) /* A search may pass others' directories, which are no loss. */
        add_note(&w->g->findings, "%s cannot be read: %s.", directory, strerror(errno));
    for (int i = 0; i < count; i++) {
        const char *name = names[i]->d_name;
        bool fits = !w->fits || w->fits(name, w->context);
        if (!is_passed_over(name) && (fits || names[i]->d_type != DT_REG)) {
            char *path = formatted("%s/%s", directory, name);
            struct source source = {0};
            if (!source_at(w->g, path, &source)) {
                if (S_ISDIR(source.status.st_mode) && depth > 1)
                    walk_directory(w, path, depth - 1);
            } else if (fits) {
                source.below = source.path + w->root_size + 1;
                vec_push(w->found, source);
            }
            free(path);
        }
        free(names[i]);
    }
    free(names);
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
    if (is_directory(directory, &(struct stat){0}))
        walk_directory(&(struct walker){g, strlen(root), fits, context, found}, directory, depth);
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
    if (fd >= 0)
        close(fd);
    struct source source;
    if (!error && source_at(g, path, &source))
        take_file(g, part, &source, "%s", name);
    else
        add_note(&g->findings, "%s cannot be written: %s.", name, strerror(-error));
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
    return is_tasks(g, source->path) || (time >= g->from && time <= g->to);
}
