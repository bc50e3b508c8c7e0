/* AscendCL's runtime calls, for Cairn's simulated device. A null stream is the context's default one. */
#ifndef CAIRN_SIM_ACL_RT_H
#define CAIRN_SIM_ACL_RT_H

#include "acl_base.h"

typedef enum aclrtRunMode { ACL_DEVICE, ACL_HOST } aclrtRunMode;

ACL_FUNC_VISIBILITY aclError aclrtGetRunMode(aclrtRunMode *mode);
ACL_FUNC_VISIBILITY aclError aclrtGetDeviceCount(uint32_t *count);
ACL_FUNC_VISIBILITY aclError aclrtSetDevice(int32_t device);
ACL_FUNC_VISIBILITY aclError aclrtGetDevice(int32_t *device);
ACL_FUNC_VISIBILITY aclError aclrtResetDevice(int32_t device);
ACL_FUNC_VISIBILITY aclError aclrtSynchronizeDevice(void);

ACL_FUNC_VISIBILITY aclError aclrtCreateContext(aclrtContext *context, int32_t device);
ACL_FUNC_VISIBILITY aclError aclrtDestroyContext(aclrtContext context);
ACL_FUNC_VISIBILITY aclError aclrtSetCurrentContext(aclrtContext context);
ACL_FUNC_VISIBILITY aclError aclrtGetCurrentContext(aclrtContext *context);

#define ACL_STREAM_FAST_LAUNCH 0x1U
#define ACL_STREAM_FAST_SYNC 0x2U

ACL_FUNC_VISIBILITY aclError aclrtCreateStream(aclrtStream *stream);
ACL_FUNC_VISIBILITY aclError aclrtCreateStreamWithConfig(aclrtStream *stream, uint32_t priority,
                                                         uint32_t flags);
ACL_FUNC_VISIBILITY aclError aclrtDestroyStream(aclrtStream stream);
ACL_FUNC_VISIBILITY aclError aclrtSynchronizeStream(aclrtStream stream);
/* -1 waits for ever. */
ACL_FUNC_VISIBILITY aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout_ms);
ACL_FUNC_VISIBILITY aclError aclrtStreamGetId(aclrtStream stream, int32_t *id);
ACL_FUNC_VISIBILITY aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event);

#define ACL_EVENT_SYNC 0x1U
#define ACL_EVENT_TIME_LINE 0x8U

typedef enum aclrtEventRecordedStatus {
    ACL_EVENT_RECORDED_STATUS_NOT_READY,
    ACL_EVENT_RECORDED_STATUS_COMPLETE
} aclrtEventRecordedStatus;

ACL_FUNC_VISIBILITY aclError aclrtCreateEvent(aclrtEvent *event);
ACL_FUNC_VISIBILITY aclError aclrtCreateEventWithFlag(aclrtEvent *event, uint32_t flags);
ACL_FUNC_VISIBILITY aclError aclrtCreateEventExWithFlag(aclrtEvent *event, uint32_t flags);
ACL_FUNC_VISIBILITY aclError aclrtDestroyEvent(aclrtEvent event);
ACL_FUNC_VISIBILITY aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream);
ACL_FUNC_VISIBILITY aclError aclrtSynchronizeEvent(aclrtEvent event);
ACL_FUNC_VISIBILITY aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus *status);
ACL_FUNC_VISIBILITY aclError aclrtEventElapsedTime(float *ms, aclrtEvent start, aclrtEvent end);

typedef enum aclrtMemMallocPolicy {
    ACL_MEM_MALLOC_HUGE_FIRST,
    ACL_MEM_MALLOC_HUGE_ONLY,
    ACL_MEM_MALLOC_NORMAL_ONLY
} aclrtMemMallocPolicy;

typedef enum aclrtMemcpyKind {
    ACL_MEMCPY_HOST_TO_HOST,
    ACL_MEMCPY_HOST_TO_DEVICE,
    ACL_MEMCPY_DEVICE_TO_HOST,
    ACL_MEMCPY_DEVICE_TO_DEVICE,
    ACL_MEMCPY_DEFAULT
} aclrtMemcpyKind;

typedef enum aclrtMemAttr { ACL_DDR_MEM, ACL_HBM_MEM } aclrtMemAttr;

ACL_FUNC_VISIBILITY aclError aclrtMalloc(void **memory, size_t size, aclrtMemMallocPolicy policy);
ACL_FUNC_VISIBILITY aclError aclrtFree(void *memory);
ACL_FUNC_VISIBILITY aclError aclrtMallocHost(void **memory, size_t size);
ACL_FUNC_VISIBILITY aclError aclrtFreeHost(void *memory);
ACL_FUNC_VISIBILITY aclError aclrtGetMemInfo(aclrtMemAttr attribute, size_t *free_bytes, size_t *total_bytes);
ACL_FUNC_VISIBILITY aclError aclrtMemcpy(void *to, size_t capacity, const void *from, size_t size,
                                         aclrtMemcpyKind kind);
