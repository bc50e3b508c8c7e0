#include "collect/poller.h"

#include "collect/clock.h"
#include "collect/thread.h"

/* prof_channel_poll() sleeps for a second or more and cannot be woken, which would starve the rings.
 * The channels are read on the same beat instead: a read never blocks, and the driver's queue of ready
 * channels holds each at most once, so it needs no emptying. */
enum { BEAT_NS = 1000 * 1000, CHORES_NS = 100 * BEAT_NS };

/* A backlog of host records must not keep us from the driver, whose buffers overflow without a word. */
enum { HOST_BYTES_IN_A_TURN = 2 << 20 };

/* True if there is more to read at once. */
static bool read_everything(struct poller *poller)
{
    bool more = ring_read(&poller->reader, HOST_BYTES_IN_A_TURN, host_streams_add, poller->host);
    host_streams_flush(poller->host);
    /* What was read is now in a slice or in the ledger, and a checkpoint may say so. */
    ledger_save(poller->ledger);
    host_streams_save(poller->host, ring_next_state(poller->pool));
    ring_release(&poller->reader);
    for (int id = 0; id < DEVICE_LIMIT; id++)
        if (poller->devices[id])
            more |= device_read(poller->devices[id]);
    return more;
}

static void do_chores(struct poller *poller)
{
    for (int id = 0; id < DEVICE_LIMIT; id++)
        if (poller->devices[id])
            device_open_late_channels(poller->devices[id]);
    for (int kind = 0; kind < RECORD_KINDS; kind++) {
        uint64_t dropped = poller->pool->dropped[kind];
        ledger_drop(poller->ledger, record_kind_names[kind], RING_FULL_CAUSE,
                    dropped - poller->counted[kind]);
        poller->counted[kind] = dropped;
    }
    poller->pool->alive_ns = clock_ns(CLOCK_REALTIME);
    ledger_save(poller->ledger);
}

static void *run(void *argument)
{
    struct poller *poller = argument;
    uint64_t next_chores = 0;
    while (!poller->stopping) {
        bool more = read_everything(poller);
        ring_keep_free(poller->pool, RING_RESERVE);
        uint64_t now = clock_ns(CLOCK_MONOTONIC);
        if (now >= next_chores) {
            do_chores(poller);
            next_chores = now + CHORES_NS;
        }
        if (!more)
            nanosleep(&(struct timespec){.tv_nsec = BEAT_NS}, NULL);
    }
    while (read_everything(poller))
        continue;
    do_chores(poller);
    return NULL;
}

bool poller_start(struct poller *poller)
{
    poller->reader.pool = poller->pool;
    host_streams_save(poller->host, ring_next_state(poller->pool));
    ring_release(&poller->reader);
    return thread_start(&poller->thread, "cairn-poller", run, poller);
}

void poller_stop(struct poller *poller)
{
    poller->stopping = true;
    pthread_join(poller->thread, NULL);
}
