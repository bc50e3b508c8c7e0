/* The STARS scheduler with 16-bit task ids. */
#include "model/dialect.h"

static void decode_log(const struct device *device, const void *data, struct log_entry *entry)
{
    stars_log_entry(data, device->expanded_ids, entry);
}

static void decode_counters(const struct device *device, const void *data, struct counter_entry *entry)
{
    stars_counter_entry(data, device->chip, device->expanded_ids, entry);
}

const struct dialect stars_dialect = {
    .log = {"stars_soc.data", sizeof(struct stars_log_record), STARS_MAGIC,
            offsetof(struct stars_head, magic), LOST_TASKS},
    .counters = {"ffts_profile.data", sizeof(struct stars_pmu_record), STARS_MAGIC,
                 offsetof(struct stars_head, magic), LOST_COUNTERS},
    .decode_log = decode_log,
    .decode_counters = decode_counters,
};