ACL_FUNC_VISIBILITY aclError aclrtMemcpyAsync(void *to, size_t capacity, const void *from, size_t size,
                                              aclrtMemcpyKind kind, aclrtStream stream);
ACL_FUNC_VISIBILITY aclError aclrtMemset(void *to, size_t capacity, int32_t value, size_t size);
ACL_FUNC_VISIBILITY aclError aclrtMemsetAsync(void *to, size_t capacity, int32_t value, size_t size,
                                              aclrtStream stream);
ACL_FUNC_VISIBILITY aclError aclrtMemcpy2d(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                                           size_t width, size_t height, aclrtMemcpyKind kind);
ACL_FUNC_VISIBILITY aclError aclrtMemcpy2dAsync(void *to, size_t to_pitch, const void *from,
                                                size_t from_pitch, size_t width, size_t height,
                                                aclrtMemcpyKind kind, aclrtStream stream);

/* Here all memory is alike, and caches are coherent. */
typedef struct aclrtMallocConfig aclrtMallocConfig;

ACL_FUNC_VISIBILITY aclError aclrtMallocWithCfg(void **memory, size_t size, aclrtMemMallocPolicy policy,
                                                aclrtMallocConfig *config);
ACL_FUNC_VISIBILITY aclError aclrtMallocForTaskScheduler(void **memory, size_t size,
                                                         aclrtMemMallocPolicy policy,
                                                         aclrtMallocConfig *config);
ACL_FUNC_VISIBILITY aclError aclrtMallocCached(void **memory, size_t size, aclrtMemMallocPolicy policy);
ACL_FUNC_VISIBILITY aclError aclrtMemFlush(void *memory, size_t size);
ACL_FUNC_VISIBILITY aclError aclrtMemInvalidate(void *memory, size_t size);

typedef void *aclrtDrvMemHandle;
typedef enum aclrtMemHandleType { ACL_MEM_HANDLE_TYPE_NONE } aclrtMemHandleType;
typedef enum aclrtMemAllocationType { ACL_MEM_ALLOCATION_TYPE_PINNED } aclrtMemAllocationType;
typedef enum aclrtMemLocationType {
    ACL_MEM_LOCATION_TYPE_HOST,
    ACL_MEM_LOCATION_TYPE_DEVICE
} aclrtMemLocationType;

typedef struct aclrtMemLocation {
    uint32_t id;
    aclrtMemLocationType type;
} aclrtMemLocation;

typedef struct aclrtPhysicalMemProp {
    aclrtMemHandleType handleType;
    aclrtMemAllocationType allocationType;
    aclrtMemAttr memAttr;
    aclrtMemLocation location;
    uint64_t reserve;
} aclrtPhysicalMemProp;

/* Here physical memory is taken from the current device and cannot be mapped, and is shared only in its own
 * process. */
ACL_FUNC_VISIBILITY aclError aclrtReserveMemAddress(void **address, size_t size, size_t alignment,
                                                    void *wanted, uint64_t flags);
ACL_FUNC_VISIBILITY aclError aclrtReleaseMemAddress(void *address);
ACL_FUNC_VISIBILITY aclError aclrtMallocPhysical(aclrtDrvMemHandle *handle, size_t size,
                                                 const aclrtPhysicalMemProp *properties, uint64_t flags);
ACL_FUNC_VISIBILITY aclError aclrtFreePhysical(aclrtDrvMemHandle handle);
ACL_FUNC_VISIBILITY aclError aclrtMemExportToShareableHandle(aclrtDrvMemHandle handle,
                                                             aclrtMemHandleType type, uint64_t flags,
                                                             uint64_t *shared);
ACL_FUNC_VISIBILITY aclError aclrtMemImportFromShareableHandle(uint64_t shared, int32_t device,
                                                               aclrtDrvMemHandle *handle);
ACL_FUNC_VISIBILITY aclError aclrtMemSetPidToShareableHandle(uint64_t shared, int32_t *pids, size_t count);

typedef void *aclmdlRI;
typedef enum {
    ACL_MODEL_RI_CAPTURE_MODE_GLOBAL,
    ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL,
    ACL_MODEL_RI_CAPTURE_MODE_RELAXED,
} aclmdlRICaptureMode;

/* Here a graph holds the tasks of one stream. */
ACL_FUNC_VISIBILITY aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode);
ACL_FUNC_VISIBILITY aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI *graph);
ACL_FUNC_VISIBILITY aclError aclmdlRIExecuteAsync(aclmdlRI graph, aclrtStream stream);
ACL_FUNC_VISIBILITY aclError aclmdlRIDestroy(aclmdlRI graph);

typedef void *aclrtBinHandle;
typedef void *aclrtFuncHandle;

