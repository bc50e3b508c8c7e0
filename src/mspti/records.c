#include "mspti/records.h"

#include <stdatomic.h>
#include <string.h>

/* Programs that were compiled with CANN's header rely on these. */
#define AT(type, member, offset) _Static_assert(offsetof(type, member) == (offset), #type "." #member)
#define SIZE(type, size) _Static_assert(sizeof(type) == (size) && (size) <= RECORD_SIZE_LIMIT, #type)
SIZE(msptiActivity, 8);
SIZE(msptiActivityMarker, 56);
AT(msptiActivityMarker, flag, 4);
AT(msptiActivityMarker, sourceKind, 8);
AT(msptiActivityMarker, timestamp, 12);
AT(msptiActivityMarker, id, 20);
AT(msptiActivityMarker, objectId, 28);
AT(msptiActivityMarker, name, 36);
AT(msptiActivityMarker, domain, 44);
SIZE(msptiActivityApi, 48);
AT(msptiActivityApi, start, 4);
AT(msptiActivityApi, end, 12);
AT(msptiActivityApi, pt, 20);
AT(msptiActivityApi, correlationId, 28);
AT(msptiActivityApi, name, 36);
SIZE(msptiActivityKernel, 56);
AT(msptiActivityKernel, start, 4);
AT(msptiActivityKernel, end, 12);
AT(msptiActivityKernel, ds, 20);
AT(msptiActivityKernel, correlationId, 28);
AT(msptiActivityKernel, type, 36);
AT(msptiActivityKernel, name, 44);
SIZE(msptiActivityHccl, 56);
AT(msptiActivityHccl, start, 4);
AT(msptiActivityHccl, end, 12);
AT(msptiActivityHccl, ds, 20);
AT(msptiActivityHccl, bandWidth, 28);
AT(msptiActivityHccl, name, 36);
AT(msptiActivityHccl, commName, 44);
SIZE(msptiActivityMemory, 64);
AT(msptiActivityMemory, memoryOperationType, 4);
AT(msptiActivityMemory, memoryKind, 8);
AT(msptiActivityMemory, correlationId, 12);
AT(msptiActivityMemory, start, 20);
AT(msptiActivityMemory, end, 28);
AT(msptiActivityMemory, address, 36);
AT(msptiActivityMemory, bytes, 44);
AT(msptiActivityMemory, processId, 52);
AT(msptiActivityMemory, deviceId, 56);
AT(msptiActivityMemory, streamId, 60);
SIZE(msptiActivityMemset, 56);
AT(msptiActivityMemset, value, 4);
AT(msptiActivityMemset, bytes, 8);
AT(msptiActivityMemset, start, 16);
AT(msptiActivityMemset, end, 24);
AT(msptiActivityMemset, deviceId, 32);
AT(msptiActivityMemset, streamId, 36);
AT(msptiActivityMemset, correlationId, 40);
AT(msptiActivityMemset, isAsync, 48);
SIZE(msptiActivityMemcpy, 56);
AT(msptiActivityMemcpy, copyKind, 4);
AT(msptiActivityMemcpy, bytes, 8);
AT(msptiActivityMemcpy, start, 16);
AT(msptiActivityMemcpy, end, 24);
AT(msptiActivityMemcpy, deviceId, 32);
AT(msptiActivityMemcpy, streamId, 36);
AT(msptiActivityMemcpy, correlationId, 40);
AT(msptiActivityMemcpy, isAsync, 48);
SIZE(msptiActivityExternalCorrelation, 24);
AT(msptiActivityExternalCorrelation, externalKind, 4);
AT(msptiActivityExternalCorrelation, externalId, 8);
AT(msptiActivityExternalCorrelation, correlationId, 16);
SIZE(msptiActivityCommunication, 72);
AT(msptiActivityCommunication, dataType, 4);
AT(msptiActivityCommunication, count, 8);
AT(msptiActivityCommunication, ds, 16);
AT(msptiActivityCommunication, start, 24);
AT(msptiActivityCommunication, end, 32);
AT(msptiActivityCommunication, algType, 40);
AT(msptiActivityCommunication, name, 48);
AT(msptiActivityCommunication, commName, 56);
AT(msptiActivityCommunication, correlationId, 64);
SIZE(msptiCallbackData, 72);
AT(msptiCallbackData, functionName, 8);
AT(msptiCallbackData, functionParams, 16);
AT(msptiCallbackData, functionReturnValue, 24);
AT(msptiCallbackData, symbolName, 32);
AT(msptiCallbackData, correlationId, 40);
AT(msptiCallbackData, correlationData, 64);

