/* The operators of a language model. Each checks its shapes and says how much work they make. */
#include "ops/executor.h"

#include <aclnnop/aclnn_cast.h>
#include <aclnnop/aclnn_embedding.h>
#include <aclnnop/aclnn_gelu.h>
#include <aclnnop/aclnn_matmul.h>
#include <aclnnop/aclnn_multinomial.h>
#include <aclnnop/aclnn_prompt_flash_attention.h>
#include <aclnnop/aclnn_rms_norm.h>
#include <aclnnop/aclnn_softmax.h>
#include <string.h>
#include <sys/param.h>

/* Vector instructions for each element. */
enum { CAST_OPS = 1, NORM_OPS = 6, SOFTMAX_OPS = 10, GELU_OPS = 14 };

/* The cube reads its operands anew for each square of the output with this side. */
enum { MATMUL_TILE = 512 };

static uint64_t dim_from_end(const aclTensor *tensor, size_t back)
{
    return (uint64_t)tensor->dims[tensor->rank - back];
}

static bool same_shape(const aclTensor *a, const aclTensor *b)
{
    return a->rank == b->rank && memcmp(a->dims, b->dims, sizeof a->dims) == 0;
}

static aclnnStatus plan_unary(enum operator_id id, const aclTensor *self, const aclTensor *out, uint64_t ops,
                              uint64_t *workspace_size, aclOpExecutor **executor)
{
    API_SPAN(PLAN_CALL(id));
    if (!self || !out)
        return ACLNN_ERR_PARAM_NULLPTR;
    if (!same_shape(self, out))
        return ACLNN_ERR_PARAM_INVALID;
    return executor_new(id, &(struct operands){{self}, {out}},
                        (struct sim_work){.vector_ops = ops * out->elements}, workspace_size, executor);
}

aclnnStatus aclnnCastGetWorkspaceSize(const aclTensor *self, aclDataType type, aclTensor *out,
                                      uint64_t *workspace_size, aclOpExecutor **executor)
{
    if (out && out->type != type)
        return ACLNN_ERR_PARAM_INVALID;
    return plan_unary(OP_aclnnCast, self, out, CAST_OPS, workspace_size, executor);
}

aclnnStatus aclnnGeluGetWorkspaceSize(const aclTensor *self, aclTensor *out, uint64_t *workspace_size,
                                      aclOpExecutor **executor)
{
    return plan_unary(OP_aclnnGelu, self, out, GELU_OPS, workspace_size, executor);
}

aclnnStatus aclnnSoftmaxGetWorkspaceSize(const aclTensor *self, int64_t dim, aclTensor *out,
                                         uint64_t *workspace_size, aclOpExecutor **executor)
{
    if (self && (dim >= (int64_t)self->rank || dim < -(int64_t)self->rank))
        return ACLNN_ERR_PARAM_INVALID;
    return plan_unary(OP_aclnnSoftmax, self, out, SOFTMAX_OPS, workspace_size, executor);
}

aclnnStatus aclnnRmsNormGetWorkspaceSize(const aclTensor *x, const aclTensor *gamma, double epsilon,
                                         const aclTensor *out, const aclTensor *rstd_out,
                                         uint64_t *workspace_size, aclOpExecutor **executor)
{
    (void)epsilon;
    API_SPAN(PLAN_CALL(OP_aclnnRmsNorm));
    if (!x || !gamma || !out || !rstd_out)
        return ACLNN_ERR_PARAM_NULLPTR;
    if (!same_shape(x, out))
        return ACLNN_ERR_PARAM_INVALID;
    return executor_new(OP_aclnnRmsNorm, &(struct operands){{x, gamma}, {out, rstd_out}},
                        (struct sim_work){.vector_ops = NORM_OPS * x->elements}, workspace_size, executor);
}

aclnnStatus aclnnEmbeddingGetWorkspaceSize(const aclTensor *weight, const aclTensor *indices,
                                           const aclTensor *out, uint64_t *workspace_size,
                                           aclOpExecutor **executor)
{
    API_SPAN(PLAN_CALL(OP_aclnnEmbedding));
    if (!weight || !indices || !out)
        return ACLNN_ERR_PARAM_NULLPTR;
    if (weight->rank != 2 || out->elements != indices->elements * dim_from_end(weight, 1))
        return ACLNN_ERR_PARAM_INVALID;
    return executor_new(OP_aclnnEmbedding, &(struct operands){{weight, indices}, {out}},
                        (struct sim_work){.bytes_read = indices->bytes + out->bytes}, workspace_size,
                        executor);
}

