#include "collect/poller.h"

#include "collect/clock.h"
#include "collect/thread.h"

/* prof_channel_poll() sleeps for a second or more and cannot be woken, which would starve the rings.
 * The channels are read on the same beat instead: a read never blocks, and the driver's queue of ready
 * channels holds each at most once, so it needs no emptying. */
enum { BEAT_NS = 1000 * 1000, CHORES_NS = 100 * BEAT_NS };

/* Host records go first: a task's launch is then read no later than its times. */
static void read_everything(struct poller *poller)
{
    ring_read(&poller->reader, host_streams_add, poller->host);
    host_streams_flush(poller->host);
    ring_release(&poller->reader);
    for (int id = 0; id < DEVICE_LIMIT; id++)
        if (poller->devices[id])
            device_read(poller->devices[id]);
}

static void do_chores(struct poller *poller)
{
    for (int id = 0; id < DEVICE_LIMIT; id++)
        if (poller->devices[id])
            device_open_late_channels(poller->devices[id]);
    for (int kind = 0; kind < RECORD_KINDS; kind++)
        ledger_drop(poller->ledger, record_kind_names[kind], RING_FULL_CAUSE,
                    atomic_exchange(&poller->rings->pool->dropped[kind], 0));
    ledger_save(poller->ledger);
}

static void *run(void *argument)
{
    struct poller *poller = argument;
    uint64_t next_chores = 0;
    while (!poller->stopping) {
        ring_file_grow(poller->rings);
        read_everything(poller);
        uint64_t now = clock_ns(CLOCK_MONOTONIC);
        if (now >= next_chores) {
            do_chores(poller);
            next_chores = now + CHORES_NS;
        }
        nanosleep(&(struct timespec){.tv_nsec = BEAT_NS}, NULL);
    }
    read_everything(poller);
    do_chores(poller);
    return NULL;
}

bool poller_start(struct poller *poller)
{
    poller->reader.pool = poller->rings->pool;
    return thread_start(&poller->thread, "cairn-poller", run, poller);
}

void poller_stop(struct poller *poller)
{
    poller->stopping = true;
    pthread_join(poller->thread, NULL);
}
