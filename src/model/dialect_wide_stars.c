/* The STARS scheduler with serial numbers for task ids. */
#include "format/serial_records.h"
#include "model/serials.h"

/* In the numbering of enum sqe_type, so that nothing else need know this one. */
static uint8_t common_type(unsigned type)
{
    switch (type) {
    case SERIAL_SQE_AIV:
        return SQE_AIV;
    case SERIAL_SQE_AI_CPU:
        return SQE_AI_CPU;
    case SERIAL_SQE_FUSION:
        return SQE_FUSION;
    case SERIAL_SQE_HOST_CPU:
        return SQE_HOST_AI_CPU;
    default:
        return type;
    }
}

/* clang-format off */
static const struct named type_names[] = {
    {SQE_AI_CORE, "AI_CORE"}, {SQE_AI_CPU, "AICPU_D"}, {SQE_AIV, "AIV_SQE"}, {SQE_PLACE_HOLDER, "PLACE_HOLDER_SQE"},
    {6, "NOTIFY_RECORD_SQE"}, {7, "NOTIFY_WAIT_SQE"}, {8, "WRITE_VALUE_SQE"}, {9, "UBDMA"}, {10, "ASYNCDMA"},
    {11, "SDMA_SQE"}, {12, "VPC_SQE"}, {13, "JPEGE_SQE"}, {14, "JPEGD_SQE"}, {15, "CMO_SQE"}, {16, "CCU_SQE"},
    {20, "CONDITION_SQE"}, {21, "END_SQE"}, {SQE_FUSION, "FUSION"}, {SQE_HOST_AI_CPU, "AICPU_H"}, {0},
};
/* clang-format on */

static void decode_log(const struct device *device, const void *data, struct log_entry *entry)
{
    (void)device;
    const struct serial_log_record *record = data;
    unsigned func = record->head.func;
    if (func == SERIAL_PART_START || func == SERIAL_PART_END)
        *entry = (struct log_entry){.what = LOG_IGNORED};
    else if (func > STARS_TASK_END)
        *entry = (struct log_entry){LOG_UNKNOWN, .type = func};
    else
        *entry = (struct log_entry){.what = func == STARS_TASK_END ? LOG_END : LOG_START,
                                    .time = record->time,
                                    .ids.task = record->head.task,
                                    .context = NO_CONTEXT,
                                    .type = common_type(record->head.sqe_type)};
}

static void keep_ignored(struct device *device, const void *data)
{
    const struct serial_log_record *record = data;
    keep_fused_part(device, record, common_type(record->head.sqe_type));
}

static void decode_counters(const struct device *device, const void *data, struct counter_entry *entry)
{
    const struct serial_pmu_record *record = data;
    *entry = (struct counter_entry){
        .what = record->head.func == STARS_BLOCK_PMU   ? COUNTED_BLOCK
                : record->head.func != SERIAL_TASK_PMU ? COUNTED_UNKNOWN
                : record->is_main                      ? COUNTED_TASK
                                                       : COUNTED_SECOND_CORE,
        .ids = {stream_of_serial(device, record->head.task), record->head.task},
        .context = NO_CONTEXT,
        .core = record->on_vector ? CORE_VECTOR : CORE_CUBE,
        .core_id = record->core,
        .overflow = record->overflow,
        .start = record->start,
        .end = record->end,
        .cycles = record->cycles,
    };
    memcpy(entry->counters, record->counters, sizeof record->counters);
}

const struct dialect wide_stars_dialect = {
    .log = {"stars_soc.data", sizeof(struct serial_log_record), STARS_MAGIC,
            offsetof(struct serial_head, magic), LOST_TASKS},
    .counters = {"ffts_profile.data", sizeof(struct serial_pmu_record), STARS_MAGIC,
                 offsetof(struct serial_head, magic), LOST_COUNTERS},
    .decode_log = decode_log,
    .decode_counters = decode_counters,
    .type_names = type_names,
    .times_cores = true,
    .keep_ignored = keep_ignored,
    .keep_block = keep_block,
};