#define ACL_RT_BINARY_MAGIC_ELF_AICORE 0x43554245U
#define ACL_RT_BINARY_MAGIC_ELF_VECTOR_CORE 0x41415246U
#define ACL_RT_BINARY_MAGIC_ELF_CUBE_CORE 0x41494343U

typedef enum aclrtBinaryLoadOptionType {
    ACL_RT_BINARY_LOAD_OPT_LAZY_LOAD = 1,
    ACL_RT_BINARY_LOAD_OPT_LAZY_MAGIC = 2,
    ACL_RT_BINARY_LOAD_OPT_MAGIC = 2,
    ACL_RT_BINARY_LOAD_OPT_CPU_KERNEL_MODE = 3
} aclrtBinaryLoadOptionType;

typedef union aclrtBinaryLoadOptionValue {
    uint32_t isLazyLoad;
    uint32_t magic;
    int32_t cpuKernelMode;
    uint32_t rsv[4];
} aclrtBinaryLoadOptionValue;

typedef struct {
    aclrtBinaryLoadOptionType type;
    aclrtBinaryLoadOptionValue value;
} aclrtBinaryLoadOption;

/* Here options change nothing. */
typedef struct aclrtBinaryLoadOptions {
    aclrtBinaryLoadOption *options;
    size_t numOpt;
} aclrtBinaryLoadOptions;

/* Here a binary is text, with a line for each kernel: NAME cube|vector|mixed|aicpu NANOSECONDS [FAULT].
 * It can also be the .o that a simulated fault saved. */
ACL_FUNC_VISIBILITY aclError aclrtBinaryLoadFromData(const void *data, size_t size,
                                                     const aclrtBinaryLoadOptions *options,
                                                     aclrtBinHandle *binary);
ACL_FUNC_VISIBILITY aclError aclrtBinaryLoadFromFile(const char *path, aclrtBinaryLoadOptions *options,
                                                     aclrtBinHandle *binary);
ACL_FUNC_VISIBILITY aclError aclrtBinaryUnLoad(aclrtBinHandle binary);
ACL_FUNC_VISIBILITY aclError aclrtBinaryGetFunction(aclrtBinHandle binary, const char *name,
                                                    aclrtFuncHandle *kernel);
/* `entry` is the tiling key, with which the kernel's name ends. */
ACL_FUNC_VISIBILITY aclError aclrtBinaryGetFunctionByEntry(aclrtBinHandle binary, uint64_t entry,
                                                           aclrtFuncHandle *kernel);
ACL_FUNC_VISIBILITY aclError aclrtLaunchKernel(aclrtFuncHandle kernel, uint32_t blocks, const void *arguments,
                                               size_t arguments_size, aclrtStream stream);
ACL_FUNC_VISIBILITY aclError aclrtGetFunctionName(aclrtFuncHandle kernel, uint32_t capacity, char *name);

typedef enum { ACL_FUNC_ATTR_KERNEL_TYPE = 1 } aclrtFuncAttribute;
typedef enum {
    ACL_KERNEL_TYPE_AICORE,
    ACL_KERNEL_TYPE_CUBE,
    ACL_KERNEL_TYPE_VECTOR,
    ACL_KERNEL_TYPE_MIX,
    ACL_KERNEL_TYPE_AICPU = 100
} aclrtKernelType;

ACL_FUNC_VISIBILITY aclError aclrtGetFunctionAttribute(aclrtFuncHandle kernel, aclrtFuncAttribute attribute,
                                                       int64_t *value);

typedef void *aclrtArgsHandle;
typedef struct aclrtLaunchKernelCfg aclrtLaunchKernelCfg;
typedef struct aclrtPlaceHolderInfo aclrtPlaceHolderInfo;

ACL_FUNC_VISIBILITY aclError aclrtLaunchKernelV2(aclrtFuncHandle kernel, uint32_t blocks,
                                                 const void *arguments, size_t arguments_size,
                                                 aclrtLaunchKernelCfg *config, aclrtStream stream);
ACL_FUNC_VISIBILITY aclError aclrtLaunchKernelWithConfig(aclrtFuncHandle kernel, uint32_t blocks,
                                                         aclrtStream stream, aclrtLaunchKernelCfg *config,
                                                         aclrtArgsHandle arguments, void *reserved);
ACL_FUNC_VISIBILITY aclError aclrtLaunchKernelWithHostArgs(aclrtFuncHandle kernel, uint32_t blocks,
                                                           aclrtStream stream, aclrtLaunchKernelCfg *config,
                                                           void *arguments, size_t arguments_size,
                                                           aclrtPlaceHolderInfo *places, size_t place_count);

/* Queues a point. `point` is 18 bytes: a 64-bit index, a 64-bit model and a 16-bit tag. */
ACL_FUNC_VISIBILITY aclError aclrtProfTrace(void *point, int32_t size, aclrtStream stream);

#endif
