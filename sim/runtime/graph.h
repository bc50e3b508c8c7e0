/* Tasks that are recorded once, on a stream of their own, and run many times. */
#pragma once

#include "runtime/stream.h"

struct graph {
    uint32_t model;
    bool is_captured; /* By aclmdlRICaptureBegin. Else it is a static model's. */
    bool is_broken;   /* A task did not fit. */
    bool is_reported; /* A captured one, in this collection. */
    uint16_t original_stream;
    uint64_t begun; /* On the host's clock. */
    struct graph *next;
    struct context *context; /* With `device`, outlives `stream` if the graph is never destroyed. */
    uint32_t device;
    struct stream *stream;
    struct graph_task *tasks;
    uint32_t count, room;
};

uint32_t new_model_id(void);

/* From now on the stream's tasks go to a new graph. Returns an ACL_ERROR_RT_* code. */
int32_t graph_begin(void *stream_handle, uint32_t model, bool is_captured, struct graph **result);
void graph_add(struct graph *graph, struct sim_task *task, const char *kernel);

/* As the real runtime. A static model's tasks are reported again at each START. A captured graph's are
 * reported when it next runs, and again after a STOP only if its context was current on the thread that
 * stopped. */
void graphs_on_start(uint32_t device);
void graphs_on_stop(uint32_t device);
