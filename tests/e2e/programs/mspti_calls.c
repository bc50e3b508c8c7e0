/* Makes wrapped calls, and prints the callbacks and records that come of them. The argument names a scene. */
#include <acl/acl.h>
#include <cairn_mspti_calls.h>
#include <hccl/hccl.h>
#include <inttypes.h>
#include <mspti.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define IS(call, code) expect((long)(call), code, #call)
#define OK(call) IS(call, 0)
#define U64 "|%" PRIu64

static void expect(long got, long wanted, const char *call)
{
    if (got != wanted) {
        printf("%s gave %ld\n", call, got);
        exit(1);
    }
}

static msptiSubscriberHandle subscriber;
static aclrtStream stream;

static void print_callback(void *title, msptiCallbackDomain domain, msptiCallbackId id,
                           const msptiCallbackData *data)
{
    static _Atomic uint64_t entries;
    if (data->callbackSite == MSPTI_API_ENTER)
        *data->correlationData += ++entries;
    const int32_t *result = data->functionReturnValue;
    const aclrtMalloc_params *params = data->functionParams;
    printf("%s|%d|%d|%u|%s" U64 U64 "|%d|%s|%zu\n", (char *)title, data->callbackSite, domain, id,
           data->functionName, data->correlationId, *data->correlationData, result ? *result : -1,
           data->symbolName ? data->symbolName : "-",
           strcmp(data->functionName, "aclrtMalloc") ? 0 : params->size);
}

static void print_record(const void *record)
{
    const msptiActivityMemory *m = record;
    const msptiActivityMemset *s = record;
    const msptiActivityMemcpy *c = record;
    const msptiActivityHccl *h = record;
    const msptiActivityKernel *k = record;
    const msptiActivityApi *a = record;
    const msptiActivityExternalCorrelation *e = record;
    msptiActivityKind kind = ((const msptiActivity *)record)->kind;
    if (kind == MSPTI_ACTIVITY_KIND_MEMORY)
        printf("memory" U64 "|%d" U64 U64 "|%u" U64 U64 "\n", m->correlationId, m->memoryOperationType,
               m->bytes, m->address, m->deviceId, m->start, m->end);
    else if (kind == MSPTI_ACTIVITY_KIND_MEMSET)
        printf("memset" U64 "|%u" U64 "|%d|%d\n", s->correlationId, s->value, s->bytes, s->isAsync,
               (int)s->streamId);
    else if (kind == MSPTI_ACTIVITY_KIND_MEMCPY)
        printf("memcpy" U64 "|%d" U64 "|%d|%d\n", c->correlationId, c->copyKind, c->bytes, c->isAsync,
               (int)c->streamId);
    else if (kind == MSPTI_ACTIVITY_KIND_HCCL)
        printf("hccl|%u|%s|%.0f|%s" U64 U64 "\n", h->ds.deviceId, h->name,
               h->bandWidth * (double)(h->end - h->start), h->commName, h->start, h->end);
    else if (kind == MSPTI_ACTIVITY_KIND_KERNEL)
        printf("kernel" U64 "|%s\n", k->correlationId, k->name);
    else if (kind == MSPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION)
        printf("external" U64 "|%d" U64 "\n", e->correlationId, e->externalKind, e->externalId);
    else
        printf("api" U64 "|%s\n", a->correlationId, a->name);
}

static void request(uint8_t **buffer, size_t *size, size_t *most)
{
    *buffer = malloc(*size = 1 << 16);
    *most = 0;
}

static void complete(uint8_t *buffer, size_t size, size_t valid)
{
    (void)size;
    for (msptiActivity *record = NULL; msptiActivityGetNextRecord(buffer, valid, &record) == MSPTI_SUCCESS;)
        print_record(record);
    free(buffer);
}

static void watch_everything(void)
{
    OK(msptiActivityRegisterCallbacks(request, complete));
    for (int kind = MSPTI_ACTIVITY_KIND_KERNEL; kind <= MSPTI_ACTIVITY_KIND_ACL_API; kind++)
        if (kind != MSPTI_ACTIVITY_KIND_API && kind != MSPTI_ACTIVITY_KIND_COMMUNICATION)
            OK(msptiActivityEnable((msptiActivityKind)kind));
    OK(msptiEnableDomain(1, subscriber, MSPTI_CB_DOMAIN_RUNTIME));
    OK(msptiEnableDomain(1, subscriber, MSPTI_CB_DOMAIN_HCCL));
}

