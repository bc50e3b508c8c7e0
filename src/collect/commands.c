#include "collect/commands.h"

#include "collect/modules.h"

#include <string.h>

static struct wishes {
    uint64_t capture, reader;
    uint64_t owed, owed_high; /* Stopped for the other modules, but not yet for the runtime. */
    bool was_closed;
} devices[DEVICE_LIMIT];

static bool anyone_collects(void)
{
    for (uint32_t id = 0; id < DEVICE_LIMIT; id++)
        if (devices[id].capture | devices[id].reader)
            return true;
    return false;
}

static bool times_tasks_for(const struct wishes *wishes)
{
    return (wishes->capture | wishes->reader) & (SWITCH_TASK_TIME | SWITCH_HCCL);
}

bool commands_track_tasks(void)
{
    for (uint32_t id = 0; id < DEVICE_LIMIT; id++)
        if (times_tasks_for(&devices[id]))
            return true;
    return false;
}

static struct profiler_command command_for(uint32_t device, enum command_type type, uint64_t switches)
{
    return (struct profiler_command){switches, .device_count = 1, .devices = {device}, .model = UINT32_MAX,
                                     .type = type};
}

/* For INIT and FINALIZE, which have settings but neither switches nor devices. */
static void send_bare(const struct profiler_command *like, enum command_type type, enum audience audience)
{
    struct profiler_command command = {.type = type, .settings_length = like->settings_length};
    memcpy(command.settings, like->settings, sizeof command.settings);
    modules_send(&command, audience);
}

void commands_start_capture(const struct profiler_command *start)
{
    struct wishes *wishes = &devices[start->devices[0]];
    struct profiler_command command = *start;
    wishes->capture = start->switches;
    command.switches |= wishes->reader;
    send_bare(start, COMMAND_INIT, TO_ALL);
    modules_send(&command, TO_ALL);
}

/* Any STOP, whatever its bits, makes the runtime launch tasks that the device does not log
 * (Runtime::TsProfilerStop), so it gets none while tasks are timed. */
static void stop_some(uint32_t device, uint64_t switches, uint64_t switches_high, bool at_exit)
{
    struct wishes *wishes = &devices[device];
    uint64_t kept = wishes->capture | wishes->reader;
    bool times_tasks = times_tasks_for(wishes);
    wishes->owed = (wishes->owed | switches) & ~kept;
    wishes->owed_high |= switches_high;
    if (at_exit && times_tasks)
        return;
    struct profiler_command command = command_for(device, COMMAND_STOP, wishes->owed);
    command.switches_high = wishes->owed_high;
    modules_send(&command, at_exit ? TO_RUNTIME : times_tasks ? TO_OTHERS : TO_ALL);
    if (!times_tasks)
        wishes->owed = wishes->owed_high = 0;
    /* Some modules take any STOP for the end, and one that registers later gets the last START. */
    command = command_for(device, COMMAND_START, kept);
    if (kept && !at_exit)
        modules_send(&command, TO_ALL);
}

void commands_stop_capture(const struct profiler_command *stop, bool at_exit)
{
    enum audience audience = at_exit ? TO_RUNTIME : TO_ALL;
    struct profiler_command command = *stop;
    command.device_count = 0;
    for (uint32_t i = 0; i < stop->device_count; i++) {
        struct wishes *wishes = &devices[stop->devices[i]];
        if (wishes->reader)
            continue;
        command.devices[command.device_count++] = stop->devices[i];
        command.switches |= wishes->owed;
        *wishes = (struct wishes){0};
    }
    if (command.device_count || !anyone_collects())
        modules_send(&command, audience);
    for (uint32_t i = 0; i < stop->device_count; i++) {
        struct wishes *wishes = &devices[stop->devices[i]];
        wishes->capture = 0;
        if (wishes->reader)
            stop_some(stop->devices[i], stop->switches, stop->switches_high, at_exit);
    }
    if (!anyone_collects())
        send_bare(stop, COMMAND_FINALIZE, audience);
}

void commands_for_reader(uint32_t device, uint64_t switches, bool at_exit)
{
    struct wishes *wishes = &devices[device];
    uint64_t before = wishes->was_closed && switches ? 0 : wishes->reader;
    uint64_t ended = wishes->reader & ~switches & ~wishes->capture;
    struct profiler_command start = command_for(device, COMMAND_START, switches | wishes->capture);
    bool is_first = !anyone_collects();
    wishes->reader = switches;
    wishes->was_closed = false;
    if (switches && is_first)
        send_bare(&start, COMMAND_INIT, TO_ALL);
    if (switches & ~before)
        modules_send(&start, TO_ALL);
    if (ended)
        stop_some(device, ended, 0, at_exit);
    if (ended && !anyone_collects())
        send_bare(&start, COMMAND_FINALIZE, at_exit ? TO_RUNTIME : TO_ALL);
}

void commands_note_closed(uint32_t device)
{
    devices[device].was_closed = true;
}

void commands_forget(void)
{
    memset(devices, 0, sizeof devices);
}
