/* Each thread has two events, entering and leaving a call, in one ring; see perf_event_open(2). A ring for
 * each CPU would need those two for every pair of thread and CPU. The lines are as `perf trace` prints them.
 */
#include "collect/host/calls.h"

#include "collect/host/samples.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define STREAM "host_syscall.data"

enum { ENTER, LEAVE, EDGES };
enum { RING_SIZE = 512 << 10, SMALLEST_RING = 64 << 10 };

static const char *const call_names[] = {
#include "system_calls.inc"
};

struct traced_thread {
    struct traced_thread *next;
    pid_t id;
    uint64_t seen; /* The last round in which it was listed. */
    char name[20];
    int events[EDGES];
    struct perf_event_mmap_page *ring; /* Null if it is not traced. */
    size_t mapped;
    int64_t call;
    uint64_t entered_ns; /* 0 outside a call. */
};

struct call_trace {
    uint64_t tracepoints[EDGES];
    struct traced_thread *threads;
};

static bool find_tracepoints(uint64_t ids[EDGES], struct refusal *refusal)
{
    static const char *const places[] = {"/sys/kernel/tracing", "/sys/kernel/debug/tracing"};
    static const char *const names[EDGES] = {"sys_enter", "sys_exit"};
    struct proc_buffer buffer = {0};
    bool is_denied = false;
    ids[ENTER] = ids[LEAVE] = 0;
    for (size_t i = 0; i < sizeof places / sizeof *places && !ids[LEAVE]; i++)
        for (int edge = 0; edge < EDGES; edge++) {
            ids[edge] =
                proc_number(proc_read(&buffer, "%s/events/raw_syscalls/%s/id", places[i], names[edge]), "");
            is_denied |= !ids[edge] && errno == EACCES;
        }
    free(buffer.bytes);
    return (ids[ENTER] && ids[LEAVE]) ||
           settings_refuse(refusal, "--host-sys=osrt needs the kernel's raw_syscalls tracepoints, %s",
                           is_denied
                               ? "which this user may not read in /sys/kernel/tracing. Run as root."
                               : "which are not in /sys/kernel/tracing. As root, run: mount -t tracefs none "
                                 "/sys/kernel/tracing");
}

