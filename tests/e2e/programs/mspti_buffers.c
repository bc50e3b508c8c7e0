/* A tool that uses MSPTI's buffers in the way that its argument names. It exits with 0 if all went well. */
#include <acl/acl.h>
#include <cairn_mspti.h>
#include <mstx/ms_tools_ext.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define IS(value, expected) is((long)(value), (long)(expected), #value, __LINE__)
#define OK(call) IS(call, 0)
#define AWAIT(condition) \
    while (!(condition)) \
    usleep(200)

static void is(long value, long expected, const char *text, int line)
{
    if (value != expected) {
        fprintf(stderr, "line %d: %s is %ld, not %ld\n", line, text, value, expected);
        _exit(1);
    }
}

static msptiSubscriberHandle subscriber;
static _Atomic size_t buffer_size = 4096, record_limit;
static _Atomic long requests, completions, received, most_records, sent, stage;
static _Atomic bool declines, leaves_early;
static void (*_Atomic on_complete)(void);
static const char *_Atomic first_name;

static void request(uint8_t **buffer, size_t *size, size_t *limit)
{
    *size = buffer_size;
    *buffer = declines ? NULL : malloc(*size);
    *limit = record_limit;
    requests++;
}

/* Marks are numbered, so a lost, repeated or misplaced one shows. */
static void complete(uint8_t *buffer, size_t size, size_t used)
{
    IS(used <= size, true);
    long records = (long)(used / sizeof(msptiActivityMarker));
    long seen = 0;
    for (msptiActivity *record; msptiActivityGetNextRecord(buffer, used, &record) == MSPTI_SUCCESS;) {
        const char *name = ((msptiActivityMarker *)record)->name;
        IS(strtol(name, NULL, 10), received + seen++);
        first_name = first_name ? first_name : name;
        if (leaves_early)
            break;
    }
    IS(seen, leaves_early ? records > 0 : records);
    free(buffer);
    most_records = records > most_records ? records : most_records;
    received += records;
    completions++;
    void (*action)(void) = on_complete;
    if (action)
        action();
}

static void mark(long count)
{
    for (char text[32]; count--;) {
        snprintf(text, sizeof text, "%ld", sent++);
        mstxMarkA(text, NULL);
    }
}

static long dropped(void)
{
    uint64_t count;
    OK(cairnMsptiGetDroppedRecords(&count));
    return (long)count;
}

static void expect_all(void)
{
    OK(msptiActivityFlushAll(1));
    IS(received, sent);
    IS(dropped(), 0);
}

static void bad_arguments(void)
{
    msptiActivity *record;
    uint64_t junk[8] = {99};
    IS(msptiSubscribe(NULL, NULL, NULL), MSPTI_ERROR_INVALID_PARAMETER);
    IS(msptiUnsubscribe((msptiSubscriberHandle)junk), MSPTI_ERROR_INVALID_PARAMETER);
    IS(msptiActivityRegisterCallbacks(request, NULL), MSPTI_ERROR_INVALID_PARAMETER);
    IS(msptiActivityEnable(MSPTI_ACTIVITY_KIND_INVALID), MSPTI_ERROR_INVALID_PARAMETER);
    IS(msptiActivityDisable(MSPTI_ACTIVITY_KIND_COUNT), MSPTI_ERROR_INVALID_PARAMETER);
    IS(msptiActivityIsEnabled(MSPTI_ACTIVITY_KIND_FORCE_INT), false);
    IS(msptiActivityGetNextRecord(NULL, 8, &record), MSPTI_ERROR_INVALID_PARAMETER);
    IS(msptiActivityGetNextRecord((uint8_t *)junk, sizeof junk, &record), MSPTI_ERROR_INNER);
    junk[0] = MSPTI_ACTIVITY_KIND_KERNEL;
    IS(msptiActivityGetNextRecord((uint8_t *)junk, 48, &record), MSPTI_ERROR_INNER);
    IS(msptiActivityGetNextRecord((uint8_t *)junk, 0, &record), MSPTI_ERROR_MAX_LIMIT_REACHED);
    IS(cairnMsptiSetQueueLimit(1), MSPTI_ERROR_INVALID_PARAMETER);
}

static void disabling(void)
{
    mark(100);
    IS(msptiActivityIsEnabled(MSPTI_ACTIVITY_KIND_MARKER), true);
    OK(msptiActivityDisable(MSPTI_ACTIVITY_KIND_MARKER));
    IS(msptiActivityIsEnabled(MSPTI_ACTIVITY_KIND_MARKER), false);
    mstxMarkA("-1", NULL);
    OK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_MARKER));
    mark(100);
    OK(msptiUnsubscribe(subscriber));
    IS(received, 200);
    mstxMarkA("-1", NULL);
    OK(msptiSubscribe(&subscriber, NULL, NULL));
    mark(100);
}

static void period(void)
{
    OK(msptiActivityFlushPeriod(2));
    mark(3);
    AWAIT(received == 3);
    mark(1);
    AWAIT(received == 4);
}

