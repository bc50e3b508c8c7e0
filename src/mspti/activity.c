/* Which kinds are collected. */
#include "mspti/activity.h"

#include "collect/marks/marks.h"
#include "mspti/libraries.h"
#include "mspti/memory.h"
#include "mspti/reader.h"

#include <pthread.h>

_Atomic uint32_t cairn_mspti_kinds;

/* Never held while a tool's code runs. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint32_t enabled;

/* The calls do not say which tool makes them. So a kind counts its enables, one for each subscriber at most,
 * and stays on until as many disables have come: one tool's end must not cost another its records. */
static int subscribers, holders[32];

static void publish(uint32_t kinds)
{
    cairn_mspti_kinds = kinds;
    marks_for_mspti = kinds & activity_bit(MSPTI_ACTIVITY_KIND_MARKER);
}

static bool collect(uint32_t kinds)
{
    uint32_t before = activity_kinds();
    if (kinds == before)
        return true;
    if (before & ~kinds)
        reader_drain();
    if (kinds & ~before & activity_bit(MSPTI_ACTIVITY_KIND_MEMORY))
        memory_forget_sizes();
    publish(kinds);
    if (reader_collect(kinds))
        return true;
    publish(before & kinds);
    reader_collect(before & kinds);
    return false;
}

msptiResult activity_switch(msptiActivityKind kind, bool on)
{
    uint32_t bit = activity_bit(kind);
    pthread_mutex_lock(&lock);
    int *held = &holders[__builtin_ctz(bit)], most = subscribers > 1 ? subscribers : 1;
    *held += on ? *held < most : -(*held > 0);
    bool is_done = on ? collect(enabled | bit) : *held || collect(activity_kinds() & ~bit);
    *held = is_done ? *held : 0;
    enabled = *held ? enabled | bit : enabled & ~bit;
    pthread_mutex_unlock(&lock);
    return is_done ? MSPTI_SUCCESS : MSPTI_ERROR_INNER;
}

void activity_count_subscriber(int change)
{
    pthread_mutex_lock(&lock);
    subscribers += change;
    for (size_t kind = 0; kind < sizeof holders / sizeof *holders; kind++)
        holders[kind] -= holders[kind] > 1 && holders[kind] > subscribers;
    collect(subscribers ? enabled : 0);
    pthread_mutex_unlock(&lock);
}

static bool is_vendors(msptiActivityKind kind)
{
    return kind > MSPTI_ACTIVITY_KIND_INVALID && kind < MSPTI_ACTIVITY_KIND_COUNT;
}

msptiResult msptiActivityEnable(msptiActivityKind kind)
{
    if (kind >= MSPTI_ACTIVITY_KIND_HCCL && kind <= MSPTI_ACTIVITY_KIND_MEMCPY && !wrappers_are_reached())
        return MSPTI_ERROR_WITHOUT_LD_PRELOAD;
    return is_vendors(kind) ? activity_switch(kind, true) : MSPTI_ERROR_INVALID_PARAMETER;
}

msptiResult msptiActivityDisable(msptiActivityKind kind)
{
    return is_vendors(kind) ? activity_switch(kind, false) : MSPTI_ERROR_INVALID_PARAMETER;
}

bool msptiActivityIsEnabled(msptiActivityKind kind)
{
    return (is_vendors(kind) || kind == CAIRN_MSPTI_KIND_KERNEL_METRIC) && enabled & activity_bit(kind);
}

static void after_fork_in_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, after_fork_in_child);
}
