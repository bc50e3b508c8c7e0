/* The records of the chips from before the STARS scheduler. A real 910 confirms hwts_record; the others
 * follow Ascend/msprof's readers. */
#pragma once

#include "format/device_records.h"

enum { HWTS_STREAM_MASK = 0x7FF, HWTS_COUNTERS = 8 };
enum hwts_event { HWTS_START, HWTS_END };

/* Up to HWTS_WRITE_VALUE, these are the numbers of enum sqe_type. A 910 writes 0 for every task. */
enum hwts_task_type { HWTS_WRITE_VALUE = 8, HWTS_SDMA = 9 };

struct PACKED hwts_head {
    uint8_t event : 3; /* enum hwts_event */
    uint8_t unused0 : 1;
    uint8_t rolling_count : 4;
    uint8_t task_type;
    uint16_t magic; /* STARS_MAGIC */
    uint16_t unused1, task;
};

/* hwts.data and hwts.aiv_data: a task starts or ends. */
struct PACKED hwts_record {
    struct hwts_head head;
    uint64_t time;
    uint32_t stream;
    uint8_t unused[44];
};

/* aicore.data and aiVectorCore.data: the counters of a task. Nothing says when it ran. */
struct PACKED hwts_counter_record {
    struct hwts_head head;
    uint64_t unused0;
    uint64_t cycles, overflow_cycles;
    uint64_t counters[HWTS_COUNTERS];
    uint32_t stream;
    uint8_t unused1[28];
};

/* The runtime's task types, by which the scheduler's firmware also goes. */
enum firmware_task_type {
    FIRMWARE_AI_CORE = 0,
    FIRMWARE_AI_CPU = 1,
    FIRMWARE_EVENT_RECORD = 2,
    FIRMWARE_EVENT_WAIT = 3,
    FIRMWARE_COPY = 5,
    FIRMWARE_MODEL_MAINTENANCE = 12,
    FIRMWARE_MODEL_EXECUTE = 13,
    FIRMWARE_NOTIFY_WAIT = 14,
    FIRMWARE_NOTIFY_RECORD = 15,
    FIRMWARE_VECTOR = 66,
    FIRMWARE_HOST_CALLBACK = 72,
    FIRMWARE_MODEL_TASK_UPDATE = 101,
    FIRMWARE_TASK_UPDATE = 116,
};

enum firmware_task_state { FIRMWARE_RECEIVED, FIRMWARE_STARTED, FIRMWARE_ENDED };

/* The body of a ts_record with TS_TASK_TYPE: a task that the firmware runs itself, and that hwts lacks. */
struct PACKED ts_task_state {
    uint16_t stream, task;
    uint16_t type; /* enum firmware_task_type */
    uint8_t state; /* enum firmware_task_state */
};

/* On a 310, ts_track.data and aicore.data hold records of several sizes, each with this head. */
struct PACKED ts_head {
    uint8_t mode, tag;
    uint16_t size;
    uint32_t unused;
};

enum timeline_tag {
    TS_TIMELINE = 3,
    TS_COUNTERS = 4,
    TS_FIRST_STATUS = 6, /* The scheduler's and the cores' load, which no report has. */
    TS_LAST_STATUS = 9,
};

enum timeline_state { TIMELINE_WAITING = 1, TIMELINE_RUNNING, TIMELINE_COMPLETE, TIMELINE_PENDING };

struct PACKED timeline_record {
    struct ts_head head;
    uint16_t type;  /* enum firmware_task_type */
    uint16_t state; /* enum timeline_state */
    uint16_t stream, task;
    uint64_t time;
    uint32_t thread, device;
};

struct PACKED timeline_counter_record {
    struct ts_head head;
    uint16_t type, stream, task, overflow;
    uint64_t overflow_cycles;
    uint64_t counters[HWTS_COUNTERS];
    uint64_t cycles, time;
    uint16_t blocks, unused[3];
};

static_assert(sizeof(struct hwts_record) == 64, "hwts");
static_assert(sizeof(struct hwts_counter_record) == 128, "aicore");
static_assert(sizeof(struct timeline_record) == 32, "timeline");
static_assert(sizeof(struct timeline_counter_record) == 112, "timeline counters");
