/* What a call costs its thread with libmspti.so, ours or CANN's, while a tool reads every record.
 * usage: mspti_cost mark|range|api|callback|text THREADS     prints ns; with 0 threads, one while disabled
 *        mspti_cost forever|transient MARKS                  prints the MB that distinct messages add */
#include "format/profiler_abi.h"

#include <acl/acl.h>
#include <cairn_mspti.h>
#include <dlfcn.h>
#include <mstx/ms_tools_ext.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#pragma weak cairnMsptiSetStringLifetime /* CANN's library lacks it. */

enum { BATCH = 10000, BATCHES = 31, PAUSE_NS = 5 * 1000 * 1000, BUFFER_SIZE = 8 << 20, API_TYPE = 77777 };

static _Atomic uint64_t received;
static _Thread_local uint64_t called_back;
static _Thread_local char text[64] = "decoder layer a 000000000000";
static __typeof__(aclrtMemFlush) *wrapped, *bare;
static pthread_barrier_t together;
static int threads;

static void request(uint8_t **buffer, size_t *size, size_t *record_limit)
{
    *buffer = malloc(BUFFER_SIZE);
    *size = BUFFER_SIZE;
    *record_limit = 0;
}

static void complete(uint8_t *buffer, size_t size, size_t used)
{
    (void)size;
    uint64_t count = 0;
    for (msptiActivity *record; msptiActivityGetNextRecord(buffer, used, &record) == MSPTI_SUCCESS;)
        count++;
    received += count;
    free(buffer);
}

static void on_call(void *user, msptiCallbackDomain domain, msptiCallbackId id, const msptiCallbackData *data)
{
    (void)user, (void)domain, (void)id, (void)data;
    called_back++;
}

static void marks(void)
{
    for (int i = 0; i < BATCH; i++)
        mstxMarkA("decoder layer 12: attention", NULL);
}

static void ranges(void)
{
    for (int i = 0; i < BATCH; i++)
        mstxRangeEnd(mstxRangeStartA("decoder layer 12: attention", NULL));
}

static void new_texts(void)
{
    char *last = text + strlen(text) - 1;
    for (int i = 0; i < BATCH; i++) {
        for (char *digit = last; ++*digit > '9'; digit--)
            *digit = '0';
        mstxMarkA(text, NULL);
    }
}

static void api_records(void)
{
    uint64_t now = MsprofSysCycleTime();
    struct api_record record = {.head = {HOST_MAGIC, LEVEL_ACL, API_TYPE, 1}, .begin = now, .end = now};
    for (int i = 0; i < BATCH; i++)
        MsprofReportApi(1, &record);
}

/* Inlined, so that each has a jump of its own for the CPU to predict. */
static inline __attribute__((always_inline)) void call_many(__typeof__(aclrtMemFlush) *function)
{
    char memory[8];
    for (int i = 0; i < BATCH; i++)
        function(memory, sizeof memory);
}

static void wrapped_calls(void)
{
    call_many(wrapped);
}

static void bare_calls(void)
{
    call_many(bare);
}

static const struct job {
    const char *name;
    void (*run)(void), (*baseline)(void);
    msptiActivityKind kind;
    uint64_t yield; /* Records or callbacks for each call. */
} jobs[] =
    {
        {"mark", marks, NULL, MSPTI_ACTIVITY_KIND_MARKER, 1},
        {"range", ranges, NULL, MSPTI_ACTIVITY_KIND_MARKER, 2},
        {"api", api_records, NULL, MSPTI_ACTIVITY_KIND_ACL_API, 1},
        {"callback", wrapped_calls, bare_calls, MSPTI_ACTIVITY_KIND_INVALID, 2},
        {"text", new_texts, NULL, MSPTI_ACTIVITY_KIND_MARKER, 1},
},
  *job;

/* The thread's own clock leaves out other processes, and also the time that it sleeps on a lock. */
static double cpu_ns(void (*run)(void))
{
    struct timespec begin;
    struct timespec end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &begin);
    run();
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    return (double)(end.tv_sec - begin.tv_sec) * 1e9 + (double)(end.tv_nsec - begin.tv_nsec);
}

