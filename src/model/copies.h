/* The sizes and directions of copy tasks, and the copies that only a device's scheduler records. */
#pragma once

#include "model/totals.h"

enum { UNKNOWN_DIRECTION = UINT16_MAX };

struct copy {
    uint64_t size; /* 0 if the host did not record it. */
    uint32_t launch;
    uint16_t direction;
};

struct scheduled_copy {
    int64_t received, start, end;
    uint16_t stream, id;
};

struct copy_total {
    struct durations running;
    int64_t waiting;
    uint16_t stream, id;
};

struct copies_of_device {
    VEC(struct copy) launched;            /* By launch. Empty if the host recorded no copy's size. */
    VEC(struct scheduled_copy) scheduled; /* By start. */
    VEC(struct copy_total) totals;        /* Of those, for each stream and id. */
};

/* Null if the task is no copy, or the host recorded no sizes. */
const struct copy *task_copy(const struct device *device, const struct task *task);
