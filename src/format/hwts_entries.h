/* The decoders of the chips from before STARS: hwts on the 910 and the 310P, the timeline on the 310. */
#pragma once

#include "format/hwts_records.h"
#include "format/task_entries.h"

/* In the numbering of enum sqe_type. */
static inline uint8_t hwts_common_type(uint8_t hwts_type)
{
    return hwts_type <= HWTS_WRITE_VALUE ? hwts_type : hwts_type == HWTS_SDMA ? SQE_SDMA : TYPE_UNKNOWN;
}

static inline void hwts_log_entry(const void *data, struct log_entry *entry)
{
    const struct hwts_record *record = data;
    unsigned event = record->head.event;
    *entry = (struct log_entry){
        .what = event == HWTS_START ? LOG_START
                : event == HWTS_END ? LOG_END
                                    : LOG_UNKNOWN,
        .time = record->time,
        .ids = {record->stream & HWTS_STREAM_MASK, record->head.task},
        .context = NO_CONTEXT,
        .type = event > HWTS_END ? event : hwts_common_type(record->head.task_type),
    };
}

static inline void hwts_counter_entry(const void *data, struct counter_entry *entry)
{
    const struct hwts_counter_record *record = data;
    *entry = (struct counter_entry){.ids = {record->stream & HWTS_STREAM_MASK, record->head.task},
                                    .cycles = record->cycles};
    memcpy(entry->counters, record->counters, sizeof record->counters);
}

static inline bool firmware_schedules(uint16_t type)
{
    return type == FIRMWARE_MODEL_MAINTENANCE || type == FIRMWARE_MODEL_EXECUTE ||
           type == FIRMWARE_HOST_CALLBACK || type == FIRMWARE_MODEL_TASK_UPDATE ||
           type == FIRMWARE_TASK_UPDATE;
}

/* A TS_TASK_TYPE record. False unless it starts or ends a task that hwts lacks. An AI CPU task lasts from its
 * start, and a scheduling task from its arrival. */
static inline bool firmware_log_entry(const struct ts_record *record, const struct chip *chip,
                                      struct log_entry *entry)
{
    const struct ts_task_state *task = (const void *)record->body;
    bool of_ai_cpu = chip->firmware_logs == FIRMWARE_LOGS_AI_CPU;
    bool starts = task->state == (of_ai_cpu ? FIRMWARE_STARTED : FIRMWARE_RECEIVED);
    *entry = (struct log_entry){starts ? LOG_START : LOG_END,
                                record->time,
                                {task->stream & HWTS_STREAM_MASK, task->task},
                                NO_CONTEXT,
                                of_ai_cpu ? SQE_AI_CPU : TYPE_UNKNOWN};
    return (of_ai_cpu ? task->type == FIRMWARE_AI_CPU : firmware_schedules(task->type)) &&
           (starts || task->state == FIRMWARE_ENDED);
}

static inline uint8_t timeline_common_type(uint16_t firmware_type)
{
    switch (firmware_type) {
    case FIRMWARE_AI_CORE:
        return SQE_AI_CORE;
    case FIRMWARE_AI_CPU:
        return SQE_AI_CPU;
    case FIRMWARE_VECTOR:
        return SQE_AIV;
    case FIRMWARE_EVENT_RECORD:
        return SQE_EVENT_RECORD;
    case FIRMWARE_EVENT_WAIT:
        return SQE_EVENT_WAIT;
    case FIRMWARE_COPY:
        return SQE_SDMA;
    default:
        return TYPE_UNKNOWN;
    }
}

/* False unless the change of state starts or ends the task. */
static inline bool timeline_log_entry(const struct timeline_record *record, struct log_entry *entry)
{
    *entry = (struct log_entry){record->state == TIMELINE_RUNNING ? LOG_START : LOG_END,
                                record->time,
                                {record->stream & HWTS_STREAM_MASK, record->task},
                                NO_CONTEXT,
                                timeline_common_type(record->type)};
    return record->state == TIMELINE_RUNNING || record->state == TIMELINE_COMPLETE;
}

static inline void timeline_counter_entry(const struct timeline_counter_record *record,
                                          struct counter_entry *entry)
{
    *entry = (struct counter_entry){.ids = {record->stream & HWTS_STREAM_MASK, record->task},
                                    .overflow = record->overflow != 0,
                                    .cycles = record->cycles};
    memcpy(entry->counters, record->counters, sizeof record->counters);
}
