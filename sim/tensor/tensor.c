#include "tensor/tensor.h"

#include <stdlib.h>
#include <string.h>

/* More than any card holds, and small enough that no operator's cost overflows. */
static const uint64_t ELEMENT_LIMIT = UINT64_C(1) << 38;

aclTensor *aclCreateTensor(const int64_t *dims, uint64_t rank, aclDataType type, const int64_t *strides,
                           int64_t offset, aclFormat format, const int64_t *storage_dims,
                           uint64_t storage_rank, void *data)
{
    (void)storage_dims;
    (void)storage_rank;
    if (rank > TENSOR_DIMS || (rank && !dims) || !aclDataTypeSize(type))
        return NULL;
    aclTensor view = {
        .rank = rank, .elements = 1, .type = type, .format = format, .data = data, .offset = offset};
    for (size_t i = rank; i-- > 0;) {
        view.dims[i] = dims[i];
        view.strides[i] = strides ? strides[i] : (int64_t)view.elements;
        if (dims[i] < 0 || dims[i] > UINT32_MAX ||
            __builtin_mul_overflow(view.elements, dims[i], &view.elements) || view.elements > ELEMENT_LIMIT)
            return NULL;
    }
    view.bytes = view.elements * aclDataTypeSize(type);
    aclTensor *tensor = malloc(sizeof *tensor);
    if (tensor)
        *tensor = view;
    return tensor;
}

aclnnStatus aclDestroyTensor(const aclTensor *tensor)
{
    free((void *)tensor);
    return ACLNN_SUCCESS;
}

aclScalar *aclCreateScalar(void *value, aclDataType type)
{
    aclScalar *scalar = value && aclDataTypeSize(type) ? calloc(1, sizeof *scalar) : NULL;
    if (scalar) {
        scalar->type = type;
        memcpy(&scalar->i64, value, aclDataTypeSize(type));
    }
    return scalar;
}

aclnnStatus aclDestroyScalar(const aclScalar *scalar)
{
    free((void *)scalar);
    return ACLNN_SUCCESS;
}