static int open_event(uint64_t tracepoint, pid_t thread)
{
    struct perf_event_attr event = {
        .type = PERF_TYPE_TRACEPOINT,
        .size = sizeof event,
        .config = tracepoint,
        .sample_period = 1,
        .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_RAW,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC_RAW,
    };
    return (int)syscall(SYS_perf_event_open, &event, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static bool can_trace(uint64_t tracepoints[EDGES], pid_t process, struct refusal *refusal)
{
    if (!find_tracepoints(tracepoints, refusal))
        return false;
    int event = open_event(tracepoints[ENTER], process);
    if (event < 0)
        return settings_refuse(
            refusal, "--host-sys=osrt needs perf events, which the kernel refuses: %m. Run as root, "
                     "or set kernel.perf_event_paranoid to -1; a container needs CAP_PERFMON.");
    close(event);
    return true;
}

bool calls_can_trace(pid_t process, struct refusal *refusal)
{
    uint64_t tracepoints[EDGES];
    return can_trace(tracepoints, process, refusal);
}

static void detach(struct traced_thread *thread)
{
    if (thread->ring)
        munmap(thread->ring, thread->mapped);
    thread->ring = NULL;
    for (int edge = 0; edge < EDGES; edge++) {
        if (thread->events[edge] >= 0)
            close(thread->events[edge]);
        thread->events[edge] = -1;
    }
}

static bool attach(struct traced_thread *thread, const struct call_trace *trace)
{
    for (int edge = 0; edge < EDGES; edge++)
        if ((thread->events[edge] = open_event(trace->tracepoints[edge], thread->id)) < 0)
            return false;
    /* Rings count as locked memory, of which a user has little. */
    for (size_t size = RING_SIZE; !thread->ring && size >= SMALLEST_RING; size /= 2) {
        thread->mapped = size + (size_t)getpagesize();
        void *ring = mmap(NULL, thread->mapped, PROT_READ | PROT_WRITE, MAP_SHARED, thread->events[ENTER], 0);
        thread->ring = ring == MAP_FAILED ? NULL : ring;
    }
    return thread->ring &&
           ioctl(thread->events[LEAVE], PERF_EVENT_IOC_SET_OUTPUT, thread->events[ENTER]) == 0;
}

static void add_thread(struct host_samples *samples, pid_t id)
{
    struct traced_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return;
    *thread = (struct traced_thread){samples->calls->threads, id, samples->index, .events = {-1, -1}};
    samples->calls->threads = thread;
    struct text name = proc_read_stat(&samples->file, samples->watched, id).name;
    snprintf(thread->name, sizeof thread->name, "%.*s", (int)name.size, name.data);
    for (char *mark = thread->name; (mark = strpbrk(mark, ":/"));)
        *mark = '_';
    if (text_starts(name, "cairn-") || attach(thread, samples->calls))
        return;
    if (errno != ESRCH)
        ledger_note(samples->ledger, "the system calls of some threads were not traced: %m");
    detach(thread);
}

static void find_threads(struct host_samples *samples)
{
    DIR *list = proc_list(samples->watched);
    for (pid_t id; (id = proc_next(list));) {
        struct traced_thread *thread = samples->calls->threads;
        while (thread && thread->id != id)
            thread = thread->next;
        if (thread)
            thread->seen = samples->index;
        else
            add_thread(samples, id);
    }
}

static void print_call(struct host_samples *samples, const struct traced_thread *thread, uint64_t left_ns)
{
    uint64_t start = thread->entered_ns - samples->capture_began_ns, length = left_ns - thread->entered_ns;
    fprintf(samples->out, "%" PRIu64 ".%06" PRIu64 " (%" PRIu64 ".%06" PRIu64 " ms): %s/%d ", start / 1000000,
            start % 1000000, length / 1000000, length % 1000000, thread->name, thread->id);
    if ((uint64_t)thread->call < sizeof call_names / sizeof *call_names && call_names[thread->call])
        fprintf(samples->out, "%s()\n", call_names[thread->call]);
    else
        fprintf(samples->out, "syscall_%" PRId64 "()\n", thread->call);
}

/* The start of a record in the ring. */
struct __attribute__((packed)) call_event {
    struct perf_event_header header;
    uint64_t time_ns;
    union {
        struct __attribute__((packed)) {
            uint32_t raw_size;
            uint16_t tracepoint;
            char common[6];
            int64_t call;
        };
        uint64_t lost;
    };
};

static void take_event(struct host_samples *samples, struct traced_thread *thread,
                       const struct call_event *event)
{
    if (event->header.type == PERF_RECORD_LOST) {
        ledger_drop(samples->ledger, STREAM, "made faster than the kernel's trace could be read",
                    (event->lost + 1) / EDGES);
        thread->entered_ns = 0;
    } else if (event->header.type == PERF_RECORD_SAMPLE &&
               event->tracepoint == samples->calls->tracepoints[ENTER]) {
        thread->call = event->call;
        thread->entered_ns = event->time_ns;
    } else if (event->header.type == PERF_RECORD_SAMPLE) {
        if (thread->entered_ns)
            print_call(samples, thread, event->time_ns);
        thread->entered_ns = 0;
    }
}

static void read_ring(struct host_samples *samples, struct traced_thread *thread)
{
    struct perf_event_mmap_page *ring = thread->ring;
    const char *data = (const char *)ring + getpagesize();
    size_t size = thread->mapped - (size_t)getpagesize();
    uint64_t end = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
    struct call_event event;
    for (uint64_t at = ring->data_tail; at < end; at += event.header.size) {
        size_t before_wrap = size - at % size < sizeof event ? size - at % size : sizeof event;
        memcpy(&event, data + at % size, before_wrap);
        memcpy((char *)&event + before_wrap, data, sizeof event - before_wrap);
        take_event(samples, thread, &event);
    }
    __atomic_store_n(&ring->data_tail, end, __ATOMIC_RELEASE);
}

/* Threads that were not listed in this round have ended. */
static void read_threads(struct host_samples *samples, bool is_last)
{
    for (struct traced_thread **link = &samples->calls->threads, *thread; (thread = *link);) {
        if (thread->ring)
            read_ring(samples, thread);
        if (thread->seen == samples->index && !is_last) {
            link = &thread->next;
            continue;
        }
        *link = thread->next;
        detach(thread);
        free(thread);
    }
    samples_save(samples, slice_set_stream(samples->slices, STREAM));
}

void sample_calls(struct host_samples *samples)
{
    if (samples->index == 0) {
        struct refusal refusal;
        struct call_trace trace = {0};
        if (!can_trace(trace.tracepoints, samples->watched, &refusal))
            ledger_note(samples->ledger, "%s", refusal.text);
        else if ((samples->calls = malloc(sizeof trace)))
            *samples->calls = trace;
        /* Readers put the first line at the capture's start, and leave out what is no system call. */
        if (samples->calls)
            fprintf(samples->out, "0.000000 (0.000000 ms): msprof/%d begin()\n", samples->watched);
    }
    if (!samples->calls)
        return;
    find_threads(samples);
    read_threads(samples, false);
}

void end_calls(struct host_samples *samples)
{
    if (samples->calls)
        read_threads(samples, true);
    free(samples->calls);
    samples->calls = NULL;
}