static void manual(bool disables)
{
    OK(msptiEnableCallback(1, subscriber, MSPTI_CB_DOMAIN_RUNTIME, MSPTI_CBID_RUNTIME_CONTEXT_CREATED_EX));
    if (disables)
        OK(msptiEnableCallback(0, subscriber, MSPTI_CB_DOMAIN_RUNTIME,
                               MSPTI_CBID_RUNTIME_CONTEXT_CREATED_EX));
    aclrtContext context = NULL;
    OK(aclrtSetDevice(1) || aclrtCreateContext(&context, 1) || aclrtCreateStream(&stream) || aclInit(NULL));
    OK(aclrtDestroyStream(stream) || aclrtDestroyContext(context) || aclrtResetDevice(1) || aclFinalize());
}

static void launch_four(void)
{
    static const char text[] = "c cube 1000\nv vector 1000\nm mixed 1000\na aicpu 1000\n";
    aclrtBinHandle binary = NULL;
    aclrtFuncHandle kernels[4];
    OK(aclrtBinaryLoadFromData(text, strlen(text), NULL, &binary));
    for (int i = 0; i < 4; i++)
        OK(aclrtBinaryGetFunction(binary, (char[]){"cvma"[i], 0}, &kernels[i]));
    OK(aclrtLaunchKernel(kernels[0], 1, NULL, 0, stream));
    OK(aclrtLaunchKernelV2(kernels[1], 1, NULL, 0, NULL, stream));
    OK(aclrtLaunchKernelWithConfig(kernels[2], 1, stream, NULL, NULL, NULL));
    OK(aclrtLaunchKernelWithHostArgs(kernels[3], 1, stream, NULL, NULL, 0, NULL, 0));
    OK(aclrtSynchronizeStream(stream) || aclrtBinaryUnLoad(binary));
}

