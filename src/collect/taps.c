#include "collect/taps.h"

#include "collect/clock.h"
#include "collect/driver.h"
#include "collect/rolling_count.h"
#include "collect/thread.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    ROUND_NS = 8 * 1000 * 1000, /* The driver's 4 MiB last for two rounds at 250 MB/s. */
    FLUSH_NS = 30 * 1000 * 1000,
    BACKLOG_SIZE = 64 << 20,
    PIECE_SIZE = 256 << 10,
    PIECES_IN_A_ROUND = 32,
};

struct tap {
    atomic_bool is_flushed;
    pthread_mutex_t lock;            /* Over all below. */
    const struct channel_plan *plan; /* Null while closed. */
    struct flow {
        bool was_read; /* By the poller, since the last round. */
        char *backlog; /* A ring, while it holds anything. */
        uint64_t backlog_read, backlog_written;
        uint64_t kept;  /* All bytes that were not dropped. */
        size_t to_drop; /* The rest of a record whose start was. */
        uint64_t dropped;
        bool is_overwhelmed;
        struct rolling_count count;
    } flow;
};

struct taps {
    uint32_t device;
    pthread_t thread;
    pthread_mutex_t round; /* Held through one. */
    pthread_cond_t stop;
    bool stopping;
    char piece[PIECE_SIZE];
    size_t count;
    struct tap items[];
};

static int pull(const struct taps *taps, struct tap *tap, char *buffer, unsigned size)
{
    struct flow *flow = &tap->flow;
    int got = driver_get()->read(taps->device, tap->plan->id, buffer, size);
    if (got <= 0)
        return got;
    rolling_count_follow(&flow->count, buffer, (size_t)got);
    size_t dropped = MIN(flow->to_drop, (size_t)got);
    if (dropped)
        memmove(buffer, buffer + dropped, (size_t)got - dropped);
    flow->to_drop -= dropped;
    return got - (int)dropped;
}

static void hold_back(struct flow *flow, const char *bytes, size_t size)
{
    size_t at = flow->backlog_written % BACKLOG_SIZE, first = MIN(size, BACKLOG_SIZE - at);
    memcpy(flow->backlog + at, bytes, first);
    memcpy(flow->backlog, bytes + first, size - first);
    flow->backlog_written += size;
    flow->kept += size;
}

/* False when the driver has no more, or we can take no more. */
static bool rescue_piece(struct taps *taps, struct tap *tap)
{
    struct flow *flow = &tap->flow;
    size_t record = tap->plan->record_size;
    /* A second piece's room is left, to complete the last record. */
    bool is_full = flow->backlog_written - flow->backlog_read > BACKLOG_SIZE - 2 * PIECE_SIZE;
    if (!flow->backlog)
        flow->backlog = malloc(BACKLOG_SIZE);
    if (!flow->backlog || (is_full && record <= RECORDS_UNMARKED)) {
        flow->is_overwhelmed = true;
        return false;
    }
    int got = pull(taps, tap, taps->piece, PIECE_SIZE);
    if (got <= 0)
        return false;
    size_t size = (size_t)got, kept = is_full ? MIN(size, (record - flow->kept % record) % record) : size;
    hold_back(flow, taps->piece, kept);
    if (kept < size) {
        size_t records = howmany(size - kept, record);
        flow->dropped += records;
        flow->to_drop = records * record - (size - kept);
    }
    return true;
}

static void rescue(struct taps *taps, struct tap *tap)
{
    pthread_mutex_lock(&tap->lock);
    for (int i = 0; i < PIECES_IN_A_ROUND && tap->plan && !tap->flow.was_read && rescue_piece(taps, tap); i++)
        continue;
    tap->flow.was_read = false;
    pthread_mutex_unlock(&tap->lock);
}

static void *run(void *argument)
{
    struct taps *taps = argument;
    uint64_t next_flush = clock_ns(CLOCK_MONOTONIC) + FLUSH_NS;
    pthread_mutex_lock(&taps->round);
    while (!taps->stopping) {
        uint64_t now = clock_ns(CLOCK_MONOTONIC);
        bool flushes = now >= next_flush;
        next_flush = flushes ? now + FLUSH_NS : next_flush;
        for (struct tap *tap = taps->items; tap < taps->items + taps->count; tap++) {
            unsigned pending = 0;
            /* A flush waits for the device's answer. If it fails, the last one will too, and is reported. */
            if (flushes && tap->is_flushed &&
                driver_get()->flush(taps->device, tap->plan->id, &pending) != DRIVER_OK)
                tap->is_flushed = false;
            rescue(taps, tap);
        }
        struct timespec next = timespec_of(clock_ns(CLOCK_MONOTONIC) + ROUND_NS);
        pthread_cond_timedwait(&taps->stop, &taps->round, &next);
    }
    pthread_mutex_unlock(&taps->round);
    return NULL;
}

