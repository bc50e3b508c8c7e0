#include "driver/cache_counts.h"

#include "driver/channel.h"
#include "format/core_records.h"
#include "format/driver_abi.h"

#include <sys/param.h>

enum { LINE_BYTES = 512, PAGE_BYTES = 4096 };

/* What is written hits, and so do three quarters of what is read. Every other miss evicts a line. */
static uint64_t l2_event(const struct sim_work *work, uint32_t event)
{
    uint64_t reads = work->bytes_read / LINE_BYTES, writes = work->bytes_written / LINE_BYTES;
    switch (event) {
    case 0x0:
    case 0x59:
        return reads + writes;
    case 0x78:
    case 0xfb:
        return reads;
    case 0x79:
    case 0xfc:
    case 0x91:
        return writes;
    case 0x5b:
    case 0x6a:
        return reads - reads / 4 + writes;
    case 0x90:
        return reads - reads / 4;
    case 0x5c:
    case 0x71:
    case 0x9c:
    case 0x74:
    case 0x81:
        return reads / 8;
    default:
        return 0;
    }
}

/* Each page misses once, and of its other lines an eighth hit only in the second level. */
static uint64_t tlb_event(const struct sim_work *work, uint32_t event)
{
    uint64_t bytes = work->bytes_read + work->bytes_written;
    uint64_t requests = bytes / LINE_BYTES, misses = bytes / PAGE_BYTES, hits = requests - misses;
    switch (event) {
    case 0x8a:
        return requests;
    case 0x2:
        return misses;
    case 0x8c:
        return hits - hits / 8;
    case 0x8d:
        return hits / 8;
    default:
        return 0;
    }
}

static void log_l2(struct channel *channel, const struct sim_task *task)
{
    const struct l2_cache_config *config = channel_config(channel);
    struct l2_record record = {.stream = task->stream, .task = (uint16_t)task->id};
    for (uint32_t i = 0; i < MIN(config->event_count, CACHE_COUNTERS); i++)
        record.counters[i] = l2_event(&task->work, config->events[i]);
    channel_write(channel, &record, sizeof record);
}

static void log_unit(struct channel *channel, const struct sim_task *task, const struct soc_pmu_item *item)
{
    struct soc_pmu_record record = {0};
    if (has_serials(cairn_sim_chip()))
        record =
            (struct soc_pmu_record){.wide = {.unit = item->unit, .stream = task->stream, .task = task->id}};
    else
        record =
            (struct soc_pmu_record){.narrow = {.unit = item->unit, .stream = task->stream, .task = task->id}};
    for (uint32_t i = 0; i < MIN(item->event_count, CACHE_COUNTERS); i++)
        record.counters[i] = (item->unit == SOC_L2 ? l2_event : tlb_event)(&task->work, item->events[i]);
    if (item->event_count)
        channel_write(channel, &record, sizeof record);
}

void log_cache_counts(const struct sim_task *task, const struct sim_run *run)
{
    if (!run->cube.blocks && !run->vector.blocks)
        return;
    struct channel *channel = channel_acquire(task->device, CHANNEL_L2_CACHE);
    if (channel) {
        log_l2(channel, task);
        channel_release(channel);
    }
    channel = channel_acquire(task->device, CHANNEL_SOC_PMU);
    if (channel) {
        const struct soc_pmu_config *config = channel_config(channel);
        log_unit(channel, task, &config->items[0]);
        log_unit(channel, task, &config->items[1]);
        channel_release(channel);
    }
}
