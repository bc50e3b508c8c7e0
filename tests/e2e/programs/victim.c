/* An application that is to be killed, or whose disk hangs. The file `tally` says how far it got.
 * usage: victim HOW NUMBER THREADS ROUNDS
 *   pause   ends by itself with signal NUMBER after the rounds, at the end of the collector's 100 ms
 *   timer   is killed NUMBER microseconds into the rounds
 *   write   is killed half way through the collector's write number NUMBER
 *   after   is killed right after that write
 *   hang    has a disk that takes no write during the rounds, and then ends with signal NUMBER, or 0
 *   full    the same, but the disk is full
 *   orphan  as hang, but kills msprof first
 *   flood   has that disk, and only launches kernels */
#define _GNU_SOURCE
#include <acl/acl.h>
#include <mstx/ms_tools_ext.h>

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define MUST(condition) ((condition) ? (void)0 : abort())

enum { THREAD_LIMIT = 512, TEXT_SIZE = 64, MS = 1000 * 1000 };

static const char *how;
static long number, rounds;
static atomic_bool armed;
static atomic_long writes, threads_begun;
static volatile uint64_t *tally; /* The rounds that each thread has completed. */
static mstxDomainHandle_t domain;
static pthread_barrier_t all_there;

static bool is(const char *word)
{
    return strcmp(how, word) == 0;
}

/* The collector's writes come here. */
ssize_t write(int fd, const void *buf, size_t n)
{
    bool is_armed = armed && fd > STDERR_FILENO;
    while (is_armed && armed && (is("hang") || is("orphan") || is("flood")))
        usleep(1000);
    if (is_armed && is("full")) {
        errno = ENOSPC;
        return -1;
    }
    bool is_last = is_armed && (is("write") || is("after")) && ++writes == number;
    ssize_t written = syscall(SYS_write, fd, buf, is_last && is("write") ? n / 2 + 1 : n);
    if (is_last)
        kill(getpid(), SIGKILL);
    return written;
}

/* The promised 100 ms are counted in the sleeps that the collector's threads ask for. On an idle machine that
 * is the time itself, and a busy one that keeps them from running does not use it up. */
static struct allowance {
    const char *thread;
    long ns;
    atomic_long left;
} flushing = {.thread = "cairn-taps", .ns = 60L * MS}, writing = {.thread = "cairn-poller", .ns = 15L * MS};

/* What a sleep that begins now will take from the allowance. The rest of the 100 ms is for the sleep that
 * was under way and the one that overshoots, so none may be long. */
static long cost(const struct allowance *allowance, long ns)
{
    char name[TEXT_SIZE] = "";
    if (allowance->left <= 0 || prctl(PR_GET_NAME, name) != 0 || strcmp(name, allowance->thread) != 0)
        return 0;
    MUST(ns <= allowance->ns / 6);
    return ns > 0 ? ns : 0;
}

static long ns_of(const struct timespec *time)
{
    return time->tv_sec * 1000 * MS + time->tv_nsec;
}

int nanosleep(const struct timespec *requested_time, struct timespec *remaining)
{
    long spent = cost(&writing, ns_of(requested_time));
    int result = (int)syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, requested_time, remaining);
    writing.left -= spent;
    return result;
}

int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex, const struct timespec *abstime)
{
    int (*next)(pthread_cond_t *, pthread_mutex_t *, const struct timespec *) = NULL;
#ifndef __SANITIZE_THREAD__ /* Without a version, an older glibc gives the one for programs from before \
                               2003. */
    *(void **)&next = dlvsym(RTLD_NEXT, __func__, "GLIBC_2.3.2");
#endif
    if (!next)
        *(void **)&next = dlsym(RTLD_NEXT, __func__);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long spent = cost(&flushing, ns_of(abstime) - ns_of(&now));
    int result = next(cond, mutex, abstime);
    flushing.left -= spent;
    return result;
}

static void allow(struct allowance *allowance)
{
    for (allowance->left = allowance->ns; allowance->left > 0;)
        usleep(200);
}

/* Each round has a kernel with a new name, inside a range that is open for the whole round before. */
static void run_round(long thread, long round, aclrtStream stream, mstxRangeId *open)
{
    char name[TEXT_SIZE], text[2 * TEXT_SIZE];
    snprintf(name, sizeof name, "k_%ld_%ld", thread, round);
    int size = snprintf(text, sizeof text, "%s vector 200\n", name);
    aclrtBinHandle binary = NULL;
    aclrtFuncHandle kernel = NULL;
    MUST(!aclrtBinaryLoadFromData(text, (size_t)size, NULL, &binary) &&
         !aclrtBinaryGetFunction(binary, name, &kernel));
    for (long i = 0; i < (is("flood") ? number : 1); i++)
        MUST(!aclrtLaunchKernel(kernel, 1, NULL, 0, stream));
    MUST(!aclrtBinaryUnLoad(binary));
    mstxRangeId next = mstxDomainRangeStartA(domain, name, NULL);
    if (round)
        mstxDomainRangeEnd(domain, *open);
    *open = next;
}

static void *work(void *unused)
{
    long thread = threads_begun++;
    aclrtStream stream = NULL;
    mstxRangeId open = 0;
    MUST(!aclrtSetDevice(0) && !aclrtCreateStream(&stream));
    pthread_barrier_wait(&all_there);
    pthread_barrier_wait(&all_there);
    for (long round = 0; round < rounds; round++) {
        run_round(thread, round, stream, &open);
        tally[thread] = (uint64_t)round + 1;
        if (round % 16 == 0 && !is("flood"))
            usleep(100);
    }
    MUST(!aclrtSynchronizeStream(stream));
    return unused;
}

int main(int argc, char **argv)
{
    MUST(argc == 5);
    how = argv[1];
    number = strtol(argv[2], NULL, 10);
    long threads = strtol(argv[3], NULL, 10);
    rounds = strtol(argv[4], NULL, 10);
    int fd = open("tally", O_RDWR | O_CREAT | O_TRUNC, 0600);
    MUST(threads <= THREAD_LIMIT && fd >= 0 && !ftruncate(fd, threads * (long)sizeof *tally));
    tally = mmap(NULL, THREAD_LIMIT * sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    MUST(!aclInit(NULL) && !aclrtSetDevice(0));
    domain = mstxDomainCreateA("rounds");

    pthread_t workers[THREAD_LIMIT];
    pthread_barrier_init(&all_there, NULL, (unsigned)threads + 1);
    for (long i = 0; i < threads; i++)
        MUST(!pthread_create(&workers[i], NULL, work, NULL));
    pthread_barrier_wait(&all_there);
    armed = true;
    pthread_barrier_wait(&all_there);
    if (is("timer")) {
        usleep((useconds_t)number);
        kill(getpid(), SIGKILL);
    }
    for (long i = 0; i < threads; i++)
        pthread_join(workers[i], NULL);
    if (is("pause") || is("full")) {
        allow(&flushing);
        allow(&writing);
    }
    if (is("orphan"))
        kill(getppid(), SIGKILL);
    if (number && !is("flood")) {
        int ending = is("write") || is("after") ? SIGKILL : (int)number;
        signal(ending, SIG_DFL);
        kill(getpid(), ending);
    }
    armed = false;
    return aclFinalize();
}
