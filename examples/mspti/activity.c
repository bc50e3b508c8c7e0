/* The Activity API: lend buffers, get them back full of records, and print each kernel. */
#include "workload.h"

#include <inttypes.h>
#include <mspti.h>

static void lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *size = 1 << 20;
    *buffer = malloc(*size);
    *most_records = 0; /* As many as fit. */
}

static void read_buffer(uint8_t *buffer, size_t size, size_t valid)
{
    (void)size;
    msptiActivity *record = NULL;
    while (msptiActivityGetNextRecord(buffer, valid, &record) == MSPTI_SUCCESS) {
        if (record->kind != MSPTI_ACTIVITY_KIND_KERNEL)
            continue;
        const msptiActivityKernel *kernel = (const void *)record;
        printf("kernel %s on device %u: %" PRIu64 " ns\n", kernel->name, kernel->ds.deviceId,
               kernel->end - kernel->start);
    }
    free(buffer);
}

int main(void)
{
    msptiSubscriberHandle subscriber = NULL;
    CHECK(msptiSubscribe(&subscriber, NULL, NULL));
    CHECK(msptiActivityRegisterCallbacks(lend_buffer, read_buffer));
    CHECK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_KERNEL));

    CHECK(aclInit(NULL));
    struct workload work = open_device(0);
    for (int i = 0; i < 3; i++)
        add(&work);
    close_device(&work);
    CHECK(aclFinalize());

    CHECK(msptiActivityFlushAll(1));
    CHECK(msptiUnsubscribe(subscriber));
    return 0;
}
