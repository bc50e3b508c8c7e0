#include "collect/device_time.h"

#include "collect/clock.h"
#include "collect/driver.h"
#include "collect/slices.h"
#include "format/device_records.h"
#include "format/serial_records.h"

#include <string.h>

static_assert(offsetof(struct stars_pmu_record, end) == offsetof(struct serial_pmu_record, end),
              "both dialects have it there");

/* Only these streams are fast enough to fall behind. 0 for the others. */
static size_t time_offset(const struct channel_plan *plan)
{
    if (plan->id == CHANNEL_STARS_LOG || plan->id == CHANNEL_HWTS_LOG)
        return offsetof(struct stars_log_record, time);
    bool has_counters = plan->id == CHANNEL_TASK_PMU && plan->record_size == sizeof(struct stars_pmu_record);
    return has_counters ? offsetof(struct stars_pmu_record, end) : 0;
}

uint64_t device_time_of(uint32_t device, const struct channel_plan *plan, const char *records, size_t size)
{
    size_t offset = time_offset(plan);
    uint64_t latest = 0;
    for (size_t at = offset; offset && at < size; at += plan->record_size) {
        uint64_t time = 0;
        memcpy(&time, records + at, sizeof time);
        latest = time > latest ? time : latest;
    }
    int64_t now = latest ? driver_info(device, DRIVER_SYSTEM, INFO_COUNTER, 0) : 0;
    int64_t khz = now > 0 ? driver_counter_khz(device, INFO_DEVICE_COUNTER_KHZ) : 0;
    if (khz <= 0 || latest > (uint64_t)now)
        return UNDATED;
    double host_khz = host_clock_khz() ? (double)host_clock_khz() : 1e6;
    double waited = (double)((uint64_t)now - latest) * host_khz / (double)khz;
    uint64_t host_now = host_clock_now();
    return waited < (double)host_now ? host_now - (uint64_t)waited : UNDATED;
}
