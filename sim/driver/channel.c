/* The profiling channels, with the real driver's awkward habits: data stays on the device until enough has
 * gathered or it is flushed, it arrives cut anywhere, the process has one poll queue, and what is unread a
 * second into a stop is lost. */
#include "driver/channel.h"

#include "driver/card.h"
#include "driver/channel_kinds.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

enum {
    TRANSFER_SIZE = 65521, /* A prime, so that transfers end inside records. */
    BUFFER_SIZE = 64 << 20,
    LONGEST_POLL_SECONDS = 5,
    USUAL_PERIOD_MS = 20,
    RECORDS_BEFORE_GAP = 100,
    NS_PER_MS = 1000000,
};

enum { CHANNEL_COUNT = SIM_DEVICE_LIMIT * KIND_COUNT };

struct channel {
    pthread_mutex_t lock;
    pthread_cond_t was_read;
    _Alignas(8) char config[CHANNEL_CONFIG_LIMIT];
    char *buffer; /* A ring; null when stopped. */
    /* Byte positions: read <= transferred <= written. */
    uint64_t read, transferred, written;
    uint64_t records, lost;
    atomic_bool collecting;
    bool reader_stalled;
    uint64_t started, period_ns, samples; /* Of a sampler. It started at that count of the device's clock. */
};

static struct channel channels[CHANNEL_COUNT];

static uint64_t gap; /* CAIRN_SIM_GAP */

/* Locked after a channel, never before. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool ready[CHANNEL_COUNT];
    size_t next; /* Where the next poll starts looking, so that no channel starves. */
    int open;
} queue;

static void init_lock(pthread_mutex_t *lock, pthread_cond_t *condition)
{
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(lock, NULL);
}

static void reset_all(void)
{
    memset(&queue, 0, sizeof queue);
    init_lock(&queue.lock, &queue.changed);
    for (size_t i = 0; i < CHANNEL_COUNT; i++) {
        free(channels[i].buffer);
        memset(&channels[i], 0, sizeof channels[i]);
        init_lock(&channels[i].lock, &channels[i].was_read);
    }
}

/* Channels belong to a process, so a forked child has none open. */
__attribute__((constructor)) static void init_channels(void)
{
    const char *records = getenv("CAIRN_SIM_GAP");
    gap = records ? strtoull(records, NULL, 10) : 0;
    reset_all();
    pthread_atfork(NULL, NULL, reset_all);
}

static struct timespec seconds_from_now(int seconds)
{
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += seconds;
    return deadline;
}

static struct channel *find(uint32_t device, uint32_t id)
{
    for (size_t i = 0; i < KIND_COUNT; i++)
        if (channel_kinds[i].id == id && card_has_device(device))
            return &channels[(size_t)device * KIND_COUNT + i];
    return NULL;
}

static const struct channel_kind *kind_of(const struct channel *channel)
{
    return &channel_kinds[(channel - channels) % KIND_COUNT];
}

static void transfer_up_to(struct channel *channel, uint64_t position)
{
    channel->transferred = position;
    if (channel->read == position)
        return;
    pthread_mutex_lock(&queue.lock);
    queue.ready[channel - channels] = true;
    pthread_cond_signal(&queue.changed);
    pthread_mutex_unlock(&queue.lock);
}

static void count_open(const struct channel *channel, int change)
{
    pthread_mutex_lock(&queue.lock);
    queue.open += change;
    queue.ready[channel - channels] = false;
    pthread_cond_broadcast(&queue.changed);
    pthread_mutex_unlock(&queue.lock);
}

/* Gives the reader a second to leave at most `unread` bytes. */
static bool wait_for_reader(struct channel *channel, uint64_t unread)
{
    struct timespec deadline = seconds_from_now(1);
    while (channel->written - channel->read > unread)
        if (pthread_cond_timedwait(&channel->was_read, &channel->lock, &deadline) != 0)
            return false;
    return true;
}

struct channel *channel_acquire(uint32_t device, uint32_t id)
{
    struct channel *channel = find(device, id);
    if (!channel || !atomic_load_explicit(&channel->collecting, memory_order_relaxed))
        return NULL;
    pthread_mutex_lock(&channel->lock);
    if (channel->collecting)
        return channel;
    pthread_mutex_unlock(&channel->lock);
    return NULL;
}

void channel_release(struct channel *channel)
{
    uint64_t held = channel->written - channel->transferred;
    if (held >= TRANSFER_SIZE)
        transfer_up_to(channel, channel->written - held % TRANSFER_SIZE);
    pthread_mutex_unlock(&channel->lock);
}

