/* The files torch.* in the FRAMEWORK directory of a PyTorch capture. Defined by
 * torch_npu/csrc/toolkit/profiler/src/data_reporter.cpp of Ascend/pytorch. They have no header and no
 * version. Times are ticks of the host's counter if profiler_info.json says syscnt_enable, else monotonic ns.
 */
#pragma once

#include "format/host_records.h"

/* Most records are a TLV that holds a fixed part and then TLVs of UTF-8 text. */
struct PACKED torch_tlv {
    uint16_t type;
    uint32_t length; /* Of what follows. */
};

enum torch_record_type {
    TORCH_RECORD_RANGE = 1,
    TORCH_RECORD_MARK,
    TORCH_RECORD_MEMORY,
    TORCH_RECORD_NAME,
    TORCH_RECORD_PARAMETERS
};

/* torch.op_range */
struct PACKED torch_range_record {
    int64_t start, end;
    int64_t sequence; /* Shared by an operator and its backward node; -1 without autograd. */
    uint64_t pid, start_thread, end_thread, forward_thread;
    uint8_t scope; /* at::RecordScope. Missing before 6.0.rc3. */
    uint8_t is_async;
};

enum { TORCH_SCOPE_FUNCTION = 0, TORCH_SCOPE_BACKWARD = 1, TORCH_SCOPE_USER = 7 };

/* The texts of a range. In each, `;` separates items. */
enum torch_range_text {
    TORCH_TEXT_NAME,
    TORCH_TEXT_DTYPES,
    TORCH_TEXT_SHAPES,
    TORCH_TEXT_TENSORS,
    TORCH_TEXT_TENSOR_LISTS,
    TORCH_TEXT_SCALARS,
    TORCH_TEXT_STACK,
    TORCH_TEXT_MODULES,
    TORCH_TEXT_EXTRA,
    TORCH_TEXTS
};

/* torch.op_mark: an operator entering the task queue, and leaving it on the thread that launches. */
enum torch_mark_kind { TORCH_ENQUEUE_BEGIN, TORCH_ENQUEUE_END, TORCH_DEQUEUE_BEGIN, TORCH_DEQUEUE_END };

struct PACKED torch_mark_record {
    int64_t time;
    uint64_t kind, correlation, thread, pid;
};

/* torch.memory_usage */
enum { TORCH_DEVICE_CPU = 0, TORCH_DEVICE_NPU = 20 };
enum torch_component { TORCH_COMPONENT_CACHING, TORCH_COMPONENT_WORKSPACE };
enum torch_memory_action { TORCH_ACTION_MALLOC, TORCH_ACTION_FREE, TORCH_ACTION_BLOCK_FREE };
enum { TORCH_ALLOCATOR_INNER, TORCH_ALLOCATOR_EXTERNAL };

struct PACKED torch_memory_record {
    int64_t pointer, time;
    int64_t size; /* Negative when freed. */
    int64_t allocated, reserved;
    int64_t active, stream; /* From 6.0.rc1. */
    int8_t device_type, device;
    uint8_t component; /* After 7.0.0. */
    uint8_t action;    /* From 6.0.rc1. */
    uint8_t allocator; /* From 6.0.rc2. */
    uint64_t thread, pid;
};

/* torch.python_tracer_func, without a TLV. */
enum torch_call_tag { TORCH_PYTHON_CALL, TORCH_PYTHON_RETURN, TORCH_C_CALL, TORCH_C_RETURN };

struct PACKED torch_call_record {
    uint64_t time, thread, pid;
    uint64_t key; /* Of torch.python_tracer_hash, whose records are the key and a text of type 1. */
    uint8_t tag;
};

enum { TORCH_HASH_TEXT = 1 };

/* Between the class of a module and its identity, in the text of a key. */
#define TORCH_MODULE_SEPARATOR "######"

/* torch.gc_record, without a TLV. */
struct PACKED torch_gc_record {
    uint64_t pid, start, end;
};

static_assert(sizeof(struct torch_range_record) == 58, "op_range");
static_assert(sizeof(struct torch_mark_record) == 40, "op_mark");
static_assert(sizeof(struct torch_memory_record) == 77, "memory_usage");
static_assert(sizeof(struct torch_call_record) == 33, "python_tracer_func");

/* What differs between releases. Fields that a release lacks are left out, and the rest move up. */
struct torch_layout {
    const char *release; /* The first to write it. */
    uint8_t range_size, memory_size;
    uint8_t mark_name;          /* Type of the mark's text. */
    uint8_t texts[TORCH_TEXTS]; /* Type of each text of a range; 0 if it has none. */
};

enum { TORCH_LAYOUTS = 6 };

/* Newest first. */
static inline const struct torch_layout *torch_layout(unsigned index)
{
    static const struct torch_layout layouts[TORCH_LAYOUTS] = {
        {"7.1.0", 58, 77, 1, {2, 3, 4, 5, 6, 7, 8, 9, 10}},
        {"6.0.0", 58, 76, 1, {2, 3, 4, 5, 6, 7, 8, 9, 10}},
        {"6.0.rc3", 58, 76, 2, {3, 4, 5, 6, 0, 7, 8, 9, 10}},
        {"6.0.rc2", 57, 76, 2, {3, 4, 5, 0, 0, 0, 6, 7, 8}},
        {"6.0.rc1", 57, 75, 2, {3, 4, 5, 0, 0, 0, 6, 7, 8}},
        {"5.0.0", 57, 58, 2, {3, 4, 5, 0, 0, 0, 6, 7, 8}},
    };
    return &layouts[index];
}

/* The tracer's files in 6.0.rc1 and rc2, both of TLVs. torch.python_func_call has the function's name behind
 * this. */
struct PACKED torch_older_call_record {
    uint64_t time, thread, pid;
    uint8_t tag;
};

/* torch.python_module_call has the module's identity and its class behind this. */
struct PACKED torch_older_module_record {
    uint64_t call; /* Its place in torch.python_func_call. */
    uint64_t thread, pid;
};
