/* The calls that libmspti.so wraps. For each there is a struct, such as aclrtMalloc_params, to which a
 * callback's functionParams points. Handles are void * and enums int32_t, so CANN's headers are not needed.
 * functionReturnValue points to an int32_t: an aclError or an HcclResult. */
#ifndef CAIRN_MSPTI_CALLS_H
#define CAIRN_MSPTI_CALLS_H

#include <stddef.h>
#include <stdint.h>

/* X(function, domain, callback id, parameters). F(type, name) is the first parameter, and N each next one. */
/* clang-format off */
#define CAIRN_MSPTI_CALLS(X, F, N) \
    X(aclrtSetDevice, RUNTIME, DEVICE_SET, F(int32_t, deviceId)) \
    X(aclrtResetDevice, RUNTIME, DEVICE_RESET, F(int32_t, deviceId)) \
    X(aclrtCreateContext, RUNTIME, CONTEXT_CREATED, F(void **, context) N(int32_t, deviceId)) \
    X(aclrtDestroyContext, RUNTIME, CONTEXT_DESTROY, F(void *, context)) \
    X(aclrtCreateStream, RUNTIME, STREAM_CREATED, F(void **, stream)) \
    X(aclrtDestroyStream, RUNTIME, STREAM_DESTROY, F(void *, stream)) \
    X(aclrtSynchronizeStream, RUNTIME, STREAM_SYNCHRONIZED, F(void *, stream)) \
    X(aclrtLaunchKernel, RUNTIME, LAUNCH, F(void *, funcHandle) N(uint32_t, numBlocks) \
      N(const void *, argsData) N(size_t, argsSize) N(void *, stream)) \
    X(aclrtLaunchKernelV2, RUNTIME, LAUNCH, F(void *, funcHandle) N(uint32_t, numBlocks) \
      N(const void *, argsData) N(size_t, argsSize) N(void *, cfg) N(void *, stream)) \
    X(aclrtLaunchKernelWithConfig, RUNTIME, LAUNCH, F(void *, funcHandle) N(uint32_t, numBlocks) \
      N(void *, stream) N(void *, cfg) N(void *, argsHandle) N(void *, reserve)) \
    X(aclrtLaunchKernelWithHostArgs, RUNTIME, LAUNCH, F(void *, funcHandle) N(uint32_t, numBlocks) \
      N(void *, stream) N(void *, cfg) N(void *, hostArgs) N(size_t, argsSize) N(void *, placeHolderArray) \
      N(size_t, placeHolderNum)) \
    X(aclrtMalloc, RUNTIME, MALLOC, F(void **, devPtr) N(size_t, size) N(int32_t, policy)) \
    X(aclrtMallocWithCfg, RUNTIME, MALLOC, F(void **, devPtr) N(size_t, size) N(int32_t, policy) \
      N(void *, cfg)) \
    X(aclrtMallocForTaskScheduler, RUNTIME, MALLOC, F(void **, devPtr) N(size_t, size) N(int32_t, policy) \
      N(void *, cfg)) \
    X(aclrtMallocCached, RUNTIME, MALLOC, F(void **, devPtr) N(size_t, size) N(int32_t, policy)) \
    X(aclrtFree, RUNTIME, FREE, F(void *, devPtr)) \
    X(aclrtMallocHost, RUNTIME, MALLOC_HOST, F(void **, hostPtr) N(size_t, size)) \
    X(aclrtFreeHost, RUNTIME, FREE_HOST, F(void *, hostPtr)) \
    X(aclrtMemFlush, RUNTIME, FLUSH_CACHE, F(void *, devPtr) N(size_t, size)) \
    X(aclrtMemInvalidate, RUNTIME, INVALID_CACHE, F(void *, devPtr) N(size_t, size)) \
    X(aclrtMemcpy, RUNTIME, MEMCPY, F(void *, dst) N(size_t, destMax) N(const void *, src) N(size_t, count) \
      N(int32_t, kind)) \
    X(aclrtMemcpyAsync, RUNTIME, MEMCPY_ASYNC, F(void *, dst) N(size_t, destMax) N(const void *, src) \
      N(size_t, count) N(int32_t, kind) N(void *, stream)) \
    X(aclrtMemcpy2d, RUNTIME, MEM_CPY2D, F(void *, dst) N(size_t, dpitch) N(const void *, src) \
      N(size_t, spitch) N(size_t, width) N(size_t, height) N(int32_t, kind)) \
    X(aclrtMemcpy2dAsync, RUNTIME, MEM_CPY2D_ASYNC, F(void *, dst) N(size_t, dpitch) N(const void *, src) \
      N(size_t, spitch) N(size_t, width) N(size_t, height) N(int32_t, kind) N(void *, stream)) \
    X(aclrtMemset, RUNTIME, MEM_SET, F(void *, devPtr) N(size_t, maxCount) N(int32_t, value) \
      N(size_t, count)) \
    X(aclrtMemsetAsync, RUNTIME, MEM_SET_ASYNC, F(void *, devPtr) N(size_t, maxCount) N(int32_t, value) \
      N(size_t, count) N(void *, stream)) \
    X(aclrtGetMemInfo, RUNTIME, MEM_GET_INFO, F(int32_t, attr) N(size_t *, freeSize) \
      N(size_t *, totalSize)) \
    X(aclrtReserveMemAddress, RUNTIME, RESERVE_MEM_ADDRESS, F(void **, virPtr) N(size_t, size) \
      N(size_t, alignment) N(void *, expectPtr) N(uint64_t, flags)) \
    X(aclrtReleaseMemAddress, RUNTIME, RELEASE_MEM_ADDRESS, F(void *, virPtr)) \
    X(aclrtMallocPhysical, RUNTIME, MALLOC_PHYSICAL, F(void **, handle) N(size_t, size) \
      N(const void *, prop) N(uint64_t, flags)) \
    X(aclrtFreePhysical, RUNTIME, FREE_PHYSICAL, F(void *, handle)) \
    X(aclrtMemExportToShareableHandle, RUNTIME, MEM_EXPORT_TO_SHAREABLE_HANDLE, F(void *, handle) \
      N(int32_t, handleType) N(uint64_t, flags) N(uint64_t *, shareableHandle)) \
    X(aclrtMemImportFromShareableHandle, RUNTIME, MEM_IMPORT_FROM_SHAREABLE_HANDLE, \
      F(uint64_t, shareableHandle) N(int32_t, deviceId) N(void **, handle)) \
    X(aclrtMemSetPidToShareableHandle, RUNTIME, MEM_SET_PID_TO_SHAREABLE_HANDLE, \
      F(uint64_t, shareableHandle) N(int32_t *, pid) N(size_t, pidNum)) \
    X(HcclAllReduce, HCCL, ALLREDUCE, F(void *, sendBuf) N(void *, recvBuf) N(uint64_t, count) \
      N(int32_t, dataType) N(int32_t, op) N(void *, comm) N(void *, stream)) \
    X(HcclBroadcast, HCCL, BROADCAST, F(void *, buf) N(uint64_t, count) N(int32_t, dataType) \
      N(uint32_t, root) N(void *, comm) N(void *, stream)) \
    X(HcclAllGather, HCCL, ALLGATHER, F(void *, sendBuf) N(void *, recvBuf) N(uint64_t, sendCount) \
      N(int32_t, dataType) N(void *, comm) N(void *, stream)) \
    X(HcclReduceScatter, HCCL, REDUCE_SCATTER, F(void *, sendBuf) N(void *, recvBuf) N(uint64_t, recvCount) \
      N(int32_t, dataType) N(int32_t, op) N(void *, comm) N(void *, stream)) \
    X(HcclReduce, HCCL, REDUCE, F(void *, sendBuf) N(void *, recvBuf) N(uint64_t, count) \
      N(int32_t, dataType) N(int32_t, op) N(uint32_t, root) N(void *, comm) N(void *, stream)) \
    X(HcclAlltoAll, HCCL, ALL_TO_ALL, F(const void *, sendBuf) N(uint64_t, sendCount) N(int32_t, sendType) \
      N(const void *, recvBuf) N(uint64_t, recvCount) N(int32_t, recvType) N(void *, comm) \
      N(void *, stream)) \
    X(HcclAlltoAllV, HCCL, ALL_TO_ALLV, F(const void *, sendBuf) N(const void *, sendCounts) \
      N(const void *, sdispls) N(int32_t, sendType) N(const void *, recvBuf) N(const void *, recvCounts) \
      N(const void *, rdispls) N(int32_t, recvType) N(void *, comm) N(void *, stream)) \
    X(HcclBarrier, HCCL, BARRIER, F(void *, comm) N(void *, stream)) \
    X(HcclScatter, HCCL, SCATTER, F(void *, sendBuf) N(void *, recvBuf) N(uint64_t, recvCount) \
      N(int32_t, dataType) N(uint32_t, root) N(void *, comm) N(void *, stream)) \
    X(HcclSend, HCCL, SEND, F(void *, sendBuf) N(uint64_t, count) N(int32_t, dataType) \
      N(uint32_t, destRank) N(void *, comm) N(void *, stream)) \
    X(HcclRecv, HCCL, RECV, F(void *, recvBuf) N(uint64_t, count) N(int32_t, dataType) N(uint32_t, srcRank) \
      N(void *, comm) N(void *, stream)) \
    X(HcclBatchSendRecv, HCCL, SENDRECV, F(void *, sendRecvInfo) N(uint32_t, itemNum) N(void *, comm) \
      N(void *, stream))
/* clang-format on */

/* NOLINTBEGIN(bugprone-macro-parentheses): types and declarations. */
#define CAIRN_MSPTI_MEMBER(type, name) type name;
#define CAIRN_MSPTI_STRUCT(function, domain, id, members) \
    typedef struct { \
        members \
    } function##_params;
/* NOLINTEND(bugprone-macro-parentheses) */
CAIRN_MSPTI_CALLS(CAIRN_MSPTI_STRUCT, CAIRN_MSPTI_MEMBER, CAIRN_MSPTI_MEMBER)
#undef CAIRN_MSPTI_STRUCT
#undef CAIRN_MSPTI_MEMBER

#endif
