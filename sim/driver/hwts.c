/* The records of the chips from before the STARS scheduler. */
#include "driver/hwts.h"

#include "driver/channel.h"
#include "driver/model.h"
#include "driver/stars.h"
#include "format/driver_abi.h"
#include "format/hwts_records.h"

#include <string.h>
#include <sys/param.h>

enum { TS_MODE = 1, FIRMWARE_OTHER = 6 /* The runtime's type for housekeeping. */ };

static uint16_t firmware_type(const struct sim_task *task, const struct sim_run *run)
{
    switch (task->work.kind) {
    case TASK_AI_CPU:
        return FIRMWARE_AI_CPU;
    case TASK_COPY:
        return FIRMWARE_COPY;
    case TASK_EVENT_RECORD:
        return FIRMWARE_EVENT_RECORD;
    case TASK_EVENT_WAIT:
        return FIRMWARE_EVENT_WAIT;
    default:
        return run->cube.blocks ? FIRMWARE_AI_CORE : FIRMWARE_OTHER;
    }
}

static uint8_t hwts_type(const struct sim_task *task, const struct sim_run *run)
{
    static const uint8_t types[] = {
        [FIRMWARE_AI_CORE] = SQE_AI_CORE,
        [FIRMWARE_AI_CPU] = SQE_AI_CPU,
        [FIRMWARE_EVENT_RECORD] = SQE_EVENT_RECORD,
        [FIRMWARE_EVENT_WAIT] = SQE_EVENT_WAIT,
        [FIRMWARE_COPY] = HWTS_SDMA,
        [FIRMWARE_OTHER] = SQE_PLACE_HOLDER,
    };
    return types[firmware_type(task, run)];
}

static struct hwts_head hwts_head(const struct channel *channel, const struct sim_task *task)
{
    return (struct hwts_head){
        .rolling_count = channel_record_count(channel) & 0xF, .magic = STARS_MAGIC, .task = task->id};
}

/* Null if the task is not to be counted. */
static struct channel *count(const struct sim_task *task, const struct sim_run *run,
                             uint64_t counters[HWTS_COUNTERS])
{
    struct channel *channel =
        task->counted && run->cube.blocks ? channel_acquire(task->device, CHANNEL_AICORE) : NULL;
    if (!channel)
        return NULL;
    const struct aicore_config *config = channel_config(channel);
    if (config->is_sampled) {
        channel_release(channel);
        return NULL;
    }
    for (uint32_t i = 0; i < MIN(config->event_count, HWTS_COUNTERS); i++)
        counters[i] = model_event(&run->cube, config->events[i]) * run->cube.blocks;
    return channel;
}

static void log_in_hwts(struct channel *channel, const struct sim_task *task, const struct sim_run *run)
{
    for (unsigned event = HWTS_START; event <= HWTS_END; event++) {
        struct hwts_record record = {hwts_head(channel, task),
                                     event == HWTS_END ? run->span.end : run->span.start,
                                     .stream = task->stream};
        record.head.event = event;
        record.head.task_type = cairn_sim_chip()->untyped_tasks ? 0 : hwts_type(task, run);
        channel_write(channel, &record, sizeof record);
    }
}

static void log_in_firmware(struct channel *channel, const struct sim_task *task, const struct sim_run *run)
{
    for (unsigned state = FIRMWARE_RECEIVED; state <= FIRMWARE_ENDED; state++) {
        struct ts_record record = {TS_MODE, TS_TASK_TYPE, sizeof record,
                                   .time = state == FIRMWARE_ENDED ? run->span.end : run->span.start};
        struct ts_task_state body = {task->stream, task->id, FIRMWARE_AI_CPU, state};
        memcpy(record.body, &body, sizeof body);
        channel_write(channel, &record, sizeof record);
    }
}

void hwts_log_task(const struct sim_task *task, const struct sim_run *run)
{
    if (task->work.kind == TASK_FLIP) {
        stars_log_task(task, run); /* Its record is the same. */
        return;
    }
    bool by_firmware =
        task->work.kind == TASK_AI_CPU && cairn_sim_chip()->firmware_logs == FIRMWARE_LOGS_AI_CPU;
    struct channel *channel =
        task->logged ? channel_acquire(task->device, by_firmware ? CHANNEL_TS_TRACK : CHANNEL_HWTS_LOG)
                     : NULL;
    if (channel) {
        (by_firmware ? log_in_firmware : log_in_hwts)(channel, task, run);
        channel_release(channel);
    }
    uint64_t counters[HWTS_COUNTERS] = {0};
    channel = count(task, run, counters);
    if (channel) {
        struct hwts_counter_record record = {hwts_head(channel, task),
                                             .cycles = run->cube.activity[CYCLES] * run->cube.blocks,
                                             .stream = task->stream};
        memcpy(record.counters, counters, sizeof counters);
        channel_write(channel, &record, sizeof record);
        channel_release(channel);
    }
}

static void log_states(struct channel *channel, const struct sim_task *task, const struct sim_run *run)
{
    const struct ts_track_config *config = channel_config(channel);
    for (unsigned state = TIMELINE_WAITING; config->timeline && state <= TIMELINE_COMPLETE; state++) {
        struct timeline_record record = {
            .head = {TS_MODE, TS_TIMELINE, .size = sizeof record},
            .type = firmware_type(task, run),
            .state = state,
            .stream = task->stream,
            .task = task->id,
            .time =
                state == TIMELINE_COMPLETE ? run->span.end : run->span.start - (state == TIMELINE_WAITING),
            .device = task->device,
        };
        channel_write(channel, &record, sizeof record);
    }
}

void timeline_log_task(const struct sim_task *task, const struct sim_run *run)
{
    bool is_logged = task->logged && task->work.kind != TASK_FLIP;
    struct channel *channel = is_logged ? channel_acquire(task->device, CHANNEL_TS_TRACK) : NULL;
    if (channel) {
        log_states(channel, task, run);
        channel_release(channel);
    }
    uint64_t counters[HWTS_COUNTERS] = {0};
    channel = count(task, run, counters);
    if (channel) {
        struct timeline_counter_record record = {
            .head = {TS_MODE, TS_COUNTERS, .size = sizeof record},
            .stream = task->stream,
            .task = task->id,
            .cycles = run->cube.activity[CYCLES] * run->cube.blocks,
            .time = run->span.end,
            .blocks = run->cube.blocks,
        };
        memcpy(record.counters, counters, sizeof counters);
        channel_write(channel, &record, sizeof record);
        channel_release(channel);
    }
}
