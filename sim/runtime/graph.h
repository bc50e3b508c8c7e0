/* Tasks that are recorded once, on a stream of their own, and run many times. */
#pragma once

#include "runtime/stream.h"

struct graph {
    uint32_t model;
    bool is_captured; /* By aclmdlRICaptureBegin. Else it is a static model's. */
    bool is_broken;   /* A task did not fit. */
    struct stream *stream;
    struct graph_task *tasks;
    uint32_t count, room;
};

uint32_t new_model_id(void);

/* From now on the stream's tasks go to a new graph. Returns an ACL_ERROR_RT_* code. */
int32_t graph_begin(void *stream_handle, uint32_t model, bool is_captured, struct graph **result);
void graph_add(struct graph *graph, struct sim_task *task, const char *kernel);
