/* Kernel metrics: ask for a group of msprof's --aic-metrics, and get each of its columns for each kernel. */
#include "records.h"
#include "workload.h"

#include <cairn_mspti.h>

static void on_record(const msptiActivity *record)
{
    const cairnMsptiKernelMetric *metric = (const void *)record;
    if (record->kind == CAIRN_MSPTI_KIND_KERNEL_METRIC)
        printf("%s: %s = %g\n", metric->kernelName, metric->name, metric->value);
}

int main(int argc, char **argv)
{
    msptiSubscriberHandle subscriber = start_reading();
    CHECK(cairnMsptiEnableKernelMetrics(argc > 1 ? argv[1] : "PipeUtilization"));

    CHECK(aclInit(NULL));
    struct workload work = open_device(0);
    add(&work);
    close_device(&work);
    CHECK(aclFinalize());

    stop_reading(subscriber);
    return 0;
}