aclnnStatus aclnnMatmulGetWorkspaceSize(const aclTensor *self, const aclTensor *other, aclTensor *out,
                                        int8_t cube_math_type, uint64_t *workspace_size,
                                        aclOpExecutor **executor)
{
    (void)cube_math_type;
    API_SPAN(PLAN_CALL(OP_aclnnMatmul));
    if (!self || !other || !out)
        return ACLNN_ERR_PARAM_NULLPTR;
    if (self->rank < 2 || other->rank < 2 || out->rank < 2)
        return ACLNN_ERR_PARAM_INVALID;
    uint64_t rows = dim_from_end(self, 2);
    uint64_t depth = dim_from_end(self, 1);
    uint64_t columns = dim_from_end(other, 1);
    if (dim_from_end(other, 2) != depth || dim_from_end(out, 2) != rows || dim_from_end(out, 1) != columns)
        return ACLNN_ERR_PARAM_INVALID;
    struct sim_work work = {
        .cube_flops = 2 * out->elements * depth,
        .bytes_read = self->bytes * howmany(columns, MATMUL_TILE) + other->bytes * howmany(rows, MATMUL_TILE),
    };
    return executor_new(OP_aclnnMatmul, &(struct operands){{self, other}, {out}}, work, workspace_size,
                        executor);
}

aclnnStatus aclnnPromptFlashAttentionGetWorkspaceSize(const aclTensor *query, const aclTensor *key,
                                                      const aclTensor *value, const aclTensor *shift,
                                                      const aclTensor *mask, const aclIntArray *lengths,
                                                      int64_t heads, double scale, int64_t tokens_before,
                                                      int64_t tokens_after, char *layout,
                                                      int64_t key_value_heads, const aclTensor *out,
                                                      uint64_t *workspace_size, aclOpExecutor **executor)
{
    (void)lengths, (void)scale, (void)tokens_before, (void)tokens_after, (void)key_value_heads;
    API_SPAN(PLAN_CALL(OP_aclnnPromptFlashAttention));
    if (!query || !key || !value || !layout || !out)
        return ACLNN_ERR_PARAM_NULLPTR;
    if (strcmp(layout, "BSH") != 0 || query->rank != 3 || key->rank != 3 || !same_shape(key, value) ||
        !same_shape(query, out) || heads < 1 || query->dims[2] % heads != 0)
        return ACLNN_ERR_PARAM_INVALID;
    uint64_t pairs = dim_from_end(query, 3) * dim_from_end(query, 2) * dim_from_end(key, 2);
    struct sim_work work = {
        .cube_flops =
            4 * pairs * dim_from_end(query, 1), /* The scores, then their product with the values. */
        .vector_ops = SOFTMAX_OPS * pairs * (uint64_t)heads,
    };
    struct operands operands = {{query, key, value, shift ? shift : mask, shift ? mask : NULL}, {out}};
    return executor_new(OP_aclnnPromptFlashAttention, &operands, work, workspace_size, executor);
}

aclnnStatus aclnnMultinomialGetWorkspaceSize(const aclTensor *self, int64_t samples, bool replacement,
                                             int64_t seed, int64_t offset, aclTensor *out,
                                             uint64_t *workspace_size, aclOpExecutor **executor)
{
    (void)replacement, (void)seed, (void)offset;
    API_SPAN(PLAN_CALL(OP_aclnnMultinomial));
    if (!self || !out)
        return ACLNN_ERR_PARAM_NULLPTR;
    if (self->rank < 1 || self->rank > 2 || out->rank != self->rank || samples != out->dims[out->rank - 1])
        return ACLNN_ERR_PARAM_INVALID;
    return executor_new(OP_aclnnMultinomial, &(struct operands){{self}, {out}}, (struct sim_work){0},
                        workspace_size, executor);
}
