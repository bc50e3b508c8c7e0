#include "collect/attach/on_demand.h"

#include "collect/attach/socket.h"
#include "collect/collection.h"
#include "collect/runtime.h"
#include "collect/thread.h"
#include "collect/ways.h"

#include <stdlib.h>
#include <string.h>

struct stopping {
    char *capture;
    bool was_started;
};

/* The runtime reports a captured graph's tasks once in a collection. At a STOP it forgets having done so, but
 * only for the context of the calling thread: without one, the next capture would have no kernel names. */
static void *stop_in_context(void *argument)
{
    struct stopping *stopping = argument;
    uint64_t devices = collection_open_devices();
    if (devices)
        runtime_enter_device((uint32_t)__builtin_ctzll(devices));
    stopping->was_started = collection_stop(stopping->capture);
    return NULL;
}

/* A thread cannot let go of a context except by ending. */
bool on_demand_stop(char *capture)
{
    struct stopping stopping = {capture, false};
    pthread_t thread;
    if (!thread_start(&thread, "cairn-stop", stop_in_context, &stopping))
        return collection_stop(capture);
    pthread_join(thread, NULL);
    return stopping.was_started;
}

static void pause_for(uint32_t seconds)
{
    struct timespec left = {.tv_sec = seconds};
    while (nanosleep(&left, &left) != 0)
        continue;
}

static struct settings window;

static bool open_window(void)
{
    struct refusal refusal;
    bool started = collection_start(window, ALL_DEVICES, &refusal);
    if (!started)
        fprintf(stderr, "msprof: the application runs unprofiled: %s\n", refusal.text);
    return started;
}

static void *keep_window(void *unused)
{
    char capture[PATH_MAX];
    pause_for(window.values[DELAY]);
    if ((window.values[DELAY] && !open_window()) || !window.values[DURATION])
        return unused;
    pause_for(window.values[DURATION]);
    if (on_demand_stop(capture) && *capture)
        fprintf(stderr,
                "msprof: --duration is over. %s is complete, and is exported when the application ends.\n",
                capture);
    return unused;
}

/* Without a delay the start is made here, so that not even the first record is missed. */
static void begin_window(struct settings settings)
{
    pthread_t thread;
    window = settings;
    if (!window.values[DELAY] && !open_window())
        return;
    if (thread_start(&thread, "cairn-window", keep_window, NULL))
        pthread_detach(thread);
    else
        fprintf(stderr,
                "msprof: --delay and --duration have no effect, since no thread can be started: %m\n");
}

/* msprof's settings beat a PROFILING_MODE that it merely inherited. */
static bool take_over(void)
{
    struct settings settings;
    const char *mode = secure_getenv(MODE_VARIABLE);
    bool is_dynamic = mode && strcasecmp(mode, MODE_DYNAMIC) == 0;
    if (ways_launcher() && ways_settings(&settings)) {
        if (settings.values[DELAY] || settings.values[DURATION]) {
            begin_window(settings);
            return true;
        }
        is_dynamic = settings.values[DYNAMIC] || (is_dynamic && !secure_getenv(OUTPUT_VARIABLE));
        free(settings.output);
    }
    if (is_dynamic)
        attach_serve();
    return is_dynamic;
}

bool on_demand_begin(void)
{
    static pid_t decided_for; /* A forked child decides anew. */
    static bool has_taken_over;
    collection_lock();
    if (decided_for != getpid()) {
        decided_for = getpid();
        has_taken_over = take_over();
    }
    bool answer = has_taken_over;
    collection_unlock();
    return answer;
}
