/* Those who have called msptiSubscribe. */
#pragma once

#include "mspti.h"

#include <stdatomic.h>

enum { SUBSCRIBER_LIMIT = 16 };

/* A bit for each callback id that some subscriber wants. libmspti.so reads it too. */
extern __attribute__((visibility("default"))) _Atomic uint64_t cairn_mspti_callbacks[MSPTI_CB_DOMAIN_SIZE];

/* What a wrapped call keeps from its entry to its exit. */
struct subscriber_visits {
    uint32_t count;
    struct subscriber_visit {
        uint32_t slot, serial;
        msptiCallbackId id;
        uint64_t correlation_data;
    } each[SUBSCRIBER_LIMIT];
};

/* Turns these ids on or off. MSPTI_ERROR_INVALID_PARAMETER if the handle is no subscriber's. */
msptiResult subscribers_enable(msptiSubscriberHandle subscriber, msptiCallbackDomain domain, uint64_t ids,
                               bool on);

/* Call the subscribers that want any of `ids`, once each and with `id` if they want that, setting the site
 * and correlationData of `data`. The exit goes to those who saw the entry and are still there. Neither takes
 * a lock. `visits` needs no value before the entry. */
void subscribers_enter(struct subscriber_visits *visits, msptiCallbackDomain domain, msptiCallbackId id,
                       uint64_t ids, msptiCallbackData *data);
void subscribers_exit(struct subscriber_visits *visits, msptiCallbackDomain domain, msptiCallbackData *data);
