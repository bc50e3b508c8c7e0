#include "collect/modules.h"

#include "collect/thread.h"

#include <stdlib.h>
#include <string.h>

enum { CALLBACK_LIMIT = 256 };

struct registration {
    uint32_t module;
    module_callback callback;
};

struct replay {
    struct replay *next;
    pthread_t thread;
    struct registration to;
    struct profiler_command start;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct registration registrations[CALLBACK_LIMIT]; /* Sorted by module. */
static size_t count;
static struct profiler_command last = {.type = COMMAND_FINALIZE};
static struct replay *replays;

void modules_lock(void)
{
    pthread_mutex_lock(&lock);
}

void modules_unlock(bool in_child)
{
    if (in_child) {
        last.type = COMMAND_FINALIZE;
        for (struct replay *next; replays; replays = next) {
            next = replays->next;
            free(replays);
        }
    }
    pthread_mutex_unlock(&lock);
}

/* Each gets a copy, since the ABI lets a module write to it. */
static void call(struct registration to, const struct profiler_command *command, uint32_t type)
{
    struct profiler_command copy = *command;
    copy.type = type;
    /* Communication is timed as tasks are, so without task time its two modules alone are told to. */
    if (copy.switches & SWITCH_HCCL && !(copy.switches & SWITCH_TASK_TIME) &&
        (to.module == MODULE_RUNTIME || to.module == MODULE_HCCL))
        copy.switches |= SWITCH_TASK_TIME | SWITCH_TASK_TRACK | SWITCH_TASK_L1;
    to.callback(CALLBACK_COMMAND, &copy, sizeof copy);
}

static void *run_replay(void *argument)
{
    const struct replay *replay = argument;
    call(replay->to, &replay->start, COMMAND_INIT);
    if (replay->start.type == COMMAND_START)
        call(replay->to, &replay->start, COMMAND_START);
    return NULL;
}

static void start_replay(struct registration to)
{
    struct replay *replay = malloc(sizeof *replay);
    if (!replay)
        return;
    *replay = (struct replay){.next = replays, .to = to, .start = last};
    if (thread_start(&replay->thread, "cairn-replay", run_replay, replay))
        replays = replay;
    else
        free(replay);
}

bool modules_register(uint32_t module, module_callback callback)
{
    modules_lock();
    size_t at = 0;
    bool known = false;
    for (; at < count && registrations[at].module <= module; at++)
        known |= registrations[at].module == module && registrations[at].callback == callback;
    bool adds = !known && count < CALLBACK_LIMIT;
    if (adds) {
        memmove(&registrations[at + 1], &registrations[at], (count++ - at) * sizeof *registrations);
        registrations[at] = (struct registration){module, callback};
        if (last.type == COMMAND_INIT || last.type == COMMAND_START)
            start_replay(registrations[at]);
    }
    modules_unlock(false);
    return known || adds;
}

enum { ORDERED_MODULES = 3 };

/* The runtime starts first and GE stops first. The other modules follow these three. */
static int turn_of(uint32_t module, bool stopping)
{
    static const uint32_t order[ORDERED_MODULES] = {MODULE_RUNTIME, MODULE_ACL, MODULE_GE};
    for (int i = 0; i < ORDERED_MODULES; i++)
        if (order[i] == module)
            return stopping ? ORDERED_MODULES - 1 - i : i;
    return ORDERED_MODULES;
}

void modules_send(const struct profiler_command *command, enum audience audience)
{
    bool stopping = command->type == COMMAND_STOP || command->type == COMMAND_FINALIZE;
    struct registration now[CALLBACK_LIMIT];
    modules_lock();
    size_t now_count = count;
    memcpy(now, registrations, count * sizeof *now);
    last = *command;
    struct replay *running = stopping ? replays : NULL;
    if (stopping)
        replays = NULL;
    modules_unlock(false);

    /* A replayed START must not arrive after the STOP. */
    for (struct replay *next; running; running = next) {
        next = running->next;
        pthread_join(running->thread, NULL);
        free(running);
    }
    for (int turn = 0; turn <= ORDERED_MODULES; turn++)
        for (size_t i = 0; i < now_count; i++)
            if (turn_of(now[i].module, stopping) == turn &&
                audience != (now[i].module == MODULE_RUNTIME ? TO_OTHERS : TO_RUNTIME))
                call(now[i], command, command->type);
}
