/* Communication operators, such as an all-reduce, and the copies, notifies and kernels that each runs as. */
#pragma once

#include "format/communication_records.h"
#include "model/profile.h"

/* A communicator. Operators' names hold the last digits of its key. */
struct group {
    uint64_t key;
    name title;
    char tag[4];
};
#define NO_GROUP ((struct group){0, NAME_NA, "N/A"})

/* What HCCL says of a task. Below level 1 it says only `is_master`. */
struct transfer {
    uint64_t notify, size;
    double estimate_us;
    name title;
    struct group group;
    uint32_t plane, local_rank, remote_rank, rank_size;
    uint16_t data_type, link, transport, rdma;
    uint16_t is_described, is_master;
};

/* An operator as the host launched it. */
struct collective {
    uint32_t call;
    uint32_t inner_call; /* The node in which it launched an AI CPU kernel, or NONE. */
    name title, type, algorithm;
    struct group group;
    int8_t relay, retry; /* -1 without a record. */
    uint16_t data_type;
    uint64_t count;
};

/* One run of an operator. It lasts from the first start to the last end of its master tasks. */
struct communication_op {
    struct interval time;
    struct collective what;
    name title; /* <operator>_<group's tag>_<place in the group>_<run> */
    name shown_group;
    uint32_t place, run;
    uint32_t model, rank_size;
    uint32_t first_task, task_count;
    bool is_fused; /* The AI CPU runs it beside a computing kernel (MC2). */
};

struct communication_task {
    uint32_t task, op, transfer;
    uint32_t plane : 31; /* Or NO_PLANE. */
    uint32_t is_master : 1;
    double bytes_per_ns;
};
enum { NO_PLANE = (1 << 16) };

/* A phase of one round of a fused operator. */
struct phase_span {
    struct interval time;
    name title;
    uint32_t stream, task;
};

struct communication_of_device {
    VEC(struct communication_op) ops;     /* By start. */
    VEC(struct communication_task) tasks; /* By operator, plane and start. */
    VEC(struct phase_span) phases;
    uint64_t first_op_id;
};

/* A stream of a group whose tasks the AI CPU launches. */
struct group_stream {
    uint32_t stream;
    struct group group;
    bool runs_kernels; /* The AI CPU kernels, not the tasks that they launch. */
};

/* What a task inside a communication span, or one context of it, does. */
struct planned_task {
    uint32_t call, context, transfer;
};
typedef VEC(struct planned_task) planned_tasks;

struct communication_of_host {
    struct intern transfers;            /* Id 0 is no transfer. */
    VEC(struct collective) collectives; /* By call. */
    VEC(struct group_stream) group_streams;
    planned_tasks plans; /* By call and context, until the launches are read. */
};

static inline const struct transfer *transfer_of(const struct profile *profile, uint32_t id)
{
    return interned(&profile->communication->transfers, id);
}

static inline bool has_time(const struct communication_op *op)
{
    return op->time.start <= op->time.end;
}

/* Whether a kernel only launches communication, so that it does not count as computing. */
bool schedules_communication(const struct profile *profile, const struct work *work, uint32_t stream);

/* A run of RDMA payloads lasts until the notify that acknowledges it. */
struct payload_run {
    size_t payloads; /* 0 if the task is none. */
    size_t tasks;    /* With those that close it. 0 if they are missing. */
    uint64_t size;
    int64_t duration;
};

/* The run that starts at `first`, among the tasks of a plane that end at `end`. */
struct payload_run payload_run(const struct profile *profile, const struct device *device,
                               const struct communication_task *first, const struct communication_task *end);

/* Behind the last task with the operator and plane of `first`. */
const struct communication_task *plane_end(const struct device *device,
                                           const struct communication_task *first);
