#include "model/core_clock.h"

#include "base/sort.h"
#include "format/chip_sources.h"
#include "format/serial_records.h"
#include "model/loading.h"

DEFINE_SORT(sort_changes, struct clock_change, a->time < b->time)

struct core_clock_of_device *core_clock_of(struct device *device)
{
    if (!device->core_clock) {
        device->core_clock = arena_zeroed(&device->arena, 1, sizeof *device->core_clock);
        *device->core_clock = (struct core_clock_of_device){{{.width = 1}, {.width = 1}}, {.width = 1}};
    }
    return device->core_clock;
}

void add_die_clock(struct device *device, const void *record)
{
    const struct low_power_record *sample = record;
    int64_t time = epoch_ns(&device->side->clock, sample->time);
    if (time != BAD_TIME)
        *series_add(&core_clock_of(device)->dies, time, sample->head.sqe_type) = sample->core_mhz;
}

/* The log reaches back to the device's start. What came before the anchor gives the value at the anchor. */
static void add_voltages(struct device *device, const struct lpm_record *record)
{
    const struct clock *clock = &device->side->clock;
    struct series *series = &core_clock_of(device)->voltages[record->kind - LPM_CORE_VOLTAGE];
    for (size_t i = 0; i < record->count; i++) {
        int64_t time = epoch_ns(clock, MAX(record->entries[i].time, clock->anchor_count));
        if (time == BAD_TIME)
            continue;
        series->count -= series->count && series_at(series, series->count - 1)->time == time;
        *series_add(series, time, 0) = record->entries[i].value;
    }
}

/* The vendor leaves the log of a chip without STARS unread, so there only a real change makes a point. */
static void read_changes(struct device *device, const char *stream, bool has_kind)
{
    struct record_kind kind = {stream, sizeof(struct lpm_record),
                               .effect =
                                   "changes of the AI Core's clock are missing, so core times may be off"};
    const struct clock *clock = &device->side->clock;
    uint64_t malformed = 0;
    struct reader reader = reader_open(device->side, &kind, &device->findings);
    for (const struct lpm_record *record; (record = reader_next(&reader));) {
        if (record->count > LPM_ENTRIES || (has_kind && record->kind > LPM_BUS_VOLTAGE)) {
            malformed++;
            continue;
        }
        if (has_kind && record->kind != LPM_FREQUENCY) {
            add_voltages(device, record);
            continue;
        }
        if (!device->clock_changes.count)
            vec_push(&device->clock_changes, {clock->anchor_ns, (uint32_t)device->rated_mhz});
        for (size_t i = 0; i < record->count; i++) {
            int64_t time = epoch_ns(clock, record->entries[i].time);
            if (record->entries[i].time <
                clock->anchor_count) /* The log reaches back to the device's start. */
                device->clock_changes.items[0].mhz = record->entries[i].value;
            else if (time != BAD_TIME && (chip_has_stars(device->chip) ||
                                          record->entries[i].value != vec_last(&device->clock_changes)->mhz))
                vec_push(&device->clock_changes, {time, record->entries[i].value});
        }
    }
    lose_records(device->side, &kind, &device->findings, malformed,
                 "has records with an impossible count or an unknown kind");
}

static void read_device(const struct profile *profile, struct device *device)
{
    (void)profile;
    read_changes(device, "lpmFreqConv.data", false);
    read_changes(device, "lpmInfoConv.data", true);
    sort_changes(device->clock_changes.items, device->clock_changes.count, NULL);
    for (size_t i = 0; device->core_clock && i < COUNT_OF(device->core_clock->voltages); i++)
        series_sort_by_time(&device->core_clock->voltages[i]);
}

static void release(struct profile *profile)
{
    vec_each (device, &profile->devices) {
        if (!device->core_clock)
            continue;
        series_free(&device->core_clock->voltages[0]);
        series_free(&device->core_clock->voltages[1]);
        series_free(&device->core_clock->dies);
    }
}

const struct subject core_clock_subject = {.read_device = read_device, .release = release};
