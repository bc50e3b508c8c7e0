#include "collect/collection.h"

#include "collect/commands.h"
#include "collect/dictionary.h"
#include "collect/marks/marks.h"
#include "collect/modules.h"
#include "collect/poller.h"
#include "collect/reading.h"
#include "collect/remarks.h"
#include "collect/session.h"
#include "collect/ways.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static enum { STOPPED, AWAITING_DEVICE, COLLECTING, FAILED, STOPPING, EXITED } state;
static pthread_once_t exit_is_watched = PTHREAD_ONCE_INIT;
static struct settings awaiting;
static struct session *session;
static uint64_t open_devices, chosen_devices;

void collection_lock(void)
{
    pthread_mutex_lock(&lock);
}

void collection_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static bool stop(char *capture, bool at_exit)
{
    collection_lock();
    bool was_started = state == AWAITING_DEVICE || state == COLLECTING || state == FAILED;
    if (capture)
        snprintf(capture, PATH_MAX, "%s", session ? session_capture(session) : "");
    if (state == AWAITING_DEVICE)
        free(awaiting.output);
    if (was_started) {
        struct session *ending = session;
        session = NULL;
        state = STOPPING;
        if (ending)
            session_end(ending, at_exit);
        state = STOPPED;
    }
    if (at_exit)
        state = EXITED;
    collection_unlock();
    return was_started;
}

bool collection_stop(char *capture)
{
    return stop(capture, false);
}

static void stop_at_exit(void)
{
    collection_lock();
    stop(NULL, true);
    reading_exit();
    collection_unlock();
}

/* Exit handlers run last to first. Registered when a device opens, ours runs while the runtime and the driver
 * are whole. */
static void watch_exit(void)
{
    if (atexit(stop_at_exit) != 0)
        fputs("msprof: the capture will be complete only if the application calls aclFinalize\n", stderr);
}

static void before_fork(void)
{
    modules_lock();
    dictionary_lock();
}

static void after_fork_in_parent(void)
{
    dictionary_unlock();
    modules_unlock(false);
}

static void after_fork_in_child(void)
{
    dictionary_unlock();
    modules_unlock(true);
    lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    poller_abandon();
    commands_forget();
    reading_abandon();
    if (session)
        session_abandon(session);
    session = NULL;
    open_devices = 0;
    state = STOPPED;
}

/* Registered first, before_fork() runs last: after the handlers of modules that call us under their locks. */
__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

static bool begin_capture(struct refusal *refusal)
{
    uint64_t devices = open_devices & chosen_devices;
    state = FAILED;
    session = session_begin(awaiting, devices ? (uint32_t)__builtin_ctzll(devices) : 0, refusal);
    if (!session)
        return false;
    state = COLLECTING;
    remarks_note(session_ledger(session));
    ways_list_capture(session_capture(session));
    for (; session && devices; devices &= devices - 1)
        session_open_device(session, (uint32_t)__builtin_ctzll(devices));
    return true;
}

bool collection_start(struct settings settings, uint64_t devices, struct refusal *refusal)
{
    collection_lock();
    bool started = state == STOPPED;
    if (started) {
        awaiting = settings;
        chosen_devices = devices;
        state = AWAITING_DEVICE;
        marks_await_capture();
    } else {
        settings_refuse(refusal,
                        state == EXITED ? "the process is ending" : "collection has started already");
        free(settings.output);
    }
    if (started && (open_devices & devices || !devices)) {
        pthread_once(&exit_is_watched, watch_exit);
        marks_forget();
        started = begin_capture(refusal);
        state = started ? state : STOPPED;
    }
    collection_unlock();
    return started;
}

bool collection_is_started(void)
{
    collection_lock();
    bool is_started = state != STOPPED;
    collection_unlock();
    return is_started;
}

void collection_notice_device(uint32_t id, bool is_open)
{
    uint64_t bit = UINT64_C(1) << id;
    struct refusal refusal;
    pthread_once(&exit_is_watched, watch_exit);
    collection_lock();
    open_devices = is_open ? open_devices | bit : open_devices & ~bit;
    if (session && chosen_devices & bit)
        is_open ? session_open_device(session, id) : session_close_device(session, id);
    else if (state == AWAITING_DEVICE && open_devices & chosen_devices && !begin_capture(&refusal))
        fprintf(stderr, "msprof: the application runs unprofiled: %s\n", refusal.text);
    reading_notice_device(id, is_open);
    collection_unlock();
}

uint64_t collection_open_devices(void)
{
    collection_lock();
    uint64_t devices = open_devices;
    collection_unlock();
    return devices;
}

struct ledger *collection_ledger(void)
{
    return session ? session_ledger(session) : NULL;
}
