/* Choosing the calls that a subscriber hears of. */
#include "mspti/calls.h"
#include "mspti/libraries.h"
#include "mspti/subscribers.h"

/* 0 for an unknown domain. */
static uint64_t all_ids(msptiCallbackDomain domain)
{
    uint32_t end = domain == MSPTI_CB_DOMAIN_RUNTIME ? MSPTI_CBID_RUNTIME_SIZE
                   : domain == MSPTI_CB_DOMAIN_HCCL  ? MSPTI_CBID_HCCL_SIZE
                                                     : 1;
    return ID_BIT(end) - ID_BIT(1);
}

static msptiResult choose(bool on, msptiSubscriberHandle subscriber, msptiCallbackDomain domain, uint64_t ids)
{
    if (!ids)
        return MSPTI_ERROR_INVALID_PARAMETER;
    if (on && !wrappers_are_reached())
        return MSPTI_ERROR_WITHOUT_LD_PRELOAD;
    return subscribers_enable(subscriber, domain, ids, on);
}

msptiResult msptiEnableCallback(uint32_t enable, msptiSubscriberHandle subscriber, msptiCallbackDomain domain,
                                msptiCallbackId cbid)
{
    return choose(enable, subscriber, domain, cbid < 64 ? ID_BIT(cbid) & all_ids(domain) : 0);
}

msptiResult msptiEnableDomain(uint32_t enable, msptiSubscriberHandle subscriber, msptiCallbackDomain domain)
{
    return choose(enable, subscriber, domain, all_ids(domain));
}
