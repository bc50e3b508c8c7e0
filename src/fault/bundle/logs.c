/* CANN's logs, and from them the choice of time and processes. */
#include "base/file.h"
#include "base/sort.h"
#include "fault/bundle/gathering.h"
#include "fault/log/header.h"

#include <unistd.h>

#define MARGIN (300 * LOG_SECOND)
/* Ranks start together, and one that is killed may log nothing later. */
#define SAME_START (60 * LOG_SECOND)

enum { EDGE = 8192, HCCL_WAIT_S = 1836 /* The default of HCCL_EXEC_TIMEOUT. */ };

struct log {
    struct source source;
    int64_t pid, began, ended;
    const char *program;
    bool is_taken;
    bool follows; /* It is the next file of the process and directory of the log before it. */
};
typedef VEC(struct log) logs;

static int compare_series(const struct log *a, const struct log *b)
{
    size_t size = a->source.name - a->source.path, other = b->source.name - b->source.path;
    if (a->pid != b->pid)
        return a->pid < b->pid ? -1 : 1;
    return size != other ? (size < other ? -1 : 1) : memcmp(a->source.path, b->source.path, size);
}

DEFINE_SORT(sort_logs, struct log, compare_series(a, b) ? compare_series(a, b) < 0 : a->began < b->began)

/* plog-<pid>_<stamp>.log and device-<pid>_<stamp>.log */
static int64_t pid_in_name(const char *name)
{
    const char *dash = strrchr(name, '-');
    char *end = NULL;
    int64_t pid = dash ? strtoll(dash + 1, &end, 10) : 0;
    return pid > 0 && *end == '_' ? pid : UNSAID;
}

/* Its last line tells when a log ended. The file's own time is that of a copy, or of another time zone. */
static void read_end(struct gathering *g, struct log *log, int fd)
{
    char edge[EDGE];
    ssize_t size = read_at(fd, edge, EDGE, MAX(log->source.status.st_size - EDGE, 0));
    struct text program = {0};
    for (struct text rest = {edge, MAX(size, 0)}; rest.size;) {
        struct plog_header header;
        struct text line = text_without_bom(text_line(&rest));
        if (!read_plog_header(line, &header))
            continue;
        log->ended = MAX(log->ended, header.microseconds);
        log->pid = log->pid == UNSAID ? header.pid : log->pid;
        text_cut(&line, ',');
        program = text_cut(&line, ')');
    }
    if (program.size)
        log->program = arena_text(&g->arena, "%.*s", (int)program.size, program.data);
}

static void add_log(struct gathering *g, const struct source *source, logs *all)
{
    struct log log = {*source, pid_in_name(source->name), .began = log_clock_in_name(source->name)};
    int fd = S_ISREG(source->status.st_mode) ? open_regular(source->path) : -1;
    if (fd < 0) { /* This reports it. */
        take_file(g, PART_LOGS, source, "dfx/log/host/cann/%s", source->below);
        return;
    }
    read_end(g, &log, fd);
    close(fd);
    log.ended = log.ended ? log.ended : log_clock_of(source->status.st_mtime);
    log.began = log.began ? MIN(log.began, log.ended) : log.ended;
    vec_push(all, log);
}

static bool is_log_name(const char *name, const void *context)
{
    (void)context;
    return text_ends(text_of(name), ".log") && pid_in_name(name) != UNSAID;
}

/* The root may be a directory that the user keeps other things in. Older releases have no debug/ and run/. */
static void list_logs(struct gathering *g, const char *root, logs *all)
{
    static const char *const kinds[] = {"debug", "run", "security", "plog", "slog"};
    sources found = {0}, loose = {0};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        list_below(g, root, kinds[i], ANY_DEPTH, NULL, NULL, &found);
    list_below(g, root, "", 2, is_log_name, NULL, &loose);
    vec_each (source, &loose)
        if (source->below == source->name || text_starts(text_of(source->below), "device-"))
            vec_push(&found, *source);
    vec_each (source, &found)
        add_log(g, source, all);
    vec_free(&found);
    vec_free(&loose);
}

static void find_logs(struct gathering *g, logs *all)
{
    const char *root = directory_in("ASCEND_PROCESS_LOG_PATH"), *work = directory_in("ASCEND_WORK_PATH");
    if (!root)
        root = work ? arena_text(&g->arena, "%s/log", work) : at_home(g, "ascend/log");
    list_logs(g, root, all);
    g->absence[PART_LOGS] =
        g->request->task ? "the task wrote none where it was told to; asys collect takes those elsewhere"
                         : arena_text(&g->arena, "none in %s", root);
    sort_logs(all->items, all->count, NULL);
    for (size_t i = 1; i < all->count; i++)
        all->items[i].follows = compare_series(&all->items[i - 1], &all->items[i]) == 0;
}

static bool is_asked_for(const struct gathering *g, const struct log *log)
{
    bool has_pid = !g->request->pids.count;
    vec_each (pid, &g->request->pids)
        has_pid |= *pid == log->pid;
    return has_pid && (log->ended >= g->from || is_tasks(g, log->source.path));
}

static void read_faults(struct gathering *g, const logs *all)
{
    paths files = {0};
    vec_each (log, all)
        if (log->is_taken)
            vec_push(&files, log->source.path);
    if (g->request->task)
        vec_push(&files, g->request->task->screen);
    if (files.count && !inputs_read(&g->inputs, files.items, files.count))
        add_note(&g->findings, "The logs were not searched for faults: %s", g->inputs.refusal);
    vec_free(&files);
}

