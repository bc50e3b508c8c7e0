/* The Activity API: records of what ran, delivered in buffers that you provide.
 * Times are nanoseconds since the Unix epoch. A record's strings last as long as the process. */
#ifndef MSPTI_ACTIVITY_H
#define MSPTI_ACTIVITY_H

#include "mspti_result.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A record has no padding between its members, and its size is a multiple of 8. */
#define ACTIVITY_STRUCT_ALIGNMENT 8
#define PACKED_ALIGNMENT __attribute__((packed, aligned(ACTIVITY_STRUCT_ALIGNMENT)))

#define MSPTI_INVALID_DEVICE_ID UINT32_C(0xFFFFFFFF)
#define MSPTI_INVALID_STREAM_ID UINT32_C(0xFFFFFFFF)
#define MSPTI_INVALID_CORRELATION_ID UINT64_C(0)

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    MSPTI_ACTIVITY_KIND_INVALID = 0,
    MSPTI_ACTIVITY_KIND_MARKER = 1,
    MSPTI_ACTIVITY_KIND_KERNEL = 2,
    MSPTI_ACTIVITY_KIND_API = 3,
    MSPTI_ACTIVITY_KIND_HCCL = 4,
    MSPTI_ACTIVITY_KIND_MEMORY = 5,
    MSPTI_ACTIVITY_KIND_MEMSET = 6,
    MSPTI_ACTIVITY_KIND_MEMCPY = 7,
    MSPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION = 8,
    MSPTI_ACTIVITY_KIND_COMMUNICATION = 9,
    MSPTI_ACTIVITY_KIND_ACL_API = 10,
    MSPTI_ACTIVITY_KIND_NODE_API = 11,
    MSPTI_ACTIVITY_KIND_RUNTIME_API = 12,
    MSPTI_ACTIVITY_KIND_COUNT,
    MSPTI_ACTIVITY_KIND_FORCE_INT = 0x7fffffff
} msptiActivityKind;

/* The start of every record. Cast it to the type that `kind` names. */
typedef struct PACKED_ALIGNMENT {
    msptiActivityKind kind;
} msptiActivity;

/* WITH_DEVICE: the mark was given a stream. */
typedef enum {
    MSPTI_ACTIVITY_FLAG_NONE = 0,
    MSPTI_ACTIVITY_FLAG_MARKER_INSTANTANEOUS = 1 << 0,
    MSPTI_ACTIVITY_FLAG_MARKER_START = 1 << 1,
    MSPTI_ACTIVITY_FLAG_MARKER_END = 1 << 2,
    MSPTI_ACTIVITY_FLAG_MARKER_INSTANTANEOUS_WITH_DEVICE = 1 << 3,
    MSPTI_ACTIVITY_FLAG_MARKER_START_WITH_DEVICE = 1 << 4,
    MSPTI_ACTIVITY_FLAG_MARKER_END_WITH_DEVICE = 1 << 5
} msptiActivityFlag;

typedef enum {
    MSPTI_ACTIVITY_SOURCE_KIND_HOST = 0,
    MSPTI_ACTIVITY_SOURCE_KIND_DEVICE = 1
} msptiActivitySourceKind;

typedef union __attribute__((packed)) {
    struct {
        uint32_t processId, threadId;
    } pt; /* On the host. */
    struct {
        uint32_t deviceId, streamId;
    } ds; /* On a device. */
} msptiObjectId;

/* An mstx mark, or one end of a range. */
typedef struct PACKED_ALIGNMENT {
    msptiActivityKind kind;
    msptiActivityFlag flag;
    msptiActivitySourceKind sourceKind;
    uint64_t timestamp;
    uint64_t id; /* Shared by a range's ends, and by the host's and the device's record. */
    msptiObjectId objectId;
    const char *name, *domain;
} msptiActivityMarker;

/* For the kinds API, ACL_API, NODE_API and RUNTIME_API. */
typedef struct PACKED_ALIGNMENT {
    msptiActivityKind kind;
    uint64_t start, end;
    struct {
        uint32_t processId, threadId;
    } pt;
    uint64_t correlationId;
    const char *name;
} msptiActivityApi;

