/* Runs collectives on two devices, at once or in a graph, and prints each COMMUNICATION record as a line. */
#include <acl/acl.h>
#include <hccl/hccl.h>
#include <inttypes.h>
#include <mspti.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OK(call) ((call) ? exit(fprintf(stderr, "%s failed\n", #call) | 1) : (void)0)

enum { BUFFER_SIZE = 1 << 20, RANKS = 2, COUNT = 1024, ROUNDS = 3 };

static HcclComm comms[RANKS];
static int32_t devices[RANKS] = {0, 1};
static bool in_graph;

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
        const msptiActivityCommunication *op = (const void *)record;
        OK(record->kind != MSPTI_ACTIVITY_KIND_COMMUNICATION);
        printf("op|%u|%" PRIu64 "|%" PRIu64 "|%" PRIu64 "|%s|%d|%" PRIu64 "|%s|%s\n", op->ds.deviceId,
               op->start, op->end, op->correlationId, op->name, op->dataType, op->count, op->algType,
               op->commName);
    }
    free(buffer);
}

static void *run_rank(void *argument)
{
    int32_t device = *(int32_t *)argument;
    aclrtStream stream = NULL;
    aclmdlRI graph = NULL;
    void *from = NULL, *to = NULL;
    OK(aclrtSetDevice(device) || aclrtCreateStream(&stream));
    OK(aclrtMalloc(&from, COUNT * sizeof(float), ACL_MEM_MALLOC_HUGE_FIRST));
    OK(aclrtMalloc(&to, COUNT * sizeof(float), ACL_MEM_MALLOC_HUGE_FIRST));
    OK(in_graph && aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    for (int i = 0; i < (in_graph ? 1 : ROUNDS); i++) {
        OK(HcclAllReduce(from, to, COUNT, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, comms[device], stream));
        OK(HcclBroadcast(to, COUNT / 2, HCCL_DATA_TYPE_INT32, 0, comms[device], stream));
    }
    OK(in_graph && aclmdlRICaptureEnd(stream, &graph));
    for (int i = 0; in_graph && i < ROUNDS; i++)
        OK(aclmdlRIExecuteAsync(graph, stream));
    OK(aclrtSynchronizeStream(stream) || (in_graph && aclmdlRIDestroy(graph)));
    OK(aclrtFree(from) || aclrtFree(to) || aclrtDestroyStream(stream));
    return NULL;
}

int main(int argc, char **argv)
{
    msptiSubscriberHandle subscriber = NULL;
    pthread_t threads[RANKS];
    in_graph = argc > 1 && strcmp(argv[1], "graph") == 0;
    OK(msptiSubscribe(&subscriber, NULL, NULL) || msptiActivityRegisterCallbacks(request, complete));
    OK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_COMMUNICATION));
    OK(aclInit(NULL) || HcclCommInitAll(RANKS, devices, comms));
    for (int rank = 0; rank < RANKS; rank++)
        OK(pthread_create(&threads[rank], NULL, run_rank, &devices[rank]));
    for (int rank = 0; rank < RANKS; rank++)
        OK(pthread_join(threads[rank], NULL));
    OK(msptiActivityFlushAll(1) || msptiUnsubscribe(subscriber));
    OK(HcclCommDestroy(comms[0]) || HcclCommDestroy(comms[1]) || aclFinalize());
    return 0;
}
