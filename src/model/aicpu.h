/* What the AI CPU reports of its operators, of data preparation and of its input queue. */
#pragma once

#include "format/aicpu_records.h"
#include "model/profile.h"

/* Durations are nanoseconds. */
struct aicpu_run {
    int64_t start, end;
    int64_t compute, copy, dispatch, total;
    uint32_t stream, id;
    name op_name;
};

struct preparation {
    int64_t time;
    uint64_t size;
    uint32_t action, source; /* Ids in `texts`. */
};

struct queue_wait {
    uint64_t start_us, end_us; /* On the device's own clock. */
    uint64_t size;
    uint32_t node; /* An id in `texts`. */
};

struct aicpu_of_device {
    VEC(struct aicpu_run) runs; /* By start. */
    VEC(struct preparation) preparations;
    VEC(struct queue_wait) waits;
    struct intern texts;
    /* The records of the collectives that the AI CPU runs (types 4, 5 and 10 to 13), in the file's order.
     * A later subject may take and free them. */
    VEC(struct aicpu_record) communication;
};