typedef struct PACKED_ALIGNMENT {
    msptiActivityKind kind;
    uint64_t start, end;
    struct {
        uint32_t deviceId, streamId;
    } ds;
    uint64_t correlationId; /* That of the call that launched it. */
    const char *type, *name;
} msptiActivityKernel;

/* A call of HCCL, timed on its stream. */
typedef struct PACKED_ALIGNMENT {
    msptiActivityKind kind;
    uint64_t start, end;
    struct {
        uint32_t deviceId, streamId;
    } ds;
    double bandWidth; /* GB/s */
    const char *name, *commName;
} msptiActivityHccl;

typedef enum {
    MSPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION = 0,
    MSPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE = 1
} msptiActivityMemoryOperationType;

typedef enum { MSPTI_ACTIVITY_MEMORY_UNKNOWN = 0, MSPTI_ACTIVITY_MEMORY_DEVICE = 1 } msptiActivityMemoryKind;

typedef struct PACKED_ALIGNMENT {
    msptiActivityKind kind;
    msptiActivityMemoryOperationType memoryOperationType;
    msptiActivityMemoryKind memoryKind;
    uint64_t correlationId;
    uint64_t start, end;
    uint64_t address, bytes;
    uint32_t processId, deviceId, streamId;
} msptiActivityMemory;

/* The times are those of the call on the host, also when it is asynchronous. */
typedef struct PACKED_ALIGNMENT {
    msptiActivityKind kind;
    uint32_t value;
    uint64_t bytes;
    uint64_t start, end;
    uint32_t deviceId, streamId;
    uint64_t correlationId;
    uint8_t isAsync;
} msptiActivityMemset;

/* H is the host, D a device. */
typedef enum {
    MSPTI_ACTIVITY_MEMCPY_KIND_UNKNOWN = 0,
    MSPTI_ACTIVITY_MEMCPY_KIND_HTOH = 1,
    MSPTI_ACTIVITY_MEMCPY_KIND_HTOD = 2,
    MSPTI_ACTIVITY_MEMCPY_KIND_DTOH = 3,
    MSPTI_ACTIVITY_MEMCPY_KIND_DTOD = 4,
    MSPTI_ACTIVITY_MEMCPY_KIND_DEFAULT = 5
} msptiActivityMemcpyKind;

/* Timed like a memset. */
typedef struct PACKED_ALIGNMENT {
    msptiActivityKind kind;
    msptiActivityMemcpyKind copyKind;
    uint64_t bytes;
    uint64_t start, end;
    uint32_t deviceId, streamId;
    uint64_t correlationId;
    uint8_t isAsync;
} msptiActivityMemcpy;

/* Each thread has a stack of ids for each of these. */
typedef enum {
    MSPTI_EXTERNAL_CORRELATION_KIND_INVALID = 0,
    MSPTI_EXTERNAL_CORRELATION_KIND_UNKNOWN = 1,
    MSPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0 = 2,
    MSPTI_EXTERNAL_CORRELATION_KIND_CUSTOM1 = 3,
    MSPTI_EXTERNAL_CORRELATION_KIND_CUSTOM2 = 4,
    MSPTI_EXTERNAL_CORRELATION_KIND_SIZE,
    MSPTI_EXTERNAL_CORRELATION_KIND_FORCE_INT = 0x7fffffff
} msptiExternalCorrelationKind;

/* Ties a correlation id to the id that was on top of a stack. */
typedef struct PACKED_ALIGNMENT {
    msptiActivityKind kind;
    msptiExternalCorrelationKind externalKind;
    uint64_t externalId;
    uint64_t correlationId;
} msptiActivityExternalCorrelation;

