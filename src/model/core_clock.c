/* The AI Core's clock over time. */
#include "base/sort.h"
#include "format/device_records.h"
#include "model/loading.h"

DEFINE_SORT(sort_changes, struct clock_change, a->time < b->time)

static void read_changes(struct device *device, const char *stream, bool has_kind)
{
    struct record_kind kind = {stream, sizeof(struct lpm_record),
                               .effect =
                                   "changes of the AI Core's clock are missing, so core times may be off"};
    const struct clock *clock = &device->side->clock;
    uint64_t malformed = 0;
    struct reader reader = reader_open(device->side, &kind, &device->findings);
    for (const struct lpm_record *record; (record = reader_next(&reader));) {
        malformed += record->count > LPM_ENTRIES;
        if (record->count > LPM_ENTRIES || (has_kind && record->kind != LPM_FREQUENCY))
            continue;
        if (!device->clock_changes.count)
            vec_push(&device->clock_changes, {clock->anchor_ns, (uint32_t)device->rated_mhz});
        for (size_t i = 0; i < record->count; i++) {
            int64_t time = epoch_ns(clock, record->entries[i].time);
            if (record->entries[i].time <
                clock->anchor_count) /* The log reaches back to the device's start. */
                device->clock_changes.items[0].mhz = record->entries[i].value;
            else if (time != BAD_TIME)
                vec_push(&device->clock_changes, {time, record->entries[i].value});
        }
    }
    lose_records(device->side, &kind, &device->findings, malformed, "has records with an impossible count");
}

static void read_device(const struct profile *profile, struct device *device)
{
    (void)profile;
    read_changes(device, "lpmFreqConv.data", false);
    read_changes(device, "lpmInfoConv.data", true);
    sort_changes(device->clock_changes.items, device->clock_changes.count, NULL);
}

const struct subject core_clock_subject = {.read_device = read_device};
