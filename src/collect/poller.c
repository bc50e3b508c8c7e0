#include "collect/poller.h"

#include "collect/clock.h"
#include "collect/commands.h"
#include "collect/standing.h"
#include "collect/thread.h"
#include "format/profiler_abi.h"

#include <semaphore.h>
#include <stdlib.h>

/* prof_channel_poll() sleeps for a second or more and cannot be woken, which would starve the rings.
 * The channels are read on the same beat instead: a read never blocks, and the driver's queue of ready
 * channels holds each at most once, so it needs no emptying. */
enum { BEAT_NS = 1000 * 1000, CHORES_NS = 100 * BEAT_NS };

/* A backlog of host records must not keep us from the driver, whose buffers overflow without a word. */
enum { HOST_BYTES_IN_A_TURN = 2 << 20 };
/* Enough for the largest backlog of the rings or of a channel. Busy threads cannot prolong a drain. */
enum { TURNS_IN_A_DRAIN = 160 };

struct outlets {
    struct host_streams *host; /* Null without a capture, like the ledger. */
    struct ledger *ledger;
    const struct second_reader *reader;
    struct ring_pool *pool;
};

typedef void errand(void);

static struct poller {
    /* Changed only by errands, whose callers wait. `next` is their argument. */
    struct outlets now, next;
    struct ring_reader rings;
    /* The pool before this one, in which a thread that was held up may yet complete a record. */
    struct ring_reader former_rings;
    uint64_t former_rings_end_ns;
    uint64_t counted[RECORD_KINDS]; /* Of the pool's drops. */
    struct ring_file own_rings;     /* While there is no capture. */
    struct device *_Atomic devices[DEVICE_LIMIT];
    pthread_t thread;
    errand *_Atomic errand;
    sem_t errand_done;
    struct poller *abandoned_before;
} * poller;

static void visit(void *context, const struct ring_entry *entry, const void *record)
{
    const struct outlets *to = context;
    standing_keep(entry, record);
    if (to->host)
        host_streams_add(to->host, entry, record);
    if (to->reader)
        to->reader->on_host(NULL, entry, record);
}

static void read_former_rings(void)
{
    if (poller->former_rings.pool)
        ring_read(&poller->former_rings, SIZE_MAX, visit, &(struct outlets){.reader = poller->now.reader});
}

static void free_former_rings(void)
{
    read_former_rings();
    if (poller->former_rings.pool)
        ring_pool_free(poller->former_rings.pool);
    poller->former_rings.pool = NULL;
}

/* These are true if there is more to read at once. */
static bool read_rings(void)
{
    struct outlets *to = &poller->now;
    if (to->reader)
        to->reader->before_turn();
    read_former_rings();
    bool more = ring_read(&poller->rings, HOST_BYTES_IN_A_TURN, visit, to);
    if (to->host) {
        host_streams_flush(to->host);
        /* What was read is now in a slice or in the ledger, and a checkpoint may say so. */
        ledger_save(to->ledger);
        host_streams_save(to->host, ring_next_state(to->pool));
    }
    ring_release(&poller->rings);
    if (to->reader)
        to->reader->on_turn(more, false);
    return more;
}

static bool read_everything(void)
{
    bool more = false;
    for (int id = 0; id < DEVICE_LIMIT; id++)
        if (poller->devices[id])
            more |= device_read(poller->devices[id]);
    return read_rings() || more;
}

static void do_chores(void)
{
    const struct outlets *to = &poller->now;
    for (int id = 0; id < DEVICE_LIMIT; id++)
        if (poller->devices[id])
            device_open_late_channels(poller->devices[id]);
    for (int kind = 0; kind < RECORD_KINDS; kind++) {
        uint64_t dropped = to->pool->dropped[kind] - poller->counted[kind];
        poller->counted[kind] += dropped;
        if (to->ledger && kind != RECORD_EVENT)
            ledger_drop(to->ledger, record_kind_names[kind], RING_FULL_CAUSE, dropped);
        if (to->reader && dropped)
            to->reader->on_loss(dropped);
    }
    if (clock_ns(CLOCK_MONOTONIC) > poller->former_rings_end_ns)
        free_former_rings();
    to->pool->alive_ns = clock_ns(CLOCK_REALTIME);
    if (to->ledger)
        ledger_save(to->ledger);
}

static void drain(void)
{
    for (int turn = 0; read_everything() && turn < TURNS_IN_A_DRAIN; turn++)
        continue;
    do_chores();
    if (!commands_track_tasks()) /* The runtime will report them anew. */
        standing_forget();
    if (poller->now.reader)
        poller->now.reader->on_turn(false, true);
}

static void change_pool(struct ring_pool *pool)
{
    free_former_rings();
    if (poller->next.reader) {
        poller->former_rings = poller->rings;
        poller->former_rings_end_ns = clock_ns(CLOCK_MONOTONIC) + NS_PER_SECOND;
    }
    poller->rings.pool = pool;
    poller->rings.seen = poller->rings.count = 0;
    memset(poller->counted, 0, sizeof poller->counted);
}

