/* Communicators and collectives. The ranks of a communicator are threads of one process, one for each device.
 */
#pragma once

#include <acl/acl.h>
#include <hccl/hccl_types.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

HcclResult HcclCommInitAll(uint32_t count, int32_t *devices, HcclComm *comms);
HcclResult HcclGetRootInfo(HcclRootInfo *root);
HcclResult HcclCommInitRootInfo(uint32_t ranks, const HcclRootInfo *root, uint32_t rank, HcclComm *comm);
HcclResult HcclCommDestroy(HcclComm comm);
HcclResult HcclGetRankSize(HcclComm comm, uint32_t *ranks);
HcclResult HcclGetRankId(HcclComm comm, uint32_t *rank);
HcclResult HcclGetCommName(HcclComm comm, char *name);

HcclResult HcclAllReduce(void *from, void *to, uint64_t count, HcclDataType type, HcclReduceOp op,
                         HcclComm comm, aclrtStream stream);
HcclResult HcclReduce(void *from, void *to, uint64_t count, HcclDataType type, HcclReduceOp op, uint32_t root,
                      HcclComm comm, aclrtStream stream);
HcclResult HcclReduceScatter(void *from, void *to, uint64_t count, HcclDataType type, HcclReduceOp op,
                             HcclComm comm, aclrtStream stream);
HcclResult HcclAllGather(void *from, void *to, uint64_t count, HcclDataType type, HcclComm comm,
                         aclrtStream stream);
HcclResult HcclBroadcast(void *buffer, uint64_t count, HcclDataType type, uint32_t root, HcclComm comm,
                         aclrtStream stream);
HcclResult HcclScatter(void *from, void *to, uint64_t count, HcclDataType type, uint32_t root, HcclComm comm,
                       aclrtStream stream);
HcclResult HcclAlltoAll(const void *from, uint64_t count, HcclDataType type, const void *to,
                        uint64_t to_count, HcclDataType to_type, HcclComm comm, aclrtStream stream);
/* Counts and offsets are arrays of uint64_t, in elements, with one for each rank. */
HcclResult HcclAlltoAllV(const void *from, const void *counts, const void *offsets, HcclDataType type,
                         const void *to, const void *to_counts, const void *to_offsets, HcclDataType to_type,
                         HcclComm comm, aclrtStream stream);
/* Here each item is an operation of its own. */
HcclResult HcclBatchSendRecv(HcclSendRecvItem *items, uint32_t count, HcclComm comm, aclrtStream stream);
HcclResult HcclBarrier(HcclComm comm, aclrtStream stream);
HcclResult HcclSend(void *from, uint64_t count, HcclDataType type, uint32_t peer, HcclComm comm,
                    aclrtStream stream);
HcclResult HcclRecv(void *to, uint64_t count, HcclDataType type, uint32_t peer, HcclComm comm,
                    aclrtStream stream);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
