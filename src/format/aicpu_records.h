/* What a device's AI CPU reports. Defined by pkg_inc/profiling/{aprof_pub,prof_common}.h of hicann/runtime,
 * and filled in by src/aicpu_sched/aicpu_prof/profiling_adp.cc. */
#pragma once

#include "format/host_records.h"

enum aicpu_type {
    AICPU_NODE = 0,
    AICPU_PREPARATION = 1,
    AICPU_MODEL = 2,
    AICPU_QUEUE = 3,
    AICPU_COMMUNICATION_TURN = 4,
    AICPU_COMPUTE_TURN = 5,
    AICPU_COMMUNICATION_OP = 10,
    AICPU_FLIP = 11,
    AICPU_MAIN_STREAM_TASK = 12,
    AICPU_COMMUNICATION_TASKS = 13,
};

/* One run of an operator. A tick is a count of the device clock, and _us is that count in microseconds. */
struct PACKED aicpu_run_body {
    uint64_t start_us, start_tick;
    uint64_t compute_us, copy_us, copy_end_us;
    uint64_t end_us, end_tick;
    uint32_t thread, device;
    uint64_t submit_tick, schedule_tick, before_run_tick, after_run_tick;
    uint32_t kernel_type, dispatch_us, total_us;
    uint16_t ffts_thread;
    uint8_t version, unused[9];
};

/* Data preparation has put a batch into a queue, or taken one. The texts need not end in a null. */
struct PACKED aicpu_preparation_body {
    char action[16], source[64];
    uint64_t index, size;
    uint8_t unused[16];
};

enum { QUEUE_GET_NEXT_WAIT = 1 };

/* aicpu.data. The head's type is an enum aicpu_type, and its time a count of the device clock. */
struct PACKED aicpu_record {
    struct info_head info;
    union {
        struct PACKED {
            uint16_t id_a, id_b; /* See stars_ids(). */
            uint32_t unused;
            struct aicpu_run_body run;
        } node;
        struct aicpu_preparation_body preparation;
        struct PACKED {
            uint32_t tag, unused;
            uint64_t size, start_us, end_us;
        } queue;
        uint8_t body[ADDITIONAL_SIZE - sizeof(struct info_head)];
    };
};

enum { OLD_NODE_TAG = 60, OLD_PREPARATION_TAG = 100, OLD_STREAM_MASK = 0x7FF };

/* DATA_PREPROCESS.AICPU */
struct PACKED old_node_record {
    uint16_t magic, tag, stream, task;
    struct aicpu_run_body run;
};

/* DATA_PREPROCESS.DP, unless that is text. */
struct PACKED old_preparation_record {
    uint16_t magic, tag;
    uint32_t unused;
    uint64_t time_us;
    struct aicpu_preparation_body preparation;
};

static_assert(sizeof(struct aicpu_record) == 256, "aicpu");
static_assert(sizeof(struct old_node_record) == 128, "DATA_PREPROCESS.AICPU");
static_assert(sizeof(struct old_preparation_record) == 128, "DATA_PREPROCESS.DP");
