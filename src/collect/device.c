#include "collect/device_channel.h"

#include "collect/board.h"
#include "collect/driver.h"
#include "collect/slices.h"
#include "collect/taps.h"

#include <stdlib.h>
#include <string.h>

struct device *device_new(uint32_t id)
{
    struct device *device = calloc(1, sizeof *device);
    if (!device)
        return NULL;
    pthread_mutex_init(&device->lock, NULL);
    pthread_mutex_init(&device->switching, NULL);
    device->id = id;
    device->ledger = ledger_spoken();
    device->taps = taps_new(id, CHANNEL_LIMIT);
    if (device->taps)
        return device;
    free(device);
    return NULL;
}

static struct channel_plans *new_plans(uint32_t id, const struct settings *settings, const struct chip *chip)
{
    struct channel_plans *plans = calloc(1, sizeof *plans);
    if (!plans)
        return NULL;
    plans->settings = settings;
    plans->chip = chip;
    plans->cube_cores = (uint32_t)driver_info(id, DRIVER_CUBE, INFO_CORE_COUNT, 1);
    plans->vector_cores = (uint32_t)driver_info(id, DRIVER_VECTOR, INFO_CORE_COUNT, 0);
    return plans;
}

/* Hold the lock. Ids are below CHANNEL_LIMIT, so there is room. */
static struct channel *channel_of(struct device *device, unsigned id)
{
    for (size_t i = 0; i < device->channel_count; i++)
        if (device->channels[i].plan.id == id)
            return &device->channels[i];
    device->channels[device->channel_count].plan.id = id;
    return &device->channels[device->channel_count++];
}

bool device_join_capture(struct device *device, const char *directory, const struct settings *settings,
                         const struct chip *chip, struct ledger *ledger)
{
    struct channel_plans *plans = new_plans(device->id, settings, chip);
    struct slice_set *slices = plans ? slice_set_new(directory, ledger) : NULL;
    if (!slices) {
        free(plans);
        return false;
    }
    if (settings->has_application)
        channels_plan_tasks(plans);
    channels_plan_cores(plans);
    channels_plan_system(plans);
    struct board *board = board_new(device->id, directory, settings, ledger);

    pthread_mutex_lock(&device->lock);
    device->capture = (struct device_capture){
        .settings = settings, .agent.device = device->id, .board = board, .slices = slices};
    device->ledger = ledger;
    for (const struct channel_plan *plan = plans->items; plan < plans->items + plans->count; plan++) {
        struct channel *channel = channel_of(device, plan->id);
        channel->capture_plan = *plan;
        channel->capture_has_plan = true;
    }
    pthread_mutex_unlock(&device->lock);
    free(plans);
    return true;
}

void device_leave_capture(struct device *device)
{
    pthread_mutex_lock(&device->lock);
    struct device_capture capture = device->capture;
    device->capture = (struct device_capture){0};
    device->ledger = ledger_spoken();
    for (size_t i = 0; i < device->channel_count; i++)
        device->channels[i].capture_has_plan = false;
    pthread_mutex_unlock(&device->lock);
    board_free(capture.board);
    slice_set_close(capture.slices);
}

static bool capture_wants(const struct device_capture *capture, const struct channel *channel)
{
    if (!channel->capture_has_plan)
        return false;
    return channel->capture_plan.samples_system
               ? (capture->is_open || capture->is_sampled) && !capture->sampling_is_over
               : capture->is_open;
}

static enum channel_state state_of(struct device *device, const struct channel *channel)
{
    pthread_mutex_lock(&device->lock);
    enum channel_state state = channel->state;
    pthread_mutex_unlock(&device->lock);
    return state;
}

