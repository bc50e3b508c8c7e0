#include "mspti/subscribers.h"

#include "mspti/activity.h"
#include "mspti/buffers.h"

#include <pthread.h>
#include <time.h>

_Atomic uint64_t cairn_mspti_callbacks[MSPTI_CB_DOMAIN_SIZE];

/* Changed under the lock, and read without it. A handle is a slot and a serial, so a stale one is known. */
static struct subscriber {
    _Atomic uint32_t serial; /* 0 once it has begun to leave. */
    _Atomic msptiCallbackFunc callback;
    void *_Atomic userdata;
    _Atomic uint64_t enabled[MSPTI_CB_DOMAIN_SIZE];
} subscribers[SUBSCRIBER_LIMIT];
static _Atomic uint32_t taken_slots;
static uint32_t last_serial;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* A thread sits in a seat while it runs a callback, so that unsubscribing can wait for it and the tool can
 * then free its data. Each has a cache line: a shared count would make threads slow each other. */
enum { SEATS = 256, PATIENCE_MS = 1000 };
static struct {
    _Alignas(64) _Atomic uint64_t sitter; /* The thread's number, and the subscriber's slot. */
} seats[SEATS];
static _Thread_local uint32_t own_number __attribute__((tls_model("initial-exec")));

/* Null if all are taken. */
static _Atomic uint64_t *sit_down(uint32_t slot)
{
    static _Atomic uint32_t last_number;
    if (!own_number)
        own_number = ++last_number;
    for (uint32_t i = 0; i < SEATS; i++) {
        _Atomic uint64_t *sitter = &seats[(own_number + i) % SEATS].sitter;
        uint64_t nobody = 0;
        if (atomic_compare_exchange_strong(sitter, &nobody, (uint64_t)own_number << 32 | slot))
            return sitter;
    }
    return NULL;
}

/* Not for ever: a callback may be waiting for this very thread. */
static void await_callbacks(uint32_t slot)
{
    for (int seat = 0, waited = 0; seat < SEATS && waited < PATIENCE_MS;) {
        uint64_t sitter = seats[seat].sitter;
        if (sitter && (uint32_t)sitter == slot && sitter >> 32 != own_number) {
            nanosleep(&(struct timespec){.tv_nsec = 1000 * 1000}, NULL);
            waited++;
        } else {
            seat++;
        }
    }
}

static void call(struct subscriber_visit *visit, msptiCallbackDomain domain, msptiCallbackData *data)
{
    struct subscriber *subscriber = &subscribers[visit->slot];
    /* Sequentially consistent: either we see the serial go, or the one who cleared it sees us seated. */
    _Atomic uint64_t *seat = sit_down(visit->slot);
    msptiCallbackFunc callback = subscriber->callback;
    void *userdata = subscriber->userdata;
    data->correlationData = &visit->correlation_data;
    if (callback && subscriber->serial == visit->serial)
        callback(userdata, domain, visit->id, data);
    if (seat)
        atomic_store_explicit(seat, 0, memory_order_release);
}

void subscribers_enter(struct subscriber_visits *visits, msptiCallbackDomain domain, msptiCallbackId id,
                       uint64_t ids, msptiCallbackData *data)
{
    visits->count = 0;
    data->callbackSite = MSPTI_API_ENTER;
    for (uint32_t left = taken_slots; left; left &= left - 1) {
        uint32_t slot = (uint32_t)__builtin_ctz(left);
        uint32_t serial = subscribers[slot].serial;
        uint64_t wanted = subscribers[slot].enabled[domain] & ids;
        if (serial && wanted) {
            msptiCallbackId chosen = wanted >> id & 1 ? id : (msptiCallbackId)__builtin_ctzll(wanted);
            visits->each[visits->count] = (struct subscriber_visit){slot, serial, chosen, 0};
            call(&visits->each[visits->count++], domain, data);
        }
    }
}

void subscribers_exit(struct subscriber_visits *visits, msptiCallbackDomain domain, msptiCallbackData *data)
{
    data->callbackSite = MSPTI_API_EXIT;
    for (uint32_t i = visits->count; i--;)
        call(&visits->each[i], domain, data);
}

static struct subscriber *find(msptiSubscriberHandle handle)
{
    struct subscriber *subscriber = &subscribers[(uintptr_t)handle % SUBSCRIBER_LIMIT];
    return subscriber->serial && subscriber->serial == (uintptr_t)handle / SUBSCRIBER_LIMIT ? subscriber
                                                                                            : NULL;
}

static void set_enabled(struct subscriber *subscriber, msptiCallbackDomain domain, uint64_t ids)
{
    subscriber->enabled[domain] = ids;
    for (int slot = 0; slot < SUBSCRIBER_LIMIT; slot++)
        ids |= subscribers[slot].enabled[domain];
    cairn_mspti_callbacks[domain] = ids;
}

msptiResult subscribers_enable(msptiSubscriberHandle subscriber, msptiCallbackDomain domain, uint64_t ids,
                               bool on)
{
    pthread_mutex_lock(&lock);
    struct subscriber *found = find(subscriber);
    if (found)
        set_enabled(found, domain, on ? found->enabled[domain] | ids : found->enabled[domain] & ~ids);
    pthread_mutex_unlock(&lock);
    return found ? MSPTI_SUCCESS : MSPTI_ERROR_INVALID_PARAMETER;
}

msptiResult msptiSubscribe(msptiSubscriberHandle *subscriber, msptiCallbackFunc callback, void *userdata)
{
    if (!subscriber)
        return MSPTI_ERROR_INVALID_PARAMETER;
    pthread_mutex_lock(&lock);
    uint32_t slot = (uint32_t)__builtin_ctz(~taken_slots);
    if (slot < SUBSCRIBER_LIMIT) {
        subscribers[slot].callback = callback;
        subscribers[slot].userdata = userdata;
        subscribers[slot].serial = ++last_serial;
        taken_slots |= 1U << slot;
        *subscriber = (msptiSubscriberHandle)((uintptr_t)last_serial * SUBSCRIBER_LIMIT + slot);
    }
    pthread_mutex_unlock(&lock);
    if (slot >= SUBSCRIBER_LIMIT)
        return MSPTI_ERROR_MAX_LIMIT_REACHED;
    buffers_add_subscriber(*subscriber);
    activity_count_subscriber(1);
    return MSPTI_SUCCESS;
}

msptiResult msptiUnsubscribe(msptiSubscriberHandle subscriber)
{
    pthread_mutex_lock(&lock);
    struct subscriber *found = find(subscriber);
    if (found) {
        found->serial = 0;
        for (int domain = 0; domain < MSPTI_CB_DOMAIN_SIZE; domain++)
            set_enabled(found, (msptiCallbackDomain)domain, 0);
    }
    pthread_mutex_unlock(&lock);
    if (!found) /* CANN's library lets a lone tool unsubscribe twice. */
        return taken_slots ? MSPTI_ERROR_INVALID_PARAMETER : MSPTI_SUCCESS;

    uint32_t slot = (uint32_t)(found - subscribers);
    await_callbacks(slot);
    activity_count_subscriber(-1);
    msptiActivityFlushAll(0);
    buffers_remove_subscriber(subscriber);
    buffers_deliver(true, false);
    taken_slots &= ~(1U << slot);
    return MSPTI_SUCCESS;
}

static void after_fork_in_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    for (int seat = 0; seat < SEATS; seat++)
        if (seats[seat].sitter) /* A write would copy the page, in every child. */
            seats[seat].sitter = 0;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, after_fork_in_child);
}
