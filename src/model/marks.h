/* The application's marks and ranges, on the host and on the streams that they name. */
#pragma once

#include "model/profile.h"

struct mark {
    int64_t start, end;
    uint64_t id, payload;
    name message, domain;
    uint32_t pid, thread, category;
    int32_t payload_type, message_type;
    uint8_t kind;  /* enum mark_kind */
    bool is_stamp; /* It has a category and a payload, and no id or domain. */
    bool on_device;
};

/* Marks' connection ids lie above those of calls. All stamps have the first. */
#define STAMP_CONNECTION UINT64_C(4000000000)

static inline uint64_t mark_connection(uint64_t id)
{
    return STAMP_CONNECTION + 1 + id;
}

struct marks_of_host {
    VEC(struct mark) all; /* By start. */
};

/* One run of a mark on a stream. A graph runs its marks at every replay. */
struct device_mark {
    int64_t start, end;
    uint64_t id;
    uint32_t mark; /* Or NONE. */
    uint32_t model, task;
    uint16_t stream;
};

struct marks_of_device {
    VEC(struct device_mark) all; /* By start. */
};
