#include "collect/device.h"

#include "collect/channels.h"
#include "collect/driver.h"
#include "collect/slices.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    READ_SIZE = 256 << 10,
    READS_IN_A_TURN = 16, /* As much as the driver's buffer holds. */
    RECORD_LIMIT = 1024,
};

struct channel {
    struct channel_plan plan;
    enum { CLOSED, WANTED, OPEN } state;
    struct slice_stream *stream;
    size_t carried; /* The start of a record whose rest has not come. */
    char carry[RECORD_LIMIT];
};

struct device {
    pthread_mutex_t lock; /* Over all below, but never held while the driver waits for a reader. */
    uint32_t id;
    bool running;
    struct ledger *ledger;
    struct slice_set *slices;
    size_t channel_count;
    struct channel channels[PLAN_LIMIT];
    char buffer[RECORD_LIMIT + READ_SIZE];
};

struct device *device_new(uint32_t id, const char *directory, const struct settings *settings,
                          const struct chip *chip, struct ledger *ledger)
{
    struct device *device = calloc(1, sizeof *device);
    if (!device)
        return NULL;
    pthread_mutex_init(&device->lock, NULL);
    device->id = id;
    device->ledger = ledger;
    device->slices = slice_set_new(directory, ledger);

    struct channel_plan plans[PLAN_LIMIT];
    device->channel_count = channels_plan(plans, settings, chip);
    for (size_t i = 0; i < device->channel_count; i++) {
        char name[64];
        snprintf(name, sizeof name, "%s.data.%u", plans[i].stream, id);
        assert(plans[i].record_size <= RECORD_LIMIT);
        device->channels[i].plan = plans[i];
        device->channels[i].stream = device->slices ? slice_set_stream(device->slices, name) : NULL;
        if (!device->channels[i].stream) {
            device_close(device);
            return NULL;
        }
    }
    return device;
}

static void note_failure(struct device *device, const struct channel *channel, const char *verb, int result)
{
    const char *hint = result == DRIVER_DATA_LOST ? ": the device lost records" : "";
    ledger_note(device->ledger, "device %u: the driver answered %d when asked to %s %s (channel %u)%s",
                device->id, result, verb, channel->plan.stream, channel->plan.id, hint);
}

static bool is_listed(const struct channel_list *list, unsigned id)
{
    for (uint32_t i = 0; i < list->count && i < CHANNEL_LIMIT; i++)
        if (list->entries[i].id == id)
            return true;
    return false;
}

static void open_channel(struct device *device, struct channel *channel)
{
    struct channel_plan *plan = &channel->plan;
    struct channel_start start = {plan->owner, plan->period_ms, 1, plan->config_size ? &plan->config : NULL,
                                  plan->config_size};
    int result = driver_get()->start(device->id, plan->id, &start);
    channel->state = result == DRIVER_OK ? OPEN : CLOSED;
    if (result != DRIVER_OK)
        ledger_note(device->ledger,
                    "device %u: no %s were collected, since the driver refused channel %u with error %d; "
                    "is another profiler using the device?",
                    device->id, plan->gives ? plan->gives : "records", plan->id, result);
}

static void open_wanted(struct device *device)
{
    bool any = false;
    for (size_t i = 0; i < device->channel_count; i++)
        any |= device->channels[i].state == WANTED;
    if (!any)
        return;
    struct channel_list list = {0};
    if (driver_get()->list_channels(device->id, &list) != DRIVER_OK)
        list.count = 0;
    for (size_t i = 0; i < device->channel_count; i++) {
        struct channel *channel = &device->channels[i];
        if (channel->state != WANTED)
            continue;
        if (is_listed(&list, channel->plan.id)) {
            open_channel(device, channel);
        } else if (!channel->plan.appears_late) {
            channel->state = CLOSED;
            if (channel->plan.gives)
                ledger_note(device->ledger,
                            "device %u: no %s were collected, since the driver does not list channel %u",
                            device->id, channel->plan.gives, channel->plan.id);
        }
    }
}

bool device_start(struct device *device)
{
    pthread_mutex_lock(&device->lock);
    bool starts = !device->running;
    if (starts) {
        device->running = true;
        for (size_t i = 0; i < device->channel_count; i++)
            device->channels[i].state = WANTED;
        open_wanted(device);
    }
    pthread_mutex_unlock(&device->lock);
    return starts;
}

void device_open_late_channels(struct device *device)
{
    pthread_mutex_lock(&device->lock);
    if (device->running)
        open_wanted(device);
    pthread_mutex_unlock(&device->lock);
}

/* Passes on whole records only, so that a failed write, or two channels in one stream, cut none in half. */
static bool read_channel(struct device *device, struct channel *channel)
{
    for (int turn = 0; turn < READS_IN_A_TURN; turn++) {
        int got =
            driver_get()->read(device->id, channel->plan.id, device->buffer + channel->carried, READ_SIZE);
        if (got < 0 && got != DRIVER_STOPPED)
            note_failure(device, channel, "read", got);
        if (got <= 0)
            return false;
        memcpy(device->buffer, channel->carry, channel->carried);
        size_t size = channel->carried + (size_t)got;
        channel->carried = size % channel->plan.record_size;
        size -= channel->carried;
        memcpy(channel->carry, device->buffer + size, channel->carried);
        slice_append(channel->stream, device->buffer, size, size / channel->plan.record_size);
    }
    return true;
}

bool device_read(struct device *device)
{
    bool more = false;
    pthread_mutex_lock(&device->lock);
    for (size_t i = 0; i < device->channel_count; i++)
        if (device->channels[i].state == OPEN)
            more |= read_channel(device, &device->channels[i]);
    slice_set_flush(device->slices);
    pthread_mutex_unlock(&device->lock);
    return more;
}

static void stop_channel(struct device *device, struct channel *channel)
{
    const struct driver *driver = driver_get();
    if (channel->plan.flushes && driver->flush) {
        unsigned pending = 0;
        int result = driver->flush(device->id, channel->plan.id, &pending);
        if (result != DRIVER_OK && result != DRIVER_UNSUPPORTED)
            note_failure(device, channel, "flush", result);
    }
    device_read(device);
    int result = driver->stop(device->id, channel->plan.id);
    if (result != DRIVER_OK)
        note_failure(device, channel, "stop", result);

    pthread_mutex_lock(&device->lock);
    channel->state = CLOSED;
    ledger_drop(device->ledger, channel->plan.stream, "the driver stopped in the middle of a record",
                channel->carried != 0);
    channel->carried = 0;
    pthread_mutex_unlock(&device->lock);
}

void device_stop(struct device *device)
{
    pthread_mutex_lock(&device->lock);
    device->running = false; /* From here on, only this thread changes a channel's state. */
    pthread_mutex_unlock(&device->lock);
    for (size_t i = 0; i < device->channel_count; i++)
        if (device->channels[i].state == OPEN)
            stop_channel(device, &device->channels[i]);
}

void device_close(struct device *device)
{
    if (device)
        slice_set_close(device->slices);
    free(device);
}
