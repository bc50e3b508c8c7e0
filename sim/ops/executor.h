/* An operator between its two calls. */
#pragma once

#include "driver/hardware.h"
#include "module/module.h"
#include "tensor/tensor.h"

/* The aclnn call, its kernel's place in CANN's naming, the operator type, and where it runs. */
#define OPERATORS(X) \
    X(aclnnAdd, "AddAiCore", "Add", TASK_VECTOR) \
    X(aclnnMul, "MulAiCore", "Mul", TASK_VECTOR) \
    X(aclnnCast, "CastAiCore", "Cast", TASK_VECTOR) \
    X(aclnnGelu, "Gelu", "Gelu", TASK_VECTOR) \
    X(aclnnSoftmax, "SoftmaxAiCore", "SoftmaxV2", TASK_VECTOR) \
    X(aclnnRmsNorm, "RmsNorm", "RmsNorm", TASK_VECTOR) \
    X(aclnnEmbedding, "GatherV2AiCore", "GatherV2", TASK_VECTOR) \
    X(aclnnMatmul, "MatMulCommon", "MatMulV2", TASK_CUBE) \
    X(aclnnPromptFlashAttention, "PromptFlashAttention", "PromptFlashAttention", TASK_MIXED) \
    X(aclnnMultinomial, "MultinomialWithReplacementAiCpu", "MultinomialWithReplacement", TASK_AI_CPU)

#define AS_ENUMERATOR(call, place, type, kind) OP_##call,
enum operator_id { OPERATORS(AS_ENUMERATOR) };
#undef AS_ENUMERATOR

/* The API types of an operator's two calls. */
enum { NN_FAMILY = 5 << 16 };
#define PLAN_CALL(id) (NN_FAMILY + 2 * (id))
#define RUN_CALL(id) (PLAN_CALL(id) + 1)

enum { OPERAND_LIMIT = 6 };

struct operator_type {
    const char *name, *type, *kernel;
    enum sim_task_kind kind;
};

struct aclOpExecutor {
    enum operator_id id;
    const struct operator_type *op;
    size_t input_count, operand_count;
    aclTensor operands[OPERAND_LIMIT]; /* Inputs, then outputs. */
    struct sim_work work;
    float alpha;
    void (*compute)(const aclOpExecutor *executor); /* Null if the outputs are left as they are. */
};

/* Both lists end with a null. */
struct operands {
    const aclTensor *inputs[OPERAND_LIMIT], *outputs[OPERAND_LIMIT];
};

/* `work` gives the arithmetic. Traffic is the operands' sizes, unless it gives bytes_read too. */
aclnnStatus executor_new(enum operator_id id, const struct operands *operands, struct sim_work work,
                         uint64_t *workspace_size, aclOpExecutor **result);
