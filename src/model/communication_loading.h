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
void take_op_info(struct host_loading *host, const struct hccl_op *op, struct collective *collective);
struct collective bare_collective(uint32_t call, name title, name type);

/* aicpu_communication.c: adds the operators, tasks and phases that the AI CPU ran. */
void add_aicpu_communication(struct host_loading *host, struct device *device);