static void use_memory(void)
{
    void *blocks[4], *host = NULL;
    size_t left = 0, total = 0;
    OK(aclrtMalloc(&blocks[0], 100, ACL_MEM_MALLOC_HUGE_FIRST));
    OK(aclrtMallocWithCfg(&blocks[1], 200, ACL_MEM_MALLOC_HUGE_FIRST, NULL));
    OK(aclrtMallocForTaskScheduler(&blocks[2], 300, ACL_MEM_MALLOC_HUGE_FIRST, NULL));
    OK(aclrtMallocCached(&blocks[3], 400, ACL_MEM_MALLOC_HUGE_FIRST));
    IS(aclrtMalloc(&host, 0, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_RT_PARAM_INVALID);
    OK(aclrtMallocHost(&host, 100) || aclrtGetMemInfo(ACL_HBM_MEM, &left, &total));
    IS(total - left, 1000);
    OK(aclrtMemFlush(blocks[3], 400) || aclrtMemInvalidate(blocks[3], 400));
    OK(aclrtMemset(blocks[0], 100, 7, 90) || aclrtMemsetAsync(blocks[1], 200, 8, 80, stream));
    OK(aclrtMemcpy(host, 100, "abcdefgh", 8, ACL_MEMCPY_HOST_TO_HOST));
    OK(aclrtMemcpy(blocks[0], 100, host, 9, ACL_MEMCPY_HOST_TO_DEVICE));
    OK(aclrtMemcpyAsync(blocks[1], 200, blocks[0], 10, ACL_MEMCPY_DEVICE_TO_DEVICE, stream));
    OK(aclrtMemcpy2d(blocks[2], 3, blocks[1], 4, 3, 2, ACL_MEMCPY_DEFAULT));
    OK(aclrtMemcpy2dAsync(host, 2, blocks[2], 3, 2, 2, ACL_MEMCPY_DEVICE_TO_HOST, stream));
    OK(aclrtSynchronizeStream(stream) || memcmp(host, "abef", 4) != 0);
    IS(aclrtFree(host), ACL_ERROR_RT_PARAM_INVALID);
    for (int i = 0; i < 4; i++)
        OK(aclrtFree(blocks[i]));
    OK(aclrtFreeHost(host));

    aclrtDrvMemHandle physical = NULL, imported = NULL;
    uint64_t shared = 0;
    OK(aclrtReserveMemAddress(&host, 4096, 0, NULL, 0) || aclrtReleaseMemAddress(host));
    OK(aclrtMallocPhysical(&physical, 4096, &(aclrtPhysicalMemProp){0}, 0));
    OK(aclrtMemExportToShareableHandle(physical, ACL_MEM_HANDLE_TYPE_NONE, 0, &shared));
    OK(aclrtMemSetPidToShareableHandle(shared, &(int32_t){getpid()}, 1));
    OK(aclrtMemImportFromShareableHandle(shared, 1, &imported));
    OK(aclrtFreePhysical(imported) || aclrtFreePhysical(physical));
}

static void runtime(void)
{
    aclrtContext context = NULL;
    OK(aclInit(NULL) || aclrtSetDevice(1) || aclrtCreateContext(&context, 1) || aclrtCreateStream(&stream));
    launch_four();
    use_memory();
    OK(aclrtDestroyStream(stream) || aclrtDestroyContext(context) || aclrtResetDevice(1) || aclFinalize());
}

static void *be_a_rank(void *comm)
{
    const HcclDataType type = HCCL_DATA_TYPE_INT32;
    int32_t from[64], to[64] = {0};
    uint32_t rank = 0;
    aclrtStream own = NULL;
    OK(HcclGetRankId(comm, &rank) || aclrtSetDevice((int32_t)rank) || aclrtCreateStream(&own));
    for (uint32_t i = 0; i < 64; i++)
        from[i] = (int32_t)(100 * rank + i);
    OK(HcclAllReduce(from, to, 1, type, HCCL_REDUCE_SUM, comm, own));
    OK(HcclBroadcast(to, 2, type, 0, comm, own) || HcclAllGather(from, to, 3, type, comm, own));
    OK(HcclReduceScatter(from, to, 4, type, HCCL_REDUCE_SUM, comm, own));
    OK(HcclReduce(from, to, 5, type, HCCL_REDUCE_SUM, 0, comm, own));
    OK(HcclAlltoAll(from, 6, type, to, 6, type, comm, own));
    /* Each rank is sent 1 more than its number. */
    const uint64_t sent[] = {1, 2}, received[] = {rank + 1, rank + 1}, offsets[] = {0, 8};
    OK(HcclAlltoAllV(from, sent, offsets, type, to, received, offsets, type, comm, own));
    IS(to[8], 100 + 8 * rank);
    OK(HcclBarrier(comm, own) || HcclScatter(from, to, 7, type, 0, comm, own));
    OK(rank ? HcclRecv(to, 8, type, 0, comm, own) : HcclSend(from, 8, type, 1, comm, own));
    HcclSendRecvItem items[] = {{HCCL_SEND, from, 9, type, 1 - rank}, {HCCL_RECV, to, 9, type, 1 - rank}};
    OK(HcclBatchSendRecv(items, 2, comm, own));
    IS(to[8], 108 - 100 * rank);
    IS(HcclAllReduce(NULL, to, 1, type, HCCL_REDUCE_SUM, comm, own), HCCL_E_PTR);
    OK(aclrtSynchronizeStream(own) || aclrtDestroyStream(own) || aclrtResetDevice((int32_t)rank));
    return NULL;
}

static void hccl(void)
{
    HcclComm comms[2];
    pthread_t other;
    OK(aclInit(NULL) || HcclCommInitAll(2, (int32_t[]){0, 1}, comms));
    OK(pthread_create(&other, NULL, be_a_rank, comms[1]));
    be_a_rank(comms[0]);
    OK(pthread_join(other, NULL) || HcclCommDestroy(comms[0]) || HcclCommDestroy(comms[1]) || aclFinalize());
}

/* A call that its record tells from the others. */
static void *fill(void *value)
{
    char byte = 0;
    OK(aclrtMemset(&byte, 1, (int32_t)(intptr_t)value, 1));
    return NULL;
}

static void *fill_with_own_stack(void *value)
{
    uint64_t id = 0;
    IS(msptiActivityPopExternalCorrelationId(MSPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0, &id),
       MSPTI_ERROR_QUEUE_EMPTY);
    OK(msptiActivityPushExternalCorrelationId(MSPTI_EXTERNAL_CORRELATION_KIND_CUSTOM2, 40));
    return fill(value);
}

static void external(void)
{
    const msptiExternalCorrelationKind first = MSPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0, second = first + 1;
    uint64_t id = 0;
    pthread_t other;
    IS(msptiActivityPushExternalCorrelationId(MSPTI_EXTERNAL_CORRELATION_KIND_SIZE, 1),
       MSPTI_ERROR_INVALID_PARAMETER);
    OK(msptiActivityPushExternalCorrelationId(first, 10));
    watch_everything();
    OK(aclInit(NULL) || aclrtSetDevice(0) || aclrtCreateStream(&stream));
    fill((void *)1);
    OK(msptiActivityPushExternalCorrelationId(first, 20) ||
       msptiActivityPushExternalCorrelationId(second, 30));
    fill((void *)2);
    OK(pthread_create(&other, NULL, fill_with_own_stack, (void *)3) || pthread_join(other, NULL));
    OK(msptiActivityPopExternalCorrelationId(first, &id) || id != 20);
    fill((void *)4);
    OK(msptiActivityPopExternalCorrelationId(first, &id) || id != 10);
    launch_four();
    OK(msptiActivityPopExternalCorrelationId(second, &id) || id != 30);
    fill((void *)5);
    OK(aclrtDestroyStream(stream) || aclrtResetDevice(0) || aclFinalize());
}

static void call_and_leave(void *handle, msptiCallbackDomain domain, msptiCallbackId id,
                           const msptiCallbackData *data)
{
    print_callback("leaver", domain, id, data);
    fill(NULL);
    OK(msptiUnsubscribe(*(msptiSubscriberHandle *)handle));
}

static void leaving(void)
{
    msptiSubscriberHandle leaver = NULL;
    OK(msptiSubscribe(&leaver, call_and_leave, &leaver));
    OK(msptiEnableDomain(1, leaver, MSPTI_CB_DOMAIN_RUNTIME) ||
       msptiEnableDomain(1, subscriber, MSPTI_CB_DOMAIN_RUNTIME));
    fill(NULL);
    fill(NULL);
    IS(msptiEnableDomain(1, leaver, MSPTI_CB_DOMAIN_RUNTIME), MSPTI_ERROR_INVALID_PARAMETER);
    IS(msptiEnableDomain(1, subscriber, MSPTI_CB_DOMAIN_SIZE), MSPTI_ERROR_INVALID_PARAMETER);
    IS(msptiEnableCallback(1, subscriber, MSPTI_CB_DOMAIN_HCCL, MSPTI_CBID_HCCL_SIZE),
       MSPTI_ERROR_INVALID_PARAMETER);
}

static void fork_at_entry(void *child, msptiCallbackDomain domain, msptiCallbackId id,
                          const msptiCallbackData *data)
{
    (void)domain, (void)id;
    if (data->callbackSite == MSPTI_API_ENTER)
        *(pid_t *)child = fflush(stdout) ? -1 : fork();
}

static void forking(void)
{
    msptiSubscriberHandle forker = NULL;
    pid_t child = -1;
    int status = 0;
    OK(msptiActivityPushExternalCorrelationId(MSPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0, 10));
    OK(msptiSubscribe(&forker, fork_at_entry, &child) ||
       msptiEnableDomain(1, forker, MSPTI_CB_DOMAIN_RUNTIME));
    fill(NULL);
    OK(child < 0 || msptiUnsubscribe(forker) || (child && (wait(&status) != child || status)));
    watch_everything();
    fill(child ? (void *)1 : (void *)2);
}

static void finer(void)
{
    static const msptiCallbackId ids[] = {3, 4, 11, 13, 14, 19, 23};
    msptiSubscriberHandle other = NULL;
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++)
        OK(msptiEnableCallback(1, subscriber, MSPTI_CB_DOMAIN_RUNTIME, ids[i]));
    OK(msptiSubscribe(&other, print_callback, "other"));
    OK(msptiEnableCallback(1, other, MSPTI_CB_DOMAIN_RUNTIME, MSPTI_CBID_RUNTIME_AICPU_LAUNCH));
    runtime();
    OK(msptiUnsubscribe(other));
}

int main(int argc, char **argv)
{
    const char *scene = argc > 1 ? argv[1] : "";
    OK(msptiSubscribe(&subscriber, print_callback, "callback"));
    if (strncmp(scene, "manual", 6) == 0) {
        manual(scene[6]);
    } else if (strcmp(scene, "external") == 0) {
        external();
    } else if (strcmp(scene, "leaving") == 0) {
        leaving();
    } else if (strcmp(scene, "forking") == 0) {
        forking();
    } else if (strcmp(scene, "finer") == 0) {
        finer();
    } else {
        watch_everything();
        (strcmp(scene, "hccl") == 0 ? hccl : runtime)();
    }
    OK(msptiActivityFlushAll(1) || msptiUnsubscribe(subscriber));
    return 0;
}
