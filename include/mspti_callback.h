/* The Callback API: a function of yours runs in the caller's thread, before and after a call of ACL or HCCL.
 */
#ifndef MSPTI_CALLBACK_H
#define MSPTI_CALLBACK_H

#include "mspti_cbid.h"
#include "mspti_result.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    MSPTI_CB_DOMAIN_INVALID = 0,
    MSPTI_CB_DOMAIN_RUNTIME = 1,
    MSPTI_CB_DOMAIN_HCCL = 2,
    MSPTI_CB_DOMAIN_SIZE,
    MSPTI_CB_DOMAIN_FORCE_INT = 0x7fffffff
} msptiCallbackDomain;

typedef enum {
    MSPTI_API_ENTER = 0,
    MSPTI_API_EXIT = 1,
    MSPTI_API_CBSITE_FORCE_INT = 0x7fffffff
} msptiApiCallbackSite;

/* A msptiCallbackIdRuntime or a msptiCallbackIdHccl. */
typedef uint32_t msptiCallbackId;

/* Valid until the callback returns. */
typedef struct {
    msptiApiCallbackSite callbackSite;
    const char *functionName;
    const void *functionParams;      /* The arguments, as the members of a struct. */
    const void *functionReturnValue; /* At the exit. */
    const char *symbolName;
    uint64_t correlationId; /* That of the call's activity records. */
    uint64_t reserved1, reserved2;
    uint64_t *correlationData; /* What the subscriber stores here at the entry, it finds at the exit. */
} msptiCallbackData;

typedef void (*msptiCallbackFunc)(void *userdata, msptiCallbackDomain domain, msptiCallbackId cbid,
                                  const msptiCallbackData *cbdata);
typedef struct msptiSubscriber_st *msptiSubscriberHandle;

/* `callback` may be null. A process can have 16 subscribers at once. */
msptiResult msptiSubscribe(msptiSubscriberHandle *subscriber, msptiCallbackFunc callback, void *userdata);
/* Delivers the waiting activity records. When the last subscriber leaves, collection stops. */
msptiResult msptiUnsubscribe(msptiSubscriberHandle subscriber);

msptiResult msptiEnableCallback(uint32_t enable, msptiSubscriberHandle subscriber, msptiCallbackDomain domain,
                                msptiCallbackId cbid);
msptiResult msptiEnableDomain(uint32_t enable, msptiSubscriberHandle subscriber, msptiCallbackDomain domain);

#ifdef __cplusplus
}
#endif

#endif
