/* An all-reduce on two devices, seen as a call with its bandwidth and as an operator with its algorithm. */
#include "records.h"
#include "workload.h"

#include <hccl/hccl.h>
#include <inttypes.h>
#include <pthread.h>

enum { RANKS = 2 };

static HcclComm comms[RANKS];

static void on_record(const msptiActivity *record)
{
    const msptiActivityHccl *call = (const void *)record;
    const msptiActivityCommunication *op = (const void *)record;
    if (record->kind == MSPTI_ACTIVITY_KIND_HCCL)
        printf("device %u: call %s at %.1f GB/s\n", call->ds.deviceId, call->name, call->bandWidth);
    else if (record->kind == MSPTI_ACTIVITY_KIND_COMMUNICATION)
        printf("device %u: operator %s of %" PRIu64 " elements by %s in %" PRIu64 " ns\n", op->ds.deviceId,
               op->name, op->count, op->algType, op->end - op->start);
}

static void *run_rank(void *argument)
{
    struct workload work = open_device(*(const int32_t *)argument);
    CHECK(HcclAllReduce(work.values, work.values, ELEMENTS, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM,
                        comms[work.device], work.stream));
    CHECK(aclrtSynchronizeStream(work.stream));
    CHECK(HcclCommDestroy(comms[work.device]));
    close_device(&work);
    return NULL;
}

int main(void)
{
    msptiSubscriberHandle subscriber = start_reading();
    CHECK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_HCCL));
    CHECK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_COMMUNICATION));
    CHECK(aclInit(NULL));

    int32_t devices[RANKS] = {0, 1};
    pthread_t threads[RANKS];
    CHECK(HcclCommInitAll(RANKS, devices, comms));
    for (int rank = 0; rank < RANKS; rank++)
        CHECK(pthread_create(&threads[rank], NULL, run_rank, &devices[rank]));
    for (int rank = 0; rank < RANKS; rank++)
        CHECK(pthread_join(threads[rank], NULL));

    CHECK(aclFinalize());
    stop_reading(subscriber);
    return 0;
}
