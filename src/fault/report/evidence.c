/* Which of a folder's files belong to a fault. */
#include "base/number.h"
#include "fault/kernel_files.h"
#include "fault/report/analysis.h"
#include "fault/report/output.h"

#include <inttypes.h>
#include <time.h>
#include <unistd.h>

enum { LOCAL_DIGITS = 17, EPOCH_DIGITS = 16, LAP = 65536, MOST_NUMBERS = 5 };
/* A dump follows its fault closely. An epoch time also differs from the logs' by their unknown zone. */
enum { DUMP_DELAY_S = 600, WIDEST_ZONE_S = 14 * 3600 };

/* The numbers with which a dump's name ends, the last first. */
static size_t trailing_numbers(const char *name, uint64_t numbers[MOST_NUMBERS])
{
    size_t count = 0, size = strlen(name);
    for (const char *dot; count < MOST_NUMBERS && (dot = memrchr(name, '.', size)); count++) {
        if (!parse_unsigned((struct text){dot + 1, name + size - dot - 1}, &numbers[count]))
            break;
        size = dot - name;
    }
    return count;
}

static bool is_task(const struct fault *fault, uint64_t number)
{
    return fault->task != UNSAID && (number == (uint64_t)fault->task ||
                                     (number % LAP == (uint64_t)fault->task &&
                                      (fault->flip == UNSAID || number / LAP == (uint64_t)fault->flip)));
}

/* Seconds between the fault and the dump, or UNSAID if the name is that of another fault's dump. */
static int64_t distance(const struct fault *fault, const char *name)
{
    uint64_t numbers[MOST_NUMBERS];
    size_t count = trailing_numbers(name, numbers);
    size_t task = count == MOST_NUMBERS ? 3 : 1; /* A callback's dump names the core after the task. */
    bool has_stream = count == MOST_NUMBERS || text_starts(text_of(name), "exception_info.");
    if (count <= task + has_stream || !is_task(fault, numbers[task]) ||
        (has_stream && fault->stream != UNSAID && numbers[task + 1] != (uint64_t)fault->stream))
        return UNSAID;
    const char *stamp = strrchr(name, '.') + 1;
    struct tm local = {0};
    bool is_local = strlen(stamp) == LOCAL_DIGITS && strptime(stamp, "%Y%m%d%H%M%S", &local);
    if (fault->microseconds == UNSAID || (!is_local && strlen(stamp) != EPOCH_DIGITS))
        return WIDEST_ZONE_S;
    int64_t written = is_local ? timegm(&local) : (int64_t)(numbers[0] / 1000000);
    int64_t apart = llabs(written - fault->microseconds / 1000000);
    return apart <= DUMP_DELAY_S + (is_local ? 0 : WIDEST_ZONE_S) ? apart : UNSAID;
}

static size_t shared_front(const char *a, const char *b)
{
    size_t size = 0;
    while (a[size] && a[size] == b[size])
        size++;
    return size;
}

/* Ranks of one job fault in the same task at the same time. Their dumps differ in the device's folder, and
 * hosts' in lying nearer to their logs. */
static size_t nearness(const struct fault *fault, const char *path)
{
    char folder[32];
    const char *logged = fault->kernel.dump;
    const char *last = logged ? strrchr(logged, '/') : NULL;
    const char *before = last ? memrchr(logged, '/', last - logged) : NULL;
    if (before)
        snprintf(folder, sizeof folder, "%.*s", (int)(last - before + 1), before);
    else
        snprintf(folder, sizeof folder, "/%" PRId64 "/", fault->device);
    struct text directory = {path, basename(path) - path};
    return 2 * shared_front(fault->file ? fault->file : "", path) + text_ends(directory, folder);
}

