#include "collect/agent.h"

#include "base/text.h"
#include "collect/channels.h"
#include "collect/driver.h"
#include "format/agent_abi.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <unistd.h>

enum { ARGUMENT_LIMIT = 16, ARGUMENT_SIZE = 64 };

struct arguments {
    size_t count;
    struct tsd_argument items[ARGUMENT_LIMIT];
    char texts[ARGUMENT_LIMIT][ARGUMENT_SIZE];
};

__attribute__((format(printf, 2, 3))) static void add(struct arguments *arguments, const char *format, ...)
{
    char *text = arguments->texts[arguments->count];
    va_list values;
    va_start(values, format);
    vsnprintf(text, ARGUMENT_SIZE, format, values);
    va_end(values);
    arguments->items[arguments->count++] = (struct tsd_argument){text, strlen(text)};
}

static void describe(struct arguments *arguments, uint32_t device, const struct settings *settings)
{
    const uint32_t *values = settings->values;
    add(arguments, "adprof");
    add(arguments, "host_pid:%d", getpid());
    add(arguments, "dev_id:%u", driver_physical_id(device));
    add(arguments, "profiling_period:%d", values[SYS_PERIOD] ? (int)values[SYS_PERIOD] : -1);
    if (values[CPU_PROFILING]) {
        add(arguments, "cpu_profiling:on");
        add(arguments, "aiCtrlCpuProfiling:on");
        add(arguments, "ai_ctrl_cpu_profiling_events:" DEVICE_CPU_EVENTS);
        add(arguments, "cpu_sampling_interval:%u", settings_period_ms(settings, CPU_FREQ));
        add(arguments, "hscb:off");
    }
    if (values[SYS_PROFILING]) {
        add(arguments, "sys_profiling:on");
        add(arguments, "sys_sampling_interval:%u", settings_period_ms(settings, SYS_FREQ));
    }
    if (values[PID_PROFILING]) {
        add(arguments, "pid_profiling:on");
        add(arguments, "pid_sampling_interval:%u", settings_period_ms(settings, PID_FREQ));
    }
}

static void *find(const char *name)
{
    void *library = dlopen(AGENT_LIBRARY, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    void *symbol = library ? dlsym(library, name) : NULL;
    if (library)
        dlclose(library);
    dlerror(); /* The application must not find our misses there. */
    return symbol;
}

const char *agent_start(struct agent *agent, const struct settings *settings)
{
    __typeof__(TsdCapabilityGet) *ask = find("TsdCapabilityGet");
    __typeof__(TsdProcessOpen) *start = find("TsdProcessOpen");
    bool is_there = false;
    if (!ask || !start)
        return "CANN's " AGENT_LIBRARY " cannot be loaded; source CANN's set_env.sh";
    if (ask(agent->device, TSD_CAPABILITY_AGENT, (uintptr_t)&is_there) != 0 || !is_there)
        return "the device's firmware has no sampling agent";
    struct arguments arguments = {0};
    describe(&arguments, agent->device, settings);
    struct tsd_launch launch = {TSD_PROCESS_AGENT, .arguments = arguments.items, arguments.count,
                                &agent->pid};
    return start(agent->device, &launch) == 0 ? NULL : "the device did not start its sampling agent";
}

void agent_stop(struct agent *agent)
{
    __typeof__(ProcessCloseSubProcList) *stop = agent->pid ? find("ProcessCloseSubProcList") : NULL;
    if (stop)
        stop(agent->device, &(struct tsd_process){.pid = agent->pid, TSD_PROCESS_AGENT}, 1);
    agent->pid = 0;
}

/* Without directory and tag. Empty if the packet is damaged. */
static struct text file_of(const struct agent_packet *packet)
{
    struct text name = {packet->file, strnlen(packet->file, sizeof packet->file)};
    while (memchr(name.data, '/', name.size))
        text_cut(&name, '/');
    const char *ending = memmem(name.data, name.size, ".data", strlen(".data"));
    bool is_sound = ending && packet->magic == AGENT_PACKET_MAGIC && packet->data_size <= sizeof packet->data;
    name.size = is_sound ? (size_t)(ending - name.data) + strlen(".data") : 0;
    return name;
}

void agent_save(const struct agent *agent, struct slice_set *slices, struct ledger *ledger,
                const char *packets, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct agent_packet packet;
        memcpy(&packet, packets + i * sizeof packet, sizeof packet);
        struct text file = file_of(&packet);
        char name[sizeof packet.file + 16];
        snprintf(name, sizeof name, "%.*s.%u", (int)file.size, file.data, agent->device);
        struct slice_stream *stream = file.size ? slice_set_sparse_stream(slices, name) : NULL;
        if (stream)
            slice_append(stream, packet.data, packet.data_size, 1);
        else
            ledger_drop(ledger, "adprof", "the device sent a damaged packet", 1);
    }
}