/* What ended well before the faulting process began is an earlier run. But a log that begins with the fault
 * does not tell when its process did. */
static void skip_earlier_runs(struct gathering *g, const logs *all, const struct fault *latest)
{
    int64_t began = latest->microseconds;
    vec_each (log, all)
        if (log->pid == latest->pid && log->ended >= g->from)
            began = MIN(began, log->began);
    if (began < latest->microseconds - 10 * LOG_SECOND)
        g->from = MAX(g->from, began - SAME_START);
}

/* A collective times out long after the fault that it waited for. */
static void choose_time(struct gathering *g, const logs *all)
{
    const struct fault *latest = NULL;
    vec_each (fault, &g->inputs.faults.list)
        if (!fault->is_stale && fault->microseconds > (latest ? latest->microseconds : 0))
            latest = fault;
    int64_t moment = latest ? latest->microseconds : 0, waited = 0;
    if (!latest)
        vec_each (log, all)
            moment = MAX(moment, log->ended);
    else if (latest->class == FAULT_HCCL)
        waited = latest->waited_s > 0 ? MIN(latest->waited_s, INT32_MAX) : HCCL_WAIT_S;
    g->is_around = true;
    g->from = moment - waited * LOG_SECOND - MARGIN;
    g->to = moment + MARGIN;
    if (latest && !waited)
        skip_earlier_runs(g, all, latest);
}

DEFINE_SEARCH(processes_before, struct process, int64_t, item->pid < key)

static struct process *process_of(const struct gathering *g, int64_t pid)
{
    size_t at = processes_before(g->processes.items, g->processes.count, pid);
    return at < g->processes.count && g->processes.items[at].pid == pid ? &g->processes.items[at] : NULL;
}

static void list_processes(struct gathering *g, const logs *all)
{
    g->processes.count = 0;
    vec_each (log, all) {
        if (!log->is_taken)
            continue;
        if (!g->processes.count || vec_last(&g->processes)->pid != log->pid)
            vec_push(&g->processes, {.pid = log->pid, .began = log->began});
        vec_last(&g->processes)->began = MIN(vec_last(&g->processes)->began, log->began);
    }
    vec_each (fault, &g->faults) {
        struct process *process = process_of(g, (*fault)->pid);
        if (process)
            process->has_faulted = true;
    }
}

DEFINE_SORT(sort_times, int64_t, *a < *b)
DEFINE_SEARCH(times_before, int64_t, int64_t, *item < key)

static void take_started_with_faulted(const struct gathering *g, logs *all)
{
    VEC(int64_t) starts = {0};
    vec_each (process, &g->processes)
        if (process->has_faulted)
            vec_push(&starts, process->began);
    sort_times(starts.items, starts.count, NULL);
    vec_each (log, all) {
        size_t at = times_before(starts.items, starts.count, log->began - SAME_START);
        log->is_taken |= at < starts.count && starts.items[at] <= log->began + SAME_START;
    }
    vec_free(&starts);
}

/* Pids repeat, above all in containers, so a pid alone does not bring in a process's older files. */
static void take_around(struct gathering *g, logs *all)
{
    vec_each (log, all)
        log->is_taken = log->began <= g->to && log->ended >= g->from;
    list_processes(g, all);
    for (size_t i = all->count; i--;) {
        struct log *log = &all->items[i], *next = i + 1 < all->count && log[1].follows ? log + 1 : NULL;
        const struct process *process = process_of(g, log->pid);
        if (log->began > g->to || !process)
            continue;
        bool was_open = !next || next->began > g->to;
        bool was_rotated = next && next->is_taken && next->began - log->ended <= MARGIN;
        log->is_taken |= was_open || (was_rotated && process->has_faulted);
    }
    list_processes(g, all);
    take_started_with_faulted(g, all);
}

static bool is_of(const struct log *log, const struct fault *fault)
{
    return log->pid == fault->pid || (fault->file && strcmp(fault->file, log->source.path) == 0);
}

void gather_logs(struct gathering *g)
{
    const struct bundle_request *request = g->request;
    g->from = request->task ? request->task->began : request->since;
    g->to = INT64_MAX;
    logs all = {0};
    find_logs(g, &all);
    vec_each (log, &all)
        log->is_taken = is_asked_for(g, log);
    read_faults(g, &all);
    if (all.count && !request->wants_all && !g->from && !request->pids.count)
        choose_time(g, &all);
    vec_each (fault, &g->inputs.faults.list)
        if (!fault->is_stale && (request->task || fault->microseconds <= 0 || fault->microseconds >= g->from))
            vec_push(&g->faults, fault);
    if (g->is_around)
        take_around(g, &all);
    list_processes(g, &all);
    vec_each (log, &all) {
        if (log->is_taken)
            take_file(g, PART_LOGS, &log->source, "dfx/log/host/cann/%s", log->source.below);
        else
            leave_out(g, PART_LOGS, &log->source);
        if (log->is_taken && log->program && g->faults.count && is_of(log, g->faults.items[0]) &&
            !text_starts(text_of(log->source.name), "device-"))
            g->program = log->program;
    }
    vec_free(&all);
}