static void max_records(void)
{
    record_limit = 7;
    mark(100);
    expect_all();
    IS(most_records, 7);
    IS(completions, 15);
}

static void leaving_early(void)
{
    leaves_early = true;
    mark(1000);
}

static void declining(void)
{
    declines = true;
    mark(20000);
    OK(msptiActivityFlushAll(1));
    IS(completions, 0);
    declines = false;
    AWAIT(received > 19000);
}

static void tiny_buffer(void)
{
    buffer_size = 16;
    mark(10);
    OK(msptiActivityFlushAll(1));
    IS(received, 0);
    buffer_size = sizeof(msptiActivityMarker);
    AWAIT(received >= 9);
}

static void past_the_limit(void)
{
    OK(cairnMsptiSetQueueLimit(CAIRN_MSPTI_LEAST_QUEUE_LIMIT));
    declines = true;
    for (int i = 0; i < 30; i++) {
        mark(1000);
        OK(msptiActivityFlushAll(1));
    }
    declines = false;
    OK(msptiActivityFlushAll(1));
    IS(received > 13000 && received < 16000, true);
    IS(received + dropped(), sent);
    exit(0);
}

static void lasting_strings(void)
{
    mark(50000);
    expect_all();
    OK(msptiUnsubscribe(subscriber));
    OK(strcmp(first_name, "0"));
    const char *kept = first_name;
    OK(msptiSubscribe(&subscriber, NULL, NULL));
    first_name = NULL;
    sent = received = 0;
    mark(1);
    expect_all();
    IS(first_name == kept, true);
}

static void passing_strings(void)
{
    OK(cairnMsptiSetStringLifetime(CAIRN_MSPTI_STRINGS_UNTIL_COMPLETED));
    buffer_size = 1 << 20;
    mark(50000);
}

static long resident_mb(void)
{
    char line[128] = "";
    char *after_size;
    FILE *file = fopen("/proc/self/statm", "r");
    OK(!file || !fgets(line, sizeof line, file) || fclose(file));
    (void)strtol(line, &after_size, 10);
    return strtol(after_size, NULL, 10) * getpagesize() / 1000000;
}

/* The second burst needs the room that the first gave back. */
static void million_messages(void)
{
    buffer_size = 1 << 20;
    long before = resident_mb();
    mark(500000);
    expect_all();
    mark(500000);
    expect_all();
    IS(resident_mb() - before < 60, true);
}

static _Atomic long second_received;

static void second_complete(uint8_t *buffer, size_t size, size_t used)
{
    (void)size;
    second_received += (long)(used / sizeof(msptiActivityMarker));
    free(buffer);
}

static void two_tools(void)
{
    msptiSubscriberHandle second;
    OK(msptiSubscribe(&second, NULL, NULL));
    OK(msptiActivityRegisterCallbacks(request, second_complete));
    mark(500);
    OK(msptiUnsubscribe(second));
    IS(msptiUnsubscribe(second), MSPTI_ERROR_INVALID_PARAMETER);
    mark(500);
    expect_all();
    IS(second_received, 500);
}

static void other_tool_disables(void)
{
    msptiSubscriberHandle second;
    OK(msptiSubscribe(&second, NULL, NULL));
    OK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_MARKER));
    mark(500);
    OK(msptiActivityDisable(MSPTI_ACTIVITY_KIND_MARKER));
    OK(msptiUnsubscribe(second));
    mark(500);
    expect_all();
    OK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_MARKER)); /* A lone tool's second enable does not count. */
    OK(msptiActivityDisable(MSPTI_ACTIVITY_KIND_MARKER));
    IS(msptiActivityIsEnabled(MSPTI_ACTIVITY_KIND_MARKER), false);
}

static void new_callbacks(void)
{
    mark(5);
    expect_all();
    OK(msptiActivityRegisterCallbacks(request, second_complete));
    mstxMarkA("-1", NULL);
    expect_all();
    IS(second_received, 1);
}

static void too_many_subscribers(void)
{
    msptiSubscriberHandle other;
    for (int i = 1; i < 16; i++)
        OK(msptiSubscribe(&other, NULL, NULL));
    IS(msptiSubscribe(&other, NULL, NULL), MSPTI_ERROR_MAX_LIMIT_REACHED);
    OK(msptiUnsubscribe(other));
    OK(msptiSubscribe(&other, NULL, NULL));
}

/* Runs `action` in a completion on the library's thread, then in one on ours. */
static void in_callbacks(void (*action)(void))
{
    on_complete = action;
    mark(100);
    AWAIT(stage);
    on_complete = action;
    mark(1);
    expect_all();
    on_complete = NULL;
}

static void call_api(void)
{
    OK(msptiActivityFlushAll(1));
    OK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_KERNEL));
    OK(msptiActivityDisable(MSPTI_ACTIVITY_KIND_KERNEL));
    OK(msptiActivityFlushPeriod(0));
    OK(msptiActivityRegisterCallbacks(request, complete));
    stage = 1;
}

