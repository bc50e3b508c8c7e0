/* The ranks of a communicator meet on the host, to learn when the others are ready and to move the data. */
#pragma once

#include "driver/hardware.h"

#include <hccl/hccl.h>
#include <pthread.h>

/* A number for API records, the call and its operator. */
#define COLLECTIVES(X) \
    X(1, AllReduce, "hcom_allReduce_") \
    X(2, Broadcast, "hcom_broadcast_") \
    X(3, AllGather, "hcom_allGather_") \
    X(4, ReduceScatter, "hcom_reduceScatter_") \
    X(5, Reduce, "hcom_reduce_") \
    X(6, AlltoAll, "hcom_alltoall_") \
    X(7, Barrier, "hcom_barrier_") \
    X(8, Scatter, "hcom_scatter_") \
    X(9, Send, "hcom_send_") \
    X(10, Recv, "hcom_receive_") \
    X(11, AlltoAllV, "hcom_alltoallv_")

#define AS_ENUMERATOR(number, call, op) OP_##call = (number),
enum operation { COLLECTIVES(AS_ENUMERATOR) };
#undef AS_ENUMERATOR

/* One rank's part in one operation. */
struct request {
    enum operation operation;
    const char *from;
    char *to;
    uint64_t count;
    HcclDataType type;
    HcclReduceOp reduction;
    uint32_t root; /* Or the peer. */
    const uint64_t *counts, *offsets, *to_counts,
        *to_offsets; /* Of AlltoAllV, whose `count` is their mean. */
    aclrtStream stream;
    uint64_t ready_ns; /* Of CLOCK_MONOTONIC: when its stream gets here. After a meeting, when all do. */
};

struct meeting {
    struct request *requests[SIM_DEVICE_LIMIT]; /* By rank, of those that wait. */
    uint32_t arrived;
    uint64_t round;
    HcclResult result;
};

struct world {
    struct world *next;
    char name[COMM_NAME_MAX_LENGTH];
    uint32_t size, members;
    pthread_mutex_t lock;
    pthread_cond_t met;
    struct meeting all, pairs[SIM_DEVICE_LIMIT][SIM_DEVICE_LIMIT]; /* By sender and receiver. */
};

struct communicator {
    struct world *world;
    uint32_t rank;
};

/* Returns when the other ranks have made the same call, and the data has moved. */
HcclResult meet(const struct communicator *comm, struct request *request);

/* data.c */
size_t element_size(HcclDataType type); /* 0 for an unknown type. */
HcclResult move_data(struct request *const *requests, uint32_t ranks);
