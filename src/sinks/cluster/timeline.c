#include "base/file.h"
#include "sinks/cluster/outputs.h"
#include "sinks/perfetto.h"
#include "sinks/text_files.h"

#include <errno.h>
#include <libgen.h>
#include <unistd.h>

static int write_perfetto(void *catalog, const char *path)
{
    struct bulk_file out = bulk_create(path);
    perfetto_write(&out, &(struct perfetto_source){catalog, NULL}, 1);
    return bulk_close(&out);
}

static void write_chunk(void *text, size_t index, unsigned worker)
{
    text_files_write(text, index, worker);
}

static int write_json(void *context, const char *path)
{
    const struct catalog *catalog = context;
    char *folder = formatted("%s", path);
    struct staging staging;
    int error = staging_open(&staging, dirname(folder), ".");
    if (!error) {
        struct planned_file file = {.kind = TEXT_TIMELINE, .parts = catalog->timeline};
        struct text_files text;
        text_files_open(&text, catalog, &(planned_files){&file, 1, 1}, &staging);
        parallel_for(text.chunks.count, write_chunk, &text);
        error = text_files_finish(&text);
        if (!error && rename(text.files.items->slices.items->path, path) != 0)
            error = -errno;
        text_files_free(&text);
    }
    staging_close(&staging);
    free(folder);
    return error;
}

int write_timeline_file(const struct catalog *catalog, const char *path, bool as_json)
{
    return write_staged(path, as_json ? write_json : write_perfetto, (void *)catalog);
}

bool timeline_may_replace(const char *path, bool as_json)
{
    if (!as_json)
        return perfetto_may_replace(path);
    int fd = open_regular(path);
    if (fd < 0)
        return fd == -ENOENT || fd == -ENOTDIR;
    char start[128] = {0};
    ssize_t size = read_at(fd, start, sizeof start - 1, 0);
    close(fd);
    return size == 0 || (start[0] == '[' && strstr(start, "{\"name\":\"Rank "));
}
