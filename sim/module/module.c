#include "module/module.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static _Atomic uint64_t device_switches[DEVICE_LIMIT];
static _Atomic uint64_t any_switches;
static _Thread_local uint32_t thread_id;

static void set_switches(uint32_t device, uint64_t switches)
{
    device_switches[device] = switches;
    uint64_t any = 0;
    for (size_t i = 0; i < DEVICE_LIMIT; i++)
        any |= device_switches[i];
    any_switches = any;
}

static void start(uint32_t device, uint64_t switches)
{
    for (const struct type_name *entry = this_module.names; entry->name; entry++)
        MsprofRegTypeInfo(this_module.level, entry->type, entry->name);
    uint64_t earlier = device_switches[device];
    set_switches(device, earlier | switches);
    if (this_module.on_start)
        this_module.on_start(device, earlier);
}

/* A stop clears only the bits that it names. */
static void stop(uint32_t device, uint64_t switches)
{
    uint64_t later = device_switches[device] & ~switches;
    if (this_module.on_stop)
        this_module.on_stop(device, later);
    set_switches(device, later);
}

static int32_t obey(uint32_t what, void *data, uint32_t size)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const struct profiler_command *command = data;
    if (what != CALLBACK_COMMAND)
        return PROFILER_OK;
    if (!command || size != sizeof *command || command->device_count > DEVICE_LIMIT)
        return PROFILER_FAILED;

    pthread_mutex_lock(&lock);
    for (uint32_t i = 0; i < command->device_count; i++) {
        uint32_t device = command->devices[i];
        if (device < DEVICE_LIMIT && command->type == COMMAND_START)
            start(device, command->switches);
        if (device < DEVICE_LIMIT && command->type == COMMAND_STOP)
            stop(device, command->switches);
    }
    pthread_mutex_unlock(&lock);
    return PROFILER_OK;
}

static void forget_thread_id(void)
{
    thread_id = 0;
}

__attribute__((constructor)) static void register_module(void)
{
    pthread_atfork(NULL, NULL, forget_thread_id);
    MsprofRegisterCallback(this_module.id, obey);
}

uint64_t module_switches(uint32_t device)
{
    return device_switches[device];
}

struct host_head host_head(uint16_t level, uint32_t type)
{
    if (!thread_id)
        thread_id = (uint32_t)syscall(SYS_gettid);
    return (struct host_head){HOST_MAGIC, level, type, thread_id};
}

uint64_t text_id(const char *text)
{
    return MsprofStr2Id(text, strlen(text));
}

struct api_span api_span_begin(uint32_t type)
{
    return (struct api_span){type, any_switches & this_module.api_switch ? MsprofSysCycleTime() : 0};
}

void api_span_end(const struct api_span *span)
{
    if (!span->begin || !(any_switches & this_module.api_switch))
        return;
    struct api_record record = {
        .head = host_head(this_module.level, span->type),
        .begin = span->begin,
        .end = MsprofSysCycleTime(),
    };
    MsprofReportApi(true, &record);
}

/* A record at the very start of a span is outside it, and aarch64's counter ticks slowly enough for that. */
uint64_t span_begin_time(void)
{
    uint64_t begin = MsprofSysCycleTime();
    while (MsprofSysCycleTime() == begin)
        continue;
    return begin;
}
