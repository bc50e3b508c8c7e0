/* The STARS scheduler with serial numbers for task ids. */
#include "format/serial_records.h"
#include "model/serials.h"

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
    serial_log_entry(data, entry);
}

static void keep_ignored(struct device *device, const void *data)
{
    const struct serial_log_record *record = data;
    keep_fused_part(device, record, serial_common_type(record->head.sqe_type));
}

static void decode_counters(const struct device *device, const void *data, struct counter_entry *entry)
{
    serial_counter_entry(data, entry);
    entry->ids.stream = stream_of_serial(device, entry->ids.task);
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
