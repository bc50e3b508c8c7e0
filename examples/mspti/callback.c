/* The Callback API: time each runtime call, and print what it returned. */
#include "workload.h"

#include <inttypes.h>
#include <mspti.h>
#include <time.h>

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void on_call(void *out, msptiCallbackDomain domain, msptiCallbackId id, const msptiCallbackData *call)
{
    (void)domain, (void)id;
    if (call->callbackSite == MSPTI_API_ENTER)
        *call->correlationData = now_ns(); /* Kept until this call's exit. */
    else
        (void)fprintf(out, "%s returned %d after %" PRIu64 " ns\n", call->functionName,
                      *(const aclError *)call->functionReturnValue, now_ns() - *call->correlationData);
}

int main(void)
{
    msptiSubscriberHandle subscriber = NULL;
    CHECK(msptiSubscribe(&subscriber, on_call, stdout));
    CHECK(msptiEnableDomain(1, subscriber, MSPTI_CB_DOMAIN_RUNTIME));

    CHECK(aclInit(NULL));
    struct workload work = open_device(0);
    close_device(&work);
    CHECK(aclFinalize());

    CHECK(msptiUnsubscribe(subscriber));
    return 0;
}
