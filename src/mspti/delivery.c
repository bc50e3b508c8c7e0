/* When records are delivered: by a thread of ours as they come, on a period, and on a flush. */
#include "collect/clock.h"
#include "collect/thread.h"
#include "mspti/activity.h"
#include "mspti/buffers.h"
#include "mspti/queue.h"
#include "mspti/reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MS = 1000 * 1000, ASK_AGAIN_NS = 10 * MS };
#define NEVER UINT64_MAX

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed;
static bool is_registered, is_running, has_news;
static uint64_t period_ns, next_flush = NEVER;

/* Returns whether the period is up. New records are no reason to ask a tool that has just declined. */
static bool await_work(bool was_declined)
{
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    uint64_t ask_again = was_declined ? now + ASK_AGAIN_NS : NEVER;
    pthread_mutex_lock(&lock);
    while ((was_declined || !has_news) && now < next_flush && now < ask_again) {
        uint64_t until = next_flush < ask_again ? next_flush : ask_again;
        struct timespec deadline = timespec_of(until);
        until == NEVER ? pthread_cond_wait(&changed, &lock)
                       : pthread_cond_timedwait(&changed, &lock, &deadline);
        now = clock_ns(CLOCK_MONOTONIC);
    }
    bool is_due = now >= next_flush;
    if (is_due)
        next_flush = now + period_ns;
    has_news = false;
    pthread_mutex_unlock(&lock);
    return is_due;
}

static void *run(void *argument)
{
    /* If a callback forks, the child's copy of this thread ends when it returns. */
    pid_t process = getpid();
    for (bool was_declined = false; getpid() == process;)
        was_declined = !buffers_deliver(await_work(was_declined), true);
    return argument;
}

/* Starts the thread if there is none, as in a forked child. False if that fails. */
static bool wake(void)
{
    pthread_mutex_lock(&lock);
    pthread_t thread;
    if (is_registered && !is_running && (is_running = thread_start(&thread, "cairn-mspti", run, NULL)))
        pthread_detach(thread);
    bool is_well = is_running || !is_registered;
    has_news = true;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
    return is_well;
}

void activity_emit(const void *record)
{
    msptiActivityKind kind;
    memcpy(&kind, record, sizeof kind);
    if (activity_is_on(kind) && queue_add(record))
        wake();
}

/* An exit takes down what callbacks use, such as an interpreter. From here on only a flush calls them. */
static void watch_exit(void)
{
    if (atexit(buffers_stop_background) != 0)
        fputs("mspti: buffer callbacks may run during the exit; unsubscribe before it\n", stderr);
}

msptiResult msptiActivityRegisterCallbacks(msptiBuffersCallbackRequestFunc funcBufferRequested,
                                           msptiBuffersCallbackCompleteFunc funcBufferCompleted)
{
    static pthread_once_t exit_is_watched = PTHREAD_ONCE_INIT;
    if (!funcBufferRequested || !funcBufferCompleted)
        return MSPTI_ERROR_INVALID_PARAMETER;
    pthread_once(&exit_is_watched, watch_exit);
    msptiResult result = buffers_register(funcBufferRequested, funcBufferCompleted);
    pthread_mutex_lock(&lock);
    is_registered = true;
    pthread_mutex_unlock(&lock);
    return wake() ? result : MSPTI_ERROR_INNER;
}

msptiResult msptiActivityFlushAll(uint32_t flag)
{
    (void)flag;
    if (activity_kinds())
        reader_drain();
    if (!buffers_deliver(true, false))
        wake();
    return MSPTI_SUCCESS;
}

msptiResult msptiActivityFlushPeriod(uint32_t time)
{
    pthread_mutex_lock(&lock);
    period_ns = (uint64_t)time * MS;
    next_flush = time ? clock_ns(CLOCK_MONOTONIC) + period_ns : NEVER;
    pthread_mutex_unlock(&lock);
    return wake() ? MSPTI_SUCCESS : MSPTI_ERROR_INNER;
}

static void init_condition(void)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&changed, &attributes);
    pthread_condattr_destroy(&attributes);
}

static void before_fork(void)
{
    pthread_mutex_lock(&lock);
    buffers_lock();
}

static void after_fork_in_parent(void)
{
    buffers_unlock(false);
    pthread_mutex_unlock(&lock);
}

static void after_fork_in_child(void)
{
    buffers_unlock(true);
    is_running = false;
    init_condition();
    pthread_mutex_unlock(&lock);
}

/* Registered before the collector's handlers, ours takes its locks last: the poller needs them to get on. */
__attribute__((constructor(101))) static void watch_forks(void)
{
    init_condition();
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

/* Runs after the destructors of the tools, which may flush. */
__attribute__((destructor)) static void tell_of_undelivered(void)
{
    uint64_t count = buffers_discard();
    if (count)
        fprintf(stderr,
                "mspti: %" PRIu64 " records were never delivered. Provide buffers, and call "
                "msptiActivityFlushAll before the program ends\n",
                count);
}
