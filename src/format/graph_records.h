/* What the graph engine and the runtime report about models and captured graphs, in a capture's host/data.
 * Defined by pkg_inc/profiling/{aprof_pub,prof_common}.h of hicann/runtime. */
#pragma once

#include "format/host_records.h"

/* Types at LEVEL_MODEL. */
enum model_record_type { MODEL_TYPE_NAME, MODEL_TYPE_EXECUTE, MODEL_TYPE_LOAD, MODEL_TYPE_STREAMS = 7 };

enum { FUSED_PER_RECORD = 8, STREAMS_PER_RECORD = 56, FUSION_SIZES = 5 };

/* additional.fusion_op_info, within its model's span. More operators take more records. */
struct PACKED fusion_record {
    struct info_head info;
    uint64_t name;
    uint32_t count;
    uint64_t sizes[FUSION_SIZES]; /* Bytes of input, output, weights and workspace, and their total. */
    uint64_t originals[FUSED_PER_RECORD];
    uint8_t unused[116];
};

/* additional.graph_id_map */
struct PACKED model_name_record {
    struct info_head info;
    uint64_t name;
    uint32_t graph, model;
    uint8_t unused[216];
};

/* additional.logic_stream_info: a graph's long stream is cut into several of the device's. */
struct PACKED logical_stream_record {
    struct info_head info;
    uint32_t logical, count;
    uint32_t streams[STREAMS_PER_RECORD];
};

/* compact.capture_stream_info: from this time on a stream holds a captured graph, or the graph is gone. */
struct PACKED captured_stream_record {
    struct info_head info;
    uint16_t is_destroyed, stream, original_stream, model, device;
    uint8_t unused[30];
};

/* capture_op_info: one kernel of a captured graph. In `additional` it is padded to ADDITIONAL_SIZE; in
 * `variable` it has info.length bytes behind its head. */
struct PACKED captured_op_record {
    struct info_head info;
    uint32_t model, device, stream, task;
    uint32_t task_type; /* enum node_task_type */
    uint16_t blocks, mix_ratio;
    uint64_t name, op_type, attributes, unused;
    uint32_t hf32, count;
    struct tensor tensors[];
};

static_assert(sizeof(struct fusion_record) == ADDITIONAL_SIZE, "fusion_op_info");
static_assert(sizeof(struct model_name_record) == ADDITIONAL_SIZE, "graph_id_map");
static_assert(sizeof(struct logical_stream_record) == ADDITIONAL_SIZE, "logic_stream_info");
static_assert(sizeof(struct captured_stream_record) == COMPACT_SIZE, "capture_stream_info");
static_assert(sizeof(struct captured_op_record) == 88, "capture_op_info");
