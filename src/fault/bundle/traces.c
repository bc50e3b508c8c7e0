/* What a process writes beside its logs, and is chosen like them: traces and graphs. */
#include "base/file.h"
#include "fault/bundle/gathering.h"
#include "fault/trace/trace.h"

enum { GRAPH_DEPTH = 5 };

static int64_t number_after(const char *text, const char *mark)
{
    const char *found = strstr(text, mark);
    return found ? strtoll(found + strlen(mark), NULL, 10) : 0;
}

/* trace_<group>_<pid>_<time>/<event>_event_<pid>_<time>/, and pid_<pid>_deviceid_<n>/ for graphs. */
static int64_t pid_in_path(const char *below)
{
    int64_t pid = number_after(below, "_event_");
    const char *trace = strstr(below, "trace_");
    pid = !pid && trace ? number_after(trace + strlen("trace_"), "_") : pid;
    return pid ? pid : number_after(below, "pid_");
}

/* A graph is written when the process starts, and a trace may be written when it ends. */
static bool is_wanted(const struct gathering *g, const struct source *source, bool is_early)
{
    int64_t pid = pid_in_path(source->below), time = log_clock_in_name(source->below);
    time = time ? time : log_clock_of(source->status.st_mtime);
    bool has_pid = !g->request->pids.count || !pid;
    vec_each (asked, &g->request->pids)
        has_pid |= *asked == pid;
    if (g->is_around)
        vec_each (process, &g->processes)
            if ((pid ? process->pid == pid : is_early && time <= g->to) &&
                time >= process->began - LOG_SECOND)
                return true;
    return has_pid && is_timely(g, source);
}

static void take_as_text(struct gathering *g, const struct source *source)
{
    bytes trace = {0}, lines = {0};
    int stem = (int)(strlen(source->below) - strlen(".bin"));
    if (read_file(source->path, TRACE_LIMIT, &trace) == 0 &&
        is_binary_trace((struct text){trace.items, trace.count}) &&
        trace_to_text((struct text){trace.items, trace.count}, source->name, &lines, &g->findings))
        take_text(g, PART_TRACES, arena_text(&g->arena, "dfx/atrace/%.*s.txt", stem, source->below),
                  (struct text){lines.items, lines.count});
    vec_free(&trace);
    vec_free(&lines);
}

void gather_traces(struct gathering *g)
{
    const char *work = directory_in("ASCEND_WORK_PATH");
    const char *root = work ? arena_text(&g->arena, "%s/atrace", work) : at_home(g, "ascend/atrace");
    sources found = {0};
    list_below(g, root, "", ANY_DEPTH, NULL, NULL, &found);
    g->absence[PART_TRACES] =
        g->request->task ? "the task wrote none" : arena_text(&g->arena, "none in %s", root);
    vec_each (source, &found)
        if (is_wanted(g, source, false))
            take_file(g, PART_TRACES, source, "dfx/atrace/%s", source->below);
        else
            leave_out(g, PART_TRACES, source);
    vec_each (source, &found)
        if (S_ISREG(source->status.st_mode) && text_ends(text_of(source->name), ".bin") &&
            is_wanted(g, source, false))
            take_as_text(g, source);
    vec_free(&found);
}

static bool is_graph(const char *name, const void *context)
{
    (void)context;
    struct text text = text_of(name);
    return text_starts(text, "ge_proto")
               ? text_ends(text, ".txt")
               : (text_starts(text, "ge_onnx") || text_starts(text, "TF_GeOp")) && text_ends(text, ".pbtxt");
}

/* Every rank uses the same names, so a graph keeps its directories when its name is taken. */
static void take_graph(struct gathering *g, const struct source *source)
{
    const char *kind = *source->name == 'T' ? "tf" : "ge";
    const char *name = arena_text(&g->arena, "dfx/graph/%s/%s", kind, source->name);
    for (size_t tries = 0; intern_find(&g->names, name, strlen(name)) != NONE; tries++)
        name = tries ? arena_text(&g->arena, "dfx/graph/%s/%zu/%s", kind, tries + 1, source->below)
                     : arena_text(&g->arena, "dfx/graph/%s/%s%s", kind,
                                  source->below == source->name ? "top/" : "", source->below);
    take_file(g, PART_GRAPHS, source, "%s", name);
}

/* One root may lie in another. */
static bool is_new(struct intern *seen, const struct source *source)
{
    uint64_t identity[] = {source->status.st_dev, source->status.st_ino};
    uint32_t known = intern_count(seen);
    return intern(seen, identity, sizeof identity) == known;
}

/* From the first root that has any, or with --all from each. */
void gather_graphs(struct gathering *g)
{
    paths roots = {0};
    add_root(&roots, g->request->task_dir);
    add_root(&roots, getenv("NPU_COLLECT_PATH"));
    add_root(&roots, getenv("DUMP_GRAPH_PATH"));
    add_root(&roots, getenv("ASCEND_WORK_PATH"));
    add_root(&roots, ".");
    size_t before = g->entries.count;
    struct intern seen = {0};
    for (size_t i = 0; i < roots.count && (g->request->wants_all || g->entries.count == before); i++) {
        sources found = {0};
        list_below(g, roots.items[i], "", GRAPH_DEPTH, is_graph, NULL, &found);
        vec_each (source, &found) {
            if (!is_new(&seen, source))
                continue;
            if (is_wanted(g, source, true))
                take_graph(g, source);
            else
                leave_out(g, PART_GRAPHS, source);
        }
        vec_free(&found);
    }
    g->absence[PART_GRAPHS] = "only graph mode writes them, with DUMP_GE_GRAPH set";
    intern_free(&seen);
    vec_free(&roots);
}
