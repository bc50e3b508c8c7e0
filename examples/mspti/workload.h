/* Work for the examples to watch: one stream on a device, and a kernel to run on it. */
#pragma once

#include "../example.h"

#include <acl/acl.h>
#include <aclnnop/aclnn_add.h>

enum { ELEMENTS = 1 << 16, BYTES = ELEMENTS * sizeof(float) };

struct workload {
    int32_t device;
    aclrtStream stream;
    void *values;
};

static inline struct workload open_device(int32_t device)
{
    struct workload work = {.device = device};
    CHECK(aclrtSetDevice(device));
    CHECK(aclrtCreateStream(&work.stream));
    CHECK(aclrtMalloc(&work.values, BYTES, ACL_MEM_MALLOC_HUGE_FIRST));
    return work;
}

/* Launches one Add kernel. */
static inline void add(const struct workload *work)
{
    static const int64_t shape[] = {ELEMENTS}, strides[] = {1};
    aclTensor *x = aclCreateTensor(shape, 1, ACL_FLOAT, strides, 0, ACL_FORMAT_ND, shape, 1, work->values);
    aclScalar *one = aclCreateScalar(&(float){1}, ACL_FLOAT);
    aclOpExecutor *executor = NULL;
    uint64_t workspace_size = 0;
    CHECK(aclnnAddGetWorkspaceSize(x, x, one, x, &workspace_size, &executor));
    CHECK(aclnnAdd(NULL, workspace_size, executor, work->stream));
    CHECK(aclDestroyScalar(one));
    CHECK(aclDestroyTensor(x));
}

static inline void close_device(const struct workload *work)
{
    CHECK(aclrtSynchronizeStream(work->stream));
    CHECK(aclrtFree(work->values));
    CHECK(aclrtDestroyStream(work->stream));
    CHECK(aclrtResetDevice(work->device));
}
