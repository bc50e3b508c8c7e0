/* External correlation: tag launches with the program's own step number, and count each step's kernels. */
#include "records.h"
#include "workload.h"

enum { STEPS = 3, MOST_IDS = 4096 };

/* By correlation id. A kernel's record and its tag come in either order. */
static struct {
    uint64_t step;
    int kernels;
} launches[MOST_IDS];

static void on_record(const msptiActivity *record)
{
    const msptiActivityExternalCorrelation *tag = (const void *)record;
    const msptiActivityKernel *kernel = (const void *)record;
    if (record->kind == MSPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION && tag->correlationId < MOST_IDS)
        launches[tag->correlationId].step = tag->externalId;
    else if (record->kind == MSPTI_ACTIVITY_KIND_KERNEL && kernel->correlationId < MOST_IDS)
        launches[kernel->correlationId].kernels++;
}

int main(void)
{
    msptiSubscriberHandle subscriber = start_reading();
    CHECK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_KERNEL));
    CHECK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION));
    CHECK(aclInit(NULL));
    struct workload work = open_device(0);

    for (unsigned step = 1; step <= STEPS; step++) {
        uint64_t popped = 0;
        CHECK(msptiActivityPushExternalCorrelationId(MSPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0, step));
        for (unsigned i = 0; i < step; i++)
            add(&work);
        CHECK(msptiActivityPopExternalCorrelationId(MSPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0, &popped));
    }

    close_device(&work);
    CHECK(aclFinalize());
    stop_reading(subscriber);

    for (unsigned step = 1; step <= STEPS; step++) {
        int kernels = 0;
        for (int id = 0; id < MOST_IDS; id++)
            kernels += launches[id].step == step ? launches[id].kernels : 0;
        printf("kernels in step %u: %d\n", step, kernels);
    }
    return 0;
}
