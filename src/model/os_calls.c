/* host_syscall.data and host_pthreadcall.data: the output of `perf trace -T` and of `ltrace -ttt -T`. */
#include "model/os_calls.h"

#include "base/number.h"
#include "capture/lines.h"
#include "model/loading.h"
#include "model/proc_text.h"
#include "model/series.h"

/* The system calls that the vendor reports, mostly those that can block: any whose name holds one of these.
 */
static const char reported[] =
    "_sysctl accept acct alarm bind bpf brk chroot connect copy_file_range creat dup fallocate fcntl flock "
    "fork futex ioctl ioperm iopl kill listen membarrier mlock mmap mount move_pages mprotect mq_notify "
    "mq_receive mq_timedreceive mremap msgctl msgget msgrcv msgsnd munmap nanosleep nfsservctl open pause "
    "pipe pivot_root epoll_ctl poll prctl ptrace read reboot recv sched_yield seccomp select semctl semget "
    "semop semtimedop send shmat shmctl shmdt shmget shutdown sigaction sigqueueinfo sigsuspend socket "
    "splice swapoff swapon sync tee truncate unshare uselib vhangup wait write";

static bool is_reported_syscall(struct text function)
{
    for (struct text rest = text_of(reported); rest.size;) {
        struct text part = text_cut(&rest, ' ');
        if (memmem(function.data, function.size, part.data, part.size))
            return true;
    }
    return false;
}

static bool is_reported_pthread_call(struct text function)
{
    return !text_is(function, "pthread_once");
}

struct traced {
    uint64_t time, duration; /* In ns of the tool's clock. */
    uint64_t thread;
    struct text function;
};

/* "<ms> (<ms> ms): <command>/<thread> <call>(<arguments>) = <result>". With one thread its part is left out.
 * A call that others interrupted comes twice: without a duration, and then as "... [continued]: <call>()". */
static bool parse_syscall(struct text line, struct traced *call)
{
    if (!parse_fixed(without_blanks(text_cut(&line, '(')), 6, &call->time) ||
        !parse_fixed(next_word(&line), 6, &call->duration) || !take_through(&line, "):"))
        return false;
    /* A command may hold anything, but has 15 bytes at most. */
    enum { COMMAND_ROOM = 17 };
    for (size_t i = MIN(line.size, COMMAND_ROOM); i--;) {
        if (line.data[i] != '/')
            continue;
        struct text rest = {line.data + i + 1, line.size - i - 1};
        uint64_t thread = 0;
        if (next_numbers(&rest, &thread, 1) && !memmem(line.data, i, ": ", 2)) {
            call->thread = thread;
            line = rest;
            break;
        }
    }
    line = without_blanks(line);
    take_prefix(&line, "... [continued]: ");
    call->function = text_cut(&line, '(');
    return call->function.size > 0;
}

/* "[pid <thread>] <s> <library>-><call>(<arguments>) = <result> <<s>>", or with "<... <call> resumed>". */
static bool parse_pthread_call(struct text line, struct traced *call)
{
    line = without_blanks(line);
    if (take_prefix(&line, "[pid") && !parse_unsigned(without_blanks(text_cut(&line, ']')), &call->thread))
        return false;
    const char *opening = text_ends(line, ">") ? memrchr(line.data, '<', line.size) : NULL;
    if (!opening ||
        !parse_fixed((struct text){opening + 1, line.data + line.size - opening - 2}, 9, &call->duration) ||
        !parse_fixed(next_word(&line), 9, &call->time))
        return false;
    struct text word = next_word(&line);
    if (text_is(word, "<..."))
        word = next_word(&line);
    word = text_cut(&word, '(');
    take_through(&word, "->");
    call->function = word;
    return word.size > 0;
}

struct tracer {
    const char *kind;
    bool (*parse)(struct text line, struct traced *call); /* False for a line that holds no finished call. */
    bool (*is_reported)(struct text function);
};

struct intake {
    struct profile *profile;
    struct intern keys; /* A thread and a function's name. */
    indices sites;      /* For each key. NONE if the function is not reported. */
};

static uint32_t site_of(struct intake *in, const struct tracer *tracer, const struct traced *call)
{
    struct {
        uint32_t thread;
        char function[124];
    } key;
    key.thread = (uint32_t)call->thread;
    struct text function = {key.function, MIN(call->function.size, sizeof key.function)};
    memcpy(key.function, call->function.data, function.size);
    uint32_t id = intern(&in->keys, &key, sizeof key.thread + function.size);
    if (id < in->sites.count)
        return in->sites.items[id];
    struct os_calls_of_host *os = in->profile->os_calls;
    vec_push(&in->sites, tracer->is_reported(function) ? (uint32_t)os->sites.count : NONE);
    if (*vec_last(&in->sites) != NONE)
        vec_push(&os->sites,
                 {key.thread, intern_utf8(&in->profile->strings, function), .shortest = INT64_MAX});
    return *vec_last(&in->sites);
}

static void read_trace(struct intake *in, struct host_loading *host, const struct tracer *tracer)
{
    const uint64_t year_ns = UINT64_C(366) * 86400 * 1000000000;
    struct os_calls_of_host *os = in->profile->os_calls;
    struct lines lines;
    lines_open(&lines, host->side, side_stream(host->side, tracer->kind),
               "calls are missing from os_runtime_statistic", host->findings);
    uint64_t first = 0, traced = 0;
    for (struct text line; lines_next(&lines, &line);) {
        struct traced call = {.thread = in->profile->pid};
        if (!tracer->parse(line, &call))
            continue;
        /* Nothing ties the tools' clocks to the capture's, so the first call stands at its beginning. */
        first = traced++ ? first : call.time;
        if (call.duration > year_ns || call.time - first + year_ns > 2 * year_ns) {
            lines.malformed++;
            continue;
        }
        uint32_t index = site_of(in, tracer, &call);
        if (index == NONE)
            continue;
        int64_t start = host->side->begin + (int64_t)(call.time - first), duration = (int64_t)call.duration;
        if (start >= host->side->begin)
            vec_push(&os->calls, {start, start + duration, index});
        struct os_site *site = &os->sites.items[index];
        site->count++;
        site->total += MIN(duration, INT64_MAX - site->total);
        site->shortest = MIN(site->shortest, duration);
        site->longest = MAX(site->longest, duration);
    }
}

static void read_host(struct host_loading *host)
{
    static const struct tracer tracers[] = {
        {"host_pthreadcall.data", parse_pthread_call, is_reported_pthread_call},
        {"host_syscall.data", parse_syscall, is_reported_syscall},
    };
    struct intake in = {.profile = host->profile};
    in.profile->os_calls = arena_zeroed(&in.profile->arena, 1, sizeof *in.profile->os_calls);
    for (size_t i = 0; i < COUNT_OF(tracers); i++)
        read_trace(&in, host, &tracers[i]);
    intern_free(&in.keys);
    vec_free(&in.sites);
}

static bool has_calls(const struct profile *profile)
{
    return profile->os_calls->sites.count > 0;
}

static void release(struct profile *profile)
{
    vec_free(&profile->os_calls->calls);
    vec_free(&profile->os_calls->sites);
}

const struct subject os_calls_subject = {
    .read_host = read_host, .has_records = has_calls, .release = release};
