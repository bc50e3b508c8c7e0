/* The aclrt* calls: as in CANN, each reports itself and passes on to the runtime. */
#include "acl/calls.h"
#include "runtime/rt.h"

#include <acl/acl_rt.h>
#include <stdio.h>

aclError aclrtGetRunMode(aclrtRunMode *mode)
{
    if (!mode)
        return ACL_ERROR_INVALID_PARAM;
    *mode = ACL_HOST;
    return ACL_SUCCESS;
}

aclError aclrtGetDeviceCount(uint32_t *count)
{
    API_SPAN(CALL_aclrtGetDeviceCount);
    return rtGetDeviceCount((int32_t *)count);
}

aclError aclrtSetDevice(int32_t device)
{
    API_SPAN(CALL_aclrtSetDevice);
    return rtSetDevice(device);
}

aclError aclrtGetDevice(int32_t *device)
{
    API_SPAN(CALL_aclrtGetDevice);
    return rtGetDevice(device);
}

aclError aclrtResetDevice(int32_t device)
{
    API_SPAN(CALL_aclrtResetDevice);
    return rtDeviceReset(device);
}

aclError aclrtSynchronizeDevice(void)
{
    API_SPAN(CALL_aclrtSynchronizeDevice);
    return rtDeviceSynchronize();
}

aclError aclrtCreateContext(aclrtContext *context, int32_t device)
{
    API_SPAN(CALL_aclrtCreateContext);
    return rtCtxCreateEx(context, 0, device);
}

aclError aclrtDestroyContext(aclrtContext context)
{
    API_SPAN(CALL_aclrtDestroyContext);
    return rtCtxDestroyEx(context);
}

aclError aclrtSetCurrentContext(aclrtContext context)
{
    API_SPAN(CALL_aclrtSetCurrentContext);
    return rtCtxSetCurrent(context);
}

aclError aclrtGetCurrentContext(aclrtContext *context)
{
    API_SPAN(CALL_aclrtGetCurrentContext);
    return rtCtxGetCurrent(context);
}

aclError aclrtCreateStream(aclrtStream *stream)
{
    API_SPAN(CALL_aclrtCreateStream);
    return rtStreamCreate(stream, 0);
}

aclError aclrtCreateStreamWithConfig(aclrtStream *stream, uint32_t priority, uint32_t flags)
{
    (void)flags;
    API_SPAN(CALL_aclrtCreateStreamWithConfig);
    return rtStreamCreate(stream, (int32_t)priority);
}

aclError aclrtDestroyStream(aclrtStream stream)
{
    API_SPAN(CALL_aclrtDestroyStream);
    return rtStreamDestroy(stream);
}

aclError aclrtSynchronizeStream(aclrtStream stream)
{
    API_SPAN(CALL_aclrtSynchronizeStream);
    return rtStreamSynchronize(stream);
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout_ms)
{
    API_SPAN(CALL_aclrtSynchronizeStreamWithTimeout);
    return rtStreamSynchronizeWithTimeout(stream, timeout_ms);
}

aclError aclrtStreamGetId(aclrtStream stream, int32_t *id)
{
    API_SPAN(CALL_aclrtStreamGetId);
    return rtGetStreamId(stream, id);
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event)
{
    API_SPAN(CALL_aclrtStreamWaitEvent);
    return rtStreamWaitEvent(stream, event);
}

aclError aclrtCreateEvent(aclrtEvent *event)
{
    API_SPAN(CALL_aclrtCreateEvent);
    return rtEventCreate(event);
}

aclError aclrtCreateEventWithFlag(aclrtEvent *event, uint32_t flags)
{
    (void)flags;
    API_SPAN(CALL_aclrtCreateEventWithFlag);
    return rtEventCreate(event);
}

aclError aclrtCreateEventExWithFlag(aclrtEvent *event, uint32_t flags)
{
    (void)flags;
    API_SPAN(CALL_aclrtCreateEventExWithFlag);
    return rtEventCreate(event);
}

aclError aclrtDestroyEvent(aclrtEvent event)
{
    API_SPAN(CALL_aclrtDestroyEvent);
    return rtEventDestroy(event);
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream)
{
    API_SPAN(CALL_aclrtRecordEvent);
    return rtEventRecord(event, stream);
}

aclError aclrtSynchronizeEvent(aclrtEvent event)
{
    API_SPAN(CALL_aclrtSynchronizeEvent);
    return rtEventSynchronize(event);
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus *status)
{
    API_SPAN(CALL_aclrtQueryEventStatus);
    if (!event || !status)
        return ACL_ERROR_INVALID_PARAM;
    *status = rtEventQuery(event) == ACL_SUCCESS ? ACL_EVENT_RECORDED_STATUS_COMPLETE
                                                 : ACL_EVENT_RECORDED_STATUS_NOT_READY;
    return ACL_SUCCESS;
}

aclError aclrtEventElapsedTime(float *ms, aclrtEvent start, aclrtEvent end)
{
    return rtEventElapsedTime(ms, start, end);
}

aclError aclrtMalloc(void **memory, size_t size, aclrtMemMallocPolicy policy)
{
    API_SPAN(CALL_aclrtMalloc);
    return rtMalloc(memory, size, policy, MODULE_ACL);
}

aclError aclrtFree(void *memory)
{
    API_SPAN(CALL_aclrtFree);
    return rtFree(memory);
}

aclError aclrtMallocHost(void **memory, size_t size)
{
    API_SPAN(CALL_aclrtMallocHost);
    return rtMallocHost(memory, size, MODULE_ACL);
}

aclError aclrtFreeHost(void *memory)
{
    API_SPAN(CALL_aclrtFreeHost);
    return rtFreeHost(memory);
}