static void want(struct device *device, struct channel *channel, const struct channel_plan *plan)
{
    const char *fault = plan->id == CHANNEL_DEVICE_FILES
                            ? agent_start(&device->capture.agent, device->capture.settings)
                            : NULL;
    if (fault)
        ledger_note(device->ledger, "device %u: no %s were collected, since %s", device->id, plan->gives,
                    fault);
    pthread_mutex_lock(&device->lock);
    channel->plan = *plan;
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
        channel_stop(device, channel);
    if (state == WANTED && channel->plan.gives)
        ledger_note(device->ledger, "device %u: no %s were collected, since channel %u never appeared",
                    device->id, channel->plan.gives, channel->plan.id);
    if (channel->plan.id == CHANNEL_DEVICE_FILES)
        agent_stop(&device->capture.agent);
}

/* Brings a channel into line with who wants it. It is started anew only if it must be set up otherwise. */
static void settle(struct device *device, struct channel *channel)
{
    bool for_capture = capture_wants(&device->capture, channel), for_reader = channel->reader_has_plan;
    struct channel_plan plan = for_capture ? channel->capture_plan : channel->reader_plan;
    if (for_capture && for_reader)
        channels_share(&plan, &channel->reader_plan);
    bool changes_hands = for_capture != channel->feeds_capture || for_reader != channel->feeds_reader;
    bool is_open = state_of(device, channel) == OPEN;
    if (!(for_capture || for_reader) || (is_open ? !channels_serves(&channel->plan, &plan) : changes_hands))
        give_up(device, channel);
    else if (changes_hands)
        channel_flush(device, channel); /* What has happened so far belongs to those who had it. */

    pthread_mutex_lock(&device->lock);
    channel->feeds_capture = for_capture;
    channel->feeds_reader = for_reader;
    if (channel->state == OPEN && !channel_find_stream(device, channel))
        ledger_note(device->ledger, "device %u: no memory was left for %s", device->id, plan.stream);
    pthread_mutex_unlock(&device->lock);
    if ((for_capture || for_reader) && state_of(device, channel) == CLOSED)
        want(device, channel, &plan);
}

static void settle_all(struct device *device)
{
    for (size_t i = 0; i < device->channel_count; i++)
        settle(device, &device->channels[i]);
    device_open_late_channels(device);
}

bool device_change(struct device *device, enum device_change change)
{
    struct device_capture *capture = &device->capture;
    pthread_mutex_lock(&device->switching);
    bool opens = change == DEVICE_OPENED && !capture->is_open;
    capture->is_open = change == DEVICE_OPENED || (capture->is_open && change != DEVICE_CLOSED);
    capture->is_sampled |= change == SAMPLING_BEGUN;
    capture->sampling_is_over |= change == SAMPLING_ENDED;
    settle_all(device);
    board_sample(capture->board, !capture->sampling_is_over);
    pthread_mutex_unlock(&device->switching);
    return opens;
}

void device_serve_reader(struct device *device, const struct second_reader *reader,
                         const struct settings *settings, const struct chip *chip)
{
    struct channel_plans *plans = settings ? new_plans(device->id, settings, chip) : NULL;
    if (plans)
        channels_plan_reader(plans);
    else if (settings)
        ledger_note(ledger_spoken(), "device %u gives no records: out of memory", device->id);
    pthread_mutex_lock(&device->switching);
    pthread_mutex_lock(&device->lock);
    device->reader = reader;
    for (size_t i = 0; i < device->channel_count; i++)
        device->channels[i].reader_has_plan = false;
    for (size_t i = 0; plans && i < plans->count; i++) {
        struct channel *channel = channel_of(device, plans->items[i].id);
        channel->reader_plan = plans->items[i];
        channel->reader_has_plan = true;
    }
    pthread_mutex_unlock(&device->lock);
    settle_all(device);
    pthread_mutex_unlock(&device->switching);
    free(plans);
}

void device_flush_for_reader(struct device *device)
{
    pthread_mutex_lock(&device->switching);
    for (size_t i = 0; i < device->channel_count; i++)
        if (device->channels[i].feeds_reader && state_of(device, &device->channels[i]) == OPEN)
            channel_flush(device, &device->channels[i]);
    pthread_mutex_unlock(&device->switching);
}

void device_close(struct device *device)
{
    if (device)
        taps_free(device->taps);
    free(device);
}
