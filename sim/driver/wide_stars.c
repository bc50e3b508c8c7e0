#include "driver/wide_stars.h"

#include "driver/channel.h"
#include "driver/model.h"
#include "driver/stars.h"
#include "format/driver_abi.h"
#include "format/serial_records.h"

#include <sys/param.h>

enum { DISPATCH_TICKS = 600 };

/* Events are notifies here. */
static uint8_t sqe_type(enum sim_task_kind kind)
{
    switch (kind) {
    case TASK_VECTOR:
        return SERIAL_SQE_AIV;
    case TASK_AI_CPU:
        return SERIAL_SQE_AI_CPU;
    case TASK_EVENT_RECORD:
        return SERIAL_SQE_NOTIFY_RECORD;
    case TASK_EVENT_WAIT:
        return SERIAL_SQE_NOTIFY_WAIT;
    default:
        return stars_sqe_type(kind);
    }
}

static struct serial_head head(const struct channel *channel, const struct sim_task *task, unsigned func)
{
    return (struct serial_head){func, channel_record_count(channel) & 0xF, sqe_type(task->work.kind),
                                STARS_MAGIC, task->id};
}

static void log_times(struct channel *channel, const struct sim_task *task, struct sim_span span)
{
    const struct stars_log_config *config = channel_config(channel);
    for (unsigned func = STARS_TASK_START; config->tasks == 1 && func <= STARS_TASK_END; func++) {
        struct serial_log_record record = {head(channel, task, func),
                                           .time = func == STARS_TASK_START ? span.start : span.end};
        channel_write(channel, &record, sizeof record);
    }
}

static void count_blocks(struct serial_pmu_record *record, const struct wide_pmu_core_config *config,
                         const struct core_load *load, uint32_t blocks)
{
    record->cycles = load->activity[CYCLES] * blocks;
    for (uint32_t i = 0; i < MIN(config->event_count, SERIAL_COUNTERS); i++)
        record->counters[i] = model_event(load, config->events[i]) * blocks;
}

/* Waves of blocks share the task's time, and within a wave the cores start a tick apart. */
static void log_blocks(struct channel *channel, const struct sim_task *task, struct serial_pmu_record record,
                       uint32_t blocks)
{
    uint32_t cores = record.on_vector ? cairn_sim_card()->vector_cores : cairn_sim_card()->cube_cores;
    uint64_t start = record.start + MIN(DISPATCH_TICKS, (record.end - record.start) / 2),
             wave = (record.end - start) / howmany(blocks, cores);
    for (uint32_t i = 0; i < blocks; i++) {
        record.head = head(channel, task, STARS_BLOCK_PMU);
        record.core = i % cores;
        record.block = (uint16_t)i;
        record.end = start + (i / cores + 1) * wave;
        record.start = record.end - wave + MIN(record.core, wave);
        channel_write(channel, &record, sizeof record);
    }
}

/* A mixed task has a record for each kind of core. */
static void log_counters(struct channel *channel, const struct sim_task *task, const struct sim_run *run,
                         bool on_vector)
{
    const struct wide_pmu_config *all = channel_config(channel);
    const struct wide_pmu_core_config *config = on_vector ? &all->vector : &all->cube;
    const struct core_load *load = on_vector ? &run->vector : &run->cube;
    if (!load->blocks || !(all->cores & (on_vector ? PMU_VECTOR : PMU_CUBE)) || !(config->type & PMU_BY_TASK))
        return;
    struct serial_pmu_record record = {
        .is_main = !on_vector || !run->cube.blocks,
        .is_mixed = run->cube.blocks && run->vector.blocks,
        .on_vector = on_vector,
        .start = run->span.start,
        .end = run->span.end,
    };
    if (config->type & PMU_BY_BLOCK) {
        count_blocks(&record, config, load, 1);
        log_blocks(channel, task, record, load->blocks);
    }
    record.head = head(channel, task, SERIAL_TASK_PMU);
    count_blocks(&record, config, load, load->blocks);
    channel_write(channel, &record, sizeof record);
}

void wide_stars_log_task(const struct sim_task *task, const struct sim_run *run)
{
    struct channel *channel = task->logged ? channel_acquire(task->device, CHANNEL_STARS_LOG) : NULL;
    if (channel) {
        log_times(channel, task, run->span);
        channel_release(channel);
    }
    channel = task->counted ? channel_acquire(task->device, CHANNEL_TASK_PMU) : NULL;
    if (channel) {
        log_counters(channel, task, run, false);
        log_counters(channel, task, run, true);
        channel_release(channel);
    }
}
