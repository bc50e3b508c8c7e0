#include "collect/device.h"

#include "collect/agent.h"
#include "collect/board.h"
#include "collect/channels.h"
#include "collect/device_time.h"
#include "collect/driver.h"
#include "collect/slices.h"
#include "collect/taps.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    READ_SIZE = 256 << 10,
    READS_IN_A_TURN = 16, /* As much as the driver's buffer holds. */
    RECORD_LIMIT = 2048,
};

enum channel_state { CLOSED, WANTED, MISSING, OPEN };

struct channel {
    struct channel_plan plan;
    enum channel_state state;
    struct slice_stream *stream;
    size_t carried; /* The start of a record whose rest has not come. */
    char carry[RECORD_LIMIT];
};

struct device {
    pthread_mutex_t switching; /* Held through a start or a stop. */
    pthread_mutex_t lock;      /* Over all below, but never held while the driver waits for a reader. */
    uint32_t id;
    bool is_open;    /* The application has it open. */
    bool is_sampled; /* System data is wanted whether it is open or not. */
    bool sampling_is_over;
    const struct settings *settings;
    struct agent agent;
    struct board *board;
    struct ledger *ledger;
    struct slice_set *slices;
    struct taps *taps;
    size_t channel_count;
    char buffer[RECORD_LIMIT + READ_SIZE];
    struct channel channels[];
};

static struct channel_plans *plan_channels(uint32_t id, const struct settings *settings,
                                           const struct chip *chip)
{
    struct channel_plans *plans = calloc(1, sizeof *plans);
    if (!plans)
        return NULL;
    plans->settings = settings;
    plans->chip = chip;
    plans->cube_cores = (uint32_t)driver_info(id, DRIVER_CUBE, INFO_CORE_COUNT, 1);
    plans->vector_cores = (uint32_t)driver_info(id, DRIVER_VECTOR, INFO_CORE_COUNT, 0);
    if (settings->has_application)
        channels_plan_tasks(plans);
    channels_plan_cores(plans);
    channels_plan_system(plans);
    return plans;
}

struct device *device_new(uint32_t id, const char *directory, const struct settings *settings,
                          const struct chip *chip, struct ledger *ledger)
{
    struct channel_plans *plans = plan_channels(id, settings, chip);
    struct device *device = plans ? calloc(1, sizeof *device + plans->count * sizeof(struct channel)) : NULL;
    if (device) {
        pthread_mutex_init(&device->lock, NULL);
        pthread_mutex_init(&device->switching, NULL);
        device->id = device->agent.device = id;
        device->settings = settings;
        device->ledger = ledger;
        device->slices = slice_set_new(directory, ledger);
        device->board = board_new(id, directory, settings, ledger);
        device->taps = taps_new(id, plans->count, ledger);
        device->channel_count = plans->count;
        for (size_t i = 0; i < plans->count; i++)
            device->channels[i].plan = plans->items[i];
    }
    free(plans);
    if (device && device->slices && device->taps)
        return device;
    device_close(device);
    return NULL;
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
    char name[64];
    snprintf(name, sizeof name, "%s.%u", plan->stream, device->id);
    channel->stream = slice_set_stream(device->slices, name);
    int result = channel->stream ? driver_get()->start(device->id, plan->id, &start) : DRIVER_NO_MEMORY;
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
        if (other->gives && strcmp(other->gives, plan->gives) == 0 &&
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
        int got =
            tap_read(device->taps, channel - device->channels, device->buffer + channel->carried, READ_SIZE);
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
        if (channel->plan.id == CHANNEL_DEVICE_FILES)
            agent_save(&device->agent, device->slices, device->ledger, device->buffer, records);
        else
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
    slice_set_flush(device->slices);
    pthread_mutex_unlock(&device->lock);
    return more;
}

static void stop_channel(struct device *device, struct channel *channel)
{
    const struct driver *driver = driver_get();
    tap_end_flushing(device->taps, channel - device->channels);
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
    while (read_channel(device, channel)) /* The tap's backlog. */
        continue;
    tap_close(device->taps, channel - device->channels);
    channel->state = CLOSED;
    ledger_drop(device->ledger, channel->plan.stream, "the driver stopped in the middle of a record",
                channel->carried != 0);
    channel->carried = 0;
    pthread_mutex_unlock(&device->lock);
}

static bool is_wanted(const struct device *device, const struct channel_plan *plan)
{
    return plan->samples_system ? (device->is_open || device->is_sampled) && !device->sampling_is_over
                                : device->is_open;
}

static enum channel_state state_of(struct device *device, const struct channel *channel)
{
    pthread_mutex_lock(&device->lock);
    enum channel_state state = channel->state;
    pthread_mutex_unlock(&device->lock);
    return state;
}

static void want(struct device *device, struct channel *channel)
{
    if (state_of(device, channel) != CLOSED)
        return;
    const char *fault =
        channel->plan.id == CHANNEL_DEVICE_FILES ? agent_start(&device->agent, device->settings) : NULL;
    if (fault)
        ledger_note(device->ledger, "device %u: no %s were collected, since %s", device->id,
                    channel->plan.gives, fault);
    pthread_mutex_lock(&device->lock);
    channel->state = fault ? MISSING : WANTED;
    pthread_mutex_unlock(&device->lock);
}

static void give_up(struct device *device, struct channel *channel)
{
    pthread_mutex_lock(&device->lock);
    enum channel_state state = channel->state;
    channel->state = state == OPEN ? OPEN : CLOSED;
    pthread_mutex_unlock(&device->lock);
    if (state == OPEN)
        stop_channel(device, channel);
    if (state == WANTED && channel->plan.gives)
        ledger_note(device->ledger, "device %u: no %s were collected, since channel %u never appeared",
                    device->id, channel->plan.gives, channel->plan.id);
    if (channel->plan.id == CHANNEL_DEVICE_FILES)
        agent_stop(&device->agent);
}

bool device_change(struct device *device, enum device_change change)
{
    pthread_mutex_lock(&device->switching);
    bool opens = change == DEVICE_OPENED && !device->is_open;
    device->is_open = change == DEVICE_OPENED || (device->is_open && change != DEVICE_CLOSED);
    device->is_sampled |= change == SAMPLING_BEGUN;
    device->sampling_is_over |= change == SAMPLING_ENDED;
    for (struct channel *channel = device->channels; channel < device->channels + device->channel_count;
         channel++)
        is_wanted(device, &channel->plan) ? want(device, channel) : give_up(device, channel);
    board_sample(device->board, !device->sampling_is_over);
    device_open_late_channels(device);
    pthread_mutex_unlock(&device->switching);
    return opens;
}

void device_close(struct device *device)
{
    if (device) {
        taps_free(device->taps);
        board_free(device->board);
        slice_set_close(device->slices);
    }
    free(device);
}
