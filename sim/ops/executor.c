#include "ops/executor.h"

#include "ops/node.h"

#include <aclnn/aclnn_base.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    MODULE_OPERATORS = 63,
    CUBE_TILE = 128 * 256, /* Output elements that make a block worth starting. */
    VECTOR_TILE = 8192,
};

#define AS_ROW(call, place, type, kind) {#call "_" place "_" type, (type), type "_high_performance", (kind)},
static const struct operator_type operator_types[] = {OPERATORS(AS_ROW)};

#define AS_NAMES(call, place, type, kind) \
    {PLAN_CALL(OP_##call), #call "GetWorkspaceSize"}, {RUN_CALL(OP_##call), #call},
static const struct type_name names[] = {OPERATORS(AS_NAMES){0}};

const struct module this_module = {
    .id = MODULE_OPERATORS,
    .level = LEVEL_ACL,
    .api_switch = SWITCH_ACL_API,
    .names = names,
};

static uint32_t choose_blocks(enum sim_task_kind kind, uint64_t elements)
{
    const struct sim_card *card = cairn_sim_card();
    if (kind == TASK_AI_CPU)
        return 1;
    if (kind == TASK_VECTOR)
        return (uint32_t)MIN(cairn_sim_chip()->split_cores ? card->vector_cores : card->cube_cores,
                             howmany(elements, VECTOR_TILE));
    return (uint32_t)MIN(card->cube_cores, howmany(elements, CUBE_TILE));
}

/* Returns their size. */
static uint64_t add_operands(aclOpExecutor *executor, const aclTensor *const *tensors)
{
    uint64_t bytes = 0;
    for (; *tensors; tensors++) {
        executor->operands[executor->operand_count++] = **tensors;
        bytes += (*tensors)->bytes;
    }
    return bytes;
}

aclnnStatus executor_new(enum operator_id id, const struct operands *operands, struct sim_work work,
                         uint64_t *workspace_size, aclOpExecutor **result)
{
    if (!workspace_size || !result)
        return ACLNN_ERR_PARAM_NULLPTR;
    aclOpExecutor *executor = calloc(1, sizeof *executor);
    if (!executor)
        return ACLNN_ERR_INNER;
    executor->id = id;
    executor->op = &operator_types[id];

    uint64_t input_bytes = add_operands(executor, operands->inputs);
    executor->input_count = executor->operand_count;
    work.bytes_written = add_operands(executor, operands->outputs);
    if (!work.bytes_read)
        work.bytes_read = input_bytes;
    work.kind = executor->op->kind;
    work.blocks = choose_blocks(work.kind, operands->outputs[0]->elements);
    executor->work = work;

    *workspace_size = 0;
    *result = executor;
    return ACLNN_SUCCESS;
}

static aclnnStatus run(enum operator_id id, aclOpExecutor *executor, aclrtStream stream)
{
    API_SPAN(RUN_CALL(id));
    if (!executor)
        return ACLNN_ERR_PARAM_NULLPTR;
    if (executor->id != id)
        return ACLNN_ERR_PARAM_INVALID;
    bool is_empty = executor->operands[executor->input_count].elements == 0;
    bool launched = is_empty || node_launch(executor, stream) == ACL_SUCCESS;
    if (launched && executor->compute)
        executor->compute(executor);
    free(executor);
    return launched ? ACLNN_SUCCESS : ACLNN_ERR_RUNTIME_ERROR;
}

#define DEFINE_RUN_CALL(call, place, type, kind) \
    ACL_FUNC_VISIBILITY aclnnStatus call(void *, uint64_t, aclOpExecutor *, aclrtStream); \
    aclnnStatus call(void *workspace, uint64_t workspace_size, aclOpExecutor *executor, aclrtStream stream) \
    { \
        (void)workspace; \
        (void)workspace_size; \
        return run(OP_##call, executor, stream); \
    }
OPERATORS(DEFINE_RUN_CALL)
