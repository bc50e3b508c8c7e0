/* --host-sys=cpu,mem,disk,network */
#include "collect/host/samples.h"

#include <inttypes.h>
#include <unistd.h>

static void save_as(struct host_samples *samples, const char *name)
{
    samples_save(samples, slice_set_stream(samples->slices, name));
}

void sample_threads(struct host_samples *samples)
{
    DIR *threads = proc_list(samples->watched);
    if (!threads)
        return;
    fprintf(samples->out, "time %" PRIu64 "\n%s", samples->now_ns,
            proc_read(&samples->file, "/proc/uptime").data);
    for (pid_t thread; (thread = proc_next(threads));)
        fputs(proc_read_stat(&samples->file, samples->watched, thread).line.data, samples->out);
    save_as(samples, "host_cpu.data");
}

void sample_memory(struct host_samples *samples)
{
    struct text pages = proc_read(&samples->file, "/proc/%d/statm", samples->watched);
    if (pages.size)
        fprintf(samples->out, "%" PRIu64 " %s", samples->now_ns, pages.data);
    save_as(samples, "host_mem.data");
}

void sample_network(struct host_samples *samples)
{
    fprintf(samples->out, "time %" PRIu64 "\n", samples->now_ns);
    for (struct text rest = proc_read(&samples->file, "/proc/net/dev"); rest.size;) {
        struct text line = text_line(&rest);
        if (memchr(line.data, ':', line.size))
            fprintf(samples->out, "%.*s\n", (int)line.size, line.data);
    }
    save_as(samples, "host_network.data");
}

/* How long its threads have waited for a disk. It is 0 unless the kernel does delay accounting. */
static uint64_t waited_ticks(struct host_samples *samples)
{
    enum { BLOCK_IO_DELAY = 42 };
    uint64_t sum = 0;
    DIR *threads = proc_list(samples->watched);
    for (pid_t thread; (thread = proc_next(threads));)
        sum += proc_stat_field(proc_read_stat(&samples->file, samples->watched, thread), BLOCK_IO_DELAY);
    return sum;
}

/* `amount` / `per`, with two decimals. Not with %f, whose decimal point follows the application's locale. */
static void print_rate(FILE *out, double amount, double per, const char *unit)
{
    uint64_t hundredths = (uint64_t)(100 * amount / per + 0.5);
    fprintf(out, " %" PRIu64 ".%02" PRIu64 " %s", hundredths / 100, hundredths % 100, unit);
}

/* Lines as iotop's. They have no times: readers count periods from start_time, so none may be left out. */
void sample_disk(struct host_samples *samples)
{
    struct text io = proc_read(&samples->file, "/proc/%d/io", samples->watched);
    if (!io.size) {
        if (samples->index == 0)
            ledger_note(samples->ledger, "no disk samples were collected: /proc/%d/io: %m", samples->watched);
        return;
    }
    struct disk_totals last = samples->disk;
    struct disk_totals now = {samples->now_ns, proc_number(io, "\nread_bytes:"),
                              proc_number(io, "\nwrite_bytes:"), 0};
    samples->disk = now;
    uint64_t ticks = samples->disk.waited_ticks = waited_ticks(samples);
    double seconds = (double)(now.ns - last.ns) / 1e9;
    /* The sum falls when a thread ends. */
    double waited =
        ticks > last.waited_ticks ? (double)(ticks - last.waited_ticks) / (double)sysconf(_SC_CLK_TCK) : 0;
    if (!last.ns)
        fprintf(samples->out, "start_time %" PRIu64 "\n", now.ns);
    for (uint64_t i = 0; last.ns && i < samples->periods; i++) {
        fprintf(samples->out, "- %d - -", samples->watched);
        print_rate(samples->out, (double)(now.read - last.read) / 1024, seconds, "K/s");
        print_rate(samples->out, (double)(now.written - last.written) / 1024, seconds, "K/s");
        print_rate(samples->out, 0, 1, "%");
        print_rate(samples->out, 100 * (waited < seconds ? waited : seconds), seconds, "% -\n");
    }
    save_as(samples, "host_disk.data");
}