static void change_outlets(void)
{
    struct outlets before = poller->now, *next = &poller->next;
    if (before.pool)
        drain();
    if (next->pool != before.pool)
        change_pool(next->pool);
    poller->now = *next;
    poller->rings.shrinks = !next->host;
    if (next->host && !before.host) {
        if (!standing_visit(host_streams_add, next->host))
            ledger_note(next->ledger, "some graphs that were loaded while MSPTI ran lack their tasks' names");
        host_streams_flush(next->host);
        host_streams_save(next->host, ring_next_state(next->pool));
        ring_release(&poller->rings);
    }
    if (next->reader && !before.reader && !standing_visit(next->reader->on_standing, NULL))
        ledger_note(ledger_spoken(), "some graphs that were loaded earlier give no kernel records");
}

static void *run(void *argument)
{
    uint64_t next_chores = 0;
    for (change_outlets(), sem_post(&poller->errand_done); poller->now.pool;) {
        bool more = read_everything();
        ring_keep_free(poller->now.pool, RING_RESERVE);
        uint64_t now = clock_ns(CLOCK_MONOTONIC);
        if (now >= next_chores) {
            do_chores();
            next_chores = now + CHORES_NS;
        }
        if (!more && !poller->errand)
            nanosleep(&(struct timespec){.tv_nsec = BEAT_NS}, NULL);
        errand *asked = atomic_exchange(&poller->errand, NULL);
        if (asked) {
            asked();
            sem_post(&poller->errand_done);
        }
    }
    return argument;
}

static void await_errand(void)
{
    while (sem_wait(&poller->errand_done) != 0)
        continue;
}

static void send_on_errand(errand *task)
{
    poller->errand = task;
    await_errand();
}

static void release(void)
{
    for (int id = 0; id < DEVICE_LIMIT; id++)
        device_close(poller->devices[id]);
    ring_file_close(&poller->own_rings, true);
    sem_destroy(&poller->errand_done);
    standing_forget();
    free(poller);
    poller = NULL;
}

static bool make_poller(void)
{
    poller = calloc(1, sizeof *poller);
    if (poller) {
        poller->own_rings.fd = -1;
        sem_init(&poller->errand_done, 0, 0);
    }
    return poller != NULL;
}

static bool start(void)
{
    if (poller->next.pool && thread_start(&poller->thread, "cairn-poller", run, NULL)) {
        await_errand();
        return true;
    }
    ring_stop(false);
    release();
    return false;
}

static void apply(void)
{
    if (!poller->next.pool)
        ring_stop(false);
    send_on_errand(change_outlets);
    if (!poller->next.pool) {
        pthread_join(poller->thread, NULL);
        release();
    }
}

bool poller_add_capture(struct ring_file *rings, struct host_streams *host, struct ledger *ledger)
{
    bool runs = poller != NULL;
    if (!runs && !make_poller()) {
        ring_stop(false);
        return false;
    }
    poller->next = (struct outlets){host, ledger, poller->next.reader, rings->pool};
    if (!runs)
        return start();
    poller->own_rings.pool = NULL; /* It becomes the former pool. */
    apply();
    return true;
}

void poller_remove_capture(struct ring_file *rings)
{
    const struct second_reader *reader = poller->next.reader;
    /* Without memory for a new pool, the reader goes on in this one, which can no longer grow. */
    bool has_pool = reader && ring_file_create(&poller->own_rings, NULL);
    if (reader && !has_pool) {
        poller->own_rings.pool = rings->pool;
        ring_start(rings->pool, NULL, NULL);
    }
    poller->next = (struct outlets){.reader = reader, .pool = poller->own_rings.pool};
    rings->is_lent = reader != NULL;
    apply();
}

bool poller_add_reader(const struct second_reader *reader)
{
    if (poller) {
        poller->next.reader = reader;
        apply();
        return true;
    }
    if (!make_poller())
        return false;
    ring_file_create(&poller->own_rings, NULL);
    poller->next = (struct outlets){.reader = reader, .pool = poller->own_rings.pool};
    return start();
}

void poller_remove_reader(void)
{
    poller->next.reader = NULL;
    if (!poller->next.host)
        poller->next.pool = NULL;
    apply();
}

void poller_drain(void)
{
    send_on_errand(drain);
}

struct device *poller_device(uint32_t id)
{
    if (!poller->devices[id])
        poller->devices[id] = device_new(id);
    return poller->devices[id];
}

void poller_abandon(void)
{
    /* The thread may have been changing any of it, so it is kept rather than freed. */
    static struct poller *abandoned;
    ring_stop(true);
    if (!poller)
        return;
    if (poller->former_rings.pool)
        ring_pool_free(poller->former_rings.pool);
    ring_file_close(&poller->own_rings, false);
    standing_forget();
    poller->abandoned_before = abandoned;
    abandoned = poller;
    poller = NULL;
}
