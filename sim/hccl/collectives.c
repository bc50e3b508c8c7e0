/* Each operation as a ring of notifies and copies on the caller's stream, and the records that tell of them.
 */
#include "format/communication_records.h"
#include "hccl/communicator.h"
#include "module/module.h"
#include "runtime/rt.h"

enum { API_FAMILY = 0x70000, TYPE_TASK_INFO = 0 };
enum { COPY_DISPATCH_NS = 1000, HCCS_BYTES_PER_NS = 20 };

#define CALL_NAME(number, call, op) {API_FAMILY + (number), "Hccl" #call},
static const struct type_name call_names[] = {COLLECTIVES(CALL_NAME){0}};
#define OP_NAME(number, call, op) [number] = (op),
static const char *const op_names[] = {COLLECTIVES(OP_NAME)};

static void on_start(uint32_t device, uint64_t earlier_switches)
{
    (void)device, (void)earlier_switches;
    MsprofRegTypeInfo(LEVEL_COMMUNICATION, TYPE_TASK_INFO, "hccl_info");
    MsprofRegTypeInfo(LEVEL_NODE, NODE_TYPE_HCCL_OP, "hccl_op_info");
}

const struct module this_module = {MODULE_HCCL, LEVEL_ACL, SWITCH_ACL_API, call_names, .on_start = on_start};

struct run {
    const struct communicator *comm;
    struct request request;
    uint64_t switches, group;
    int32_t status;
};

struct step {
    const char *title;
    enum sim_task_kind kind;
    uint32_t peer;
    uint64_t size;
};

static void report_task(const struct run *run, const struct step *step, uint64_t begin, uint64_t duration_ns)
{
    struct api_record span = {host_head(LEVEL_COMMUNICATION, HCCL_TYPE_MASTER), .begin = begin,
                              .end = MsprofSysCycleTime(), .item = text_id(step->title)};
    MsprofReportApi(true, &span);
    if (!(run->switches & SWITCH_TASK_L1))
        return;
    bool copies = step->kind == TASK_COPY, is_local = step->peer == run->comm->rank;
    struct hccl_task_record record = {
        .info = {host_head(LEVEL_COMMUNICATION, TYPE_TASK_INFO), sizeof record - sizeof record.info,
                 span.end},
        .name = span.item,
        .group = run->group,
        .local_rank = run->comm->rank,
        .remote_rank = step->peer,
        .rank_size = run->comm->world->size,
        .context = UINT32_MAX,
        .notify = copies ? UINT64_MAX : step->peer,
        .estimate_us = (double)duration_ns / 1000,
        .size = step->size,
        .data_type = copies ? (uint32_t)run->request.type : UINT32_MAX,
        .link = !copies    ? UINT32_MAX
                : is_local ? LINK_ON_CHIP
                           : LINK_HCCS,
        .transport = step->kind == TASK_NOTIFY_WAIT ? TRANSPORT_LOCAL : TRANSPORT_SDMA,
        .rdma = UINT32_MAX,
    };
    MsprofReportAdditionalInfo(true, &record, sizeof record);
}

/* Returns when the task ends, which is no earlier than `end_ns`. */
static uint64_t launch(struct run *run, struct step step, uint64_t end_ns)
{
    uint64_t speed = step.peer == run->comm->rank ? cairn_sim_card()->memory_gb_per_s / 2 : HCCS_BYTES_PER_NS;
    struct sim_work work = {step.kind, .bytes_read = step.size, .bytes_written = step.size,
                            .fixed_ns = step.size ? COPY_DISPATCH_NS + step.size / speed : 0};
    uint64_t begin = run->switches & SWITCH_TASK_TIME ? span_begin_time() : 0;
    run->status = run->status ? run->status : cairn_sim_transfer(&work, run->request.stream, &end_ns);
    if (begin && !run->status)
        report_task(run, &step, begin, work.fixed_ns);
    return end_ns;
}

