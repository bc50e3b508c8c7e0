/* What torch_job was asked for. The names are those of torch_npu.profiler.profile. */
#pragma once

#include "format/torch_records.h"

#include <stdbool.h>

struct job {
    const char *output;
    long steps, operators, level, rank, ranks;
    bool record_shapes, profile_memory, with_stack, with_modules, with_flops, with_gc;
    bool has_schedule, has_queue, exports_db;
    const struct torch_layout *layout;
};

extern struct job job;
