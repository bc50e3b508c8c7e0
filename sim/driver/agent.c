/* The files of the agent on the device's Linux, which has been up for an hour under an even load. */
#include "driver/cpus.h"
#include "format/agent_abi.h"

#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    NS_PER_MS = 1000000,
    TICK_MS = 10,
    UPTIME_MS = 3600 * 1000,
    PACKET_VERSION = 0x100,
    PACKET_OF_FILE = 1
};

static const struct process {
    uint32_t pid;
    const char *name;
    uint32_t percent; /* Of one CPU. */
    uint32_t pages;
} processes[] = {{1, "init", 0, 600}, {412, "slogd", 10, 4000}, {2101, "aicpu_scheduler", 80, 52000}};

static struct sim_agent agents[SIM_DEVICE_LIMIT];

void cairn_sim_set_agent(uint32_t device, struct sim_agent agent)
{
    agents[device] = agent;
}

/* One sample of one file. */
struct moment {
    struct channel *channel;
    uint64_t index, period_ms, monotonic_ns;
    const struct process *process;
};

typedef void writer_fn(FILE *out, const struct moment *moment);

static uint64_t ticks_of(const struct moment *moment, uint32_t percent)
{
    return (UPTIME_MS + moment->index * moment->period_ms) / TICK_MS * percent / 100;
}

/* The control CPUs come first. They are 20% busy, and the AI CPUs 50%. */
static void write_cpu_line(FILE *out, const struct moment *moment, uint32_t control, uint32_t ai)
{
    uint64_t user = ticks_of(moment, 10) * control + ticks_of(moment, 40) * ai;
    uint64_t system = ticks_of(moment, 10) * (control + ai), all = ticks_of(moment, 100) * (control + ai);
    fprintf(out, " %" PRIu64 " 0 %" PRIu64 " %" PRIu64 " 0 0 0 0 0 0\n", user, system, all - user - system);
}

static void write_all_cpus(FILE *out, const struct moment *moment)
{
    fputs("cpu ", out);
    write_cpu_line(out, moment, cairn_sim_card()->control_cpus, cairn_sim_card()->ai_cpus);
}

static void write_system_cpu(FILE *out, const struct moment *moment)
{
    const struct sim_card *card = cairn_sim_card();
    write_all_cpus(out, moment);
    for (uint32_t cpu = 0; cpu < card->control_cpus + card->ai_cpus; cpu++) {
        fprintf(out, "cpu%u", cpu);
        write_cpu_line(out, moment, cpu < card->control_cpus, cpu >= card->control_cpus);
    }
}

static void write_system_memory(FILE *out, const struct moment *moment)
{
    fprintf(out,
            "MemTotal:        8388608 kB\nMemFree:        %8" PRIu64 " kB\nBuffers:            2048 kB\n"
            "Cached:           409600 kB\nShmem:             81920 kB\nCommitLimit:     4194304 kB\n"
            "Committed_AS:    1048576 kB\nHugePages_Total:     512\nHugePages_Free:      384\n",
            6291456 - moment->index % 16 * 1024);
}

static void write_process_cpu(FILE *out, const struct moment *moment)
{
    const struct process *process = moment->process;
    fprintf(out, "%u (%s) S 1 1 1 0 -1 4194560 900 0 0 0 %" PRIu64 " 0 0 0 20 0 1 0 9\nProcessName:%s\n",
            process->pid, process->name, ticks_of(moment, process->percent), process->name);
    write_all_cpus(out, moment);
}

static void write_process_memory(FILE *out, const struct moment *moment)
{
    uint32_t pages = moment->process->pages;
    fprintf(out, "%u %u %u 20 0 %u 0\nProcessName:%s\n", 4 * pages, pages, pages / 4, pages,
            moment->process->name);
}

