/* Kernels and transfers that ran on the host's DPUs. */
#pragma once

#include "format/dpu_records.h"
#include "model/profile.h"

struct dpu_task {
    int64_t start, end;
    uint32_t thread, id;
    uint16_t dpu, stream;
    name title;
    name detail;                                /* A kernel's type, or a transfer's group. */
    const struct dpu_transfer_record *transfer; /* Null for a kernel. */
};

struct dpu_of_host {
    VEC(struct dpu_task) tasks; /* By DPU, then by stream. */
};
