#include "mspti/hccl.h"

#include "collect/marks/hidden.h"
#include "mspti/activity.h"
#include "mspti/id_map.h"
#include "mspti/libraries.h"

#include <stdlib.h>

enum { COMM_NAME_SIZE = 128 };

struct hccl_event {
    struct event_head head;
    uint64_t key, bytes;
    enum call call;
    bool has_end; /* False if the call or the second point failed. */
    char comm[COMM_NAME_SIZE];
};

/* Callers */

/* HcclSendRecvItem */
struct batch_item {
    int32_t direction;
    void *buffer;
    uint64_t count;
    int32_t type;
    uint32_t peer;
};

static uint64_t bytes_of(uint64_t count, int32_t type)
{
    /* By msptiCommunicationDataType, which is HcclDataType. */
    static const uint8_t sizes[] = {1, 2, 4, 2, 4, 8, 8, 1, 2, 4, 8, 2, 16, 0, 1, 1, 1, 1};
    return (uint32_t)type < sizeof sizes ? count * sizes[type] : 0;
}

static uint32_t rank_count(void *comm)
{
    static void *_Atomic kept;
    int32_t (*get)(void *, uint32_t *) = library_function(&kept, MSPTI_CB_DOMAIN_HCCL, "HcclGetRankSize");
    uint32_t ranks = 0;
    return get && get(comm, &ranks) == 0 ? ranks : 0;
}

/* The more of what is sent and what is received. */
static uint64_t uneven_bytes(const HcclAlltoAllV_params *p)
{
    uint64_t sent = 0, received = 0;
    for (uint32_t rank = rank_count(p->comm); rank--;) {
        sent += bytes_of(((const uint64_t *)p->sendCounts)[rank], p->sendType);
        received += bytes_of(((const uint64_t *)p->recvCounts)[rank], p->recvType);
    }
    return sent > received ? sent : received;
}

static uint64_t batch_bytes(const HcclBatchSendRecv_params *p)
{
    const struct batch_item *items = p->sendRecvInfo;
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < p->itemNum; i++)
        bytes += bytes_of(items[i].count, items[i].type);
    return bytes;
}

/* For a call that has succeeded, so HCCL has checked its pointers. */
static uint64_t bytes_moved(enum call call, const union call_params *p, void *comm)
{
    switch (call) {
    case CALL_HcclAllReduce:
    case CALL_HcclReduce:
        return bytes_of(p->HcclAllReduce.count, p->HcclAllReduce.dataType);
    case CALL_HcclBroadcast:
    case CALL_HcclSend:
    case CALL_HcclRecv:
        return bytes_of(p->HcclSend.count, p->HcclSend.dataType);
    case CALL_HcclAllGather:
    case CALL_HcclReduceScatter:
    case CALL_HcclScatter:
        return bytes_of(p->HcclAllGather.sendCount, p->HcclAllGather.dataType) * rank_count(comm);
    case CALL_HcclAlltoAll:
        return bytes_of(p->HcclAlltoAll.sendCount, p->HcclAlltoAll.sendType) * rank_count(comm);
    case CALL_HcclAlltoAllV:
        return uneven_bytes(&p->HcclAlltoAllV);
    case CALL_HcclBatchSendRecv:
        return batch_bytes(&p->HcclBatchSendRecv);
    default:
        return 0;
    }
}

/* Every call ends with a communicator and a stream, which are a barrier's parameters. */
static HcclBarrier_params place_of(enum call call, const union call_params *params)
{
#define AS_SIZE(function, domain, id, parameters) sizeof(function##_params),
    static const uint8_t sizes[] = {EACH_CALL(AS_SIZE)};
#undef AS_SIZE
    HcclBarrier_params place;
    memcpy(&place, (const char *)params + sizes[call] - sizeof place, sizeof place);
    return place;
}

int32_t hccl_record(enum call call, const union call_params *params, call_invoker *invoke)
{
    /* A barrier moves nothing, and has no record in CANN's library either. */
    if (!activity_is_on(MSPTI_ACTIVITY_KIND_HCCL) || call == CALL_HcclBarrier)
        return invoke(params);
    HcclBarrier_params place = place_of(call, params);
    struct hccl_event event = {{EVENT_HCCL, mark_thread()}, .key = mark_new_id(), .call = call};
    bool has_start = hidden_point_put(event.key, false, place.stream);
    int32_t result = invoke(params);
    event.has_end = has_start && result == 0 && hidden_point_put(event.key, true, place.stream);
    if (event.has_end) {
        static void *_Atomic kept;
        int32_t (*get_name)(void *, char *) =
            library_function(&kept, MSPTI_CB_DOMAIN_HCCL, "HcclGetCommName");
        if (get_name)
            get_name(place.comm, event.comm);
        event.comm[COMM_NAME_SIZE - 1] = 0;
        event.bytes = bytes_moved(call, params, place.comm);
    } else if (result == 0) {
        activity_drop(1);
    }
    if (has_start)
        reader_put(&event, sizeof event);
    return result;
}

/* The poller */

/* The event and the two points come in any order. */
struct bracket {
    struct hccl_event event;
    bool has_event;
    uint64_t start, end; /* 0 until they come. */
    uint32_t device, stream;
};

static struct id_map brackets;

/* Null if memory has run out. */
static struct bracket *bracket_of(uint64_t key)
{
    struct id_slot *slot = id_map_add(&brackets, key);
    if (slot && !slot->pointer)
        slot->pointer = calloc(1, sizeof(struct bracket));
    if (!slot || !slot->pointer)
        activity_drop(1);
    return slot ? slot->pointer : NULL;
}

static void finish_if_whole(struct bracket *b)
{
    if (!b->has_event || !b->start || (b->event.has_end && !b->end))
        return;
    double bandwidth = b->end > b->start ? (double)b->event.bytes / (double)(b->end - b->start) : 0;
    if (b->event.has_end)
        activity_emit(&(msptiActivityHccl){MSPTI_ACTIVITY_KIND_HCCL,
                                           b->start,
                                           b->end,
                                           {b->device, b->stream},
                                           bandwidth,
                                           call_name(b->event.call),
                                           b->event.comm});
    id_map_remove(&brackets, b->event.key);
    free(b);
}

static void on_host(const struct ring_entry *entry, const void *record)
{
    const struct hccl_event *event = record;
    struct bracket *bracket =
        entry->kind == RECORD_EVENT && event->head.type == EVENT_HCCL ? bracket_of(event->key) : NULL;
    if (!bracket)
        return;
    bracket->event = *event;
    bracket->has_event = true;
    finish_if_whole(bracket);
}

static void on_point(const struct passed_point *point)
{
    uint64_t key = 0;
    bool is_end = false;
    struct bracket *bracket = hidden_point_read(point->id, &key, &is_end) ? bracket_of(key) : NULL;
    if (!bracket)
        return;
    *(is_end ? &bracket->end : &bracket->start) = point->time;
    bracket->device = point->device;
    bracket->stream = point->stream;
    finish_if_whole(bracket);
}

static void on_fork(void)
{
    brackets = (struct id_map){0};
}

const struct listener hccl_listener = {.on_host = on_host, .on_point = on_point, .on_fork = on_fork};
