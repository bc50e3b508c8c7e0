/* The records that CANN's modules report on the host, as they lie in a capture's host/data.
 * Defined by pkg_inc/profiling/{aprof_pub,prof_common}.h of hicann/runtime. All are little-endian. */
#pragma once

#include <assert.h>
#include <stdint.h>

#define PACKED __attribute__((packed, may_alias))

enum { HOST_MAGIC = 0x5A5A };

enum host_level {
    LEVEL_RUNTIME = 5000,
    LEVEL_COMMUNICATION = 5500,
    LEVEL_AICPU = 6000,
    LEVEL_NODE = 10000,
    LEVEL_MODEL = 15000,
    LEVEL_ACL = 20000,
    LEVEL_TX = 20500,
    LEVEL_PTA = 25000,
    LEVEL_PYTORCH = 30000,
};

struct PACKED host_head {
    uint16_t magic;
    uint16_t level;
    uint32_t type; /* Named, with the level, in type_info_dic. */
    uint32_t thread;
};

/* In `end`: this record is one half of a span, and `begin` is its time. */
#define API_EVENT_HALF UINT64_MAX

/* api_event.data. Times here and below are counts of the host clock. */
struct PACKED api_record {
    struct host_head head;
    uint32_t request;
    uint64_t begin, end;
    uint64_t item; /* A key of hash_dic, or at model level the model id. */
};

/* What compact and additional records start with. A record's size never follows from `length`. */
struct PACKED info_head {
    struct host_head head;
    uint32_t length;
    uint64_t time;
};

enum { COMPACT_SIZE = 64, ADDITIONAL_SIZE = 256 };

/* Runtime task types that are told by number. The rest are told by their name in type_info_dic. */
enum { RUNTIME_TASK_MAINTENANCE = 6, RUNTIME_TASK_FLIP = 98 };

/* The flip number of a stream that was destroyed. Its id may be used again. */
enum { FLIP_STREAM_DESTROYED = 65535 };

/* compact.task_track: the runtime has put a task on a stream. */
struct PACKED task_track_record {
    struct info_head info;
    uint16_t device, stream;
    uint16_t task, flip; /* One 32-bit id on chips with wide task ids. */
    uint64_t type;
    uint64_t kernel; /* Key of hash_dic; 0 for no name. */
    /* The rest is there when info.length is 40. */
    union {
        struct PACKED {
            uint16_t blocks, unused;
            uint8_t mix_ratio; /* Bits 0-2. */
        };
        struct PACKED {
            uint16_t grid[3], block[3];
        } simt;
        uint8_t detail[16];
    };
};

enum node_task_type {
    NODE_AI_CORE,
    NODE_AI_CPU,
    NODE_AI_VECTOR_CORE,
    NODE_WRITE_BACK,
    NODE_MIX_AIC,
    NODE_MIX_AIV,
    NODE_FFTS_PLUS,
    NODE_DSA,
    NODE_DVPP,
    NODE_COMMUNICATION,
    NODE_FUSION,
    NODE_INVALID,
};

/* compact.node_basic_info: what an operator is. Level 1 and above. */
struct PACKED node_basic_record {
    struct info_head info;
    uint64_t name;
    uint32_t task_type; /* enum node_task_type */
    uint64_t op_type;
    uint16_t blocks, mix_ratio;
    uint32_t hf32;
    uint8_t unused[12];
};

/* compact.node_attr_info */
struct PACKED node_attr_record {
    struct info_head info;
    uint64_t name;
    uint32_t attr_type;
    uint64_t attr;
    uint8_t unused[20];
};

enum { TENSOR_INPUT, TENSOR_OUTPUT };
enum { TENSOR_DIMS = 8, TENSORS_PER_RECORD = 5, CONTEXTS_PER_RECORD = 55 };

struct PACKED tensor {
    uint32_t direction, format, data_type;
    uint32_t dims[TENSOR_DIMS]; /* The first 0 ends the shape. */
};

/* additional.tensor_info. Records with equal name, time and thread continue each other. */
struct PACKED tensor_record {
    struct info_head info;
    uint64_t name;
    uint32_t count;
    struct tensor tensors[TENSORS_PER_RECORD];
};

/* additional.context_id_info: the FFTS+ contexts that an operator runs as. */
struct PACKED context_record {
    struct info_head info;
    uint64_t name;
    uint32_t count;
    uint32_t ids[CONTEXTS_PER_RECORD];
};

/* compact.expand_stream_spec: selects how device records encode stream and task. */
struct PACKED stream_spec_record {
    struct info_head info;
    uint8_t expanded;
    uint8_t unused[39];
};

static_assert(sizeof(struct api_record) == 40, "api_event.data");
static_assert(sizeof(struct task_track_record) == COMPACT_SIZE, "task_track");
static_assert(sizeof(struct node_basic_record) == COMPACT_SIZE, "node_basic_info");
static_assert(sizeof(struct node_attr_record) == COMPACT_SIZE, "node_attr_info");
static_assert(sizeof(struct stream_spec_record) == COMPACT_SIZE, "expand_stream_spec");
static_assert(sizeof(struct tensor_record) == ADDITIONAL_SIZE, "tensor_info");
static_assert(sizeof(struct context_record) == ADDITIONAL_SIZE, "context_id_info");
