#include "capture/torch.h"

#include "base/file.h"
#include "base/number.h"
#include "base/utf8.h"
#include "base/walk.h"
#include "capture/internal.h"
#include "capture/json_input.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>

enum { METADATA_LIMIT = 64 << 20 };

/* Clock readings stay below this, so that sums of them fit. */
#define CLOCK_LIMIT ((int64_t)1 << 61)

static bool is_info(const char *name)
{
    return strcmp(name, "profiler_info.json") == 0 || fnmatch("profiler_info_[0-9]*.json", name, 0) == 0;
}

static bool is_record_file(const char *path, const char *name)
{
    (void)path;
    return text_starts(text_of(name), "torch.");
}

static bool is_content(const char *path, const char *name)
{
    if (strcmp(name, "FRAMEWORK") != 0)
        return is_info(name);
    char *framework = formatted("%s/%s", path, name);
    bool found = any_entry(framework, is_record_file);
    free(framework);
    return found;
}

static bool is_nested(const char *path, const char *name)
{
    (void)path;
    return text_ends(text_of(name), "_ascend_pt");
}

bool is_torch_directory(const char *path)
{
    char *real = realpath(path, NULL);
    struct text title = text_of(real ? real : "");
    struct stat status;
    /* MindSpore has a profiler_info.json too, and users name a folder of ranks after what it holds. */
    bool found = !text_ends(title, "_ascend_ms") && !any_entry(path, is_nested) &&
                 (any_entry(path, is_content) ||
                  (text_ends(title, "_ascend_pt") && stat(path, &status) == 0 && S_ISDIR(status.st_mode)));
    free(real);
    return found;
}

int find_torch_directories(const char *root, struct search *search)
{
    return find_directories(root, is_torch_directory, search);
}

char *torch_directory_around(const char *path)
{
    /* Thousands of ranks may share a folder, which is listed for the first of them only. */
    static _Thread_local char plain_folder[PATH_MAX];
    char *above = realpath(path, NULL), *slash = above ? strrchr(above, '/') : NULL;
    if (slash && slash > above) {
        *slash = '\0';
        if (strcmp(above, plain_folder) != 0 && is_torch_directory(above))
            return above;
        snprintf(plain_folder, sizeof plain_folder, "%s", above);
    }
    free(above);
    return NULL;
}

/* Null if the file is of no use. Only one that exists is reported. */
static json_t *load(struct torch_directory *directory, const char *file, const char *effect,
                    struct findings *findings)
{
    bytes content = {0}, valid = {0};
    int error =
        read_file(arena_text(&directory->arena, "%s/%s", directory->path, file), METADATA_LIMIT, &content);
    vec_reserve(&valid, 0);
    append_utf8(&valid, text_without_bom((struct text){content.items, content.count}));
    struct text text = {valid.items, valid.count};
    json_error_t syntax = {0};
    json_t *object = error ? NULL : json_load_bounded(text, 0, &syntax);
    if (!error && !object) /* Users' own keys may hold integers beyond 64 bits. */
        object = json_load_bounded(text, JSON_DECODE_INT_AS_REAL, &syntax);
    vec_free(&content);
    vec_free(&valid);
    if (json_is_object(object))
        return object;
    if (!error)
        add_loss(findings, file, UNKNOWN_COUNT, effect, "is not a JSON object: %s", syntax.text);
    else if (error != -ENOENT)
        add_loss(findings, file, UNKNOWN_COUNT, effect, "cannot be read: %s", strerror(-error));
    json_decref(object);
    return NULL;
}

static bool is_info_entry(void *context, const char *name, bool is_file)
{
    (void)context, (void)is_file;
    return is_info(name);
}

static bool take_info(void *context, const char *path, const struct stat *status)
{
    (void)status;
    char **file = context;
    if (!*file)
        *file = formatted("%s", strrchr(path, '/') + 1);
    return false;
}

static void pass_over(void *context, const char *path, int error)
{
    (void)context, (void)path, (void)error;
}

static void read_info(struct torch_directory *directory, struct findings *findings)
{
    char *file = NULL;
    walk_below(&(struct walk){is_info_entry, take_info, pass_over, &file}, directory->path, 1);
    if (!file) {
        add_note(findings, "There is no profiler_info.json. torch_npu writes it when profiling stops, so the "
                           "process may have been killed, and its last records may be missing.");
        return;
    }
    directory->info = load(directory, file, "the level and the options of the run are guessed", findings);
    const json_t *config = json_object_get(directory->info, "config");
    directory->common = json_object_get(config, "common_config");
    directory->experimental = json_object_get(config, "experimental_config");
    directory->version = meta_text(directory->info, "torch_npu_version");

    const char *number = file + strlen("profiler_info");
    int64_t rank =
        meta_integer(directory->info, "rank_id", *number == '_' ? strtoll(number + 1, NULL, 10) : -1);
    directory->rank = rank >= 0 && rank <= INT32_MAX ? (int)rank : -1;
    free(file);

    static const char *const levels[] = {"Level_none", "Level0", "Level1", "Level2"};
    for (int i = 0; i < (int)COUNT_OF(levels); i++)
        if (strcmp(meta_text(directory->experimental, "_profiler_level"), levels[i]) == 0)
            directory->level = TORCH_LEVEL_NONE + i;
}