static void report_op(const struct run *run, uint64_t begin)
{
    const struct request *request = &run->request;
    struct api_record span = {host_head(LEVEL_NODE, NODE_TYPE_LAUNCH), .begin = begin,
                              .end = MsprofSysCycleTime(), .item = text_id(op_names[request->operation])};
    MsprofReportApi(true, &span);
    const uint32_t length = COMPACT_SIZE - sizeof(struct info_head);
    struct hccl_op_record op = {
        .info = {host_head(LEVEL_NODE, NODE_TYPE_HCCL_OP), length, span.end},
        .op = {.data_type = request->type, .algorithm = text_id("RING-RING"), request->count, run->group},
    };
    MsprofReportCompactInfo(true, &op, sizeof op);
    struct node_basic_record basics = {
        .info = {host_head(LEVEL_NODE, NODE_TYPE_BASIC), length, span.end},
        .name = span.item,
        .task_type = NODE_COMMUNICATION,
        .op_type = span.item,
    };
    if (run->switches & SWITCH_TASK_L1)
        MsprofReportCompactInfo(true, &basics, sizeof basics);
}

static HcclResult run_ring(struct run *run)
{
    struct request *request = &run->request;
    enum operation operation = request->operation;
    uint32_t rank = run->comm->rank, ranks = run->comm->world->size;
    bool is_pair = operation == OP_Send || operation == OP_Recv;
    uint32_t next = is_pair ? request->root : (rank + 1) % ranks,
             previous = is_pair ? request->root : (rank + ranks - 1) % ranks;
    uint64_t size = request->count * element_size(request->type);
    uint32_t hops = is_pair ? operation == OP_Recv : ranks - 1;
    bool reduces = operation == OP_AllReduce || operation == OP_Reduce || operation == OP_ReduceScatter;
    /* These cut the buffer into a piece for each rank, which goes round twice. */
    bool twice = operation == OP_AllReduce || operation == OP_Reduce || operation == OP_Broadcast;

    if (size && !is_pair)
        launch(run, (struct step){"Memcpy", TASK_COPY, rank, size}, 0);
    request->ready_ns = launch(run, (struct step){"Notify_Record", TASK_NOTIFY_RECORD, next, 0}, 0);
    HcclResult result = run->status ? HCCL_E_RUNTIME : meet(run->comm, request);
    if (result != HCCL_SUCCESS)
        return result;
    launch(run, (struct step){"Notify_Wait", TASK_NOTIFY_WAIT, previous, 0}, request->ready_ns);
    for (uint32_t hop = 0; size && hop < (twice ? 2 : 1) * hops; hop++) {
        const char *title = reduces && hop < hops ? "Reduce_Inline" : "Memcpy";
        launch(run, (struct step){title, TASK_COPY, previous, twice ? (size + ranks - 1) / ranks : size}, 0);
        if (is_pair)
            break;
        launch(run, (struct step){"Notify_Record", TASK_NOTIFY_RECORD, next, 0}, 0);
        launch(run, (struct step){"Notify_Wait", TASK_NOTIFY_WAIT, previous, 0}, 0);
    }
    return run->status ? HCCL_E_RUNTIME : HCCL_SUCCESS;
}

static HcclResult perform(HcclComm handle, struct request request)
{
    API_SPAN(API_FAMILY + request.operation);
    const struct communicator *comm = handle;
    if (!comm)
        return HCCL_E_PTR;
    bool is_pair = request.operation == OP_Send || request.operation == OP_Recv;
    bool is_root = request.root == comm->rank;
    bool reads = request.operation != OP_Recv && (request.operation != OP_Scatter || is_root);
    bool writes = request.operation != OP_Send && (request.operation != OP_Reduce || is_root);
    if (request.count && ((reads && !request.from) || (writes && !request.to)))
        return HCCL_E_PTR;
    size_t width = element_size(request.type);
    if (!width || request.count > cairn_sim_card()->memory_bytes / width ||
        request.reduction >= HCCL_REDUCE_RESERVED || request.root >= comm->world->size ||
        (is_pair && is_root))
        return HCCL_E_PARA;
    int32_t device = 0;
    if (cairn_sim_current_device(&device) != ACL_SUCCESS)
        return HCCL_E_RUNTIME;
    struct run run = {comm, request, module_switches((uint32_t)device), 0, ACL_SUCCESS};
    uint64_t begin = run.switches & SWITCH_TASK_TIME ? span_begin_time() : 0;
    run.group = begin ? text_id(comm->world->name) : 0;
    HcclResult result = run_ring(&run);
    if (begin)
        report_op(&run, begin);
    return result;
}

#define PERFORM(call, ...) perform(comm, (struct request){OP_##call, __VA_ARGS__, .stream = stream})

HcclResult HcclAllReduce(void *from, void *to, uint64_t count, HcclDataType type, HcclReduceOp op,
                         HcclComm comm, aclrtStream stream)
{
    return PERFORM(AllReduce, from, to, count, type, op);
}

