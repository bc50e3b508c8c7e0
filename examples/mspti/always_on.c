/* A monitor that can run for ever: strings last only as long as their buffer, and records come each 100 ms.
 */
#include "records.h"

#include <cairn_mspti.h>
#include <inttypes.h>
#include <mstx/ms_tools_ext.h>

static long received;
static char latest[64];

static void on_record(const msptiActivity *record)
{
    const msptiActivityMarker *marker = (const void *)record;
    received++;
    (void)snprintf(latest, sizeof latest, "%s", marker->name); /* Copy what must outlive the buffer. */
}

int main(void)
{
    msptiSubscriberHandle subscriber = start_reading();
    CHECK(cairnMsptiSetStringLifetime(CAIRN_MSPTI_STRINGS_UNTIL_COMPLETED));
    CHECK(msptiActivityFlushPeriod(100));
    CHECK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_MARKER));

    for (int request = 1; request <= 50000; request++) {
        char text[32];
        (void)snprintf(text, sizeof text, "request %d", request);
        mstxMarkA(text, NULL);
    }

    stop_reading(subscriber);
    uint64_t dropped = 0;
    CHECK(cairnMsptiGetDroppedRecords(&dropped));
    printf("%ld marks, %" PRIu64 " dropped; the last was '%s'\n", received, dropped, latest);
    return 0;
}
