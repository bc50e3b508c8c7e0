#pragma once

#include "format/host_records.h"

#include <aclnn/acl_meta.h>

struct aclTensor {
    size_t rank;
    int64_t dims[TENSOR_DIMS], strides[TENSOR_DIMS];
    uint64_t elements, bytes;
    aclDataType type;
    aclFormat format;
    void *data;
    int64_t offset;
};

struct aclScalar {
    aclDataType type;
    union {
        float f32;
        double f64;
        int32_t i32;
        int64_t i64;
    };
};