HcclResult HcclReduce(void *from, void *to, uint64_t count, HcclDataType type, HcclReduceOp op, uint32_t root,
                      HcclComm comm, aclrtStream stream)
{
    return PERFORM(Reduce, from, to, count, type, op, root);
}

HcclResult HcclReduceScatter(void *from, void *to, uint64_t count, HcclDataType type, HcclReduceOp op,
                             HcclComm comm, aclrtStream stream)
{
    return PERFORM(ReduceScatter, from, to, count, type, op);
}

HcclResult HcclAllGather(void *from, void *to, uint64_t count, HcclDataType type, HcclComm comm,
                         aclrtStream stream)
{
    return PERFORM(AllGather, from, to, count, type);
}

HcclResult HcclBroadcast(void *buffer, uint64_t count, HcclDataType type, uint32_t root, HcclComm comm,
                         aclrtStream stream)
{
    return PERFORM(Broadcast, buffer, buffer, count, type, .root = root);
}

HcclResult HcclScatter(void *from, void *to, uint64_t count, HcclDataType type, uint32_t root, HcclComm comm,
                       aclrtStream stream)
{
    return PERFORM(Scatter, from, to, count, type, .root = root);
}

HcclResult HcclAlltoAll(const void *from, uint64_t count, HcclDataType type, const void *to,
                        uint64_t to_count, HcclDataType to_type, HcclComm comm, aclrtStream stream)
{
    if (count != to_count || type != to_type)
        return HCCL_E_PARA;
    return PERFORM(AlltoAll, from, (char *)to, count, type);
}

HcclResult HcclAlltoAllV(const void *from, const void *counts, const void *offsets, HcclDataType type,
                         const void *to, const void *to_counts, const void *to_offsets, HcclDataType to_type,
                         HcclComm comm, aclrtStream stream)
{
    uint32_t ranks = 0;
    if (!from || !to || !counts || !offsets || !to_counts || !to_offsets ||
        HcclGetRankSize(comm, &ranks) != HCCL_SUCCESS)
        return HCCL_E_PTR;
    if (type != to_type || !ranks)
        return HCCL_E_PARA;
    uint64_t sum = 0;
    for (uint32_t rank = 0; rank < ranks; rank++)
        sum += ((const uint64_t *)counts)[rank];
    return PERFORM(AlltoAllV, from, (char *)to, sum / ranks, type, .counts = counts, .offsets = offsets,
                   .to_counts = to_counts, .to_offsets = to_offsets);
}

/* All ranks take the pairs in one order, so none waits for another that waits for it. */
HcclResult HcclBatchSendRecv(HcclSendRecvItem *items, uint32_t count, HcclComm comm, aclrtStream stream)
{
    if (!items || !comm)
        return HCCL_E_PTR;
    const struct communicator *self = comm;
    uint32_t ranks = self->world->size;
    for (uint32_t i = 0; i < count; i++)
        if (items[i].remoteRank >= ranks || items[i].sendRecvType >= HCCL_SEND_RECV_RESERVED)
            return HCCL_E_PARA;
    HcclResult result = HCCL_SUCCESS;
    for (uint32_t pair = 0; pair < ranks * ranks; pair++)
        for (uint32_t i = 0; i < count && result == HCCL_SUCCESS; i++) {
            const HcclSendRecvItem *item = &items[i];
            uint32_t peer = item->remoteRank;
            if (item->sendRecvType == HCCL_SEND && pair == self->rank * ranks + peer)
                result = PERFORM(Send, item->buf, NULL, item->count, item->dataType, .root = peer);
            else if (item->sendRecvType == HCCL_RECV && pair == peer * ranks + self->rank)
                result = PERFORM(Recv, NULL, item->buf, item->count, item->dataType, .root = peer);
        }
    return result;
}

HcclResult HcclBarrier(HcclComm comm, aclrtStream stream)
{
    return PERFORM(Barrier, .count = 0);
}

HcclResult HcclSend(void *from, uint64_t count, HcclDataType type, uint32_t peer, HcclComm comm,
                    aclrtStream stream)
{
    return PERFORM(Send, from, NULL, count, type, .root = peer);
}

HcclResult HcclRecv(void *to, uint64_t count, HcclDataType type, uint32_t peer, HcclComm comm,
                    aclrtStream stream)
{
    return PERFORM(Recv, NULL, to, count, type, .root = peer);
}
