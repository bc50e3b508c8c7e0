#include "runtime/graph.h"

#include "format/graph_records.h"
#include "runtime/context.h"
#include "runtime/report.h"
#include "runtime/rt.h"

#include <stdlib.h>
#include <string.h>

enum { TASK_LIMIT = 65534, TYPE_CAPTURED_STREAM = 803, TYPE_CAPTURED_OP = 805 };

struct graph_task {
    struct sim_task task;
    char *kernel;
    void *description;
    uint32_t description_size;
};

/* Over the list, and the tasks of a graph that is being made. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct graph *graphs;
static bool is_collecting[DEVICE_LIMIT]; /* Unlike the switches, it changes at once with `is_reported`. */

uint32_t new_model_id(void)
{
    static _Atomic uint32_t last;
    return ++last;
}

static bool is_tracked(const struct graph *graph)
{
    return module_switches(graph->device) & SWITCH_TASK_TRACK;
}

static void report_capture(const struct graph *graph, bool is_destroyed)
{
    if (!graph->is_captured || !is_tracked(graph))
        return;
    struct captured_stream_record record = {
        .info = {host_head(LEVEL_RUNTIME, TYPE_CAPTURED_STREAM), 10,
                 is_destroyed ? MsprofSysCycleTime() : graph->begun},
        .is_destroyed = is_destroyed,
        .stream = is_destroyed ? UINT16_MAX : graph->stream->id,
        .original_stream = is_destroyed ? UINT16_MAX : graph->original_stream,
        .model = (uint16_t)graph->model,
        .device = (uint16_t)graph->stream->device,
    };
    MsprofRegTypeInfo(LEVEL_RUNTIME, TYPE_CAPTURED_STREAM, "capture_stream_info");
    MsprofReportCompactInfo(false, &record, sizeof record);
}

static void report_graph(const struct graph *graph)
{
    report_capture(graph, false);
    for (const struct graph_task *next = graph->tasks; next && next < graph->tasks + graph->count; next++) {
        report_task(&next->task, next->kernel, false);
        if (next->description) {
            MsprofRegTypeInfo(LEVEL_RUNTIME, TYPE_CAPTURED_OP, "capture_op_info");
            MsprofReportAdditionalInfo(false, next->description, next->description_size);
        }
    }
}

void graphs_on_start(uint32_t device)
{
    pthread_mutex_lock(&lock);
    is_collecting[device] = true;
    for (const struct graph *graph = graphs; graph; graph = graph->next)
        if (!graph->is_captured && graph->device == device && is_tracked(graph))
            report_graph(graph);
    pthread_mutex_unlock(&lock);
}

static void report_once(struct graph *graph)
{
    pthread_mutex_lock(&lock);
    if (is_collecting[graph->device] && !graph->is_reported) {
        graph->is_reported = true;
        report_graph(graph);
    }
    pthread_mutex_unlock(&lock);
}

void graphs_on_stop(uint32_t device)
{
    pthread_mutex_lock(&lock);
    is_collecting[device] = false;
    for (struct graph *graph = graphs; graph; graph = graph->next)
        if (graph->context == context_current())
            graph->is_reported = false;
    pthread_mutex_unlock(&lock);
}

int32_t graph_begin(void *stream_handle, uint32_t model, bool is_captured, struct graph **result)
{
    struct stream *stream = NULL;
    void *own = NULL;
    int32_t status = stream_handle ? context_stream(stream_handle, &stream) : ACL_ERROR_RT_PARAM_INVALID;
    if (status == ACL_SUCCESS)
        status = stream->recording ? ACL_ERROR_RT_STREAM_CAPTURED : rtStreamCreate(&own, 0);
    if (status != ACL_SUCCESS)
        return status;
    struct graph *graph = calloc(1, sizeof *graph);
    if (!graph) {
        rtStreamDestroy(own);
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    }
    *graph = (struct graph){.model = model,
                            .is_captured = is_captured,
                            .original_stream = stream->id,
                            .begun = MsprofSysCycleTime(),
                            .context = stream->context,
                            .device = stream->device,
                            .stream = own};
    *result = stream->recording = graph;
    pthread_mutex_lock(&lock);
    graph->next = graphs;
    graphs = graph;
    pthread_mutex_unlock(&lock);
    return ACL_SUCCESS;
}

static bool make_room(struct graph *graph)
{
    if (graph->count < graph->room)
        return true;
    uint32_t room = 2 * graph->room + 64;
    struct graph_task *tasks = realloc(graph->tasks, room * sizeof *tasks);
    if (tasks) {
        graph->tasks = tasks;
        graph->room = room;
    }
    return tasks;
}

