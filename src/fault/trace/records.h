/* The files of libascend_trace, after src/dfx/trace/atrace/utrace/tracer of hicann/runtime. They lie in
 * atrace/trace_<pgid>_<pid>_<stamp>/<event>_event_<pid>_<stamp>/, with stamps of YYYYMMDDhhmmssuuuuuu, and
 * are named schedule_tracer_<object>.txt or .bin.
 *
 * An object that logs text, as the runtime's RUNTIME_ATRACE_DEV<n>_TS<n> does, gives lines of
 * "YYYY-MM-DD hh:mm:ss.mmm.uuu <text>". One that declares structs gives, with no padding: trace_head,
 * trace_structs, each trace_struct with its trace_fields, trace_messages, and each trace_message with its
 * payload. */
#pragma once

#include <assert.h>
#include <stdint.h>

enum { TRACE_MAGIC = 0xD928, TRACE_OLDEST_VERSION = 2, TRACE_VERSION = 3, TRACE_NAME_SIZE = 32 };

struct trace_head {
    uint32_t magic, version;
    uint8_t side, reserved[2];
    uint8_t kind;         /* 0 is the only one known. */
    uint32_t struct_size; /* Of the declarations, with trace_structs. */
    uint32_t data_size;   /* Of the messages, without trace_messages. */
    int32_t minutes_east; /* Of UTC, although the writer calls it minutesWest. */
    uint64_t start_ns;    /* Since 1970. */
    uint64_t counter_khz; /* From version 3. Without it, a tick is a nanosecond. */
    uint64_t reserved2;
};

struct trace_structs {
    uint32_t count;
    uint8_t reserved[36];
};

struct trace_struct {
    char name[TRACE_NAME_SIZE];
    uint32_t field_count;
    uint8_t id, reserved[3];
};

enum trace_type {
    TRACE_CHAR,
    TRACE_INT8,
    TRACE_UINT8,
    TRACE_INT16,
    TRACE_UINT16,
    TRACE_INT32,
    TRACE_UINT32,
    TRACE_INT64,
    TRACE_UINT64,
    TRACE_ARRAY = 100, /* Added to one of the above. */
};

enum trace_base { TRACE_DECIMAL, TRACE_BINARY, TRACE_HEX, TRACE_TEXT };

struct trace_field {
    char name[TRACE_NAME_SIZE];
    uint8_t type, base;
    uint16_t size; /* In bytes. */
    uint8_t reserved[4];
};

struct trace_messages {
    uint32_t size;         /* Of one, with its trace_message. */
    uint32_t payload_room; /* What follows each trace_message. */
    uint32_t count, reserved;
};

struct trace_message {
    uint64_t ticks; /* Since start_ns. */
    uint32_t payload_size;
    uint8_t is_busy; /* It was being written when the file was saved. */
    uint8_t struct_id, reserved[2];
};

static_assert(sizeof(struct trace_head) == 48, "TraceCtrlHead");
static_assert(sizeof(struct trace_structs) == 40, "TraceStructSegmentHead");
static_assert(sizeof(struct trace_struct) == 40, "TraceStructHead");
static_assert(sizeof(struct trace_field) == 40, "TraceStructField");
static_assert(sizeof(struct trace_message) == 16, "RbMsgHead");
