/* The calls that ACL reports. Their numbers differ between CANN releases; readers go by the names. */
#pragma once

#include "module/module.h"

#define ACL_CALLS(X) \
    X(aclrtGetDeviceCount) \
    X(aclrtSetDevice) \
    X(aclrtGetDevice) \
    X(aclrtResetDevice) \
    X(aclrtSynchronizeDevice) \
    X(aclrtCreateContext) \
    X(aclrtDestroyContext) \
    X(aclrtSetCurrentContext) \
    X(aclrtGetCurrentContext) \
    X(aclrtCreateStream) \
    X(aclrtCreateStreamWithConfig) \
    X(aclrtDestroyStream) \
    X(aclrtSynchronizeStream) \
    X(aclrtSynchronizeStreamWithTimeout) \
    X(aclrtStreamGetId) \
    X(aclrtStreamWaitEvent) \
    X(aclrtCreateEvent) \
    X(aclrtCreateEventWithFlag) \
    X(aclrtCreateEventExWithFlag) \
    X(aclrtDestroyEvent) \
    X(aclrtRecordEvent) \
    X(aclrtSynchronizeEvent) \
    X(aclrtQueryEventStatus) \
    X(aclrtMalloc) \
    X(aclrtFree) \
    X(aclrtMallocHost) \
    X(aclrtFreeHost) \
    X(aclrtGetMemInfo) \
    X(aclrtMemcpy) \
    X(aclrtMemcpyAsync) \
    X(aclrtMemset) \
    X(aclrtMemsetAsync) \
    X(aclmdlRICaptureBegin) \
    X(aclmdlRICaptureEnd) \
    X(aclmdlRIExecuteAsync) \
    X(aclmdlRIDestroy) \
    X(aclrtBinaryLoadFromData) \
    X(aclrtBinaryLoadFromFile) \
    X(aclrtLaunchKernel) \
    X(aclrtLaunchKernelV2) \
    X(aclrtLaunchKernelWithConfig) \
    X(aclrtMemcpy2d) \
    X(aclrtMemcpy2dAsync) \
    X(aclrtMallocWithCfg) \
    X(aclrtMallocForTaskScheduler) \
    X(aclrtMallocCached) \
    X(aclrtMemFlush) \
    X(aclrtMemInvalidate) \
    X(aclrtReserveMemAddress) \
    X(aclrtReleaseMemAddress) \
    X(aclrtMallocPhysical) \
    X(aclrtFreePhysical) \
    X(aclrtMemExportToShareableHandle) \
    X(aclrtMemImportFromShareableHandle) \
    X(aclrtMemSetPidToShareableHandle)

#define AS_ENUMERATOR(name) CALL_##name,
enum acl_call { RUNTIME_FAMILY = 3 << 16, ACL_CALLS(AS_ENUMERATOR) };
#undef AS_ENUMERATOR