static void choose_capture(struct torch_directory *directory, struct findings *findings)
{
    struct search search = {0};
    int error = find_captures(directory->path, &search);
    if (error)
        add_loss(findings, directory->path, UNKNOWN_COUNT, "nothing in it is read", "cannot be listed: %s",
                 strerror(-error));
    vec_each (place, &search.closed)
        add_loss(findings, *place, UNKNOWN_COUNT, "nothing in it is read", "cannot be searched");
    vec_each (path, &search.captures)
        if (directory->capture)
            add_note(
                findings,
                "%s is left out, since a PyTorch directory has one capture. msprof --export=on reads it.",
                *path);
        else
            directory->capture = arena_text(&directory->arena, "%s", *path);
    search_free(&search);
}

static bool was_asked_for(const struct torch_directory *directory, const char *activity)
{
    size_t i = 0;
    const json_t *entry = NULL;
    json_array_foreach (json_object_get(directory->common, "activities"), i, entry)
        if (json_is_string(entry) && text_ends(text_of(json_string_value(entry)), activity))
            return true;
    return false;
}

void torch_directory_open(struct torch_directory *directory, const char *path, struct findings *findings)
{
    *directory = (struct torch_directory){.version = "", .rank = -1};
    directory->path = arena_text(&directory->arena, "%s", path);
    read_info(directory, findings);
    directory->metadata = load(directory, "profiler_metadata.json",
                               "the parallel groups and the environment are unknown", findings);
    choose_capture(directory, findings);
    const char *framework = arena_text(&directory->arena, "%s/FRAMEWORK", path);
    struct stat status;
    if (stat(framework, &status) == 0 && S_ISDIR(status.st_mode))
        directory->framework = framework;
    if (!directory->framework && was_asked_for(directory, "CPU"))
        add_loss(findings, "FRAMEWORK", UNKNOWN_COUNT, "there are no PyTorch operators or steps",
                 "is missing, although the CPU was profiled");
    if (!directory->capture && was_asked_for(directory, "NPU"))
        add_loss(findings, "PROF_*", UNKNOWN_COUNT, "there are no kernels",
                 "is missing, although the NPU was profiled");
}

void torch_directory_close(struct torch_directory *directory)
{
    json_decref(directory->info);
    json_decref(directory->metadata);
    arena_free(&directory->arena);
}

bool torch_switch(const struct torch_directory *directory, const char *key)
{
    return json_is_true(json_object_get(directory->common, key)) ||
           json_is_true(json_object_get(directory->experimental, key));
}

/* With every digit. 0 if it is absent or impossible. */
static int64_t reading(const json_t *object, const char *key)
{
    const json_t *member = json_object_get(object, key);
    int64_t value = json_is_integer(member) ? json_integer_value(member) : meta_integer(object, key, 0);
    return value > 0 && value < CLOCK_LIMIT ? value : 0;
}

bool torch_clock(const struct torch_directory *directory, const struct capture *capture, struct clock *clock)
{
    const json_t *start = json_object_get(directory->info, "start_info");
    const json_t *end = json_object_get(directory->info, "end_info");
    const struct side *host = capture->host.info && !capture->host.fault ? &capture->host : NULL;
    bool counts = json_is_true(json_object_get(start, "syscnt_enable"));
    /* torch_npu reads the counter where CANN does, so without its word the capture's holds. */
    if (host && (!start || (counts && clock_span(&host->host_clock, 1000) != 1000))) {
        *clock = host->host_clock;
        return true;
    }
    int64_t ended = reading(end, "collectionTimeEnd");
    int64_t offset = host ? host->epoch_offset : ended - reading(end, "MonotonicTimeEnd");
    if (counts && clock_set_rate(clock, meta_real(start, "freq", 100))) {
        clock->anchor_count = reading(start, "start_cnt");
        clock->anchor_ns = reading(start, "start_monotonic") + offset;
        return host || ended;
    }
    clock_set_rate(clock, 1000);
    clock->anchor_ns = host ? host->begin : ended;
    clock->anchor_count = clock->anchor_ns - offset;
    if (!host && !ended)
        clock->reach = CLOCK_LIMIT;
    return !counts && (host || ended);
}

/* The package has PyTorch's version, and counts its own releases in the suffix. Releases before 7.0.0 record
 * none. */
bool torch_predates_26(const struct torch_directory *directory)
{
    const char *version = directory->version;
    if (!directory->info)
        return false;
    /* With the first suffix of release 26.0.0. Older lines did not reach it, and newer ones began with it. */
    static const struct {
        const char *line;
        long post;
    } changes[] = {{"2.7.", 4}, {"2.8.", 4}, {"2.9.", 2}};
    const char *post = strstr(version, ".post");
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        if (text_starts(text_of(version), changes[i].line))
            return !post || strtol(post + strlen(".post"), NULL, 10) < changes[i].post;
    return strverscmp(version, changes[0].line) < 0;
}
