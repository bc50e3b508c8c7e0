/* What the collectives do to their buffers. Reductions in 16-bit floats and small integers are left out. */
#include "hccl/communicator.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

size_t element_size(HcclDataType type)
{
    static const uint8_t sizes[] = {1, 2, 4, 2, 4, 8, 8, 1, 2, 4, 8, 2, 16};
    return (size_t)type < sizeof sizes ? sizes[type] : 0;
}

/* Integers wrap, as on a card. */
#define FOLD(type, wide) \
    for (uint64_t i = 0; i < count; i++) { \
        type a = ((type *)into)[i], b = ((const type *)from)[i]; /* NOLINT(bugprone-macro-parentheses) */ \
        ((type *)into)[i] = op == HCCL_REDUCE_SUM    ? (type)((wide)a + (wide)b) \
                            : op == HCCL_REDUCE_PROD ? (type)((wide)a * (wide)b) \
                            : op == HCCL_REDUCE_MAX  ? MAX(a, b) \
                                                     : MIN(a, b); \
    }
#define DEFINE_FOLD(type, wide) \
    static void fold_##type(void *into, const void *from, uint64_t count, HcclReduceOp op) \
    { \
        FOLD(type, wide) \
    }
DEFINE_FOLD(float, float)
DEFINE_FOLD(double, double)
DEFINE_FOLD(int32_t, uint32_t)
DEFINE_FOLD(int64_t, uint64_t)

static void (*const folds[HCCL_DATA_TYPE_INT128 + 1])(void *, const void *, uint64_t, HcclReduceOp) = {
    [HCCL_DATA_TYPE_FP32] = fold_float,
    [HCCL_DATA_TYPE_FP64] = fold_double,
    [HCCL_DATA_TYPE_INT32] = fold_int32_t,
    [HCCL_DATA_TYPE_INT64] = fold_int64_t,
};

static HcclResult reduce(struct request *const *requests, uint32_t ranks, size_t size)
{
    const struct request *first = requests[0];
    size_t pieces = first->operation == OP_ReduceScatter ? ranks : 1;
    if (!folds[first->type])
        return HCCL_SUCCESS;
    char *sum = malloc(pieces * size);
    if (!sum)
        return HCCL_E_MEMORY;
    memcpy(sum, first->from, pieces * size);
    for (uint32_t rank = 1; rank < ranks; rank++)
        folds[first->type](sum, requests[rank]->from, pieces * first->count, first->reduction);
    for (uint32_t rank = 0; rank < ranks; rank++)
        if (first->operation != OP_Reduce || rank == first->root)
            memcpy(requests[rank]->to, sum + rank % pieces * size, size);
    free(sum);
    return HCCL_SUCCESS;
}

static bool agree(const struct request *a, const struct request *b)
{
    return a->count == b->count && a->type == b->type &&
           (a->operation == OP_Send ||
            (a->operation == b->operation && a->root == b->root && a->reduction == b->reduction));
}

static HcclResult move_uneven_pieces(struct request *const *requests, uint32_t ranks)
{
    size_t width = element_size(requests[0]->type);
    for (uint32_t rank = 1; rank < ranks; rank++)
        if (requests[rank]->operation != OP_AlltoAllV || requests[rank]->type != requests[0]->type)
            return HCCL_E_PARA;
    for (uint32_t to = 0; to < ranks; to++)
        for (uint32_t from = 0; from < ranks; from++) {
            const struct request *sender = requests[from], *receiver = requests[to];
            if (sender->counts[to] != receiver->to_counts[from])
                return HCCL_E_PARA;
            if (sender->counts[to])
                memmove(receiver->to + receiver->to_offsets[from] * width,
                        sender->from + sender->offsets[to] * width, sender->counts[to] * width);
        }
    return HCCL_SUCCESS;
}

HcclResult move_data(struct request *const *requests, uint32_t ranks)
{
    const struct request *first = requests[0];
    enum operation operation = first->operation;
    if (operation == OP_AlltoAllV)
        return move_uneven_pieces(requests, ranks);
    size_t size = first->count * element_size(first->type);
    for (uint32_t rank = 1; rank < ranks; rank++)
        if (!agree(first, requests[rank]))
            return HCCL_E_PARA;
    if (!size)
        return HCCL_SUCCESS;
    if (operation == OP_AllReduce || operation == OP_Reduce || operation == OP_ReduceScatter)
        return reduce(requests, ranks, size);
    if (operation == OP_Send) {
        memmove(requests[1]->to, first->from, size);
        return HCCL_SUCCESS;
    }
    bool from_all = operation == OP_AllGather || operation == OP_AlltoAll,
         in_pieces = operation == OP_Scatter || operation == OP_AlltoAll;
    for (uint32_t to = 0; to < ranks; to++)
        for (uint32_t from = 0; from < ranks; from++)
            if (from_all || from == first->root)
                memmove(requests[to]->to + (from_all ? from * size : 0),
                        requests[from]->from + (in_pieces ? to * size : 0), size);
    return HCCL_SUCCESS;
}
