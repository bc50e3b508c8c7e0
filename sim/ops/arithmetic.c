/* Add and Mul. Sample programs print their results, so in float32 these two really compute. */
#include "ops/executor.h"

#include <aclnnop/aclnn_add.h>
#include <aclnnop/aclnn_mul.h>

static bool broadcasts_to(const aclTensor *tensor, const aclTensor *out)
{
    if (tensor->rank > out->rank)
        return false;
    for (size_t i = 0; i < tensor->rank; i++)
        if (tensor->dims[i] != 1 && tensor->dims[i] != out->dims[out->rank - tensor->rank + i])
            return false;
    return true;
}

/* What lies at element `index` of `out` once `tensor` is broadcast to it. */
static float *element(const aclTensor *tensor, const aclTensor *out, int64_t index)
{
    int64_t offset = tensor->offset;
    for (size_t back = 1; back <= tensor->rank; back++) {
        int64_t extent = out->dims[out->rank - back];
        if (tensor->dims[tensor->rank - back] != 1)
            offset += index % extent * tensor->strides[tensor->rank - back];
        index /= extent;
    }
    return (float *)tensor->data + offset;
}

static void compute(const aclOpExecutor *executor)
{
    const aclTensor *out = &executor->operands[2];
    for (int64_t i = 0; i < (int64_t)out->elements; i++) {
        float self = *element(&executor->operands[0], out, i);
        float other = *element(&executor->operands[1], out, i);
        *element(out, out, i) = executor->id == OP_aclnnMul ? self * other : self + executor->alpha * other;
    }
}

static bool holds_floats(const aclTensor *tensor)
{
    return tensor->type == ACL_FLOAT && tensor->data;
}

static aclnnStatus plan(enum operator_id id, const aclTensor *self, const aclTensor *other,
                        const aclTensor *out, uint64_t *workspace_size, aclOpExecutor **executor)
{
    if (!self || !other || !out)
        return ACLNN_ERR_PARAM_NULLPTR;
    if (!broadcasts_to(self, out) || !broadcasts_to(other, out))
        return ACLNN_ERR_PARAM_INVALID;
    aclnnStatus status =
        executor_new(id, &(struct operands){{self, other}, {out}},
                     (struct sim_work){.vector_ops = out->elements}, workspace_size, executor);
    if (status == ACLNN_SUCCESS && holds_floats(self) && holds_floats(other) && holds_floats(out))
        (*executor)->compute = compute;
    return status;
}

static bool as_float(const aclScalar *scalar, float *value)
{
    switch (scalar->type) {
    case ACL_FLOAT:
        *value = scalar->f32;
        return true;
    case ACL_DOUBLE:
        *value = (float)scalar->f64;
        return true;
    case ACL_INT32:
        *value = (float)scalar->i32;
        return true;
    case ACL_INT64:
        *value = (float)scalar->i64;
        return true;
    default:
        return false;
    }
}

aclnnStatus aclnnAddGetWorkspaceSize(const aclTensor *self, const aclTensor *other, const aclScalar *alpha,
                                     aclTensor *out, uint64_t *workspace_size, aclOpExecutor **executor)
{
    API_SPAN(PLAN_CALL(OP_aclnnAdd));
    if (!alpha)
        return ACLNN_ERR_PARAM_NULLPTR;
    aclnnStatus status = plan(OP_aclnnAdd, self, other, out, workspace_size, executor);
    if (status == ACLNN_SUCCESS && !as_float(alpha, &(*executor)->alpha))
        (*executor)->compute = NULL;
    return status;
}

aclnnStatus aclnnMulGetWorkspaceSize(const aclTensor *self, const aclTensor *other, aclTensor *out,
                                     uint64_t *workspace_size, aclOpExecutor **executor)
{
    API_SPAN(PLAN_CALL(OP_aclnnMul));
    return plan(OP_aclnnMul, self, other, out, workspace_size, executor);
}