const void *channel_config(const struct channel *channel)
{
    return channel->config;
}

uint64_t channel_record_count(const struct channel *channel)
{
    return channel->records;
}

/* A card overwrites what a slow reader has left. We wait instead, so that a busy machine does not change
 * a test's counts, and drop records only while the reader has stopped reading. */
static bool make_room(struct channel *channel, size_t size)
{
    if (channel->written - channel->read + size <= BUFFER_SIZE)
        return true;
    if (!channel->reader_stalled && !wait_for_reader(channel, BUFFER_SIZE - size))
        channel->reader_stalled = true;
    return !channel->reader_stalled;
}

void channel_write(struct channel *channel, const void *record, size_t size)
{
    channel->records++;
    if (channel->records > RECORDS_BEFORE_GAP && channel->records <= RECORDS_BEFORE_GAP + gap)
        return;
    /* Waiting for room unlocks the channel, which may be stopped meanwhile. */
    if (!make_room(channel, size) || !channel->collecting) {
        channel->lost += size;
        return;
    }
    size_t at = channel->written % BUFFER_SIZE;
    size_t first = MIN(size, BUFFER_SIZE - at);
    memcpy(channel->buffer + at, record, first);
    memcpy(channel->buffer, (const char *)record + first, size - first);
    channel->written += size;
}

/* A rate takes two samples, and the examples can be shorter than two periods. A sampler that writes nothing
 * when it starts is then given a period that fits. */
static void write_due_samples(struct channel *channel, bool is_stopping)
{
    sampler_fn *on_period = kind_of(channel)->on_period;
    if (!on_period)
        return;
    uint32_t device = (channel - channels) / KIND_COUNT;
    uint64_t elapsed = cairn_sim_ticks_to_ns(cairn_sim_now(device) - channel->started);
    if (!kind_of(channel)->on_start && elapsed < 2 * channel->period_ns) {
        if (!is_stopping)
            return;
        channel->period_ns = MAX(elapsed / 2000, 1) * 1000;
    }
    while (channel->collecting && (channel->samples + 1) * channel->period_ns <= elapsed) {
        uint64_t index = channel->samples++, ns = channel->samples * channel->period_ns;
        on_period(&(struct sim_sample){channel, device, index, channel->period_ns, ns,
                                       cairn_sim_ticks_to_ns(channel->started) + ns,
                                       channel->started + ns / 1000 * cairn_sim_chip()->counter_khz / 1000});
    }
}

static void run_samplers(void)
{
    for (size_t i = 0; i < CHANNEL_COUNT; i++) {
        const struct channel_kind *kind = kind_of(&channels[i]);
        if (kind->on_period && channel_acquire(i / KIND_COUNT, kind->id)) {
            write_due_samples(&channels[i], false);
            channel_release(&channels[i]);
        }
    }
}

uint32_t channel_number(const struct channel *channel)
{
    return kind_of(channel)->id;
}

uint64_t channel_started(const struct channel *channel)
{
    return channel->started;
}

void channel_set_period(struct channel *channel, uint64_t ns)
{
    channel->period_ns = ns ? ns : (uint64_t)USUAL_PERIOD_MS * NS_PER_MS;
}

int prof_drv_get_channels(unsigned device, struct channel_list *list)
{
    if (!card_has_device(device) || !list)
        return DRIVER_BAD_VALUE;
    list->chip = (uint32_t)cairn_sim_card()->platform;
    list->count = KIND_COUNT;
    for (size_t i = 0; i < KIND_COUNT; i++) {
        struct channel_entry *entry = &list->entries[i];
        *entry = (struct channel_entry){.type = channel_kinds[i].owner, .id = channel_kinds[i].id};
        (void)snprintf(entry->name, sizeof entry->name, "%s", channel_kinds[i].name);
    }
    return DRIVER_OK;
}

static int open_channel(struct channel *channel, uint32_t device, const struct channel_start *start)
{
    const struct channel_kind *kind = kind_of(channel);
    if (channel->buffer)
        return DRIVER_WRONG_STATE;
    if (start->config_size > CHANNEL_CONFIG_LIMIT ||
        (kind->config_size && (!start->config || start->config_size != kind->config_size)))
        return DRIVER_BAD_VALUE;
    channel->buffer = malloc(BUFFER_SIZE);
    if (!channel->buffer)
        return DRIVER_NO_MEMORY;
    memset(channel->config, 0, sizeof channel->config);
    if (start->config)
        memcpy(channel->config, start->config, start->config_size);
    channel->started = cairn_sim_now(device);
    channel->samples = 0;
    channel_set_period(channel, (uint64_t)start->period_ms * NS_PER_MS);
    channel->records = channel->lost = 0;
    channel->collecting = true;
    count_open(channel, 1);
    if (kind->on_start)
        kind->on_start(channel, device);
    return DRIVER_OK;
}