/* As `perf script` prints it. */
static void write_perf(FILE *out, const struct moment *moment)
{
    static const char *const frames[] = {"cpu_do_idle+0x8 ([kernel.kallsyms])",
                                         "RunCpuKernel+0x5c (/usr/lib64/libcpu_kernels.so)",
                                         "memcpy+0x40 (/usr/lib64/libc.so.6)"};
    const struct sim_card *card = cairn_sim_card();
    for (uint32_t cpu = 0; cpu < card->control_cpus + card->ai_cpus; cpu++)
        for (int cycles = 0; cycles < 2; cycles++)
            fprintf(out, "aicpu_scheduler  2101/2101  [%03u] %.6f: %10" PRIu64 " %s: \n\t    ffff8a3c %s\n\n",
                    cpu, (double)moment->monotonic_ns / 1e9, moment->period_ms * (cycles ? 500000 : 300000),
                    cycles ? "r11" : "r8", frames[(moment->index + cpu) % 3]);
}

static void send_bytes(struct channel *channel, const char *file, const char *bytes, size_t size)
{
    struct agent_packet packet = {AGENT_PACKET_MAGIC, PACKET_VERSION, PACKET_OF_FILE,
                                  sizeof packet - offsetof(struct agent_packet, is_last), .offset = -1};
    snprintf(packet.file, sizeof packet.file, "data/%s.null", file);
    for (size_t at = 0; at < size; at += packet.data_size) {
        packet.data_size = MIN(size - at, sizeof packet.data);
        memcpy(packet.data, bytes + at, packet.data_size);
        channel_write(channel, &packet, sizeof packet);
    }
}

static void send_sample(const struct moment *moment, const char *stream, writer_fn *write_text)
{
    char file[48], head[96], *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return;
    write_text(out, moment);
    bool is_framed = write_text != write_perf;
    if (is_framed)
        fputc('\n', out);
    fclose(out);
    if (moment->process)
        snprintf(file, sizeof file, "%u-%s", moment->process->pid, stream);
    else
        snprintf(file, sizeof file, "%s", stream);
    if (is_framed)
        send_bytes(moment->channel, file, head,
                   snprintf(head, sizeof head, "TimeStamp:%" PRIu64 "\nIndex:%" PRIu64 "\nDataLen:%zu\n",
                            moment->monotonic_ns, moment->index, size - 1));
    send_bytes(moment->channel, file, text, size);
    free(text);
}

/* Sends the samples from `from_ms` up to and including `to_ms` after the start. */
static void send_due(struct channel *channel, uint32_t device, uint64_t start_ns, uint64_t from_ms,
                     uint64_t to_ms)
{
    const struct sim_agent *agent = &agents[device];
    const struct {
        uint64_t period_ms;
        const char *stream;
        writer_fn *write_text;
        bool of_process;
    } files[] = {
        {agent->system_ms, "SystemCpuUsage.data", write_system_cpu, false},
        {agent->system_ms, "Memory.data", write_system_memory, false},
        {agent->process_ms, "CpuUsage.data", write_process_cpu, true},
        {agent->process_ms, "Memory.data", write_process_memory, true},
        {agent->cpu_ms, "ai_ctrl_cpu.data", write_perf, false},
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        uint64_t period = files[i].period_ms;
        size_t copies = files[i].of_process ? sizeof processes / sizeof *processes : 1;
        for (uint64_t index = period ? howmany(from_ms, period) : 0; period && index * period <= to_ms;
             index++)
            for (size_t p = 0; p < copies; p++)
                send_sample(&(struct moment){channel, index, period, start_ns + index * period * NS_PER_MS,
                                             files[i].of_process ? &processes[p] : NULL},
                            files[i].stream, files[i].write_text);
    }
}

void start_agent_files(struct channel *channel, uint32_t device)
{
    send_due(channel, device, cairn_sim_ticks_to_ns(cairn_sim_now(device)), 0, 0);
}

void sample_agent_files(const struct sim_sample *sample)
{
    send_due(sample->channel, sample->device, sample->monotonic_ns - sample->since_start_ns,
             (sample->since_start_ns - sample->period_ns) / NS_PER_MS + 1,
             sample->since_start_ns / NS_PER_MS);
}