void graph_add(struct graph *graph, struct sim_task *task, const char *kernel)
{
    char *name = kernel ? strdup(kernel) : NULL;
    pthread_mutex_lock(&lock);
    if (graph->count == TASK_LIMIT || (kernel && !name) || !make_room(graph)) {
        graph->is_broken = true;
        free(name);
    } else {
        task->device = graph->device;
        task->stream = graph->stream->id;
        task->host_time = task->host_time ? task->host_time : MsprofSysCycleTime();
        number_task(graph->stream, task);
        graph->tasks[graph->count++] = (struct graph_task){.task = *task, .kernel = name};
        if (!graph->is_captured && is_tracked(graph))
            report_task(task, kernel, false);
    }
    pthread_mutex_unlock(&lock);
}

void cairn_sim_describe_last(void *stream_handle, const void *record, uint32_t size)
{
    struct graph *graph = ((struct stream *)stream_handle)->recording;
    void *copy = graph->is_broken ? NULL : malloc(size);
    graph->is_broken = !copy;
    if (copy) {
        graph->tasks[graph->count - 1].description = memcpy(copy, record, size);
        graph->tasks[graph->count - 1].description_size = size;
    }
}

struct sim_place cairn_sim_last_place(void *stream_handle)
{
    const struct stream *stream = stream_handle;
    const struct graph *graph = stream ? stream->recording : NULL;
    if (!graph)
        return (struct sim_place){.kind = PLACE_STREAM};
    return (struct sim_place){graph->is_captured ? PLACE_CAPTURED_GRAPH : PLACE_STATIC_MODEL, graph->model,
                              graph->stream->id, graph->count ? graph->tasks[graph->count - 1].task.id : 0};
}

int32_t rtStreamBeginCapture(void *stream_handle, int32_t mode)
{
    struct graph *graph = NULL;
    if (cairn_sim_card()->lacks_stream_capture)
        return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
    return mode < 0 || mode > 2 ? ACL_ERROR_RT_PARAM_INVALID
                                : graph_begin(stream_handle, new_model_id(), true, &graph);
}

int32_t rtStreamEndCapture(void *stream_handle, void **graph_handle)
{
    struct stream *stream = NULL;
    int32_t result = graph_handle ? context_stream(stream_handle, &stream) : ACL_ERROR_RT_PARAM_INVALID;
    if (result != ACL_SUCCESS)
        return result;
    struct graph *graph = stream->recording;
    if (!graph)
        return ACL_ERROR_RT_STREAM_NOT_CAPTURED;
    stream->recording = NULL;
    if (graph->is_broken) {
        rtModelDestroy(graph);
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    }
    *graph_handle = graph;
    return ACL_SUCCESS;
}

int32_t rtModelExecute(void *graph_handle, void *stream_handle, uint32_t flags)
{
    (void)flags;
    struct graph *graph = graph_handle;
    struct stream *stream = NULL;
    int32_t result = graph ? context_stream(stream_handle, &stream) : ACL_ERROR_RT_PARAM_INVALID;
    if (result != ACL_SUCCESS)
        return result;
    if (stream->recording)
        return ACL_ERROR_RT_STREAM_CAPTURED;
    if (stream->context != graph->stream->context)
        return ACL_ERROR_RT_STREAM_CONTEXT;
    if (graph->is_captured && is_tracked(graph))
        report_once(graph);
    struct stream *own = graph->stream;
    pthread_mutex_lock(&own->lock);
    uint64_t last_run = own->idle_at;
    uint64_t begun = stream_submit(stream, &(struct sim_task){.work.kind = TASK_MODEL_EXECUTE}, NULL);
    own->idle_at = begun > last_run ? begun : last_run;
    for (struct graph_task *next = graph->tasks; next && next < graph->tasks + graph->count; next++) {
        next->task.step.index += !graph->is_captured;
        stream_replay(own, next->task, next->kernel);
    }
    stream->idle_at = own->idle_at;
    pthread_mutex_unlock(&own->lock);
    /* Records are written at once, so the host stays at most one run ahead of the device. */
    cairn_sim_wait_until(own->device, last_run);
    return ACL_SUCCESS;
}

int32_t rtModelDestroy(void *graph_handle)
{
    struct graph *graph = graph_handle;
    if (!graph)
        return ACL_ERROR_RT_PARAM_INVALID;
    pthread_mutex_lock(&lock);
    struct graph **link = &graphs;
    while (*link && *link != graph)
        link = &(*link)->next;
    if (*link)
        *link = graph->next;
    pthread_mutex_unlock(&lock);
    report_capture(graph, true);
    int32_t result = rtStreamDestroy(graph->stream);
    for (uint32_t i = 0; i < graph->count; i++) {
        free(graph->tasks[i].kernel);
        free(graph->tasks[i].description);
    }
    free(graph->tasks);
    free(graph);
    return result;
}
