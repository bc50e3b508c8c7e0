/* The parts of PyTorch that its profiler sees: operators, Python frames and the caching allocator. */
#pragma once

#include "records.h"

/* An operator that has begun. The texts are recorded as the job's options ask. */
struct op {
    struct torch_range_record range;
    const char *name, *shapes, *dtypes, *flops;
};

struct op begin_operator(const char *name);
void end_operator(struct op *op);
long operators_so_far(void);

/* Frames of the main thread. `place` is as Python's tracer writes it: "file(line): function". */
void call_python(const char *place);
void call_builtin(const char *name);
void call_module(const char *class_name, long identity, const char *forward);
void return_from_call(void);
void return_from_module(void);

struct block {
    int64_t pointer, size;
    enum torch_component component;
};

struct block allocate(int64_t size, enum torch_component component);
void release(struct block block);
