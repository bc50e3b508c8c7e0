/* The steps of loading communication. */
#pragma once

#include "model/communication.h"
#include "model/loading.h"

/* The first ids of transfers, behind 0: tasks that HCCL did not describe. */
enum { BARE_SLAVE = 1, BARE_MASTER };

/* collectives.c: the host's records. */
void read_collectives(struct host_loading *host);
struct collective *find_collective(const struct profile *profile, uint32_t call); /* Or null. */
/* What the task in the communication span `call` runs as, in order of context. The whole task comes last. */
size_t planned_in(const struct host_loading *host, uint32_t call, const struct planned_task **first);
/* A kernel in a communication span takes that span's name. */
void name_communication_kernel(struct host_loading *host, const struct work_key *key, struct work *work);

struct group group_of(struct host_loading *host, uint64_t hash);
uint16_t listed_number(const struct named *list, uint32_t number);

/* The host's record of a task and the AI CPU's have these fields, at other offsets and of other widths. A
 * transfer is interned as bytes, so its padding is zeroed too. */
#define DESCRIBE_TRANSFER(transfer, host, record) \
    do { \
        memset(transfer, 0, sizeof *(transfer)); \
        (transfer)->notify = (record)->notify; \
        (transfer)->size = (record)->size; \
        (transfer)->estimate_us = (record)->estimate_us; \
        (transfer)->title = hash_name(host, (record)->name); \
        (transfer)->group = group_of(host, (record)->group); \
        (transfer)->local_rank = (record)->local_rank; \
        (transfer)->remote_rank = (record)->remote_rank; \
        (transfer)->rank_size = (record)->rank_size; \
        (transfer)->data_type = listed_number(hccl_data_type_names, (record)->data_type); \
        (transfer)->link = listed_number(hccl_link_names, (record)->link); \
        (transfer)->transport = listed_number(hccl_transport_names, (record)->transport); \
        (transfer)->rdma = listed_number(hccl_rdma_names, (record)->rdma); \
        (transfer)->is_described = true; \
    } while (0)

void take_op_info(struct host_loading *host, const struct hccl_op *op, struct collective *collective);
struct collective bare_collective(uint32_t call, name title, name type);

/* aicpu_communication.c: adds the operators, tasks and phases that the AI CPU ran. */
void add_aicpu_communication(struct host_loading *host, struct device *device);
