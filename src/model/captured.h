/* Captured ACL graphs. No call spans their launches: the runtime says which streams hold them, and describes
 * their kernels by stream and task. */
#pragma once

#include "model/loading.h"

/* A stream holds a graph from the beginning of its capture until the graph is destroyed. */
struct captured_stream {
    struct interval held;
    uint32_t place; /* The device, then the stream, in 16 bits each. */
    uint32_t model;
};

struct captured_op {
    uint32_t model, description;
};

struct captured {
    VEC(struct captured_stream) streams; /* By place, then by time. */
    struct intern op_keys;
    VEC(struct captured_op) ops;
};

void read_captured(struct host_loading *host, struct captured *captured);
void free_captured(struct captured *captured);

/* NONE for a launch in no captured graph. */
uint32_t captured_model(const struct captured *captured, int device, const struct launch *launch);

/* `model` is what captured_model() gave. Null if the kernel is not described. */
const struct captured_op *captured_op(const struct captured *captured, int device,
                                      const struct launch *launch, uint32_t model);