const struct input_file *find_dump(const struct inputs *inputs, const struct fault *fault)
{
    const char *logged = fault->kernel.dump ? basename(fault->kernel.dump) : NULL;
    const struct input_file *best = NULL;
    int64_t best_apart = 0;
    size_t best_near = 0;
    vec_each (file, &inputs->files) {
        if (logged ? strcmp(logged, file->name) != 0 && strcmp(logged, basename(file->path)) != 0
                   : file->kind != INPUT_DUMP)
            continue;
        int64_t apart = logged ? 0 : distance(fault, file->name);
        size_t near = nearness(fault, file->path);
        if (apart != UNSAID && (!best || near > best_near || (near == best_near && apart < best_apart))) {
            best = file;
            best_apart = apart;
            best_near = near;
        }
    }
    return best;
}

/* A kernel can be rebuilt under one name, so the files nearest to the dump win. */
static void find_kernel_files(struct analysis *analysis)
{
    const struct fault *fault = analysis->fault;
    const char *anchor = analysis->dump_file ? analysis->dump_file->path : fault->file ? fault->file : "";
    const char **found[] = {[KERNEL_JSON] = &analysis->json_file,
                            [KERNEL_OBJECT] = &analysis->object_file,
                            [KERNEL_LOADED_OBJECT] = &analysis->loaded_file};
    for (int renamed = 0; renamed < 2 && !(analysis->json_file && analysis->object_file); renamed++)
        vec_each (file, &analysis->inputs->files) {
            if ((file->kind != INPUT_JSON && file->kind != INPUT_OBJECT) ||
                may_be_kernel_file(&fault->kernel, file->path) == renamed)
                continue;
            enum kernel_file kind = kernel_file_kind(&fault->kernel, file->path);
            if (kind != NOT_THE_KERNELS &&
                (!*found[kind] || shared_front(anchor, file->path) > shared_front(anchor, *found[kind])))
                *found[kind] = file->path;
        }
    if (!analysis->object_file)
        return;
    const char *object = analysis->object_file;
    const char *source = arena_text(&analysis->arena, "%.*s.cce", (int)strlen(object) - 2, object);
    analysis->source_file = access(source, R_OK) == 0 ? source : NULL;
}

static void find_logs_and_graph(struct analysis *analysis)
{
    const struct fault *fault = analysis->fault;
    const char *pid = arena_text(&analysis->arena, "-%" PRId64 "_", fault->pid);
    const char *node = fault->kernel.node ? fault->kernel.node : fault->kernel.name;
    const char *entry = node ? arena_text(&analysis->arena, "name: \"%s\"", node) : NULL;
    vec_each (file, &analysis->inputs->files) {
        if (file->kind == INPUT_LOG &&
            (strstr(file->name, pid) || (fault->file && strcmp(file->path, fault->file) == 0)))
            vec_push(&analysis->logs, file->path);
        /* They are numbered, and the last is the graph that ran. */
        if (file->kind == INPUT_GRAPH && entry && text_ends(text_of(file->name), "_Build.txt") &&
            file_has(file->path, entry, NULL))
            analysis->graph_file = file->path;
    }
}

static void keep(struct analysis *analysis, const char *folder, const char *path)
{
    if (path)
        copy_to(analysis->findings, path,
                arena_text(&analysis->arena, "%s/collection/%s/%s", analysis->root, folder, basename(path)));
}

void gather_evidence(struct analysis *analysis)
{
    find_kernel_files(analysis);
    find_logs_and_graph(analysis);
    if (analysis->json_file)
        analysis->json = kernel_json_load(analysis->json_file);
    keep(analysis, "compile", analysis->json_file);
    keep(analysis, "compile", analysis->object_file);
    keep(analysis, "compile", analysis->loaded_file);
    keep(analysis, "compile", analysis->source_file);
    keep(analysis, "graph", analysis->graph_file);
    vec_each (log, &analysis->logs)
        link_to(analysis->findings, *log,
                arena_text(&analysis->arena, "%s/collection/plog/%s", analysis->root, basename(*log)));
}
