#include "mspti/metrics.h"

#include "collect/collection.h"
#include "collect/dictionary.h"
#include "collect/driver.h"
#include "format/profiler_abi.h"
#include "mspti/activity.h"

#include <math.h>

static char chosen[METRICS_NAME_SIZE];

const char *metrics_group(void)
{
    return chosen;
}

/* Without a device to ask, the group is checked when one opens. */
msptiResult cairnMsptiEnableKernelMetrics(const char *group)
{
    struct settings settings;
    struct refusal refusal;
    uint64_t devices = group ? driver_devices() : 0;
    settings_init(&settings, true);
    if (group && !(settings_set(&settings, AIC_METRICS, group, &refusal) &&
                   settings_fit(&settings, devices ? driver_chip((uint32_t)__builtin_ctzll(devices)) : NULL,
                                &refusal))) {
        fprintf(stderr, "mspti: kernel metrics take the groups of msprof, and %s\n", refusal.text);
        return MSPTI_ERROR_INVALID_PARAMETER;
    }
    msptiResult result = activity_switch(CAIRN_MSPTI_KIND_KERNEL_METRIC, false);
    if (!group)
        return result;
    collection_lock();
    memcpy(chosen, settings.metrics, sizeof chosen);
    collection_unlock();
    return activity_switch(CAIRN_MSPTI_KIND_KERNEL_METRIC, true);
}

static struct cores {
    const struct chip *chip;
    struct event_group events;
    uint32_t count;
    double mhz;
    struct metric_set set;
    char titles[MAX_METRICS][METRIC_TITLE_SIZE];
} cores[DEVICE_LIMIT][CORE_KINDS];

void metrics_choose(uint32_t device, const struct chip *chip, const struct event_group *counted)
{
    for (enum core_kind core = 0; core < CORE_KINDS; core++) {
        struct cores *kind = &cores[device][core];
        if (kind->events.name == counted[core].name &&
            memcmp(kind->events.events, counted[core].events, sizeof kind->events.events) == 0)
            continue;
        kind->chip = chip;
        kind->events = counted[core];
        kind->count = (uint32_t)driver_info(device, core == CORE_CUBE ? DRIVER_CUBE : DRIVER_VECTOR,
                                            INFO_CORE_COUNT, 0);
        kind->mhz = (double)driver_info(device, DRIVER_CUBE, INFO_CORE_MHZ, 0);
        metrics_bind(&kind->set, chip, core, &kind->events);
        for (size_t i = 0; i < kind->set.count; i++)
            metric_title(kind->titles[i], chip, core, &kind->set.metrics[i], false);
    }
}

static void emit(const struct counted_task *counted, const struct track *track, uint32_t blocks)
{
    const struct counter_entry *entry = &counted->entry;
    const struct cores *kind = &cores[counted->device][entry->core];
    struct core_counts counts = {entry->cycles, .rated_mhz = kind->mhz,
                                 .unsound = entry->overflow ? UINT32_MAX : 0};
    memcpy(counts.counters, entry->counters, sizeof counts.counters);
    counts.core_time_us = has_serials(kind->chip) ? counted->span_us
                          : blocks ? core_time_us(entry->cycles, kind->mhz, blocks, kind->count)
                                   : NAN;
    const struct definition *name = dictionary_find(DICTIONARY_STRINGS, track->name);
    cairnMsptiKernelMetric record = {.kind = CAIRN_MSPTI_KIND_KERNEL_METRIC,
                                     .correlationId = track->correlation,
                                     .ds = {counted->device, track->stream},
                                     .kernelName = name ? name->text : ""};
    for (size_t i = 0; i < kind->set.count; i++) {
        if (kind->set.metrics[i].absent)
            continue;
        record.value = metric_value(&kind->set.metrics[i], &counts);
        record.name = kind->titles[i];
        activity_emit(&record);
    }
}

/* A mixed kernel's second kind of core is counted block by block. Few kernels run at once, and one whose
 * blocks never all come gives way to a later one. */
static void add_block(const struct counted_task *block, const struct track *track, uint64_t key)
{
    enum { SUMS = 256 };
    static struct sum {
        uint64_t key, correlation;
        uint32_t blocks;
        struct counted_task total;
    } sums[SUMS];
    static unsigned next;
    const struct definition *type = dictionary_find(DICTIONARY_TYPES, type_key(LEVEL_RUNTIME, track->type));
    enum core_kind second = type && strcmp(type->text, "KERNEL_MIX_AIV") == 0 ? CORE_CUBE : CORE_VECTOR;
    uint32_t wanted = (uint32_t)track->blocks * track->mix_ratio;
    if (!wanted || block->entry.core != second)
        return;
    struct sum *sum = NULL;
    for (unsigned back = 1; back <= SUMS && !sum; back++) {
        struct sum *other = &sums[(next - back) % SUMS];
        sum = other->key == key && other->correlation == track->correlation ? other : NULL;
    }
    if (!sum) {
        sum = &sums[next++ % SUMS];
        *sum = (struct sum){key, track->correlation, .total = {block->device, .entry.core = second}};
    }
    sum->total.entry.overflow |= block->entry.overflow;
    sum->total.entry.cycles += block->entry.cycles;
    for (size_t i = 0; i < MAX_COUNTERS; i++)
        sum->total.entry.counters[i] += block->entry.counters[i];
    if (++sum->blocks == wanted) {
        emit(&sum->total, track, wanted);
        sum->key = 0;
    }
}

void metrics_emit(const struct counted_task *counted, const struct track *track, uint64_t key)
{
    const struct chip *chip = cores[counted->device]->chip;
    if (!chip)
        return;
    if (counted->entry.what != COUNTED_BLOCK)
        emit(counted, track, counted->blocks ? counted->blocks : track->blocks);
    else if (chip->split_cores && !has_serials(chip))
        add_block(counted, track, key);
}
