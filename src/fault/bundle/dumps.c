/* Exception dumps, and what lies beside them. */
#include "fault/bundle/gathering.h"

#include <inttypes.h>
#include <libgen.h>

#define DUMPS "extra-info/data-dump"

struct dump {
    struct source source;
    const char *name; /* In the bundle. */
    size_t root;
    bool is_taken;
};
typedef VEC(struct dump) dumps;

static bool is_kernel_file(const char *name)
{
    return text_ends(text_of(name), ".o") || text_ends(text_of(name), ".json");
}

static bool is_dump(const struct dump *dump)
{
    return S_ISREG(dump->source.status.st_mode) && !is_kernel_file(dump->source.name) &&
           strcmp(dump->source.name, "mapping.csv") != 0;
}

static const char *parent(struct gathering *g, const char *path)
{
    return dirname(arena_text(&g->arena, "%s", path));
}

/* A relative path starts where the task ran. */
static const char *logged_path(struct gathering *g, const char *path)
{
    const char *task_dir = g->request->task_dir;
    return *path == '/' || !task_dir ? path : arena_text(&g->arena, "%s/%s", task_dir, path);
}

/* Outside a dumper's directory, only a dump's name will do: a log must not bring in just any file. */
static void add_logged(struct gathering *g, const struct fault *fault, paths *roots, dumps *all)
{
    const char *path = logged_path(g, fault->kernel.dump), *below = strstr(path, DUMPS "/");
    struct source source;
    if (below)
        add_root(roots, arena_text(&g->arena, "%.*s.", (int)(below - path), path));
    else if (source_at(g, path, &source) && log_clock_in_name(source.name))
        vec_push(all,
                 {source,
                  arena_text(&g->arena, "dfx/data-dump/%" PRId64 "/%s", MAX(fault->device, 0), source.name),
                  SIZE_MAX, false});
}

static void list_dumps(struct gathering *g, dumps *all)
{
    paths roots = {0};
    vec_each (fault, &g->faults)
        if ((*fault)->kernel.dump)
            add_logged(g, *fault, &roots, all);
    add_root(&roots, g->request->task_dir);
    add_root(&roots, getenv("NPU_COLLECT_PATH"));
    add_root(&roots, getenv("ASCEND_DUMP_PATH"));
    add_root(&roots, getenv("ASCEND_WORK_PATH"));
    add_root(&roots, ".");
    for (size_t i = 0; i < roots.count; i++) {
        sources found = {0};
        list_below(g, roots.items[i], DUMPS, ANY_DEPTH, NULL, NULL, &found);
        vec_each (source, &found)
            vec_push(all, {*source, arena_text(&g->arena, "dfx/data-dump%s", source->below + strlen(DUMPS)),
                           i, false});
        vec_free(&found);
    }
    vec_free(&roots);
}

/* Ranks that fault together can give their dumps one name, so the device's directory counts too. */
static int likeness(struct gathering *g, const struct fault *fault, const struct dump *dump)
{
    enum { NEAR_S = 600 };
    const char *logged = fault->kernel.dump;
    if (logged && strcmp(strrchr(logged, '/') ? strrchr(logged, '/') + 1 : logged, dump->source.name) == 0)
        return 3 + text_ends(text_of(logged), dump->name + strlen("dfx"));
    int64_t time = log_clock_in_name(dump->source.name);
    time = time ? time : log_clock_of(dump->source.status.st_mtime);
    if (logged || fault->microseconds <= 0 || llabs(time - fault->microseconds) > NEAR_S * LOG_SECOND)
        return 0;
    return 1 + (strstr(dump->source.name, arena_text(&g->arena, ".%" PRId64 ".", fault->task)) != NULL);
}

static struct dump *dump_of(struct gathering *g, const struct fault *fault, const dumps *all)
{
    struct dump *best = NULL;
    int most = 0;
    vec_each (dump, all) {
        int like = is_dump(dump) ? likeness(g, fault, dump) : 0;
        best = like > most ? dump : best;
        most = MAX(most, like);
    }
    return best;
}

/* From the first root that has any, or with --all and --since from each. A dump's name holds no pid. */
static void take_timely(struct gathering *g, dumps *all, bool from_each)
{
    size_t root = SIZE_MAX;
    vec_each (dump, all) {
        bool may_come = !g->request->pids.count && (from_each || root == SIZE_MAX || dump->root == root);
        if (may_come && is_timely(g, &dump->source)) {
            dump->is_taken = true;
            root = is_dump(dump) ? dump->root : root;
        }
    }
}

static bool is_beside_taken(const dumps *all, const struct source *file)
{
    size_t size = file->name - file->path;
    vec_each (dump, all)
        if (dump->is_taken && strncmp(dump->source.path, file->path, size) == 0)
            return true;
    return false;
}

void gather_dumps(struct gathering *g)
{
    dumps all = {0};
    list_dumps(g, &all);
    size_t unnamed = !g->faults.count;
    vec_each (each, &g->faults) {
        const struct fault *fault = *each;
        struct dump *dump = is_core_fault(fault) || fault->kernel.dump ? dump_of(g, fault, &all) : NULL;
        if (dump)
            dump->is_taken = true;
        else if (fault->kernel.dump)
            add_note(&g->findings,
                     "The log names the dump %s, which is not there. --task_dir says where the "
                     "task ran.",
                     fault->kernel.dump);
        unnamed += !dump || !fault->kernel.dump;
        if (is_core_fault(fault))
            gather_kernel(g, fault, dump ? parent(g, dump->source.path) : NULL,
                          dump ? parent(g, dump->name) : NULL);
    }
    if (unnamed || !g->is_around)
        take_timely(g, &all, !g->is_around);
    vec_each (dump, &all) {
        const struct source *source = &dump->source;
        bool is_kernel = is_kernel_file(source->name);
        if (!is_kernel && !is_dump(dump))
            dump->is_taken |= S_ISLNK(source->status.st_mode) || is_beside_taken(&all, source);
        if (dump->is_taken)
            take_file(g, is_kernel ? PART_KERNELS : PART_DUMPS, source, "%s", dump->name);
        if (dump->is_taken && is_kernel && S_ISREG(source->status.st_mode))
            take_file(g, PART_KERNELS, source, "dfx/ops/%s", source->name);
        if (!dump->is_taken && intern_find(&g->names, dump->name, strlen(dump->name)) == NONE)
            leave_out(g, is_kernel ? PART_KERNELS : PART_DUMPS, source);
    }
    g->absence[PART_DUMPS] =
        "none in " DUMPS " under --task_dir, the dump variables or the working directory";
    vec_free(&all);
}
