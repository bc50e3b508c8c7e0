/* Lists the slices in a side's data directory. */
#include "base/file.h"
#include "base/intern.h"
#include "base/number.h"
#include "base/sort.h"
#include "capture/internal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#define SLICE ".slice_"

DEFINE_SORT(sort_slices, struct slice, a->number < b->number)

static bool stream_before(const struct stream *a, const struct stream *b)
{
    int order = strcmp(a->kind, b->kind);
    return order ? order < 0 : a->aging != b->aging ? b->aging : strcmp(a->name, b->name) < 0;
}

DEFINE_SORT(sort_streams, struct stream, stream_before(a, b))

static struct stream new_stream(struct arena *arena, const struct side *side, struct text name)
{
    struct stream stream = {.name = arena_text(arena, "%.*s", (int)name.size, name.data)};
    stream.aging = !text_starts(name, "unaging.");
    if (!stream.aging || text_starts(name, "aging."))
        text_cut(&name, '.');
    const char *dot = memrchr(name.data, '.', name.size);
    uint64_t device = 0;
    if (side->device != HOST_SIDE && dot &&
        parse_unsigned((struct text){dot + 1, name.data + name.size - dot - 1}, &device))
        name.size = dot - name.data;
    stream.kind = arena_text(arena, "%.*s", (int)name.size, name.data);
    return stream;
}

/* A .done file starts with "filesize:<bytes>". */
uint64_t declared_size(const char *directory, const char *name)
{
    char *path = formatted("%s/%s", directory, name);
    bytes content = {0};
    const char *field = read_file(path, 4096, &content) == 0 ? strstr(content.items, "filesize:") : NULL;
    uint64_t size = field ? strtoull(field + strlen("filesize:"), NULL, 10) : 0;
    vec_free(&content);
    free(path);
    return size;
}

/* A slice and its .done file were listed apart. */
static void merge_slices(struct stream *stream)
{
    sort_slices(stream->slices.items, stream->slices.count, NULL);
    size_t kept = 0;
    vec_each (slice, &stream->slices) {
        if (!kept || stream->slices.items[kept - 1].number != slice->number)
            stream->slices.items[kept++] = *slice;
        struct slice *last = &stream->slices.items[kept - 1];
        last->declared = MAX(last->declared, slice->declared);
        last->size = MAX(last->size, slice->size);
        last->present |= slice->present;
        last->closed |= slice->closed;
    }
    stream->slices.count = kept;
    vec_each (slice, &stream->slices) {
        slice->offset = stream->size;
        stream->size += slice->size;
    }
}

void list_streams(struct capture *capture, struct side *side, struct findings *findings)
{
    const char *path = arena_text(&capture->arena, "%s/data", side->path);
    DIR *directory = opendir(path);
    if (!directory) {
        if (errno != ENOENT)
            add_loss(findings, arena_text(&capture->arena, "%s/data", side->name), UNKNOWN_COUNT,
                     "none of its records are exported", "cannot be listed: %m");
        return;
    }
    struct intern names = {0};
    for (const struct dirent *entry; (entry = readdir(directory));) {
        const char *mark = strstr(entry->d_name, SLICE);
        if (!mark)
            continue;
        struct text suffix = text_of(mark + strlen(SLICE));
        bool is_done = text_ends(suffix, ".done");
        struct slice slice = {.present = !is_done, .closed = is_done};
        if (!parse_unsigned(text_cut(&suffix, '.'), &slice.number) || !text_is(suffix, is_done ? "done" : ""))
            continue;
        struct stat status;
        if (is_done)
            slice.declared = declared_size(path, entry->d_name);
        else if (fstatat(dirfd(directory), entry->d_name, &status, 0) == 0 && S_ISREG(status.st_mode))
            slice.size = status.st_size;
        else
            slice.present = false;
        struct text name = {entry->d_name, mark - entry->d_name};
        uint32_t index = intern(&names, name.data, name.size);
        if (index == side->streams.count)
            vec_push(&side->streams, new_stream(&capture->arena, side, name));
        vec_push(&side->streams.items[index].slices, slice);
    }
    closedir(directory);
    intern_free(&names);
    vec_each (stream, &side->streams)
        merge_slices(stream);
    sort_streams(side->streams.items, side->streams.count, NULL);
}

struct stream *side_stream(const struct side *side, const char *kind)
{
    vec_each (stream, &side->streams)
        if (strcmp(stream->kind, kind) == 0)
            return stream;
    return NULL;
}

uint64_t side_bytes(const struct side *side, const char *kind)
{
    uint64_t size = 0;
    vec_each (stream, &side->streams)
        if (!kind || strcmp(stream->kind, kind) == 0)
            size += stream->size;
    return size;
}

char *slice_name(const struct side *side, const struct stream *stream, uint64_t number)
{
    return formatted("%s/data/%s" SLICE "%llu", side->name, stream->name, (unsigned long long)number);
}

char *slice_path(const struct side *side, const struct stream *stream, uint64_t number)
{
    return formatted("%s/data/%s" SLICE "%llu", side->path, stream->name, (unsigned long long)number);
}