struct record_layout record_layout(msptiActivityKind kind)
{
#define LAYOUT(type, first, count) \
    { \
        sizeof(type), offsetof(type, first), count \
    }
    static const struct record_layout metric = LAYOUT(cairnMsptiKernelMetric, name, 2);
    static const struct record_layout layouts[MSPTI_ACTIVITY_KIND_COUNT] = {
        [MSPTI_ACTIVITY_KIND_MARKER] = LAYOUT(msptiActivityMarker, name, 2),
        [MSPTI_ACTIVITY_KIND_KERNEL] = LAYOUT(msptiActivityKernel, type, 2),
        [MSPTI_ACTIVITY_KIND_API] = LAYOUT(msptiActivityApi, name, 1),
        [MSPTI_ACTIVITY_KIND_HCCL] = LAYOUT(msptiActivityHccl, name, 2),
        [MSPTI_ACTIVITY_KIND_MEMORY] = LAYOUT(msptiActivityMemory, kind, 0),
        [MSPTI_ACTIVITY_KIND_MEMSET] = LAYOUT(msptiActivityMemset, kind, 0),
        [MSPTI_ACTIVITY_KIND_MEMCPY] = LAYOUT(msptiActivityMemcpy, kind, 0),
        [MSPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION] = LAYOUT(msptiActivityExternalCorrelation, kind, 0),
        [MSPTI_ACTIVITY_KIND_COMMUNICATION] = LAYOUT(msptiActivityCommunication, algType, 3),
        [MSPTI_ACTIVITY_KIND_ACL_API] = LAYOUT(msptiActivityApi, name, 1),
        [MSPTI_ACTIVITY_KIND_NODE_API] = LAYOUT(msptiActivityApi, name, 1),
        [MSPTI_ACTIVITY_KIND_RUNTIME_API] = LAYOUT(msptiActivityApi, name, 1),
    };
    if (kind == CAIRN_MSPTI_KIND_KERNEL_METRIC)
        return metric;
    return layouts[(uint32_t)kind < MSPTI_ACTIVITY_KIND_COUNT ? kind : MSPTI_ACTIVITY_KIND_INVALID];
}

/* The buffers that were completed last. malloc() gives the same address again and again, so an address and a
 * size do not tell a new buffer from one whose reader left early. */
enum { REMEMBERED = 1024 };
static const uint8_t *_Atomic renewed[REMEMBERED];
static _Atomic uint64_t renewals;

void records_renew(const uint8_t *buffer)
{
    renewed[renewals % REMEMBERED] = buffer;
    renewals++;
}

static bool was_renewed(const uint8_t *buffer, uint64_t from, uint64_t to)
{
    for (uint64_t at = to - from > REMEMBERED ? to - REMEMBERED : from; at < to; at++)
        if (renewed[at % REMEMBERED] == buffer)
            return true;
    return false;
}

/* CANN's library never reads `*record`, so programs leave it unset or clear it between calls. */
msptiResult msptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes, msptiActivity **record)
{
    static _Thread_local struct {
        const uint8_t *buffer;
        size_t size, at;
        uint64_t renewals;
    } cursor;
    if (!buffer || !record)
        return MSPTI_ERROR_INVALID_PARAMETER;
    uint64_t now = renewals;
    bool goes_on = cursor.buffer == buffer && cursor.size == validBufferSizeBytes &&
                   !was_renewed(buffer, cursor.renewals, now);
    size_t at = goes_on ? cursor.at : 0;
    size_t left = validBufferSizeBytes - at;
    cursor.buffer = NULL;
    if (!left)
        return MSPTI_ERROR_MAX_LIMIT_REACHED;

    msptiActivityKind kind = MSPTI_ACTIVITY_KIND_INVALID;
    if (left >= sizeof kind)
        memcpy(&kind, buffer + at, sizeof kind);
    size_t size = record_layout(kind).size;
    if (!size || size > left)
        return MSPTI_ERROR_INNER;
    *record = (msptiActivity *)(buffer + at);
    cursor = (__typeof__(cursor)){buffer, validBufferSizeBytes, at + size, now};
    return MSPTI_SUCCESS;
}
