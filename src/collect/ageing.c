#include "collect/ageing.h"

#include "base/text.h"
#include "collect/clock.h"
#include "collect/files.h"
#include "collect/storage.h"

#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#define SLICE ".slice_"

struct slice {
    const char *path;
    uint64_t size, latest_ns;
};

bool ageing_may_take(const char *stream)
{
    /* A change of the cores' clock holds until the next. */
    struct text name = text_of(stream);
    return !text_starts(name, "unaging.") && !text_starts(name, "lpm");
}

/* Paths that match `below` in the run's captures. Call globfree() afterwards. */
static glob_t find(const char *output, const char *run_tag, const char *below)
{
    glob_t found = {0};
    struct draft pattern;
    if (!draft_open(&pattern))
        return found;
    for (const char *at = output; *at; at++)
        fprintf(pattern.out, "%s%c", strchr("*?[]{}\\", *at) ? "\\" : "", *at);
    fprintf(pattern.out, "/PROF_*%s%s", run_tag, below);
    if (fclose(pattern.out) == 0)
        glob(pattern.text, GLOB_NOSORT | GLOB_BRACE, NULL, &found);
    free(pattern.text);
    return found;
}

static glob_t find_slices(const char *output, const char *run_tag)
{
    return find(output, run_tag, "/{host,device_*}/data/*" SLICE "*[0-9]");
}

struct stock ageing_take_stock(const char *output, const char *run_tag)
{
    glob_t found = find(output, run_tag, "");
    struct stock stock = {.captures = found.gl_pathc};
    globfree(&found);
    found = find_slices(output, run_tag);
    struct stat status;
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (lstat(found.gl_pathv[i], &status) == 0)
            stock.bytes += (uint64_t)status.st_size + SLICE_OVERHEAD;
    globfree(&found);
    return stock;
}

static bool describe(struct slice *slice, const char *path)
{
    const char *ending = strrchr(path, '.');
    char done[PATH_MAX];
    struct stat status;
    if (!ageing_may_take(basename(path)) || !text_starts(text_of(ending), SLICE) ||
        ending[strlen(SLICE) + strspn(ending + strlen(SLICE), "0123456789")] ||
        !format_path(done, "%s.done", path) || access(done, F_OK) != 0 || lstat(path, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return false;
    *slice =
        (struct slice){path, (uint64_t)status.st_size,
                       (uint64_t)status.st_mtim.tv_sec * NS_PER_SECOND + (uint64_t)status.st_mtim.tv_nsec};
    return true;
}

static int by_path(const void *left, const void *right)
{
    return strverscmp(((const struct slice *)left)->path, ((const struct slice *)right)->path);
}

static int by_age(const void *left, const void *right)
{
    const struct slice *a = left, *b = right;
    return a->latest_ns == b->latest_ns ? by_path(a, b) : a->latest_ns < b->latest_ns ? -1 : 1;
}

static uint64_t number_in(const char *json, const char *key)
{
    const char *at = strstr(json, key);
    return at ? strtoull(at + strlen(key) + strlen("\":"), NULL, 10) : 0;
}

/* Adds to what the capture's file says. It is not in the ledger, since that is its own process's to write. */
static void record(int capture_length, const struct slice *slices, size_t count, bool disk_is_full)
{
    char path[PATH_MAX], before[256] = "";
    if (!format_path(path, "%.*s/host/cairn_aged.json", capture_length, slices->path))
        return;
    FILE *in = fopen(path, "re");
    if (in) {
        before[fread(before, 1, sizeof before - 1, in)] = '\0';
        fclose(in);
    }
    uint64_t bytes = number_in(before, "bytes"), until_ns = number_in(before, "until_ns");
    for (size_t i = 0; i < count; i++) {
        bytes += slices[i].size;
        until_ns = slices[i].latest_ns > until_ns ? slices[i].latest_ns : until_ns;
    }
    struct draft draft;
    if (!draft_open(&draft))
        return;
    fprintf(draft.out,
            "{\"slices\":%" PRIu64 ",\"bytes\":%" PRIu64 ",\"until_ns\":%" PRIu64 ",\"disk_was_full\":%s}\n",
            number_in(before, "slices") + count, bytes, until_ns, disk_is_full ? "true" : "false");
    draft_publish(&draft, path); /* Without it, the export reports the slices as missing. */
}

static void record_by_capture(const char *output, struct slice *slices, size_t count, bool disk_is_full)
{
    qsort(slices, count, sizeof *slices, by_path);
    for (size_t first = 0, end = 0; first < count; first = end) {
        const char *path = slices[first].path;
        size_t length = (size_t)(strchr(strstr(path + strlen(output) - 1, "/PROF_") + 1, '/') - path);
        while (end < count && strncmp(slices[end].path, path, length + 1) == 0)
            end++;
        record((int)length, slices + first, end - first, disk_is_full);
    }
}

uint64_t ageing_delete_oldest(const char *output, const char *run_tag, uint64_t wanted, bool disk_is_full)
{
    glob_t found = find_slices(output, run_tag);
    struct slice *slices = calloc(found.gl_pathc + 1, sizeof *slices);
    size_t count = 0, deleted = 0;
    uint64_t freed = 0;
    for (size_t i = 0; slices && i < found.gl_pathc; i++)
        count += describe(&slices[count], found.gl_pathv[i]);
    if (count) {
        qsort(slices, count, sizeof *slices, by_age);
        for (size_t i = 0; i < count && freed < wanted; i++) {
            char done[PATH_MAX];
            if (!format_path(done, "%s.done", slices[i].path) || unlink(slices[i].path) != 0)
                continue;
            unlink(done);
            freed += slices[i].size + SLICE_OVERHEAD;
            slices[deleted++] = slices[i];
        }
        record_by_capture(output, slices, deleted, disk_is_full);
    }
    free(slices);
    globfree(&found);
    return freed;
}
