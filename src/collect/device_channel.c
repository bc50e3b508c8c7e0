#include "collect/device_channel.h"

#include "collect/device_time.h"
#include "collect/driver.h"
#include "collect/slices.h"
#include "collect/taps.h"

#include <string.h>

enum { READS_IN_A_TURN = 16 }; /* As much as the driver's buffer holds. */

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

bool channel_find_stream(struct device *device, struct channel *channel)
{
    char name[64];
    snprintf(name, sizeof name, "%s.%u", channel->plan.stream, device->id);
    channel->stream = channel->feeds_capture ? slice_set_stream(device->capture.slices, name) : NULL;
    return channel->stream || !channel->feeds_capture;
}

static void open_channel(struct device *device, struct channel *channel)
{
    struct channel_plan *plan = &channel->plan;
    struct channel_start start = {plan->owner, plan->period_ms, 1, plan->config_size ? &plan->config : NULL,
                                  plan->config_size};
    int result = channel_find_stream(device, channel) ? driver_get()->start(device->id, plan->id, &start)
                                                      : DRIVER_NO_MEMORY;
    channel->state = result == DRIVER_OK ? OPEN : MISSING;
    if (result == DRIVER_OK)
        tap_open(device->taps, channel - device->channels, plan);
    else
        ledger_note(device->ledger,
                    "device %u: no %s were collected, since the driver refused channel %u with error %d; "
                    "is another profiler using the device?",
                    device->id, plan->gives ? plan->gives : "records", plan->id, result);
}

/* Chips of one kind differ in their channels, so only a want that none of them meets is noted. */
static void note_if_unmet(struct device *device, const struct channel_list *list,
                          const struct channel_plan *plan)
{
    for (size_t i = 0; i < device->channel_count; i++) {
        const struct channel_plan *other = &device->channels[i].plan;
        if (device->channels[i].state != CLOSED && other->gives && strcmp(other->gives, plan->gives) == 0 &&
            (other < plan || is_listed(list, other->id)))
            return;
    }
    ledger_note(device->ledger, "device %u: no %s were collected, since the driver does not list channel %u",
                device->id, plan->gives, plan->id);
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
        if (channel->plan.yields_to && is_listed(&list, channel->plan.yields_to)) {
            channel->state = MISSING;
        } else if (is_listed(&list, channel->plan.id)) {
            open_channel(device, channel);
        } else if (!channel->plan.appears_late) {
            channel->state = MISSING;
            if (channel->plan.gives)
                note_if_unmet(device, &list, &channel->plan);
        }
    }
}

void device_open_late_channels(struct device *device)
{
    pthread_mutex_lock(&device->lock);
    open_wanted(device);
    pthread_mutex_unlock(&device->lock);
}

/* Where records are unmarked, each read counts as one. */
static size_t unfinished_bytes(const struct channel_plan *plan, const char *bytes, size_t size,
                               uint64_t *records)
{
    if (plan->record_size != RECORDS_ARE_LINES) {
        *records = plan->record_size == RECORDS_UNMARKED ? 1 : size / plan->record_size;
        return size % plan->record_size;
    }
    const char *line = bytes, *end = bytes + size;
    for (const char *newline; (newline = memchr(line, '\n', (size_t)(end - line))); line = newline + 1)
        ++*records;
    return end - line <= RECORD_LIMIT ? (size_t)(end - line) : 0;
}

/* Passes on whole records only, so that a failed write, or two channels in one stream, cut none in half. */
static bool read_channel(struct device *device, struct channel *channel)
{
    for (int turn = 0; turn < READS_IN_A_TURN; turn++) {
        uint64_t lost = 0;
        int got = tap_read(device->taps, channel - device->channels, device->buffer + channel->carried,
                           READ_SIZE, device->ledger, &lost);
        if (lost && channel->feeds_reader)
            device->reader->on_loss(lost);
        if (got < 0 && got != DRIVER_STOPPED)
            note_failure(device, channel, "read", got);
        if (got <= 0)
            return false;
        memcpy(device->buffer, channel->carry, channel->carried);
        size_t size = channel->carried + (size_t)got;
        uint64_t records = 0;
        channel->carried = unfinished_bytes(&channel->plan, device->buffer, size, &records);
        size -= channel->carried;
        memcpy(channel->carry, device->buffer + size, channel->carried);
        if (channel->feeds_reader)
            device->reader->on_channel(device->id, &channel->plan, device->buffer, size);
        if (channel->plan.id == CHANNEL_DEVICE_FILES)
            agent_save(&device->capture.agent, device->capture.slices, device->ledger, device->buffer,
                       records);
        else if (channel->stream)
            slice_append_dated(channel->stream, device->buffer, size, records,
                               got == READ_SIZE
                                   ? device_time_of(device->id, &channel->plan, device->buffer, size)
                                   : UNDATED);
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
    if (device->capture.slices)
        slice_set_flush(device->capture.slices);
    pthread_mutex_unlock(&device->lock);
    return more;
}

void channel_flush(struct device *device, struct channel *channel)
{
    const struct driver *driver = driver_get();
    if (channel->plan.flushes && driver->flush) {
        int result = tap_flush(device->taps, channel - device->channels);
        if (result != DRIVER_OK && result != DRIVER_UNSUPPORTED)
            note_failure(device, channel, "flush", result);
    }
    device_read(device);
}

void channel_stop(struct device *device, struct channel *channel)
{
    tap_end_flushing(device->taps, channel - device->channels);
    channel_flush(device, channel);
    int result = driver_get()->stop(device->id, channel->plan.id);
    if (result != DRIVER_OK)
        note_failure(device, channel, "stop", result);

    pthread_mutex_lock(&device->lock);
    while (read_channel(device, channel)) /* The tap's backlog. */
        continue;
    tap_close(device->taps, channel - device->channels);
    channel->state = CLOSED;
    ledger_drop(device->ledger, channel->plan.stream, "the driver stopped in the middle of a record",
                channel->carried != 0);
    channel->carried = 0;
    channel->stream = NULL;
    pthread_mutex_unlock(&device->lock);
}
