#include "collect/session.h"

#include "collect/channels.h"
#include "collect/clock.h"
#include "collect/driver.h"
#include "collect/files.h"
#include "collect/metadata.h"
#include "collect/modules.h"
#include "collect/poller.h"
#include "collect/ring_file.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct session {
    struct settings settings;
    const struct chip *chip; /* A machine's devices are all of one kind. */
    char capture[PATH_MAX];
    struct ring_file rings;
    struct poller poller;
    struct session *abandoned_before;
};

static struct capture_part part_of(const struct session *session, uint32_t device)
{
    return (struct capture_part){session->capture, device, session->chip, &session->settings};
}

static bool make_capture_directory(struct session *session)
{
    static unsigned captures;
    uint64_t now_ms = clock_ns(CLOCK_REALTIME) / 1000000;
    time_t seconds = (time_t)(now_ms / 1000);
    struct tm local;
    char stamp[32];
    return localtime_r(&seconds, &local) && strftime(stamp, sizeof stamp, "%Y%m%d%H%M%S", &local) &&
           format_path(session->capture, "%s/PROF_%06u_%s%03u_%08d%s", session->settings.output, ++captures,
                       stamp, (unsigned)(now_ms % 1000), getpid(), session->settings.run_tag) &&
           mkdir(session->capture, CAPTURE_DIRECTORY_MODE) == 0;
}

/* False with errno set. */
static bool start_host(struct session *session)
{
    struct poller *poller = &session->poller;
    struct capture_part host = part_of(session, DEVICE_LIMIT);
    char data[PATH_MAX];
    if (!make_capture_directory(session) || !metadata_begin(&host, data))
        return false;
    poller->ledger = ledger_new(session->capture, driver_get()->simulated_chip != NULL);
    poller->host = poller->ledger ? host_streams_new(data, poller->ledger) : NULL;
    if (!poller->host || !ring_file_create(&session->rings, session->capture))
        return false;
    poller->pool = session->rings.pool;
    if (session->rings.fd < 0)
        ledger_note(poller->ledger, "neither /dev/shm nor /tmp could hold the record buffers, so if the "
                                    "application was killed, its last host records were lost uncounted");
    return ledger_save(poller->ledger) && poller_start(poller);
}

static void release(struct session *session)
{
    for (int id = 0; id < DEVICE_LIMIT; id++)
        device_close(session->poller.devices[id]);
    host_streams_close(session->poller.host);
    ledger_close(session->poller.ledger);
    ring_file_close(&session->rings, true);
    free(session->settings.output);
    free(session);
}

static const struct chip *identify(uint32_t device)
{
    if (!driver_get()) {
        fprintf(stderr, "msprof: the application runs unprofiled: %s\n", driver_fault());
        return NULL;
    }
    int64_t version = driver_info(device, DRIVER_SYSTEM, INFO_VERSION, -1);
    int platform = version < 0 ? -1 : (int)(version >> 8 & 0xFF);
    const struct chip *chip = chip_find(platform);
    if (!chip)
        fprintf(stderr,
                "msprof: the application runs unprofiled: device %u has chip id %d, which this collector "
                "does not "
                "know. Collect with CANN's msprof instead.\n",
                device, platform);
    return chip;
}

struct session *session_begin(struct settings settings, uint32_t first_device)
{
    const struct chip *chip = identify(first_device);
    struct session *session = chip ? calloc(1, sizeof *session) : NULL;
    if (!session) {
        free(settings.output);
        return NULL;
    }
    session->settings = settings;
    session->chip = chip;
    session->rings.fd = -1;
    if (!start_host(session)) {
        fprintf(stderr, "msprof: the application runs unprofiled: cannot start a capture in %s: %m\n",
                settings.output);
        ring_stop(false);
        release(session);
        return NULL;
    }
    return session;
}

static void fill_command(struct profiler_command *command, const struct session *session,
                         enum command_type type)
{
    *command = (struct profiler_command){.type = type};
    if (type == COMMAND_START || type == COMMAND_STOP) {
        command->switches = session->settings.switches;
        command->switches_high = channels_high_switches(&session->settings, session->chip);
        command->model = UINT32_MAX;
    }
    struct draft draft;
    if (!draft_open(&draft))
        return;
    settings_print(draft.out, &session->settings, session->chip, DEVICE_LIMIT);
    if (fclose(draft.out) == 0 && draft.size < sizeof command->settings) {
        memcpy(command->settings, draft.text, draft.size);
        command->settings_length = (uint32_t)draft.size;
    }
    free(draft.text);
}

static struct device *add_device(struct session *session, uint32_t id)
{
    struct poller *poller = &session->poller;
    struct capture_part part = part_of(session, id);
    char data[PATH_MAX];
    if (metadata_begin(&part, data))
        poller->devices[id] = device_new(id, data, &session->settings, session->chip, poller->ledger);
    if (!poller->devices[id])
        ledger_note(poller->ledger, "device %u was not profiled: %m", id);
    return poller->devices[id];
}

void session_open_device(struct session *session, uint32_t id)
{
    struct device *device =
        session->poller.devices[id] ? session->poller.devices[id] : add_device(session, id);
    if (!device || !device_start(device))
        return;
    struct profiler_command command;
    fill_command(&command, session, COMMAND_INIT);
    modules_send(&command, false);
    fill_command(&command, session, COMMAND_START);
    command.devices[command.device_count++] = id;
    modules_send(&command, false);
}

void session_close_device(struct session *session, uint32_t id)
{
    if (session->poller.devices[id])
        device_stop(session->poller.devices[id]);
}

void session_end(struct session *session, bool at_exit)
{
    struct poller *poller = &session->poller;
    struct profiler_command command;
    fill_command(&command, session, COMMAND_STOP);
    for (uint32_t id = 0; id < DEVICE_LIMIT; id++)
        if (poller->devices[id])
            command.devices[command.device_count++] = id;
    modules_send(&command, at_exit);
    fill_command(&command, session, COMMAND_FINALIZE);
    modules_send(&command, at_exit);

    for (uint32_t id = 0; id < DEVICE_LIMIT; id++)
        session_close_device(session, id);
    ring_stop(false);
    poller_stop(poller);

    for (uint32_t id = 0; id <= DEVICE_LIMIT; id++) {
        struct capture_part part = part_of(session, id);
        if ((id == DEVICE_LIMIT || poller->devices[id]) && !metadata_end(&part))
            ledger_note(poller->ledger, "cannot write end_info: %m");
    }
    release(session);
}

void session_abandon(struct session *session)
{
    /* The poller may have been changing any of it, so it is kept rather than freed. */
    static struct session *abandoned;
    session->abandoned_before = abandoned;
    abandoned = session;
    ring_stop(true);
    ring_file_close(&session->rings, false);
}