/* Many threads outrun the reader, so together they must not fill its queue. */
static int batches_each(void)
{
    return threads > 2 ? BATCHES / 8 : BATCHES;
}

static void *measure(void *result)
{
    static _Atomic char letter = 'a';
    *strrchr(text, 'a') = letter++;
    for (int batch = 0; batch < batches_each(); batch++) {
        pthread_barrier_wait(&together);
        double spent = cpu_ns(job->run) - (job->baseline ? cpu_ns(job->baseline) : 0);
        *(double *)result += batch ? spent / BATCH / (batches_each() - 1) : 0; /* The first warms up. */
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    }
    received += called_back;
    return NULL;
}

static int expect(uint64_t count)
{
    msptiActivityFlushAll(1);
    if (received != count)
        fprintf(stderr, "the tool received %lu of %lu\n", (uint64_t)received, count);
    return received != count;
}

static int time_calls(msptiSubscriberHandle subscriber)
{
    if (threads && (job->kind ? msptiActivityEnable(job->kind)
                              : msptiEnableCallback(1, subscriber, MSPTI_CB_DOMAIN_RUNTIME,
                                                    MSPTI_CBID_RUNTIME_FLUSH_CACHE)))
        return 1;
    enum { MOST_THREADS = 26 }; /* Each has a letter. */
    int running = threads < 1 ? 1 : threads > MOST_THREADS ? MOST_THREADS : threads;
    pthread_t thread[MOST_THREADS];
    double ns[MOST_THREADS] = {0}, sum = 0;
    pthread_barrier_init(&together, NULL, (unsigned)running);
    for (int i = 0; i < running; i++)
        if (pthread_create(&thread[i], NULL, measure, &ns[i]) != 0)
            abort();
    for (int i = 0; i < running; i++) {
        pthread_join(thread[i], NULL);
        sum += ns[i];
    }
    printf("%.1f\n", sum / running);
    return expect(job->yield * BATCH * batches_each() * (uint64_t)threads);
}

/* The peak, in MB. */
static double resident(void)
{
    char line[256];
    double peak = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            peak = strtod(line + 6, NULL) * 1024 / 1e6;
    if (status)
        fclose(status);
    return peak;
}

/* Counts from a state in which the same message has filled some buffers. */
static int weigh_strings(bool is_transient, uint64_t count)
{
    enum { WARMING_BATCHES = 40 };
    if ((is_transient && cairnMsptiSetStringLifetime(CAIRN_MSPTI_STRINGS_UNTIL_COMPLETED)) ||
        msptiActivityEnable(MSPTI_ACTIVITY_KIND_MARKER))
        return 1;
    double before = 0;
    uint64_t batches = WARMING_BATCHES + count / BATCH;
    for (uint64_t batch = 0; batch < batches; batch++) {
        if (batch == WARMING_BATCHES)
            before = resident();
        batch < WARMING_BATCHES ? marks() : new_texts();
        if (batch % 10 == 9)
            msptiActivityFlushAll(1);
    }
    int failed = expect(batches * BATCH);
    printf("%.1f\n", resident() - before);
    return failed;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return fputs("run bench/mspti_calls, which starts this program\n", stderr) | 2;
    msptiSubscriberHandle subscriber;
    if (msptiSubscribe(&subscriber, on_call, NULL) || msptiActivityRegisterCallbacks(request, complete) ||
        aclInit(NULL) || aclrtSetDevice(0) || MsprofRegTypeInfo(LEVEL_ACL, API_TYPE, "aclrtBenchmark"))
        return 1;
    wrapped = (__typeof__(wrapped))dlsym(RTLD_DEFAULT, "aclrtMemFlush");
    bare = (__typeof__(bare))dlsym(dlopen("libascendcl.so", RTLD_NOW), "aclrtMemFlush");
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        if (strcmp(argv[1], jobs[i].name) == 0)
            job = &jobs[i];
    uint64_t number = strtoul(argv[2], NULL, 10);
    threads = job ? (int)number : 0;
    int failed = job ? time_calls(subscriber) : weigh_strings(strcmp(argv[1], "transient") == 0, number);
    return msptiUnsubscribe(subscriber) || failed;
}