static void api_in_callback(void)
{
    in_callbacks(call_api);
}

static void fork_and_exit(void)
{
    pid_t child = fork();
    if (!child) {
        on_complete = NULL;
        OK(msptiActivityFlushAll(1));
        OK(msptiUnsubscribe(subscriber));
        _exit(0);
    }
    int status;
    IS(waitpid(child, &status, 0), child);
    OK(status);
    stage = 1;
}

static void fork_in_callback(void)
{
    in_callbacks(fork_and_exit);
}

static void block(void)
{
    on_complete = NULL;
    stage = 2;
    AWAIT(stage == 1);
}

static void fork_beside_callback(void)
{
    on_complete = block;
    mark(100);
    AWAIT(stage == 2);
    long before = received;
    pid_t child = fork();
    if (!child) {
        OK(msptiActivityFlushAll(1));
        _exit(received != before); /* The waiting records are the parent's. */
    }
    int status;
    IS(waitpid(child, &status, 0), child);
    OK(status);
    stage = 1;
}

static void unsubscribe(void)
{
    OK(msptiUnsubscribe(subscriber));
    stage = 1;
}

static void unsubscribe_in_callback(void)
{
    declines = true;
    mark(100);
    on_complete = unsubscribe;
    declines = false;
    AWAIT(stage && received == 100);
}

static void leave(void)
{
    exit(0);
}

static void exit_in_callback(void)
{
    on_complete = leave;
    mark(100);
    AWAIT(stage);
}

static void exit_without_flush(void)
{
    mark(5);
    OK(msptiActivityDisable(MSPTI_ACTIVITY_KIND_MARKER));
    exit(0);
}

static bool flushes_at_exit;

/* As a preloaded tool does, after every exit handler. */
__attribute__((destructor)) static void flush_last(void)
{
    if (flushes_at_exit)
        expect_all();
}

static void flush_in_destructor(void)
{
    flushes_at_exit = true;
    mark(500);
    exit(0);
}

static void count_call(void *calls, msptiCallbackDomain domain, msptiCallbackId id,
                       const msptiCallbackData *data)
{
    (void)domain, (void)id, (void)data;
    stage = 1;
    usleep(2000);
    ++*(long *)calls;
}

static void *call_often(void *memory)
{
    while (stage != 2)
        OK(aclrtMemFlush(memory, 1));
    return NULL;
}

/* Once unsubscribed, a tool may free what its callback uses. */
static void unsubscribe_beside_callback(void)
{
    pthread_t thread;
    msptiSubscriberHandle other;
    long calls = 0;
    OK(msptiSubscribe(&other, count_call, &calls));
    OK(msptiEnableDomain(1, other, MSPTI_CB_DOMAIN_RUNTIME));
    OK(pthread_create(&thread, NULL, call_often, &other));
    AWAIT(stage);
    OK(msptiUnsubscribe(other));
    long at_the_end = calls;
    stage = 2;
    OK(pthread_join(thread, NULL));
    IS(at_the_end > 0 && calls == at_the_end, true);
}

static void *flush_often(void *unused)
{
    while (!stage)
        OK(msptiActivityFlushAll(0));
    return unused;
}

static void racing_flushes(void)
{
    pthread_t thread;
    OK(msptiActivityFlushPeriod(1));
    OK(pthread_create(&thread, NULL, flush_often, NULL));
    for (int i = 0; i < 20; i++) {
        mark(500);
        expect_all();
    }
    stage = 1;
    OK(pthread_join(thread, NULL));
}

int main(int argc, char **argv)
{
#define CASE(name) \
    { \
#name, name \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(bad_arguments),
                 CASE(disabling),
                 CASE(period),
                 CASE(max_records),
                 CASE(leaving_early),
                 CASE(declining),
                 CASE(tiny_buffer),
                 CASE(past_the_limit),
                 CASE(lasting_strings),
                 CASE(passing_strings),
                 CASE(million_messages),
                 CASE(two_tools),
                 CASE(other_tool_disables),
                 CASE(new_callbacks),
                 CASE(too_many_subscribers),
                 CASE(api_in_callback),
                 CASE(fork_in_callback),
                 CASE(fork_beside_callback),
                 CASE(unsubscribe_in_callback),
                 CASE(exit_in_callback),
                 CASE(exit_without_flush),
                 CASE(flush_in_destructor),
                 CASE(unsubscribe_beside_callback),
                 CASE(racing_flushes)};
    OK(msptiSubscribe(&subscriber, NULL, NULL));
    OK(msptiActivityRegisterCallbacks(request, complete));
    OK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_MARKER));
    OK(aclInit(NULL) || aclrtSetDevice(0));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (argc == 2 && strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            expect_all();
            return aclFinalize() || msptiUnsubscribe(subscriber);
        }
    }
    return 2;
}
