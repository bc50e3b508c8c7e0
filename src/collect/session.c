#include "collect/session.h"

#include "collect/channels.h"
#include "collect/clock.h"
#include "collect/commands.h"
#include "collect/driver.h"
#include "collect/files.h"
#include "collect/host/sampler.h"
#include "collect/marks/marks.h"
#include "collect/metadata.h"
#include "collect/poller.h"
#include "collect/ring_file.h"
#include "collect/sample_json.h"
#include "collect/storage.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct session {
    struct settings settings;
    const struct chip *chip; /* A machine's devices are all of one kind. */
    char capture[PATH_MAX];
    struct ring_file rings;
    struct ledger *ledger;
    struct host_streams *host;
    struct device *_Atomic devices[DEVICE_LIMIT];
    char host_data[PATH_MAX];
    uint64_t began_ns;
    struct sampler *sampler;
    atomic_bool period_is_over;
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
    struct capture_part host = part_of(session, DEVICE_LIMIT);
    char *data = session->host_data;
    storage_join(&session->settings);
    if (!make_capture_directory(session) || !metadata_begin(&host, data, &session->began_ns))
        return false;
    session->ledger = ledger_new(session->capture, driver_get() && driver_get()->simulated_chip);
    session->host = session->ledger ? host_streams_new(data, session->ledger) : NULL;
    if (!session->host || !ledger_save(session->ledger) ||
        !ring_file_create(&session->rings, session->capture))
        return false;
    if (session->rings.fd < 0)
        ledger_note(session->ledger, "neither /dev/shm nor /tmp could hold the record buffers, so if the "
                                     "application was killed, its last host records were lost uncounted");
    return poller_add_capture(&session->rings, session->host, session->ledger);
}

static void release(struct session *session)
{
    host_streams_close(session->host);
    storage_leave();
    ledger_close(session->ledger);
    ring_file_close(&session->rings, true);
    free(session->settings.output);
    free(session);
}

static bool identify(struct session *session, uint32_t device, struct refusal *refusal)
{
    const struct settings *settings = &session->settings;
    session->chip = driver_chip(device);
    if (session->chip || !(settings->has_application || settings->devices))
        return settings_fit(&session->settings, session->chip, refusal);
    if (!driver_get())
        return settings_refuse(refusal, "%s", driver_fault());
    return settings_refuse(
        refusal,
        "device %u has chip id %d, which this collector does not know. Collect with CANN's "
        "msprof instead.",
        device, driver_platform(device));
}

static struct device *find_or_add_device(struct session *session, uint32_t id)
{
    struct capture_part part = part_of(session, id);
    char data[PATH_MAX];
    uint64_t began_ns = 0;
    if (!session->devices[id] && metadata_begin(&part, data, &began_ns) && poller_device(id) &&
        device_join_capture(poller_device(id), data, &session->settings, session->chip, session->ledger))
        session->devices[id] = poller_device(id);
    if (!session->devices[id])
        ledger_note(session->ledger, "device %u was not profiled: %m", id);
    else if (session->period_is_over)
        device_change(session->devices[id], SAMPLING_ENDED);
    return session->devices[id];
}

static void end_sampling(void *argument)
{
    struct session *session = argument;
    session->period_is_over = true;
    for (uint32_t id = 0; id < DEVICE_LIMIT; id++)
        if (session->devices[id])
            device_change(session->devices[id], SAMPLING_ENDED);
}

static void begin_sampling(struct session *session)
{
    uint64_t sampled = session->settings.devices & driver_devices();
    for (uint32_t id = 0; id < DEVICE_LIMIT; id++)
        if (sampled >> id & 1 && find_or_add_device(session, id))
            device_change(session->devices[id], SAMPLING_BEGUN);
    session->sampler =
        sampler_start((struct sampler_plan){&session->settings, session->host_data, session->began_ns,
                                            session->ledger, end_sampling, .context = session});
}

struct session *session_begin(struct settings settings, uint32_t first_device, struct refusal *refusal)
{
    struct session *session = calloc(1, sizeof *session);
    settings_refuse(refusal, "out of memory");
    if (session) {
        session->settings = settings;
        session->rings.fd = -1;
    }
    if (session && identify(session, first_device, refusal) &&
        (start_host(session) ||
         settings_refuse(refusal, "cannot start a capture in %s: %m", settings.output))) {
        marks_start(session->settings.switches & SWITCH_MSPROFTX, settings.domains,
                    settings_given(&settings, DOMAINS_INCLUDED), session->ledger);
        begin_sampling(session);
        return session;
    }
    session ? release(session) : free(settings.output);
    return NULL;
}

const char *session_capture(const struct session *session)
{
    return session->capture;
}

struct ledger *session_ledger(const struct session *session)
{
    return session->ledger;
}

static void fill_command(struct profiler_command *command, const struct session *session,
                         enum command_type type)
{
    *command = (struct profiler_command){session->settings.switches, .model = UINT32_MAX, .type = type};
    command->switches_high = session->chip ? channels_high_switches(&session->settings, session->chip) : 0;
    struct draft draft;
    if (!draft_open(&draft))
        return;
    sample_json_print(draft.out, &session->settings, session->chip, DEVICE_LIMIT);
    if (fclose(draft.out) == 0 && draft.size < sizeof command->settings) {
        memcpy(command->settings, draft.text, draft.size);
        command->settings_length = (uint32_t)draft.size;
    }
    free(draft.text);
}

void session_open_device(struct session *session, uint32_t id)
{
    struct device *device = find_or_add_device(session, id);
    if (!device || !device_change(device, DEVICE_OPENED))
        return;
    struct profiler_command command;
    fill_command(&command, session, COMMAND_START);
    command.devices[command.device_count++] = id;
    commands_start_capture(&command);
}

void session_close_device(struct session *session, uint32_t id)
{
    if (session->devices[id])
        device_change(session->devices[id], DEVICE_CLOSED);
}

void session_end(struct session *session, bool at_exit)
{
    struct profiler_command command;
    sampler_stop(session->sampler);
    fill_command(&command, session, COMMAND_STOP);
    for (uint32_t id = 0; id < DEVICE_LIMIT; id++)
        if (session->devices[id])
            command.devices[command.device_count++] = id;
    commands_stop_capture(&command, at_exit);

    for (uint32_t id = 0; id < DEVICE_LIMIT; id++)
        session_close_device(session, id);
    end_sampling(session);
    marks_stop();
    for (uint32_t id = 0; id < DEVICE_LIMIT; id++)
        if (session->devices[id])
            device_leave_capture(session->devices[id]);
    poller_remove_capture(&session->rings);

    for (uint32_t id = 0; id <= DEVICE_LIMIT; id++) {
        struct capture_part part = part_of(session, id);
        if ((id == DEVICE_LIMIT || session->devices[id]) && !metadata_end(&part))
            ledger_note(session->ledger, "cannot write end_info: %m");
    }
    release(session);
}

void session_abandon(struct session *session)
{
    /* The poller may have been changing any of it, so it is kept rather than freed. */
    static struct session *abandoned;
    session->abandoned_before = abandoned;
    abandoned = session;
    storage_abandon();
    ring_file_close(&session->rings, false);
}
