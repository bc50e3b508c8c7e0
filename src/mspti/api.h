/* The public functions. Each is defined in the collector under its public name, where it is hidden, and
 * libmspti.so exports one that jumps to it: a linker wants the name in the very library that it was given. */
#pragma once

#include "cairn_mspti.h"

/* X(result, name, parameters, arguments) */
#define MSPTI_FUNCTIONS(X) \
    X(msptiResult, msptiSubscribe, \
      (msptiSubscriberHandle * subscriber, msptiCallbackFunc callback, void *userdata), \
      (subscriber, callback, userdata)) \
    X(msptiResult, msptiUnsubscribe, (msptiSubscriberHandle subscriber), (subscriber)) \
    X(msptiResult, msptiEnableCallback, \
      (uint32_t enable, msptiSubscriberHandle subscriber, msptiCallbackDomain domain, msptiCallbackId cbid), \
      (enable, subscriber, domain, cbid)) \
    X(msptiResult, msptiEnableDomain, \
      (uint32_t enable, msptiSubscriberHandle subscriber, msptiCallbackDomain domain), \
      (enable, subscriber, domain)) \
    X(msptiResult, msptiActivityRegisterCallbacks, \
      (msptiBuffersCallbackRequestFunc funcBufferRequested, \
       msptiBuffersCallbackCompleteFunc funcBufferCompleted), \
      (funcBufferRequested, funcBufferCompleted)) \
    X(msptiResult, msptiActivityEnable, (msptiActivityKind kind), (kind)) \
    X(msptiResult, msptiActivityDisable, (msptiActivityKind kind), (kind)) \
    X(bool, msptiActivityIsEnabled, (msptiActivityKind kind), (kind)) \
    X(msptiResult, msptiActivityEnableMarkerDomain, (const char *name), (name)) \
    X(msptiResult, msptiActivityDisableMarkerDomain, (const char *name), (name)) \
    X(msptiResult, msptiActivityGetNextRecord, \
      (uint8_t * buffer, size_t validBufferSizeBytes, msptiActivity * *record), \
      (buffer, validBufferSizeBytes, record)) \
    X(msptiResult, msptiActivityFlushAll, (uint32_t flag), (flag)) \
    X(msptiResult, msptiActivityFlushPeriod, (uint32_t time), (time)) \
    X(msptiResult, msptiActivityPushExternalCorrelationId, (msptiExternalCorrelationKind kind, uint64_t id), \
      (kind, id)) \
    X(msptiResult, msptiActivityPopExternalCorrelationId, \
      (msptiExternalCorrelationKind kind, uint64_t * lastId), (kind, lastId)) \
    X(msptiResult, cairnMsptiEnableKernelMetrics, (const char *group), (group)) \
    X(msptiResult, cairnMsptiSetStringLifetime, (cairnMsptiStringLifetime lifetime), (lifetime)) \
    X(msptiResult, cairnMsptiSetQueueLimit, (size_t bytes), (bytes)) \
    X(msptiResult, cairnMsptiGetDroppedRecords, (uint64_t * dropped), (dropped))

struct mspti_api {
#define MEMBER(result, name, parameters, arguments) __typeof__(name) *(name);
    MSPTI_FUNCTIONS(MEMBER)
#undef MEMBER
};

extern __attribute__((visibility("default"))) const struct mspti_api cairn_mspti_api;
