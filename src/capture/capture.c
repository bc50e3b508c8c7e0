#include "base/file.h"
#include "base/sort.h"
#include "base/text.h"
#include "capture/internal.h"

#include <dirent.h>
#include <unistd.h>

DEFINE_SORT(sort_sides, struct side, a->device < b->device)

static struct side new_side(struct capture *capture, const char *name)
{
    return (struct side){
        .path = arena_text(&capture->arena, "%s/%s", capture->path, name),
        .name = arena_text(&capture->arena, "%s", name),
        .device = side_number(name),
    };
}

void capture_open(struct capture *capture, const char *path, struct findings *findings)
{
    *capture = (struct capture){0};
    capture->path = arena_text(&capture->arena, "%s", path);
    capture->title = capture->path;
    capture->host = new_side(capture, "host");
    DIR *directory = opendir(path);
    for (const struct dirent *entry; directory && (entry = readdir(directory));)
        if (side_number(entry->d_name) > HOST_SIDE)
            vec_push(&capture->devices, new_side(capture, entry->d_name));
    if (directory)
        closedir(directory);
    sort_sides(capture->devices.items, capture->devices.count, NULL);

    list_streams(capture, &capture->host, findings);
    vec_each (side, &capture->devices)
        list_streams(capture, side, findings);
    read_metadata(capture, findings);
}

/* The marks say that sqlite/ is up to date, so they go with it. */
static void clear_side(const struct side *side)
{
    char *path = formatted("%s/sqlite", side->path);
    remove_tree(path);
    free(path);
    path = formatted("%s/data", side->path);
    DIR *directory = opendir(path);
    for (const struct dirent *entry; directory && (entry = readdir(directory));)
        if (text_ends(text_of(entry->d_name), ".complete"))
            unlinkat(dirfd(directory), entry->d_name, 0);
    if (directory)
        closedir(directory);
    free(path);
}

void capture_clear(const struct capture *capture)
{
    clear_side(&capture->host);
    vec_each (side, &capture->devices)
        clear_side(side);
}

static void close_side(struct side *side)
{
    json_decref(side->info);
    json_decref(side->sample);
    vec_each (stream, &side->streams)
        vec_free(&stream->slices);
    vec_free(&side->streams);
}

void capture_close(struct capture *capture)
{
    close_side(&capture->host);
    vec_each (side, &capture->devices)
        close_side(side);
    vec_free(&capture->devices);
    arena_free(&capture->arena);
}
