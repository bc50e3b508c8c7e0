#include "ops/node.h"

#include "format/graph_records.h"
#include "ops/faulty.h"
#include "runtime/rt.h"

#include <acl/acl_rt.h>
#include <sys/param.h>

/* Readers give a record to the node whose span holds its time. */
struct node {
    const aclOpExecutor *executor;
    uint64_t name, end;
    bool aging; /* A static model's records stand for all its runs. */
};

static struct info_head info_head(const struct node *node, enum node_record_type type, size_t size)
{
    return (struct info_head){host_head(LEVEL_NODE, type), (uint32_t)(size - sizeof(struct info_head)),
                              node->end};
}

static enum node_task_type task_type(enum sim_task_kind kind)
{
    switch (kind) {
    case TASK_VECTOR:
        return NODE_AI_VECTOR_CORE;
    case TASK_AI_CPU:
        return NODE_AI_CPU;
    case TASK_MIXED:
        return cairn_sim_chip()->split_cores ? NODE_MIX_AIC : NODE_AI_CORE;
    default:
        return NODE_AI_CORE;
    }
}

static bool is_mixed(const struct node *node)
{
    return task_type(node->executor->work.kind) == NODE_MIX_AIC;
}

static void report_basics(const struct node *node)
{
    const aclOpExecutor *executor = node->executor;
    struct node_basic_record record = {
        .info = info_head(node, NODE_TYPE_BASIC, sizeof record),
        .name = node->name,
        .task_type = task_type(executor->work.kind),
        .op_type = text_id(executor->op->type),
        .blocks = (uint16_t)executor->work.blocks,
        .mix_ratio = is_mixed(node) ? MIX_RATIO : 0,
    };
    MsprofReportCompactInfo(node->aging, &record, sizeof record);
}

static struct tensor describe(const aclOpExecutor *executor, size_t index)
{
    const aclTensor *operand = &executor->operands[index];
    struct tensor tensor = {
        .direction = index < executor->input_count ? TENSOR_INPUT : TENSOR_OUTPUT,
        .format = (uint32_t)operand->format,
        .data_type = (uint32_t)operand->type,
    };
    for (size_t i = 0; i < operand->rank; i++)
        tensor.dims[i] = (uint32_t)operand->dims[i];
    return tensor;
}

static void report_tensors(const struct node *node)
{
    size_t count = node->executor->operand_count;
    for (size_t first = 0; first < count; first += TENSORS_PER_RECORD) {
        struct tensor_record record = {
            .info = info_head(node, NODE_TYPE_TENSORS, sizeof record),
            .name = node->name,
            .count = (uint32_t)MIN(count - first, TENSORS_PER_RECORD),
        };
        for (size_t i = 0; i < record.count; i++)
            record.tensors[i] = describe(node->executor, first + i);
        MsprofReportAdditionalInfo(node->aging, &record, sizeof record);
    }
}

static void report_context(const struct node *node)
{
    struct context_record record = {
        .info = info_head(node, NODE_TYPE_CONTEXTS, sizeof record),
        .name = node->name,
        .count = 1,
    };
    MsprofReportAdditionalInfo(node->aging, &record, sizeof record);
}

/* A captured graph is mostly older than the collection, so the runtime keeps this, and no span is reported.
 */
static void describe_captured(const struct node *node, aclrtStream stream, uint32_t device)
{
    enum { TYPE_CAPTURED_OP = 805 };
    struct sim_place place = cairn_sim_last_place(stream);
    const aclOpExecutor *executor = node->executor;
    _Alignas(8) char room[sizeof(struct captured_op_record) +
                          sizeof executor->operands / sizeof *executor->operands * sizeof(struct tensor)];
    struct captured_op_record *record = (struct captured_op_record *)room;
    uint32_t size = (uint32_t)(sizeof *record + executor->operand_count * sizeof *record->tensors);
    *record = (struct captured_op_record){
        {host_head(LEVEL_RUNTIME, TYPE_CAPTURED_OP), size - sizeof record->info, node->end},
        place.model,
        device,
        place.stream,
        place.task,
        task_type(executor->work.kind),
        (uint16_t)executor->work.blocks,
        is_mixed(node) ? MIX_RATIO : 0,
        node->name,
        text_id(executor->op->type),
        .count = (uint32_t)executor->operand_count,
    };
    for (size_t i = 0; i < executor->operand_count; i++)
        record->tensors[i] = describe(executor, i);
    cairn_sim_describe_last(stream, record, size);
}

int32_t node_launch(const aclOpExecutor *executor, aclrtStream stream)
{
    int32_t device = 0;
    int32_t result = cairn_sim_current_device(&device);
    if (result != ACL_SUCCESS)
        return result;
    uint64_t switches = module_switches((uint32_t)device);
    for (size_t i = executor->input_count; switches & SWITCH_TASK_MEMORY && i < executor->operand_count; i++)
        cairn_sim_claim(executor->operands[i].data, executor->op->name);
    uint64_t begin = switches & SWITCH_TASK_TIME ? span_begin_time() : 0;
    struct sim_kernel kernel = {.name = executor->op->kernel, .work = executor->work};
    result = is_to_fail(executor, stream)
                 ? launch_failing(executor, stream)
                 : aclrtLaunchKernelWithHostArgs(&kernel, kernel.work.blocks, stream, NULL, NULL, 0, NULL, 0);
    struct sim_place place = cairn_sim_last_place(stream);
    if (result != ACL_SUCCESS || !(switches & SWITCH_TASK_TIME || place.kind == PLACE_CAPTURED_GRAPH))
        return result;

    struct node node = {
        .executor = executor, .end = MsprofSysCycleTime(), .aging = place.kind == PLACE_STREAM};
    node.name = text_id(executor->op->name);
    if (place.kind == PLACE_CAPTURED_GRAPH) {
        describe_captured(&node, stream, (uint32_t)device);
        return ACL_SUCCESS;
    }
    struct api_record launch = {host_head(LEVEL_NODE, NODE_TYPE_LAUNCH), .begin = begin, .end = node.end,
                                .item = node.name};
    MsprofReportApi(node.aging, &launch);
    if (is_mixed(&node) && !has_serials(cairn_sim_chip()))
        report_context(&node);
    if (switches & SWITCH_TASK_L1) {
        report_basics(&node);
        report_tensors(&node);
    }
    return ACL_SUCCESS;
}
