/* --host-sys-usage: the whole host or board, and a pair of files for each process. */
#include "collect/host/samples.h"

#include <inttypes.h>
#include <stdlib.h>

struct sampled_process {
    struct sampled_process *next;
    pid_t id;
    struct slice_stream *cpu, *memory;
};

static void print_head(struct host_samples *samples, size_t size)
{
    fprintf(samples->out, "TimeStamp:%" PRIu64 "\nIndex:%" PRIu64 "\nDataLen:%zu\n", samples->now_ns,
            samples->index, size);
}

static void save_whole(struct host_samples *samples, const char *kind, struct text text)
{
    if (!text.size)
        return;
    char name[64];
    snprintf(name, sizeof name, "%s.data%s", kind, samples->usage.suffix);
    print_head(samples, text.size);
    fprintf(samples->out, "%.*s\n", (int)text.size, text.data);
    samples_save(samples, slice_set_stream(samples->slices, name));
}

static void save_part(struct host_samples *samples, struct slice_stream **stream, pid_t id, const char *kind,
                      const char *const lines[3])
{
    if (!*lines[0])
        return;
    if (!*stream) {
        char name[64];
        snprintf(name, sizeof name, "%d-%s.data%s", id, kind, samples->usage.suffix);
        *stream = slice_set_sparse_stream(samples->slices, name);
    }
    print_head(samples, strlen(lines[0]) + strlen(lines[1]) + strlen(lines[2]));
    fprintf(samples->out, "%s%s%s\n", lines[0], lines[1], lines[2]);
    samples_save(samples, *stream);
}

static void sample_process(struct host_samples *samples, struct sampled_process *process,
                           const char *all_cpus)
{
    uint32_t wanted = samples->usage.processes;
    struct proc_stat stat = proc_read_stat(&samples->file, process->id, 0);
    char name[96];
    snprintf(name, sizeof name, "ProcessName:%.*s\n", (int)stat.name.size, stat.name.data);
    if (wanted & HOST_CPU)
        save_part(samples, &process->cpu, process->id, "CpuUsage",
                  (const char *[]){stat.line.data, name, all_cpus});
    if (wanted & HOST_MEM)
        save_part(samples, &process->memory, process->id, "Memory",
                  (const char *[]){proc_read(&samples->file, "/proc/%d/statm", process->id).data, name, ""});
}

static void forget(struct sampled_process **link)
{
    struct sampled_process *process = *link;
    *link = process->next;
    slice_stream_close(process->cpu);
    slice_stream_close(process->memory);
    free(process);
}

/* /proc lists processes by rising id, so one pass finds those that came and went. */
static void sample_processes(struct host_samples *samples, const char *all_cpus)
{
    struct sampled_process **link = &samples->processes;
    DIR *list = proc_list(0);
    for (pid_t id; (id = proc_next(list));) {
        while (*link && (*link)->id < id)
            forget(link);
        if (!*link || (*link)->id != id) {
            struct sampled_process *process = malloc(sizeof *process);
            if (!process)
                continue;
            *process = (struct sampled_process){.next = *link, .id = id};
            *link = process;
        }
        sample_process(samples, *link, all_cpus);
        link = &(*link)->next;
    }
    while (*link)
        forget(link);
}

void sample_usage(struct host_samples *samples)
{
    char all_cpus[256] = "";
    const struct usage_files *usage = &samples->usage;
    if ((usage->whole | usage->processes) & HOST_CPU) {
        struct text file = proc_read(&samples->file, "/proc/stat"), rest = file;
        snprintf(all_cpus, sizeof all_cpus, "%.*s\n", (int)strcspn(file.data, "\n"), file.data);
        while (text_starts(rest, "cpu"))
            text_line(&rest);
        if (usage->whole & HOST_CPU)
            save_whole(samples, usage->cpu, (struct text){file.data, file.size - rest.size});
    }
    if (usage->whole & HOST_MEM)
        save_whole(samples, usage->memory, proc_read(&samples->file, "/proc/meminfo"));
    if (usage->processes)
        sample_processes(samples, all_cpus);
}

void end_usage(struct host_samples *samples)
{
    while (samples->processes)
        forget(&samples->processes);
}
