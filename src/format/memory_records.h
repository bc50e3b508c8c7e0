/* Memory in use, and copies. The host's records are defined by pkg_inc/profiling/prof_common.h and
 * runtime/core/inc/common/profiler_struct.hpp of hicann/runtime, the device's by the vendor's parser. */
#pragma once

#include "format/host_records.h"

/* additional.task_memory_info: an operator takes memory from CANN's pool, or gives it back. */
struct PACKED op_memory_record {
    struct info_head info;
    uint64_t address;
    int64_t size; /* Negative for a release. */
    uint64_t name;
    uint64_t allocated, reserved; /* The pool's totals afterwards. */
    uint32_t device, device_type;
    uint8_t unused[184];
};

/* additional.static_op_mem: a block in a static graph's memory plan. */
struct PACKED static_memory_record {
    struct info_head info;
    int64_t size;
    uint64_t name; /* 0 for the graph's total. */
    uint64_t first_node, last_node;
    uint64_t total;
    uint64_t model_name;
    uint32_t graph;
    uint8_t unused[180];
};

/* In last_node: the block lives as long as the graph. */
#define UNTIL_GRAPH_ENDS (UINT32_MAX - 1)

enum { RUNTIME_TYPE_COPY = 801, COPY_DIRECTIONS = 8 };

/* compact.memcpy_info. The tasks of the copy are the tracks with its thread and its very time. */
struct PACKED copy_record {
    struct info_head info;
    uint64_t size;
    uint64_t task_limit; /* A larger copy is cut into several tasks. */
    uint16_t direction;
    uint8_t unused[22];
};

enum copy_state { COPY_RECEIVED, COPY_STARTED, COPY_ENDED, COPY_STATES };

/* In ts_track: the task scheduler's own account of a copy. */
struct PACKED copy_state_record {
    uint8_t mode, tag;
    uint16_t size;
    uint32_t unused;
    uint64_t time;
    uint16_t stream, task;
    uint8_t state;
    uint8_t spare[19];
};

enum memory_user { USER_APPLICATION, USER_DEVICE, MEMORY_USERS };

/* npu_mem.app and npu_mem.data. info.json's version tells which of the two times is set. */
struct PACKED npu_memory_record {
    uint32_t short_time;
    uint32_t user;
    uint64_t time; /* Microseconds since the device's start log. */
    uint64_t ddr, hbm;
};

/* npu_module_mem.data */
struct PACKED module_memory_record {
    uint32_t module, unused;
    uint64_t time; /* Of the host's clock. */
    uint64_t size;
};

static_assert(sizeof(struct op_memory_record) == ADDITIONAL_SIZE, "task_memory_info");
static_assert(sizeof(struct static_memory_record) == ADDITIONAL_SIZE, "static_op_mem");
static_assert(sizeof(struct copy_record) == COMPACT_SIZE, "memcpy_info");
static_assert(sizeof(struct copy_state_record) == 40, "ts_track");
static_assert(sizeof(struct npu_memory_record) == 32, "npu_mem");
static_assert(sizeof(struct module_memory_record) == 24, "npu_module_mem");
