#include "hccl/communicator.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

enum { DEFAULT_TIMEOUT_S = 60 };

static pthread_mutex_t worlds_lock = PTHREAD_MUTEX_INITIALIZER;
static struct world *worlds;

HcclResult HcclGetRootInfo(HcclRootInfo *root)
{
    static atomic_uint made;
    if (!root)
        return HCCL_E_PTR;
    memset(root, 0, sizeof *root);
    (void)snprintf(root->internal, COMM_NAME_MAX_LENGTH, "group_name_%u", made++);
    return HCCL_SUCCESS;
}

static struct world *join_world(const char *name, uint32_t size)
{
    struct world *world = worlds;
    while (world && strcmp(world->name, name) != 0)
        world = world->next;
    if (!world && (world = calloc(1, sizeof *world))) {
        *world = (struct world){worlds, .size = size, .lock = PTHREAD_MUTEX_INITIALIZER,
                                .met = PTHREAD_COND_INITIALIZER};
        memcpy(world->name, name, strlen(name));
        worlds = world;
    }
    if (!world || world->size != size)
        return NULL;
    world->members++;
    return world;
}

HcclResult HcclCommInitRootInfo(uint32_t ranks, const HcclRootInfo *root, uint32_t rank, HcclComm *comm)
{
    if (!root || !comm)
        return HCCL_E_PTR;
    if (rank >= ranks || ranks > cairn_sim_card()->devices ||
        !memchr(root->internal, 0, COMM_NAME_MAX_LENGTH))
        return HCCL_E_PARA;
    struct communicator *made = calloc(1, sizeof *made);
    if (!made)
        return HCCL_E_MEMORY;
    pthread_mutex_lock(&worlds_lock);
    *made = (struct communicator){join_world(root->internal, ranks), rank};
    pthread_mutex_unlock(&worlds_lock);
    if (!made->world) {
        free(made);
        return HCCL_E_PARA;
    }
    *comm = made;
    return HCCL_SUCCESS;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the real signature. */
HcclResult HcclCommInitAll(uint32_t count, int32_t *devices, HcclComm *comms)
{
    if (!devices || !comms)
        return HCCL_E_PTR;
    uint32_t seen = 0;
    for (uint32_t i = 0; i < count; i++) {
        if ((uint32_t)devices[i] >= cairn_sim_card()->devices || seen & 1U << devices[i])
            return HCCL_E_PARA;
        seen |= 1U << devices[i];
    }
    HcclRootInfo root;
    HcclResult result = count ? HcclGetRootInfo(&root) : HCCL_E_PARA;
    for (uint32_t rank = 0; rank < count && result == HCCL_SUCCESS; rank++)
        result = HcclCommInitRootInfo(count, &root, rank, &comms[rank]);
    return result;
}

HcclResult HcclCommDestroy(HcclComm comm)
{
    if (!comm)
        return HCCL_E_PTR;
    struct world *world = ((struct communicator *)comm)->world, **link = &worlds;
    free(comm);
    pthread_mutex_lock(&worlds_lock);
    if (--world->members == 0) {
        while (*link != world)
            link = &(*link)->next;
        *link = world->next;
        free(world);
    }
    pthread_mutex_unlock(&worlds_lock);
    return HCCL_SUCCESS;
}

HcclResult HcclGetRankSize(HcclComm comm, uint32_t *ranks)
{
    if (!comm || !ranks)
        return HCCL_E_PTR;
    *ranks = ((struct communicator *)comm)->world->size;
    return HCCL_SUCCESS;
}

HcclResult HcclGetRankId(HcclComm comm, uint32_t *rank)
{
    if (!comm || !rank)
        return HCCL_E_PTR;
    *rank = ((struct communicator *)comm)->rank;
    return HCCL_SUCCESS;
}

HcclResult HcclGetCommName(HcclComm comm, char *name)
{
    if (!comm || !name)
        return HCCL_E_PTR;
    const char *own = ((struct communicator *)comm)->world->name;
    memcpy(name, own, strlen(own) + 1);
    return HCCL_SUCCESS;
}

static struct timespec deadline(void)
{
    const char *given = getenv("HCCL_EXEC_TIMEOUT");
    long seconds = given ? strtol(given, NULL, 10) : 0;
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    time.tv_sec += seconds > 0 ? MIN(seconds, INT32_MAX) : DEFAULT_TIMEOUT_S;
    return time;
}

static void conclude(struct meeting *meeting, uint32_t parties)
{
    uint64_t ready_ns = 0;
    for (uint32_t i = 0; i < parties; i++)
        ready_ns = MAX(ready_ns, meeting->requests[i]->ready_ns);
    for (uint32_t i = 0; i < parties; i++)
        meeting->requests[i]->ready_ns = ready_ns;
    *meeting = (struct meeting){.round = meeting->round + 1, .result = move_data(meeting->requests, parties)};
}

HcclResult meet(const struct communicator *comm, struct request *request)
{
    struct world *world = comm->world;
    bool sends = request->operation == OP_Send, receives = request->operation == OP_Recv;
    struct meeting *meeting = sends      ? &world->pairs[comm->rank][request->root]
                              : receives ? &world->pairs[request->root][comm->rank]
                                         : &world->all;
    uint32_t parties = sends || receives ? 2 : world->size, seat = sends || receives ? receives : comm->rank;
    struct timespec limit = deadline();
    pthread_mutex_lock(&world->lock);
    if (meeting->requests[seat]) { /* Two threads use one rank. */
        pthread_mutex_unlock(&world->lock);
        return HCCL_E_UNAVAIL;
    }
    uint64_t round = meeting->round;
    meeting->requests[seat] = request;
    if (++meeting->arrived == parties) {
        conclude(meeting, parties);
        pthread_cond_broadcast(&world->met);
    }
    while (meeting->round == round && pthread_cond_timedwait(&world->met, &world->lock, &limit) != ETIMEDOUT)
        continue;
    HcclResult result = meeting->result;
    if (meeting->round == round) {
        meeting->requests[seat] = NULL;
        meeting->arrived--;
        result = HCCL_E_TIMEOUT;
    }
    pthread_mutex_unlock(&world->lock);
    return result;
}
