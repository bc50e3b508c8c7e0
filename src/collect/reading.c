#include "collect/reading.h"

#include "collect/commands.h"
#include "collect/driver.h"
#include "collect/poller.h"

static const struct second_reader *reader;
static struct reader_wants wants;
static uint64_t open_devices, followed_devices;
static bool is_polled, has_exited;

/* False, and said, if the chip cannot count what is wanted. */
static bool choose_metrics(struct settings *settings, const struct chip *chip)
{
    struct refusal refusal;
    if (settings_set(settings, AIC_METRICS, wants.metrics, &refusal) &&
        settings_fit(settings, chip, &refusal))
        return true;
    ledger_note(ledger_spoken(), "no kernel metrics are collected: %s", refusal.text);
    return false;
}

static void start_device(uint32_t id)
{
    const struct chip *chip = driver_chip(id);
    struct device *device = chip ? poller_device(id) : NULL;
    if (!device) {
        ledger_note(ledger_spoken(), "device %u, with chip id %d, gives no records: %s", id,
                    driver_platform(id),
                    chip           ? "out of memory"
                    : driver_get() ? "this collector does not know the chip"
                                   : driver_fault());
        return;
    }
    struct settings settings;
    settings_init(&settings, true);
    settings.values[TASK_TIME] = wants.tasks ? TASK_TIME_L0 : TASK_TIME_OFF;
    settings.values[AI_CORE] = wants.tasks && *wants.metrics && choose_metrics(&settings, chip);
    device_serve_reader(device, reader, wants.tasks || wants.points ? &settings : NULL, chip);
    followed_devices |= UINT64_C(1) << id;
    commands_for_reader(id, wants.switches, false);
}

static void close_channels(uint32_t id)
{
    device_serve_reader(poller_device(id), reader, NULL, NULL);
    followed_devices &= ~(UINT64_C(1) << id);
}

static void stop_devices(bool at_exit)
{
    for (uint32_t id = 0; id < DEVICE_LIMIT; id++) {
        commands_for_reader(id, 0, at_exit);
        if (followed_devices >> id & 1)
            close_channels(id);
    }
}

static void stop(bool at_exit)
{
    if (!is_polled)
        return;
    stop_devices(at_exit);
    poller_remove_reader();
    is_polled = false;
}

static bool start(uint64_t devices)
{
    is_polled = is_polled || (reader && !has_exited && poller_add_reader(reader));
    for (; is_polled && devices; devices &= devices - 1)
        start_device((uint32_t)__builtin_ctzll(devices));
    return is_polled;
}

bool reading_want(const struct second_reader *new_reader, const struct reader_wants *new_wants)
{
    if (!new_reader)
        stop(false);
    reader = new_reader;
    wants = *new_wants;
    return !reader || start(open_devices);
}

void reading_notice_device(uint32_t id, bool is_open)
{
    uint64_t bit = UINT64_C(1) << id;
    open_devices = is_open ? open_devices | bit : open_devices & ~bit;
    if (is_open && !(followed_devices & bit)) {
        start(bit);
    } else if (!is_open && followed_devices & bit) {
        close_channels(id);
        commands_note_closed(id);
    }
}

void reading_drain(void)
{
    if (!is_polled)
        return;
    for (uint64_t devices = followed_devices; devices; devices &= devices - 1)
        device_flush_for_reader(poller_device((uint32_t)__builtin_ctzll(devices)));
    poller_drain();
}

const struct second_reader *reading_finalize(void)
{
    open_devices = 0;
    if (!is_polled)
        return NULL;
    stop_devices(false);
    poller_drain();
    return reader;
}

void reading_exit(void)
{
    has_exited = true;
    stop(true);
}

void reading_abandon(void)
{
    open_devices = followed_devices = 0;
    is_polled = false;
    if (reader)
        reader->on_fork();
}
