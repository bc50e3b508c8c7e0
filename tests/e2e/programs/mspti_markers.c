/* Makes marks in the way that its argument names, and prints each MARKER record as a line. */
#include <acl/acl.h>
#include <inttypes.h>
#include <mspti.h>
#include <mstx/ms_tools_ext.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define OK(call) ((call) ? exit(fprintf(stderr, "%s failed\n", #call) | 1) : (void)0)

enum { BUFFER_SIZE = 5 << 20, RANGES = 2000 };

static void request(uint8_t **buffer, size_t *size, size_t *most)
{
    *buffer = malloc(BUFFER_SIZE);
    *size = BUFFER_SIZE;
    *most = 0;
}

static void complete(uint8_t *buffer, size_t size, size_t valid)
{
    (void)size;
    msptiActivity *record = NULL;
    while (msptiActivityGetNextRecord(buffer, valid, &record) == MSPTI_SUCCESS) {
        const msptiActivityMarker *mark = (const void *)record;
        OK(record->kind != MSPTI_ACTIVITY_KIND_MARKER);
        printf("marker|%d|%d|%" PRIu64 "|%" PRIu64 "|%u|%u|%s|%s\n", mark->sourceKind, mark->flag, mark->id,
               mark->timestamp, mark->objectId.ds.deviceId, mark->objectId.ds.streamId, mark->domain,
               mark->name);
    }
    free(buffer);
}

static aclrtStream open_device(void)
{
    aclrtContext context = NULL;
    aclrtStream stream = NULL;
    OK(aclrtSetDevice(1));
    OK(aclrtCreateContext(&context, 1));
    OK(aclrtCreateStream(&stream));
    OK(aclInit(NULL));
    return stream;
}

static void manual(void)
{
    aclrtStream stream = open_device();
    for (int i = 0; i < 3; i++)
        mstxMarkA("AAA", stream);
    OK(aclFinalize());
}

static void no_device(void)
{
    static char long_text[60001];
    mstxMarkA(memset(long_text, 'x', sizeof long_text - 1), NULL);
    mstxMarkA(NULL, NULL);
    mstxMarkA("=1+1", NULL);
    mstxRangeId range = mstxRangeStartA("once", NULL);
    mstxRangeEnd(range);
    mstxRangeEnd(range);
    mstxRangeEnd(range + 1);
    mstxRangeEnd(0);
    OK(msptiActivityDisable(MSPTI_ACTIVITY_KIND_MARKER));
    mstxMarkA("while disabled", NULL);
    range = mstxRangeStartA("started while disabled", NULL);
    OK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_MARKER));
    mstxRangeEnd(range);
    mstxMarkA("last", NULL);
}

static void domains(void)
{
    OK(msptiActivityDisableMarkerDomain("net"));
    mstxRangeId early = mstxRangeStartA("early", NULL);
    OK(aclInit(NULL) || aclrtSetDevice(1));
    aclrtStream stream = NULL;
    OK(aclrtCreateStream(&stream));
    mstxDomainHandle_t net = mstxDomainCreateA("net"), network = mstxDomainCreateA("network");
    mstxDomainMarkA(net, "disabled", stream);
    mstxRangeId range = mstxDomainRangeStartA(network, "longer name", stream);
    printf("handle|%" PRIu64 "\n", range);
    OK(msptiActivityDisableMarkerDomain("network"));
    mstxDomainRangeEnd(network, range);
    OK(msptiActivityEnableMarkerDomain("net"));
    mstxDomainMarkA(net, "enabled", stream);
    mstxDomainDestroy(net);
    mstxDomainMarkA(net, "destroyed", NULL);
    mstxDomainMarkA(mstxDomainCreateA("net"), "made again", NULL);
    mstxRangeEnd(early);
    OK(msptiActivityDisableMarkerDomain("default"));
    mstxMarkA("unnamed", NULL);
    OK(msptiActivityEnableMarkerDomain(NULL) != MSPTI_ERROR_INVALID_PARAMETER);
    OK(aclrtSynchronizeStream(stream) || aclFinalize());
}

static void replays(void)
{
    aclrtStream stream = open_device();
    aclmdlRI graph = NULL;
    OK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    mstxRangeEnd(mstxRangeStartA("captured", stream));
    OK(aclmdlRICaptureEnd(stream, &graph));
    for (int i = 0; i < 3; i++)
        OK(aclmdlRIExecuteAsync(graph, stream));
    OK(aclrtSynchronizeStream(stream) || aclmdlRIDestroy(graph) || aclFinalize());
}

static void *start_ranges(void *ranges)
{
    for (int i = 0; i < RANGES; i++)
        ((mstxRangeId *)ranges)[i] = mstxRangeStartA("handed over", NULL);
    return NULL;
}

/* This thread's ring is the older, and so is read first. */
static void threads(void)
{
    static mstxRangeId ranges[RANGES];
    pthread_t thread;
    mstxMarkA("first", NULL);
    OK(pthread_create(&thread, NULL, start_ranges, ranges) || pthread_join(thread, NULL));
    for (int i = 0; i < RANGES; i++)
        mstxRangeEnd(ranges[i]);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {{"manual", manual},
                {"no_device", no_device},
                {"domains", domains},
                {"replays", replays},
                {"threads", threads}};
    msptiSubscriberHandle subscriber = NULL;
    OK(argc != 2);
    OK(msptiSubscribe(&subscriber, NULL, NULL));
    OK(msptiActivityRegisterCallbacks(request, complete));
    OK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_MARKER));
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        if (strcmp(argv[1], ways[i].name) == 0)
            ways[i].run();
    OK(msptiActivityDisable(MSPTI_ACTIVITY_KIND_MARKER));
    OK(msptiActivityFlushAll(1));
    OK(msptiUnsubscribe(subscriber));
    return 0;
}
