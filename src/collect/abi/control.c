/* The entry points that begin and end collection. The library is preloaded into every child of the
 * application, shells included, so nothing happens until a runtime opens a device. */
#include "collect/dictionary.h"
#include "collect/modules.h"
#include "collect/session.h"

#include <pthread.h>
#include <stdlib.h>

/* Recursive, because a module may open a device while it handles a command. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct session *session;
static bool refused; /* A capture could not be started, or the process is ending. */

static void finish(bool at_exit)
{
    pthread_mutex_lock(&lock);
    struct session *ending = session;
    session = NULL;
    refused = true;
    if (ending)
        session_end(ending, at_exit);
    refused = at_exit;
    pthread_mutex_unlock(&lock);
}

static void finish_at_exit(void)
{
    finish(true);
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
    if (session)
        session_abandon(session);
    session = NULL;
}

/* Registered first, before_fork() runs last: after the handlers of modules that call us under their locks. */
__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

/* Exit handlers run last to first. Registered this late, ours runs while the runtime and driver are whole. */
static void watch_exit(void)
{
    if (atexit(finish_at_exit) != 0)
        fputs("msprof: the capture will be complete only if the application calls aclFinalize\n", stderr);
}

static void begin(uint32_t device)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct settings settings;
    if (!settings_from_environment(&settings))
        return;
    session = session_begin(settings, device);
    refused = !session;
    pthread_once(&once, watch_exit);
}

/* msprof's settings beat those of every other source, and they are read when a device opens. So a program
 * that opens its device before aclInit is profiled like any other. */
int32_t MsprofInit(uint32_t source, void *data, uint32_t size)
{
    (void)source, (void)data, (void)size;
    return PROFILER_OK;
}

int32_t MsprofFinalize(void)
{
    finish(false);
    return PROFILER_OK;
}

int32_t MsprofRegisterCallback(uint32_t module, module_callback callback)
{
    return callback && modules_register(module, callback) ? PROFILER_OK : PROFILER_FAILED;
}

int32_t MsprofNotifySetDevice(uint32_t chip, uint32_t device, bool is_open)
{
    (void)chip;
    if (device >= DEVICE_LIMIT) /* The runtime also announces ids that are not devices, with bit 31 set. */
        return PROFILER_OK;
    pthread_mutex_lock(&lock);
    if (is_open && !session && !refused)
        begin(device);
    if (session && is_open)
        session_open_device(session, device);
    else if (session)
        session_close_device(session, device);
    pthread_mutex_unlock(&lock);
    return PROFILER_OK;
}
