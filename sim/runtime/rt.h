/* libruntime.so, as ACL and the operator libraries see it. The rt* calls are the real runtime's, and return
 * its ACL_ERROR_RT_* codes. A null stream is the current context's default stream. */
#pragma once

#include "driver/hardware.h"

#include <acl/acl_base.h>
#include <stddef.h>

#pragma GCC visibility push(default)

int32_t rtGetDeviceCount(int32_t *visible);
/* From the application's id to the driver's. */
int32_t rtGetVisibleDeviceIdByLogicDeviceId(int32_t logical, int32_t *device);
int32_t rtSetDevice(int32_t device_id);
int32_t rtGetDevice(int32_t *device);
int32_t rtDeviceReset(int32_t device_id);
int32_t rtDeviceSynchronize(void);

/* By the driver's id. */
int32_t cairn_sim_current_device(int32_t *device);

int32_t rtGetPriCtxByDeviceId(int32_t device_id, void **context);
int32_t rtCtxCreateEx(void **context, uint32_t flags, int32_t device);
int32_t rtCtxDestroyEx(void *context_handle);
int32_t rtCtxSetCurrent(void *context);
int32_t rtCtxGetCurrent(void **context);

int32_t rtStreamCreate(void **stream, int32_t priority);
int32_t rtStreamDestroy(void *stream_handle);
int32_t rtStreamSynchronize(void *stream);
int32_t rtStreamSynchronizeWithTimeout(void *stream_handle, int32_t timeout_ms);
int32_t rtGetStreamId(void *stream_handle, int32_t *id);
int32_t rtStreamWaitEvent(void *stream_handle, void *event_handle);

/* Puts a step point, or a mark, on a stream. */
int32_t rtProfilerTraceEx(uint64_t index, uint64_t model, uint16_t point, void *stream_handle);

int32_t rtEventCreate(void **event_handle);
int32_t rtEventDestroy(void *event);
int32_t rtEventRecord(void *event_handle, void *stream_handle);
int32_t rtEventSynchronize(void *event_handle);
int32_t rtEventQuery(void *event_handle);
int32_t rtEventElapsedTime(float *ms, void *start, void *end);

int32_t rtMalloc(void **memory, uint64_t size, uint32_t type, uint16_t module);
int32_t rtFree(void *memory);
int32_t rtMallocHost(void **memory, uint64_t size, uint16_t module);
int32_t rtFreeHost(void *memory);
int32_t rtMemGetInfo(size_t *free_bytes, size_t *total_bytes);
int32_t rtMemcpy(void *to, uint64_t capacity, const void *from, uint64_t size, int32_t kind);
int32_t rtMemcpyAsync(void *to, uint64_t capacity, const void *from, uint64_t size, int32_t kind,
                      void *stream_handle);
int32_t rtMemset(void *to, uint64_t capacity, uint32_t value, uint64_t size);
int32_t rtMemsetAsync(void *to, uint64_t capacity, uint32_t value, uint64_t size, void *stream_handle);

int32_t rtStreamBeginCapture(void *stream_handle, int32_t mode);
int32_t rtStreamEndCapture(void *stream_handle, void **graph_handle);
int32_t rtModelExecute(void *graph_handle, void *stream_handle, uint32_t flags);
int32_t rtModelDestroy(void *graph_handle);

/* Where a stream's last task went. */
struct sim_place {
    enum { PLACE_STREAM, PLACE_CAPTURED_GRAPH, PLACE_STATIC_MODEL } kind;
    uint32_t model, stream, task; /* In a graph. */
};
struct sim_place cairn_sim_last_place(void *stream_handle);
/* Keeps the description of a captured graph's last task, to be reported with its track. */
void cairn_sim_describe_last(void *stream_handle, const void *record, uint32_t size);

struct sim_operand {
    const void *data;
    uint64_t size;
    aclDataType type;
    aclFormat format;
    const int64_t *dims;
    size_t rank;
};

/* What an operator library tells the dumper about a kernel. */
struct sim_operator {
    const char *name, *type, *binary;
    const struct sim_operand *operands; /* Inputs, then outputs. */
    size_t input_count, operand_count;
    uint64_t tiling_key;
    const void *tiling;
    size_t tiling_size;
};

struct sim_arguments {
    const void *data;
    size_t size;
};

/* What a kernel's handle points to. */
struct sim_kernel {
    const char *name;
    struct sim_work work;
    const struct sim_cause *fault; /* Null if it runs well. */
    const struct sim_operator *op; /* Null but for an operator that fails. */
};

/* Kernels are described, not compiled, so these calls are the simulator's own. */
int32_t cairn_sim_binary_load(const void *data, size_t size, void **binary_handle);
int32_t cairn_sim_binary_unload(void *binary_handle);
int32_t cairn_sim_binary_find(void *binary_handle, const char *name, void **kernel);
int32_t cairn_sim_binary_entry(void *binary_handle, uint64_t tiling_key, void **kernel);
int32_t cairn_sim_launch_kernel(void *kernel_handle, uint32_t blocks, struct sim_arguments arguments,
                                void *stream);

/* With --task-memory=on, an allocation is reported for the first operator that writes to it. */
void cairn_sim_claim(const void *output, const char *op);
/* A copy or a notify for HCCL. It ends no earlier than `*end_ns` of CLOCK_MONOTONIC, and gives its end there.
 */
int32_t cairn_sim_transfer(const struct sim_work *work, void *stream_handle, uint64_t *end_ns);

/* From acl.json. Either can be null. */
void cairn_sim_configure_dump(const char *scene, const char *path);
const char *cairn_sim_recent_errors(void);

#pragma GCC visibility pop

/* Whether the range lies in one allocation on a device. */
bool device_holds(const void *address, uint64_t size);

/* As a binary's text names a kind of kernel. */
const char *kernel_kind_word(enum sim_task_kind kind);