aclError aclrtGetMemInfo(aclrtMemAttr attribute, size_t *free_bytes, size_t *total_bytes)
{
    (void)attribute;
    API_SPAN(CALL_aclrtGetMemInfo);
    return rtMemGetInfo(free_bytes, total_bytes);
}

aclError aclrtMemcpy(void *to, size_t capacity, const void *from, size_t size, aclrtMemcpyKind kind)
{
    API_SPAN(CALL_aclrtMemcpy);
    return rtMemcpy(to, capacity, from, size, (int32_t)kind);
}

aclError aclrtMemcpyAsync(void *to, size_t capacity, const void *from, size_t size, aclrtMemcpyKind kind,
                          aclrtStream stream)
{
    API_SPAN(CALL_aclrtMemcpyAsync);
    return rtMemcpyAsync(to, capacity, from, size, (int32_t)kind, stream);
}

aclError aclrtMemset(void *to, size_t capacity, int32_t value, size_t size)
{
    API_SPAN(CALL_aclrtMemset);
    return rtMemset(to, capacity, (uint32_t)value, size);
}

aclError aclrtMemsetAsync(void *to, size_t capacity, int32_t value, size_t size, aclrtStream stream)
{
    API_SPAN(CALL_aclrtMemsetAsync);
    return rtMemsetAsync(to, capacity, (uint32_t)value, size, stream);
}

aclError aclrtBinaryLoadFromData(const void *data, size_t size, const aclrtBinaryLoadOptions *options,
                                 aclrtBinHandle *binary)
{
    (void)options;
    API_SPAN(CALL_aclrtBinaryLoadFromData);
    return cairn_sim_binary_load(data, size, binary);
}

aclError aclrtBinaryUnLoad(aclrtBinHandle binary)
{
    return cairn_sim_binary_unload(binary);
}

aclError aclrtBinaryGetFunction(aclrtBinHandle binary, const char *name, aclrtFuncHandle *kernel)
{
    return cairn_sim_binary_find(binary, name, kernel);
}

aclError aclrtBinaryGetFunctionByEntry(aclrtBinHandle binary, uint64_t entry, aclrtFuncHandle *kernel)
{
    return cairn_sim_binary_entry(binary, entry, kernel);
}

aclError aclrtLaunchKernel(aclrtFuncHandle kernel, uint32_t blocks, const void *arguments,
                           size_t arguments_size, aclrtStream stream)
{
    API_SPAN(CALL_aclrtLaunchKernel);
    return cairn_sim_launch_kernel(kernel, blocks, (struct sim_arguments){arguments, arguments_size}, stream);
}

aclError aclrtLaunchKernelV2(aclrtFuncHandle kernel, uint32_t blocks, const void *arguments,
                             size_t arguments_size, aclrtLaunchKernelCfg *config, aclrtStream stream)
{
    (void)config;
    API_SPAN(CALL_aclrtLaunchKernelV2);
    return cairn_sim_launch_kernel(kernel, blocks, (struct sim_arguments){arguments, arguments_size}, stream);
}

aclError aclrtLaunchKernelWithConfig(aclrtFuncHandle kernel, uint32_t blocks, aclrtStream stream,
                                     aclrtLaunchKernelCfg *config, aclrtArgsHandle arguments, void *reserved)
{
    (void)config, (void)arguments, (void)reserved;
    API_SPAN(CALL_aclrtLaunchKernelWithConfig);
    return cairn_sim_launch_kernel(kernel, blocks, (struct sim_arguments){0}, stream);
}

/* The operator libraries launch through this one, and report their own calls in its place. */
aclError aclrtLaunchKernelWithHostArgs(aclrtFuncHandle kernel, uint32_t blocks, aclrtStream stream,
                                       aclrtLaunchKernelCfg *config, void *arguments, size_t arguments_size,
                                       aclrtPlaceHolderInfo *places, size_t place_count)
{
    (void)config, (void)places, (void)place_count;
    return cairn_sim_launch_kernel(kernel, blocks, (struct sim_arguments){arguments, arguments_size}, stream);
}

aclError aclrtGetFunctionName(aclrtFuncHandle kernel, uint32_t capacity, char *name)
{
    bool fits = kernel && name &&
                (uint32_t)snprintf(name, capacity, "%s", ((struct sim_kernel *)kernel)->name) < capacity;
    return fits ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

aclError aclrtGetFunctionAttribute(aclrtFuncHandle kernel, aclrtFuncAttribute attribute, int64_t *value)
{
    static const aclrtKernelType types[] = {[TASK_CUBE] = ACL_KERNEL_TYPE_CUBE,
                                            [TASK_VECTOR] = ACL_KERNEL_TYPE_VECTOR,
                                            [TASK_MIXED] = ACL_KERNEL_TYPE_MIX,
                                            [TASK_AI_CPU] = ACL_KERNEL_TYPE_AICPU};
    const struct sim_kernel *described = kernel;
    if (!kernel || !value || attribute != ACL_FUNC_ATTR_KERNEL_TYPE || described->work.kind > TASK_AI_CPU)
        return ACL_ERROR_INVALID_PARAM;
    *value = types[described->work.kind];
    return ACL_SUCCESS;
}

aclError aclrtProfTrace(void *point, int32_t size, aclrtStream stream)
{
    const struct __attribute__((packed)) {
        uint64_t index, model;
        uint16_t tag;
    } *fields = point;
    if (!fields || size != sizeof *fields)
        return ACL_ERROR_INVALID_PARAM;
    return rtProfilerTraceEx(fields->index, fields->model, fields->tag, stream);
}
