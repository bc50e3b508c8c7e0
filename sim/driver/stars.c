#include "driver/stars.h"

#include "driver/card.h"
#include "driver/channel.h"
#include "driver/model.h"
#include "format/device_records.h"
#include "format/driver_abi.h"

#include <sys/param.h>

enum { SQE_NOTIFY_RECORD = 6, SQE_NOTIFY_WAIT = 7, TS_MODE = 1 };

/* Cube, vector and mixed kernels all have the first type. */
static const uint8_t sqe_types[TASK_KINDS] = {
    [TASK_AI_CPU] = SQE_AI_CPU,
    [TASK_COPY] = SQE_SDMA,
    [TASK_EVENT_RECORD] = SQE_EVENT_RECORD,
    [TASK_EVENT_WAIT] = SQE_EVENT_WAIT,
    [TASK_STEP_POINT] = SQE_PLACE_HOLDER,
    [TASK_NOTIFY_RECORD] = SQE_NOTIFY_RECORD,
    [TASK_NOTIFY_WAIT] = SQE_NOTIFY_WAIT,
    [TASK_MODEL_EXECUTE] = SQE_PLACE_HOLDER,
    [TASK_PROFILING_ON] = SQE_PLACE_HOLDER,
    [TASK_PROFILING_OFF] = SQE_PLACE_HOLDER,
};

uint8_t stars_sqe_type(enum sim_task_kind kind)
{
    return sqe_types[kind];
}

/* A kernel on both kinds of core runs as the one context of an FFTS+ task. */
static bool is_mixed(const struct sim_run *run)
{
    return run->cube.blocks && run->vector.blocks;
}

/* All the records of one task on one channel. */
struct writer {
    struct channel *channel;
    const struct sim_task *task;
    const struct sim_run *run;
};

static struct stars_head head(const struct writer *writer, enum stars_func func)
{
    const struct sim_task *task = writer->task;
    struct stars_head head = {
        .func = func,
        .rolling_count = channel_record_count(writer->channel) & 0xF,
        .sqe_type = sqe_types[task->work.kind],
        .magic = STARS_MAGIC,
        .id_a = task->stream,
        .id_b = task->id,
    };
    /* The inverse of stars_ids(). Real captures have mixed kernels in the traded form. */
    if (cairn_sim_card()->expanded_ids && is_mixed(writer->run)) {
        head.id_a = 0x8000 | task->id;
        head.id_b = (task->id & 0x8000) | task->stream;
    }
    return head;
}

static void write_log(const struct writer *writer, enum stars_func func, uint64_t time)
{
    struct stars_log_record record = {.head = head(writer, func), .time = time};
    if (func == STARS_CONTEXT_START || func == STARS_CONTEXT_END) {
        record.subtype = SUBTYPE_MIX_AIC;
        record.ffts_type = FFTS_PLUS;
    }
    channel_write(writer->channel, &record, sizeof record);
}

static void log_times(const struct writer *writer)
{
    const struct stars_log_config *config = channel_config(writer->channel);
    struct sim_span span = writer->run->span;
    if (config->tasks == 1)
        write_log(writer, STARS_TASK_START, span.start);
    if (config->contexts == 1 && is_mixed(writer->run)) {
        write_log(writer, STARS_CONTEXT_START, span.start);
        write_log(writer, STARS_CONTEXT_END, span.end);
    }
    if (config->tasks == 1)
        write_log(writer, STARS_TASK_END, span.end);
}

/* The counters of `blocks` blocks together, over the whole task. */
static struct stars_pmu_record pmu_record(const struct writer *writer, bool on_vector, uint32_t blocks)
{
    const struct pmu_config *config = channel_config(writer->channel);
    const struct pmu_core_config *cores = on_vector ? &config->vector : &config->cube;
    const struct sim_run *run = writer->run;
    const struct core_load *load = on_vector ? &run->vector : &run->cube;

    struct stars_pmu_record record = {
        .ffts_type = on_vector ? FFTS_VECTOR : FFTS_CUBE,
        .cycles = load->activity[CYCLES] * blocks,
        .start = run->span.start,
        .end = run->span.end,
    };
    if (!cairn_sim_chip()->split_cores)
        record.ffts_type = FFTS_SHARED_CORE;
    if (is_mixed(run)) {
        record.ffts_type = FFTS_PLUS;
        record.subtype = SUBTYPE_MIX_AIC;
    }
    for (uint32_t i = 0; i < MIN(cores->event_count, STARS_COUNTERS); i++)
        record.counters[i] = model_event(load, cores->events[i]) * blocks;
    return record;
}

/* The record for a mixed task holds its cube side; the vector side comes block by block. */
static void log_vector_blocks(const struct writer *writer)
{
    struct stars_pmu_record record = pmu_record(writer, true, 1);
    record.on_vector = 1;
    for (uint32_t i = 0; i < writer->run->vector.blocks; i++) {
        record.head = head(writer, STARS_BLOCK_PMU);
        record.core = i % cairn_sim_card()->vector_cores;
        record.block = (uint16_t)(i / MIX_RATIO);
        record.sub_block = i % MIX_RATIO;
        channel_write(writer->channel, &record, sizeof record);
    }
}

static void log_counters(const struct writer *writer)
{
    const struct pmu_config *config = channel_config(writer->channel);
    const struct sim_run *run = writer->run;
    bool cube_counts = config->cores & PMU_CUBE && config->cube.type & PMU_BY_TASK;
    bool vector_counts = config->cores & PMU_VECTOR && config->vector.type & PMU_BY_TASK;
    bool on_vector = !run->cube.blocks;

    if (is_mixed(run) && vector_counts)
        log_vector_blocks(writer);
    if (on_vector ? vector_counts : cube_counts) {
        struct stars_pmu_record record =
            pmu_record(writer, on_vector, on_vector ? run->vector.blocks : run->cube.blocks);
        record.head = head(writer, STARS_TASK_PMU);
        record.unused5 = UINT64_MAX; /* As in real captures. */
        channel_write(writer->channel, &record, sizeof record);
    }
}

static void log_flip(const struct writer *writer)
{
    const struct sim_task *task = writer->task;
    struct ts_record record = {
        .mode = TS_MODE,
        .tag = TS_FLIP,
        .size = sizeof record,
        .time = writer->run->span.start,
        .flip = {.stream = task->stream, .number = task->flip, .unused = RUNTIME_TASK_FLIP, .task = task->id},
    };
    channel_write(writer->channel, &record, sizeof record);
}

static void log_to(struct writer *writer, uint32_t channel, void (*write)(const struct writer *))
{
    writer->channel = channel_acquire(writer->task->device, channel);
    if (writer->channel) {
        write(writer);
        channel_release(writer->channel);
    }
}

void stars_log_task(const struct sim_task *task, const struct sim_run *run)
{
    struct writer writer = {.task = task, .run = run};
    if (task->work.kind == TASK_FLIP) {
        log_to(&writer, CHANNEL_TS_TRACK, log_flip);
        return;
    }
    if (task->logged)
        log_to(&writer, cairn_sim_chip()->task_log_channel, log_times);
    if (task->counted && (run->cube.blocks || run->vector.blocks))
        log_to(&writer, cairn_sim_chip()->task_pmu_channel, log_counters);
}
