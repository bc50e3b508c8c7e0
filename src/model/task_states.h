/* How long a 310's tasks waited, from the states that its firmware logs. */
#pragma once

#include "format/hwts_records.h"
#include "model/totals.h"

/* The runs of one launch; or without a launch, of one id. */
struct task_total {
    const struct task *first;
    uint16_t type; /* enum firmware_task_type */
    struct durations running;
    int64_t waiting; /* From its arrival to its start. */
    int64_t pending; /* From its going to wait for something to its end. */
};

struct task_state {
    int64_t time;
    uint16_t stream, id, type, state;
};

struct task_states_of_device {
    VEC(struct task_state) states;
    VEC(struct task_total) totals; /* The longest first. */
};

void add_task_state(struct device *device, const struct timeline_record *record);