int prof_drv_start(unsigned device, unsigned channel_id, struct channel_start *start)
{
    if (!card_has_device(device) || !start)
        return DRIVER_BAD_VALUE;
    struct channel *channel = find(device, channel_id);
    if (!channel)
        return DRIVER_UNSUPPORTED;
    pthread_mutex_lock(&channel->lock);
    int result = open_channel(channel, device, start);
    pthread_mutex_unlock(&channel->lock);
    return result;
}

int prof_stop(unsigned device, unsigned channel_id)
{
    struct channel *channel = channel_acquire(device, channel_id);
    if (!channel)
        return DRIVER_WRONG_STATE;
    write_due_samples(channel, true);
    channel->collecting = false;
    transfer_up_to(channel, channel->written);
    wait_for_reader(channel, 0);

    uint64_t lost = channel->lost + channel->written - channel->read;
    if (lost)
        (void)fprintf(stderr,
                      "cairn simulator: %" PRIu64 " bytes of channel %u on device %u were never read\n", lost,
                      channel_id, device);
    free(channel->buffer);
    channel->buffer = NULL;
    channel->read = channel->transferred = channel->written = 0;
    channel->reader_stalled = false;
    count_open(channel, -1);
    pthread_mutex_unlock(&channel->lock);
    return DRIVER_OK;
}

static int take(struct channel *channel, char *buffer, size_t capacity)
{
    size_t size = MIN(capacity, channel->transferred - channel->read);
    size_t at = channel->read % BUFFER_SIZE;
    size_t first = MIN(size, BUFFER_SIZE - at);
    memcpy(buffer, channel->buffer + at, first);
    memcpy(buffer + first, channel->buffer, size - first);
    channel->read += size;
    channel->reader_stalled = false;

    /* Start over when the reader has caught up, so that the same few pages serve again and again. */
    size_t held = channel->written - channel->read;
    if (channel->read == channel->transferred && at + size + held <= BUFFER_SIZE) {
        memmove(channel->buffer, channel->buffer + at + size, held);
        channel->read = channel->transferred = 0;
        channel->written = held;
    }
    pthread_cond_broadcast(&channel->was_read);
    return (int)size;
}

int prof_channel_read(unsigned device, unsigned channel_id, char *buffer, unsigned size)
{
    struct channel *channel = find(device, channel_id);
    if (!channel || !buffer)
        return DRIVER_ERROR;
    pthread_mutex_lock(&channel->lock);
    int result = channel->buffer ? take(channel, buffer, size) : DRIVER_STOPPED;
    pthread_mutex_unlock(&channel->lock);
    return result;
}

int halProfDataFlush(unsigned device, unsigned channel_id, unsigned *pending)
{
    if (!pending)
        return DRIVER_BAD_VALUE;
    struct channel *channel = channel_acquire(device, channel_id);
    if (!channel)
        return DRIVER_STOPPED;
    write_due_samples(channel, false);
    transfer_up_to(channel, channel->written);
    *pending = (unsigned)(channel->written - channel->read);
    channel_release(channel);
    return DRIVER_OK;
}

static int take_ready(struct channel_ready *ready, int capacity)
{
    int count = 0;
    for (size_t seen = 0; seen < CHANNEL_COUNT && count < capacity; seen++) {
        size_t i = queue.next++ % CHANNEL_COUNT;
        if (queue.ready[i])
            ready[count++] =
                (struct channel_ready){(uint32_t)(i / KIND_COUNT), channel_kinds[i % KIND_COUNT].id};
        queue.ready[i] = false;
    }
    return count;
}

int prof_channel_poll(struct channel_ready *ready, int capacity, int seconds)
{
    if (!ready || capacity <= 0)
        return DRIVER_ERROR;
    if (seconds < 1 || seconds > LONGEST_POLL_SECONDS)
        seconds = LONGEST_POLL_SECONDS;
    run_samplers();
    struct timespec deadline = seconds_from_now(seconds);
    pthread_mutex_lock(&queue.lock);
    int result = 0;
    do
        result = queue.open ? take_ready(ready, capacity) : DRIVER_STOPPED;
    while (result == 0 && pthread_cond_timedwait(&queue.changed, &queue.lock, &deadline) == 0);
    pthread_mutex_unlock(&queue.lock);
    return result;
}
