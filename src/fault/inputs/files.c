/* The index of a folder: which files are logs, dumps, kernel files and graphs. */
#include "base/file.h"
#include "fault/inputs/internal.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>

const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* A dump's name ends in a time of 16 or 17 digits. One that was too long is replaced by digits alone. */
static bool is_dump(const char *path)
{
    const char *name = last_part(path), *dot = strrchr(name, '.'), *end = dot ? dot + 1 : name;
    size_t digits = strspn(end, "0123456789");
    if (end[digits] || !digits)
        return false;
    if (!dot)
        return digits >= 10 || strstr(path, "data-dump/");
    return text_starts(text_of(name), "exception_info.") ||
           ((digits == 16 || digits == 17) && strchr(name, '.') != dot && !strstr(name, ".log."));
}

/* A capture has thousands, and the patterns below are slow. */
static bool is_slice(const char *name)
{
    const char *mark = strstr(name, ".slice_"), *number = mark ? mark + strlen(".slice_") : "";
    size_t digits = strspn(number, "0123456789");
    return digits && (!number[digits] || strcmp(number + digits, ".done") == 0);
}

enum input_kind kind_of_file(const char *path)
{
    /* Programs and reports quote errors that did not happen here, and checkpoints are zip archives. */
    static const struct {
        enum input_kind kind;
        const char *pattern;
    } kinds[] = {
        {INPUT_OTHER, "._*"},
        {INPUT_OBJECT, "*.o"},
        {INPUT_JSON, "*.json"},
        {INPUT_GRAPH, "@(*.pbtxt|ge_proto*.txt)"},
        {INPUT_OTHER, "*.@(py|pyc|sh|c|cc|cpp|cce|h|hpp|so|a|whl|jar)"},
        {INPUT_OTHER, "*.@(npy|npz|bin|pt|pth|ckpt|safetensors|om|onnx|csv|tsv|db|core)"},
    };
    const char *name = last_part(path);
    if (text_starts(text_of(name), "plog-") && text_ends(text_of(name), ".log"))
        return INPUT_LOG;
    if (is_slice(name))
        return INPUT_OTHER;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (fnmatch(kinds[i].pattern, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            return kinds[i].kind;
    if (fnmatch("*aicerror_*/info.txt", path, 0) == 0)
        return INPUT_OTHER;
    return is_dump(path) ? INPUT_DUMP : INPUT_LOG;
}

/* mapping.csv has a row `short,original` for each renamed dump beside it. */
static void restore_names(struct inputs *inputs, const char *folder, size_t first)
{
    enum { LARGEST = 64 << 20 };
    char *path = formatted("%s/mapping.csv", folder);
    bytes content = {0};
    struct intern shorts = {0};
    VEC(struct text) originals = {0};
    if (read_file(path, LARGEST, &content) == 0)
        for (struct text rest = text_without_bom((struct text){content.items, content.count}); rest.size;) {
            struct text row = text_line(&rest), name = text_cut(&row, ',');
            if (row.size && intern(&shorts, name.data, name.size) == originals.count)
                vec_push(&originals, row);
        }
    for (size_t i = first; originals.count && i < inputs->files.count; i++) {
        struct input_file *file = &inputs->files.items[i];
        uint32_t id = intern_find(&shorts, file->name, strlen(file->name));
        if (id == NONE)
            continue;
        struct text original = originals.items[id];
        file->name = arena_text(&inputs->faults.arena, "%.*s", (int)original.size, original.data);
        file->kind = kind_of_file(file->name) == INPUT_LOG ? INPUT_DUMP : kind_of_file(file->name);
    }
    vec_free(&originals);
    intern_free(&shorts);
    vec_free(&content);
    free(path);
}

static int list(struct inputs *inputs, const char *path, struct intern *seen, bool is_named);

static int is_listed(const struct dirent *entry)
{
    return !strchr("._", *entry->d_name) ||
           fnmatch("@(.|..|.git|__MACOSX|__pycache__)", entry->d_name, FNM_EXTMATCH) != 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): PATH_MAX bounds the depth. */
static int list_folder(struct inputs *inputs, const char *folder, struct intern *seen)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_listed, versionsort);
    if (count < 0)
        return errno;
    size_t first = inputs->files.count;
    for (int i = 0; i < count; i++) {
        char *path =
            formatted("%s%s%s", folder, text_ends(text_of(folder), "/") ? "" : "/", entries[i]->d_name);
        int error = list(inputs, path, seen, false);
        if (error)
            add_loss(&inputs->faults.findings, path, UNKNOWN_COUNT, "faults in it are missed",
                     "cannot be read: %s", strerror(error));
        free(path);
        free(entries[i]);
    }
    free(entries);
    restore_names(inputs, folder, first);
    return 0;
}

/* Links are followed, since users gather with them. Returns an errno. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int list(struct inputs *inputs, const char *path, struct intern *seen, bool is_named)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return errno;
    uint64_t identity[] = {status.st_dev, status.st_ino};
    uint32_t known = intern_count(seen);
    if (intern(seen, identity, sizeof identity) < known)
        return 0;
    if (S_ISDIR(status.st_mode))
        return list_folder(inputs, path, seen);
    if (is_named || S_ISREG(status.st_mode)) {
        const char *kept = arena_text(&inputs->faults.arena, "%s", path);
        vec_push(&inputs->files, {kind_of_file(kept), kept, last_part(kept), status.st_size});
    }
    return 0;
}

bool list_files(struct inputs *inputs, const char *path, struct intern *seen)
{
    int error = list(inputs, path, seen, true);
    if (error)
        inputs->refusal = arena_text(&inputs->faults.arena, "%s cannot be read: %s", path, strerror(error));
    return !error;
}
