/* What one host record costs its thread, through the exported ABI and with the poller writing slices.
 * usage: record_cost DIRECTORY [SECONDS]      It leaves a capture of about 120 MB for each second there. */
#include "collect/settings.h"
#include "format/profiler_abi.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

enum { BATCH = 10000, PAUSE_NS = 10 * 1000 * 1000, NS_IN_SECOND = 1000 * 1000 * 1000 };

static uint64_t duration_ns;

static uint64_t now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * NS_IN_SECOND + (uint64_t)time.tv_nsec;
}

struct run {
    pthread_t thread;
    uint64_t records, dropped, cpu_ns;
};

/* Batches at up to a million records a second. The thread's own clock leaves out other processes. */
static void *report(void *argument)
{
    struct run *run = argument;
    struct api_record record = {.head = {HOST_MAGIC, LEVEL_ACL, 1, 1}};
    for (uint64_t end = now(CLOCK_MONOTONIC) + duration_ns; now(CLOCK_MONOTONIC) < end;) {
        uint64_t begin = now(CLOCK_THREAD_CPUTIME_ID);
        int failed = 0;
        for (int i = 0; i < BATCH; i++)
            failed += MsprofReportApi(1, &record) != PROFILER_OK;
        run->cpu_ns += now(CLOCK_THREAD_CPUTIME_ID) - begin;
        run->records += BATCH;
        run->dropped += (uint64_t)failed;
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    }
    return NULL;
}

static void measure(const char *title, int threads)
{
    struct run runs[2] = {0};
    struct run sum = {0};
    for (int i = 0; i < threads; i++)
        if (pthread_create(&runs[i].thread, NULL, report, &runs[i]) != 0)
            abort();
    for (int i = 0; i < threads; i++) {
        pthread_join(runs[i].thread, NULL);
        sum.records += runs[i].records;
        sum.dropped += runs[i].dropped;
        sum.cpu_ns += runs[i].cpu_ns;
    }
    printf("%s: %.1f ns, %lu records, %lu dropped\n", title, (double)sum.cpu_ns / (double)sum.records,
           sum.records, sum.dropped);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: record_cost DIRECTORY [SECONDS]\n", stderr);
        return 2;
    }
    duration_ns = (argc > 2 ? strtoul(argv[2], NULL, 10) : 2) * NS_IN_SECOND;
    measure("A host record while nothing is collected", 1);
    setenv(OUTPUT_VARIABLE, argv[1], 1);
    MsprofNotifySetDevice(0, 0, true);
    measure("A host record on one thread", 1);
    measure("A host record on each of two threads", 2);
    return MsprofFinalize();
}
