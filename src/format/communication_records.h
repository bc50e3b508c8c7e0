/* What HCCL reports on the host, and from the AI CPU when that runs the communication.
 * Defined by pkg_inc/profiling/{aprof_pub,prof_common}.h of hicann/runtime. */
#pragma once

#include "format/host_records.h"

/* At LEVEL_COMMUNICATION. A task on the operator's own stream is a master. */
enum { HCCL_TYPE_MASTER = 0x10001, HCCL_TYPE_SLAVE = 0x10002 };
/* At LEVEL_NODE. */
enum { NODE_TYPE_HCCL_OP = 10, NODE_TYPE_MC2_STREAMS = 12 };

enum hccl_link { LINK_ON_CHIP, LINK_HCCS, LINK_PCIE, LINK_ROCE, LINK_SIO, LINK_HCCS_SWITCH };
enum hccl_transport { TRANSPORT_SDMA, TRANSPORT_RDMA, TRANSPORT_LOCAL };
enum hccl_rdma { RDMA_NOTIFY, RDMA_PAYLOAD };
/* What reports give for an enumeration without a record, and for a value outside its list. */
enum { HCCL_NOT_RECORDED = 65534, HCCL_INVALID = 65535 };

/* additional.hccl_info: one task of a communication operator. Level 1 and above. */
struct PACKED hccl_task_record {
    struct info_head info;
    uint64_t name, tag, group;
    uint32_t local_rank, remote_rank, rank_size, workflow, plane;
    uint32_t context; /* All ones for a whole task. */
    uint64_t notify;
    uint32_t stage, role;
    double estimate_us;
    uint64_t source, destination, size;
    uint32_t reduction, data_type, link, transport, rdma;
    uint8_t unused[116];
};

struct PACKED hccl_op {
    uint8_t relay : 1, retry : 1;
    uint8_t data_type;
    uint64_t algorithm, count, group;
};

/* compact.hccl_op_info */
struct PACKED hccl_op_record {
    struct info_head info;
    struct hccl_op op;
    uint8_t unused[14];
};

enum { MC2_STREAMS_PER_RECORD = 8 };

/* additional.mc2_comm_info: the streams of a group whose tasks the AI CPU launches. */
struct PACKED mc2_streams_record {
    struct info_head info;
    uint64_t group;
    uint32_t rank_size, rank, user_rank;
    uint32_t kernel_stream; /* Where the AI CPU kernel that launches them runs. */
    uint32_t count, streams[MC2_STREAMS_PER_RECORD];
    uint8_t unused[172];
};

struct PACKED aicpu_hccl_task {
    uint64_t name, tag, group; /* No group: the place is empty. */
    uint32_t local_rank, remote_rank, rank_size, stage;
    uint64_t notify, time;
    double estimate_us;
    uint64_t source, destination, size;
    uint32_t task, unused;
    uint16_t stream, plane;
    uint8_t reduction, data_type, link, transport, rdma;
    uint8_t unused2[11];
};

/* Whose round it is, behind the times at which its phases start and the last one ends. */
struct PACKED aicpu_turn {
    uint64_t size;
    uint32_t device;
    uint16_t stream, task;
    uint8_t version, turns, turn;
};

enum { COMMUNICATION_PHASES = 6, COMPUTE_PHASES = 2 };

/* aicpu.data. Times are counts of the device's clock. */
struct PACKED aicpu_hccl_record {
    struct info_head info;
    union {
        struct aicpu_hccl_task tasks[2];
        struct PACKED {
            struct hccl_op op;
            uint32_t rank_size;
            uint16_t stream;
            uint32_t task;
        } op;
        struct PACKED { /* The first or last task on the operator's own stream. */
            uint16_t kernel_stream, kernel_task, stream, task, is_last;
        } bound;
        struct PACKED {
            uint64_t times[COMMUNICATION_PHASES + 1];
            struct aicpu_turn turn;
        } communication;
        struct PACKED {
            uint64_t times[COMPUTE_PHASES + 1];
            struct aicpu_turn turn;
        } compute;
    };
};

static_assert(sizeof(struct hccl_task_record) == ADDITIONAL_SIZE, "hccl_info");
static_assert(sizeof(struct hccl_op_record) == COMPACT_SIZE, "hccl_op_info");
static_assert(sizeof(struct mc2_streams_record) == ADDITIONAL_SIZE, "mc2_comm_info");
static_assert(sizeof(struct aicpu_hccl_record) == ADDITIONAL_SIZE, "aicpu.data");
