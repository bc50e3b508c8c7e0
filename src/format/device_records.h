/* The records that a device's scheduler (STARS) and firmware write, as they lie in device_N/data.
 * The firmware's source is not public: these follow real captures and Ascend/msprof's readers. */
#pragma once

#include "format/host_records.h"

#include <stdbool.h>

enum { STARS_MAGIC = 0x6BD3 };

enum stars_func {
    STARS_TASK_START = 0,
    STARS_TASK_END = 1,
    STARS_CONTEXT_START = 34,
    STARS_CONTEXT_END = 35,
    STARS_TASK_PMU = 40,
    STARS_BLOCK_PMU = 41,
};

enum sqe_type {
    SQE_AI_CORE,
    SQE_AI_CPU,
    SQE_AIV,
    SQE_PLACE_HOLDER,
    SQE_EVENT_RECORD,
    SQE_EVENT_WAIT,
    SQE_SDMA = 11,
    /* The 950 alone has these, under numbers that mean other types here. */
    SQE_FUSION = 62,
    SQE_HOST_AI_CPU,
};

enum ffts_type { FFTS_CUBE = 0, FFTS_VECTOR = 1, FFTS_PLUS = 4, FFTS_SHARED_CORE = 5 };
enum ffts_subtype { SUBTYPE_AIC = 0, SUBTYPE_AIV = 1, SUBTYPE_MIX_AIC = 6, SUBTYPE_MIX_AIV = 7 };

struct PACKED stars_head {
    uint16_t func : 6; /* enum stars_func */
    uint16_t rolling_count : 4;
    uint16_t sqe_type : 6;
    uint16_t magic;
    uint16_t id_a, id_b; /* See stars_ids(). */
};

/* stars_soc.data: a task or one of its contexts starts or ends. Times are counts of the device clock. */
struct PACKED stars_log_record {
    struct stars_head head;
    uint64_t time;
    /* The next four are for contexts. */
    uint8_t subtype, unused0;
    uint16_t context;
    uint16_t unused1 : 13;
    uint16_t ffts_type : 3;
    uint16_t thread;
    uint8_t unused2[40];
};

enum { STARS_COUNTERS = 8 };

/* ffts_profile.data: the counters of a task, or of one of its blocks. */
struct PACKED stars_pmu_record {
    struct stars_head head;
    uint64_t unused0;
    uint16_t subtype : 8;
    uint16_t unused1 : 2;
    uint16_t overflow : 1;
    uint16_t unused2 : 5;
    uint16_t context;       /* Valid when ffts_type is FFTS_PLUS. */
    uint16_t on_vector : 1; /* Blocks only, like core, sub_block and block. */
    uint16_t core : 7;
    uint16_t unused3 : 5;
    uint16_t ffts_type : 3;
    uint8_t unused4[6];
    uint16_t sub_block, block;
    uint64_t cycles, unused5;
    uint64_t counters[STARS_COUNTERS];
    uint64_t start, end;
};

enum ts_tag { TS_STEP = 10, TS_MEMCPY = 11, TS_TASK_TYPE = 12, TS_FLIP = 14, TS_BLOCKS = 15 };

/* What a TS_STEP record marks. All-reduce and get-next points come in pairs: an even start, then its end. */
enum step_tag {
    STEP_MODEL_START,
    STEP_MODEL_END,
    STEP_FORWARD_START,
    STEP_BACKWARD_END,
    STEP_ITERATION_END,
    STEP_ALL_REDUCE = 10000,
    STEP_GET_NEXT = 20000,
    STEP_START = 60000,
    STEP_END,
};

/* ts_track.data: notes of the scheduler's firmware. */
struct PACKED ts_record {
    uint8_t mode, tag;
    uint16_t size;
    uint32_t unused;
    uint64_t time;
    union {
        struct PACKED {
            uint16_t stream, number, unused, task;
        } flip;
        struct PACKED {
            uint16_t stream, task;
            uint32_t count;
        } blocks;
        struct PACKED {
            uint64_t index, model;
            uint16_t stream, task, point;
        } step;
        struct PACKED { /* Where task ids have 32 bits. */
            uint64_t index, model;
            uint16_t point, stream;
            uint32_t task;
        } wide_step;
        uint8_t body[24];
    };
};

enum { LPM_ENTRIES = 55 };
enum lpm_kind { LPM_FREQUENCY, LPM_CORE_VOLTAGE, LPM_BUS_VOLTAGE };

/* lpmFreqConv.data and lpmInfoConv.data: changes of the AI Core clock and of the voltages. */
struct PACKED lpm_record {
    uint32_t count;
    uint32_t kind; /* lpmInfoConv only. */
    struct PACKED {
        uint64_t time;
        uint32_t value, unused;
    } entries[LPM_ENTRIES];
};

static_assert(sizeof(struct stars_log_record) == 64, "stars_soc");
static_assert(sizeof(struct stars_pmu_record) == 128, "ffts_profile");
static_assert(sizeof(struct ts_record) == 40, "ts_track");
static_assert(sizeof(struct lpm_record) == 888, "lpm");

struct task_ids {
    uint32_t stream, task;
};

/* The two id words trade bits to fit both ids. `expanded` comes from the host's stream_spec_record. */
static inline struct task_ids stars_ids(uint32_t a, uint32_t b, bool expanded, bool may_trade)
{
    if (expanded) {
        if (a & 0x8000 && may_trade)
            return (struct task_ids){b & 0x7FFF, (b & 0x8000) | (a & 0x7FFF)};
        return (struct task_ids){a & 0x7FFF, b};
    }
    if (a & 0x1000)
        return (struct task_ids){a & 0x7FF, (a & 0xE000) | (b & 0x1FFF)};
    if (a & 0x2000)
        return (struct task_ids){b & 0x7FF, (b & 0xF000) | (a & 0xFFF)};
    return (struct task_ids){a & 0x7FF, b};
}

static inline struct task_ids stars_head_ids(const struct stars_head *head, bool expanded)
{
    bool is_pmu = head->func == STARS_TASK_PMU || head->func == STARS_BLOCK_PMU;
    bool fixed = head->sqe_type == SQE_PLACE_HOLDER || head->sqe_type == SQE_EVENT_RECORD;
    return stars_ids(head->id_a, head->id_b, expanded, is_pmu || !fixed);
}