typedef enum {
    MSPTI_ACTIVITY_COMMUNICATION_INT8 = 0,
    MSPTI_ACTIVITY_COMMUNICATION_INT16 = 1,
    MSPTI_ACTIVITY_COMMUNICATION_INT32 = 2,
    MSPTI_ACTIVITY_COMMUNICATION_FP16 = 3,
    MSPTI_ACTIVITY_COMMUNICATION_FP32 = 4,
    MSPTI_ACTIVITY_COMMUNICATION_INT64 = 5,
    MSPTI_ACTIVITY_COMMUNICATION_UINT64 = 6,
    MSPTI_ACTIVITY_COMMUNICATION_UINT8 = 7,
    MSPTI_ACTIVITY_COMMUNICATION_UINT16 = 8,
    MSPTI_ACTIVITY_COMMUNICATION_UINT32 = 9,
    MSPTI_ACTIVITY_COMMUNICATION_FP64 = 10,
    MSPTI_ACTIVITY_COMMUNICATION_BFP16 = 11,
    MSPTI_ACTIVITY_COMMUNICATION_INT128 = 12,
    MSPTI_ACTIVITY_COMMUNICATION_HIF8 = 14,
    MSPTI_ACTIVITY_COMMUNICATION_FP8E4M3 = 15,
    MSPTI_ACTIVITY_COMMUNICATION_FP8E5M2 = 16,
    MSPTI_ACTIVITY_COMMUNICATION_FP8E8M0 = 17,
    MSPTI_ACTIVITY_COMMUNICATION_INVALID_TYPE = 0x0000FFFF
} msptiCommunicationDataType;

/* A collective, from its first task on the device to its last. */
typedef struct PACKED_ALIGNMENT {
    msptiActivityKind kind;
    msptiCommunicationDataType dataType;
    uint64_t count;
    struct {
        uint32_t deviceId, streamId;
    } ds;
    uint64_t start, end;
    const char *algType, *name, *commName;
    uint64_t correlationId;
} msptiActivityCommunication;

/* Asks for an empty buffer, aligned to 8 bytes. `maxNumRecords` 0 is no limit. Give a null buffer to decline:
 * the records wait, and you are asked again. */
typedef void (*msptiBuffersCallbackRequestFunc)(uint8_t **buffer, size_t *size, size_t *maxNumRecords);
/* Hands a buffer back, with records in its first `validSize` bytes. */
typedef void (*msptiBuffersCallbackCompleteFunc)(uint8_t *buffer, size_t size, size_t validSize);

/* The two run one at a time, on the library's thread or on one that flushes. They may call this API. */
msptiResult msptiActivityRegisterCallbacks(msptiBuffersCallbackRequestFunc funcBufferRequested,
                                           msptiBuffersCallbackCompleteFunc funcBufferCompleted);

/* A kind is on or off for the whole process. Both work before and after a device opens. */
msptiResult msptiActivityEnable(msptiActivityKind kind);
msptiResult msptiActivityDisable(msptiActivityKind kind);
bool msptiActivityIsEnabled(msptiActivityKind kind);

/* Domains start enabled. Marks without one are in "default". */
msptiResult msptiActivityEnableMarkerDomain(const char *name);
msptiResult msptiActivityDisableMarkerDomain(const char *name);

/* Gives a buffer's next record, and MSPTI_ERROR_MAX_LIMIT_REACHED after the last. Each thread has one place,
 * which goes back to the start with each new buffer and after the last record. `*record` is not read. */
msptiResult msptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes, msptiActivity **record);

/* Delivers the records of all that has ended, and completes the buffer in use. `flag` is ignored. */
msptiResult msptiActivityFlushAll(uint32_t flag);
/* Also completes a partly filled buffer every `time` milliseconds. 0 ends that. */
msptiResult msptiActivityFlushPeriod(uint32_t time);

msptiResult msptiActivityPushExternalCorrelationId(msptiExternalCorrelationKind kind, uint64_t id);
/* MSPTI_ERROR_QUEUE_EMPTY if this thread's stack is empty. */
msptiResult msptiActivityPopExternalCorrelationId(msptiExternalCorrelationKind kind, uint64_t *lastId);

#ifdef __cplusplus
}
#endif

#endif
