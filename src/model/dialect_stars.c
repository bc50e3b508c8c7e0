/* The STARS scheduler with 16-bit task ids. */
#include "model/dialect.h"

static void decode_log(const struct device *device, const void *data, struct log_entry *entry)
{
    const struct stars_log_record *record = data;
    unsigned func = record->head.func;
    bool is_context = func == STARS_CONTEXT_START || func == STARS_CONTEXT_END;
    if (!is_context && func > STARS_TASK_END) {
        *entry = (struct log_entry){LOG_UNKNOWN, .type = func};
        return;
    }
    *entry = (struct log_entry){
        .what = func == STARS_TASK_END || func == STARS_CONTEXT_END ? LOG_END : LOG_START,
        .time = record->time,
        .ids = stars_head_ids(&record->head, device->expanded_ids),
        .context = is_context ? record->context : NO_CONTEXT,
        .type = is_context ? record->subtype : record->head.sqe_type,
    };
}

static enum core_kind main_core(const struct device *device, const struct stars_pmu_record *record)
{
    bool is_cube = record->ffts_type == FFTS_CUBE ||
                   (record->ffts_type == FFTS_PLUS &&
                    (record->subtype == SUBTYPE_AIC || record->subtype == SUBTYPE_MIX_AIC));
    return is_cube || !device->chip->split_cores ? CORE_CUBE : CORE_VECTOR;
}

static void decode_counters(const struct device *device, const void *data, struct counter_entry *entry)
{
    const struct stars_pmu_record *record = data;
    bool is_block = record->head.func == STARS_BLOCK_PMU;
    *entry = (struct counter_entry){
        .what = is_block                              ? COUNTED_BLOCK
                : record->head.func == STARS_TASK_PMU ? COUNTED_TASK
                                                      : COUNTED_UNKNOWN,
        .ids = stars_head_ids(&record->head, device->expanded_ids),
        .context = record->ffts_type == FFTS_PLUS ? record->context : NO_CONTEXT,
        .core = !is_block           ? main_core(device, record)
                : record->on_vector ? CORE_VECTOR
                                    : CORE_CUBE,
        .overflow = record->overflow,
        .start = record->start,
        .end = record->end,
        .cycles = record->cycles,
    };
    memcpy(entry->counters, record->counters, sizeof record->counters);
}

const struct dialect stars_dialect = {
    .log = {"stars_soc.data", sizeof(struct stars_log_record), STARS_MAGIC,
            offsetof(struct stars_head, magic), LOST_TASKS},
    .counters = {"ffts_profile.data", sizeof(struct stars_pmu_record), STARS_MAGIC,
                 offsetof(struct stars_head, magic), LOST_COUNTERS},
    .decode_log = decode_log,
    .decode_counters = decode_counters,
};
