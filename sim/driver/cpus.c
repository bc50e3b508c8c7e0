#include "driver/cpus.h"

#include "format/aicpu_records.h"
#include "format/cpu_records.h"
#include "format/driver_abi.h"

static uint64_t in_us(uint64_t ticks)
{
    return cairn_sim_ticks_to_ns(ticks) / 1000;
}

/* A task spends its first tenth in dispatch, and the last tenth of its run in copying. It takes its input
 * from a queue that data preparation has filled. */
void log_aicpu_run(const struct sim_task *task, struct sim_span span)
{
    struct channel *channel = channel_acquire(task->device, CHANNEL_AICPU);
    if (!channel)
        return;
    uint64_t tenth = (span.end - span.start) / 10, start = span.start + tenth, end = span.end - 1;
    uint64_t queued = 1 + task->id % 4;
    struct info_head info = {{HOST_MAGIC, LEVEL_AICPU, AICPU_NODE, 0}, 0, span.end};
    struct aicpu_record records[] = {{.info = info}, {.info = info}, {.info = info}};
    records[0].node.id_a = task->stream;
    records[0].node.id_b = task->id;
    records[0].node.run = (struct aicpu_run_body){
        .start_us = in_us(start),
        .start_tick = start,
        .compute_us = in_us(start),
        .copy_us = in_us(end - tenth),
        .copy_end_us = in_us(end),
        .end_us = in_us(end),
        .end_tick = end,
        .device = task->device,
        .submit_tick = span.start,
        .schedule_tick = span.start,
        .before_run_tick = start,
        .after_run_tick = span.end,
        .dispatch_us = in_us(tenth),
        .total_us = in_us(span.end - span.start),
    };
    records[1].info.head.type = AICPU_PREPARATION;
    records[1].info.time = span.start;
    records[1].preparation = (struct aicpu_preparation_body){"Dequeue", "input", .size = queued};
    records[2].info.head.type = AICPU_QUEUE;
    records[2].queue.tag = QUEUE_GET_NEXT_WAIT;
    records[2].queue.size = queued;
    records[2].queue.start_us = in_us(span.start);
    records[2].queue.end_us = in_us(start);
    for (size_t i = 0; i < sizeof records / sizeof *records; i++)
        channel_write(channel, &records[i], sizeof *records);
    channel_release(channel);
}

void start_scheduler_cpu(struct channel *channel, uint32_t device)
{
    const struct scheduler_cpu_config *config = channel_config(channel);
    uint64_t period_ns = config->period_ms * UINT64_C(1000000);
    channel_set_period(channel, period_ns);
    /* So that the shortest run has a sample. */
    sample_scheduler_cpu(
        &(struct sim_sample){channel, device, .period_ns = period_ns, .ticks = cairn_sim_now(device)});
}

void sample_scheduler_cpu(const struct sim_sample *sample)
{
    const struct scheduler_cpu_config *config = channel_config(sample->channel);
    struct scheduler_sample_64 record = {SCHEDULER_SAMPLE_MAGIC, .pc = 0x4000 + 0x40 * (sample->index % 3),
                                         .time = sample->ticks};
    for (uint32_t i = 0; i < config->event_count && i < sizeof config->events / sizeof *config->events; i++)
        record.counts[i] =
            (struct event_count){config->events[i], (uint64_t)((double)sample->period_ns *
                                                               sample_load(sample, config->events[i]))};
    channel_write(sample->channel, &record, sizeof record);
}