struct taps *taps_new(uint32_t device, size_t count)
{
    struct taps *taps = calloc(1, sizeof *taps + count * sizeof *taps->items);
    if (!taps)
        return NULL;
    taps->device = device;
    taps->count = count;
    pthread_mutex_init(&taps->round, NULL);
    for (size_t i = 0; i < count; i++)
        pthread_mutex_init(&taps->items[i].lock, NULL);
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&taps->stop, &monotonic);
    pthread_condattr_destroy(&monotonic);
    if (thread_start(&taps->thread, "cairn-taps", run, taps))
        return taps;
    free(taps);
    return NULL;
}

void taps_free(struct taps *taps)
{
    if (!taps)
        return;
    pthread_mutex_lock(&taps->round);
    taps->stopping = true;
    pthread_cond_signal(&taps->stop);
    pthread_mutex_unlock(&taps->round);
    pthread_join(taps->thread, NULL);
    for (size_t i = 0; i < taps->count; i++)
        free(taps->items[i].flow.backlog);
    free(taps);
}

void tap_open(struct taps *taps, size_t number, const struct channel_plan *plan)
{
    struct tap *tap = &taps->items[number];
    pthread_mutex_lock(&tap->lock);
    tap->plan = plan;
    tap->flow = (struct flow){.was_read = true, .count = rolling_count_of(plan->id, plan->record_size)};
    pthread_mutex_unlock(&tap->lock);
    tap->is_flushed = plan->flushes && driver_get()->flush;
}

static int take_backlog(struct flow *flow, char *buffer, unsigned room)
{
    size_t at = flow->backlog_read % BACKLOG_SIZE;
    size_t size = MIN(flow->backlog_written - flow->backlog_read, MIN(room, BACKLOG_SIZE - at));
    if (size)
        memcpy(buffer, flow->backlog + at, size);
    flow->backlog_read += size;
    if (!size) {
        free(flow->backlog);
        flow->backlog = NULL;
        flow->backlog_read = flow->backlog_written = 0;
    }
    return (int)size;
}

static void report_losses(const struct taps *taps, const struct channel_plan *plan, const struct flow *flow,
                          struct ledger *ledger)
{
    ledger_drop(ledger, plan->stream, "the device sent them faster than the capture could be written",
                flow->dropped);
    ledger_drop(ledger, plan->stream,
                "the device or its driver skipped at least this many, going by their rolling count",
                flow->count.skipped);
    if (flow->count.is_out_of_step)
        ledger_note(
            ledger,
            "device %u: %s fell out of step, as when the driver's buffer overruns, so records are missing",
            taps->device, plan->stream);
    if (flow->is_overwhelmed)
        ledger_note(
            ledger,
            "device %u: %s could not be written for so long that the driver's buffer may have overrun",
            taps->device, plan->stream);
}

int tap_read(struct taps *taps, size_t number, char *buffer, unsigned size, struct ledger *ledger,
             uint64_t *lost)
{
    struct tap *tap = &taps->items[number];
    struct flow *flow = &tap->flow;
    pthread_mutex_lock(&tap->lock);
    int got = take_backlog(flow, buffer, size);
    if (!got) {
        got = pull(taps, tap, buffer, size);
        flow->kept += (uint64_t)MAX(got, 0);
        flow->was_read = true;
    }
    const struct channel_plan *plan = tap->plan;
    struct flow seen = *flow;
    flow->dropped = flow->count.skipped = 0;
    flow->is_overwhelmed = flow->count.is_out_of_step = false;
    pthread_mutex_unlock(&tap->lock);
    *lost = seen.dropped + seen.count.skipped;
    report_losses(taps, plan, &seen, ledger); /* Unlocked, since the ledger may wait for the disk. */
    return got;
}

int tap_flush(struct taps *taps, size_t number)
{
    unsigned pending = 0;
    pthread_mutex_lock(&taps->round);
    int result = driver_get()->flush(taps->device, taps->items[number].plan->id, &pending);
    pthread_mutex_unlock(&taps->round);
    return result;
}

void tap_end_flushing(struct taps *taps, size_t number)
{
    pthread_mutex_lock(&taps->round);
    taps->items[number].is_flushed = false;
    pthread_mutex_unlock(&taps->round);
}

void tap_close(struct taps *taps, size_t number)
{
    struct tap *tap = &taps->items[number];
    pthread_mutex_lock(&tap->lock);
    tap->plan = NULL;
    free(tap->flow.backlog);
    tap->flow.backlog = NULL;
    pthread_mutex_unlock(&tap->lock);
}
