/* mstx marks and ranges, on the host and on a stream, with one domain switched off. */
#include "records.h"
#include "workload.h"

#include <inttypes.h>
#include <mstx/ms_tools_ext.h>

static void on_record(const msptiActivity *record)
{
    enum {
        START = MSPTI_ACTIVITY_FLAG_MARKER_START | MSPTI_ACTIVITY_FLAG_MARKER_START_WITH_DEVICE,
        END = MSPTI_ACTIVITY_FLAG_MARKER_END | MSPTI_ACTIVITY_FLAG_MARKER_END_WITH_DEVICE,
    };
    const msptiActivityMarker *marker = (const void *)record;
    const char *phase = marker->flag & START ? "start" : "mark";
    if (marker->flag & END)
        phase = "end";
    /* The id ties an end to its start, and a device's record to the host's. */
    printf("%s %s %" PRIu64 " '%s' in '%s' at %" PRIu64 "\n",
           marker->sourceKind == MSPTI_ACTIVITY_SOURCE_KIND_HOST ? "host" : "device", phase, marker->id,
           marker->name, marker->domain, marker->timestamp);
}

int main(void)
{
    msptiSubscriberHandle subscriber = start_reading();
    CHECK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_MARKER));
    CHECK(aclInit(NULL));
    struct workload work = open_device(0);
    mstxDomainHandle_t model = mstxDomainCreateA("model"), debug = mstxDomainCreateA("debug");
    CHECK(msptiActivityDisableMarkerDomain("debug"));

    mstxMarkA("ready", NULL);
    mstxRangeId forward = mstxDomainRangeStartA(model, "forward", work.stream);
    add(&work);
    mstxDomainMarkA(debug, "unseen", NULL);
    mstxDomainRangeEnd(model, forward);

    close_device(&work);
    CHECK(aclFinalize());
    stop_reading(subscriber);
    return 0;
}
