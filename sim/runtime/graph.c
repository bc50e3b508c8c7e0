#include "runtime/graph.h"

#include "format/graph_records.h"
#include "runtime/context.h"
#include "runtime/report.h"
#include "runtime/rt.h"

#include <stdlib.h>
#include <string.h>

enum { TASK_LIMIT = 65534, TYPE_CAPTURED_STREAM = 803 };

struct graph_task {
    struct sim_task task;
    char *kernel;
};

uint32_t new_model_id(void)
{
    static _Atomic uint32_t last;
    return ++last;
}

static bool is_tracked(const struct graph *graph)
{
    return module_switches(graph->stream->device) & SWITCH_TASK_TRACK;
}

/* `original` is null for a graph's end. */
static void report_capture(const struct graph *graph, const struct stream *original)
{
    if (!graph->is_captured || !is_tracked(graph))
        return;
    struct captured_stream_record record = {
        .info = {host_head(LEVEL_RUNTIME, TYPE_CAPTURED_STREAM), 10, MsprofSysCycleTime()},
        .is_destroyed = !original,
        .stream = original ? graph->stream->id : UINT16_MAX,
        .original_stream = original ? original->id : UINT16_MAX,
        .model = (uint16_t)graph->model,
        .device = (uint16_t)graph->stream->device,
    };
    MsprofRegTypeInfo(LEVEL_RUNTIME, TYPE_CAPTURED_STREAM, "capture_stream_info");
    MsprofReportCompactInfo(false, &record, sizeof record);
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
    *graph = (struct graph){.model = model, .is_captured = is_captured, .stream = own};
    *result = stream->recording = graph;
    report_capture(graph, stream);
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
    if (graph->count == TASK_LIMIT || (kernel && !name) || !make_room(graph)) {
        graph->is_broken = true;
        free(name);
        return;
    }
    task->device = graph->stream->device;
    task->stream = graph->stream->id;
    number_task(graph->stream, task);
    graph->tasks[graph->count++] = (struct graph_task){*task, name};
    if (is_tracked(graph))
        report_task(task, kernel, false);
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
    const struct graph *graph = graph_handle;
    struct stream *stream = NULL;
    int32_t result = graph ? context_stream(stream_handle, &stream) : ACL_ERROR_RT_PARAM_INVALID;
    if (result != ACL_SUCCESS)
        return result;
    if (stream->recording)
        return ACL_ERROR_RT_STREAM_CAPTURED;
    if (stream->context != graph->stream->context)
        return ACL_ERROR_RT_STREAM_CONTEXT;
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
    report_capture(graph, NULL);
    int32_t result = rtStreamDestroy(graph->stream);
    for (uint32_t i = 0; i < graph->count; i++)
        free(graph->tasks[i].kernel);
    free(graph->tasks);
    free(graph);
    return result;
}
