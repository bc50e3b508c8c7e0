/* What a host records of the tasks on its DPUs. The layouts follow Ascend/msprof's readers. Times are counts
 * of the host's clock, and the head has the end. */
#pragma once

#include "format/host_records.h"

#include <stdbool.h>

/* Also in a task_track_record, which then only names a kernel. */
static inline bool is_dpu(uint16_t device)
{
    return device >> 12 == 1;
}

static inline uint16_t dpu_number(uint16_t device)
{
    return device & 0xFFF;
}

/* compact.dpu_track */
struct PACKED dpu_track_record {
    struct info_head info;
    uint16_t device, stream;
    uint32_t task, type, unused0;
    uint64_t start;
    uint8_t unused1[16];
};

/* additional.dpu_hccl_info */
struct PACKED dpu_transfer_record {
    struct info_head info;
    uint64_t name, tag, group; /* Keys of hash_dic. */
    uint32_t local_rank, remote_rank, ranks, stage;
    uint64_t notify, start, estimated_us, source, destination, bytes;
    uint32_t task, ai_cpu_task;
    uint16_t stream, plane, npu, device;
    uint8_t operation, data_type, link, transport, rdma;
    uint8_t unused[123];
};

static_assert(sizeof(struct dpu_track_record) == COMPACT_SIZE, "dpu_track");
static_assert(sizeof(struct dpu_transfer_record) == ADDITIONAL_SIZE, "dpu_hccl_info");
