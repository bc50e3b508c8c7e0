/* What the graph engine reports around a model's loading and its runs. */
#include "format/device_records.h"
#include "format/graph_records.h"
#include "module/module.h"
#include "runtime/graph.h"
#include "runtime/rt.h"

#include <cairn_sim_model.h>
#include <stdlib.h>

enum { NODE_TYPE_INFER_SHAPE = 65537, NODE_TYPE_TILING = 65539, NODE_TYPE_STEP = 65542 };

struct cairn_sim_model {
    uint32_t id, runs;
    struct stream *stream;
    struct graph *graph; /* Null for a dynamic model. */
};

static bool is_on(const cairn_sim_model *model, uint64_t any_of)
{
    return module_switches(model->stream->device) & any_of;
}

/* Each end of a model's span is a record of its own. */
static void report_edge(const cairn_sim_model *model, enum model_record_type type)
{
    bool is_load = type == MODEL_TYPE_LOAD;
    if (!is_on(model, is_load ? SWITCH_MODEL_LOAD : SWITCH_TASK_TIME | SWITCH_MODEL_EXECUTION))
        return;
    MsprofRegTypeInfo(LEVEL_MODEL, type, is_load ? "ModelLoad" : "ModelExecute");
    struct api_record edge = {host_head(LEVEL_MODEL, type), is_load ? 0 : model->runs, span_begin_time(),
                              API_EVENT_HALF, model->id};
    MsprofReportApi(!is_load, &edge);
}

static struct info_head info_head(uint16_t level, uint32_t type)
{
    return (struct info_head){host_head(level, type), ADDITIONAL_SIZE - sizeof(struct info_head),
                              MsprofSysCycleTime()};
}

static void report_identity(const cairn_sim_model *model, const char *name)
{
    struct model_name_record named = {info_head(LEVEL_MODEL, MODEL_TYPE_NAME), text_id(name),
                                      .model = model->id};
    MsprofReportAdditionalInfo(false, &named, sizeof named);
    if (!model->graph)
        return;
    uint32_t stream = model->graph->stream->id;
    struct logical_stream_record streams = {info_head(LEVEL_MODEL, MODEL_TYPE_STREAMS), stream, 1, {stream}};
    MsprofReportAdditionalInfo(false, &streams, sizeof streams);
}

aclError cairn_sim_model_load(const char *name, bool is_static, aclrtStream stream, cairn_sim_model **model)
{
    if (!name || !stream || !model)
        return ACL_ERROR_RT_PARAM_INVALID;
    cairn_sim_model *made = calloc(1, sizeof *made);
    if (!made)
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    *made = (cairn_sim_model){.id = new_model_id(), .stream = stream};
    aclError result = is_static ? graph_begin(stream, made->id, false, &made->graph) : ACL_SUCCESS;
    if (result != ACL_SUCCESS) {
        free(made);
        return result;
    }
    report_edge(made, MODEL_TYPE_LOAD);
    if (is_on(made, SWITCH_MODEL_LOAD))
        report_identity(made, name);
    *model = made;
    return ACL_SUCCESS;
}

aclError cairn_sim_model_fuse(cairn_sim_model *model, const char *name, const char *const *originals,
                              const uint64_t bytes[4])
{
    if (!model || !name || !originals || !bytes)
        return ACL_ERROR_RT_PARAM_INVALID;
    while (*originals && is_on(model, SWITCH_MODEL_LOAD)) {
        struct fusion_record record = {
            info_head(LEVEL_NODE, NODE_TYPE_FUSION), text_id(name),
            .sizes = {bytes[0], bytes[1], bytes[2], bytes[3], bytes[0] + bytes[1] + bytes[2] + bytes[3]}};
        while (*originals && record.count < FUSED_PER_RECORD)
            record.originals[record.count++] = text_id(*originals++);
        MsprofReportAdditionalInfo(false, &record, sizeof record);
    }
    return ACL_SUCCESS;
}

aclError cairn_sim_model_loaded(cairn_sim_model *model)
{
    if (!model)
        return ACL_ERROR_RT_PARAM_INVALID;
    report_edge(model, MODEL_TYPE_LOAD);
    void *graph = NULL;
    aclError result = model->graph ? rtStreamEndCapture(model->stream, &graph) : ACL_SUCCESS;
    model->graph = graph;
    return result;
}

aclError cairn_sim_model_point(cairn_sim_model *model, uint16_t point)
{
    if (!model)
        return ACL_ERROR_RT_PARAM_INVALID;
    bool is_recorded = model->stream->recording;
    if (!is_recorded && !is_on(model, SWITCH_STEP_TRACE))
        return ACL_SUCCESS;
    struct api_record span = {host_head(LEVEL_NODE, NODE_TYPE_STEP), .begin = span_begin_time(),
                              .item = point};
    aclError result = rtProfilerTraceEx(model->runs, model->id, point, model->stream);
    span.end = MsprofSysCycleTime();
    if (point <= STEP_MODEL_END && is_on(model, SWITCH_TASK_TIME | SWITCH_MODEL_EXECUTION)) {
        MsprofRegTypeInfo(LEVEL_NODE, NODE_TYPE_STEP, "step_info");
        MsprofReportApi(true, &span);
    }
    return result;
}

static void report_host_work(const cairn_sim_model *model, uint32_t type, const char *name)
{
    if (model->graph || !is_on(model, SWITCH_GE_API_L0))
        return;
    struct api_record span = {host_head(LEVEL_NODE, type), .begin = span_begin_time()};
    MsprofRegTypeInfo(LEVEL_NODE, type, name);
    span.end = MsprofSysCycleTime();
    MsprofReportApi(true, &span);
}

aclError cairn_sim_model_begin_run(cairn_sim_model *model)
{
    if (!model)
        return ACL_ERROR_RT_PARAM_INVALID;
    model->runs++;
    report_edge(model, MODEL_TYPE_EXECUTE);
    report_host_work(model, NODE_TYPE_INFER_SHAPE, "InferShape");
    report_host_work(model, NODE_TYPE_TILING, "Tiling");
    aclError result = cairn_sim_model_point(model, STEP_MODEL_START);
    return result == ACL_SUCCESS && model->graph ? rtModelExecute(model->graph, model->stream, 0) : result;
}

aclError cairn_sim_model_end_run(cairn_sim_model *model)
{
    aclError result = cairn_sim_model_point(model, STEP_MODEL_END);
    if (model)
        report_edge(model, MODEL_TYPE_EXECUTE);
    return result;
}

aclError cairn_sim_model_unload(cairn_sim_model *model)
{
    if (!model)
        return ACL_ERROR_RT_PARAM_INVALID;
    aclError result = model->graph ? rtModelDestroy(model->graph) : ACL_SUCCESS;
    free(model);
    return result;
}
