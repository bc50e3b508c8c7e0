#include "mspti/memory.h"

#include "collect/clock.h"
#include "collect/marks/marks.h"
#include "mspti/activity.h"
#include "mspti/id_map.h"
#include "mspti/libraries.h"

#include <pthread.h>
#include <unistd.h>

struct memory_event {
    struct event_head head;
    msptiActivityKind kind;
    uint32_t detail; /* The operation, the value or the direction. */
    uint64_t correlation, address, bytes;
    uint64_t start, end; /* Of the host clock. */
    uint32_t device, stream;
    bool is_async;
};

/* A release's size. Callers keep these, under a lock: the poller may read one thread's release before
 * another's allocation. */
static struct id_map sizes;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void keep_size(uint64_t address, uint64_t bytes)
{
    pthread_mutex_lock(&lock);
    struct id_slot *slot = address ? id_map_add(&sizes, address) : NULL;
    if (slot)
        slot->number = bytes;
    pthread_mutex_unlock(&lock);
}

/* 0 if the allocation was not seen. */
static uint64_t take_size(uint64_t address)
{
    pthread_mutex_lock(&lock);
    const struct id_slot *slot = address ? id_map_find(&sizes, address) : NULL;
    uint64_t bytes = slot ? slot->number : 0;
    if (slot)
        id_map_remove(&sizes, address);
    pthread_mutex_unlock(&lock);
    return bytes;
}

void memory_forget_sizes(void)
{
    pthread_mutex_lock(&lock);
    id_map_clear(&sizes);
    pthread_mutex_unlock(&lock);
}

msptiActivityMemcpyKind memcpy_kind(int32_t acl_kind)
{
    /* The last three go through a buffer, within a device and between two. */
    static const msptiActivityMemcpyKind kinds[] = {
        MSPTI_ACTIVITY_MEMCPY_KIND_HTOH, MSPTI_ACTIVITY_MEMCPY_KIND_HTOD,    MSPTI_ACTIVITY_MEMCPY_KIND_DTOH,
        MSPTI_ACTIVITY_MEMCPY_KIND_DTOD, MSPTI_ACTIVITY_MEMCPY_KIND_DEFAULT, MSPTI_ACTIVITY_MEMCPY_KIND_HTOD,
        MSPTI_ACTIVITY_MEMCPY_KIND_DTOD, MSPTI_ACTIVITY_MEMCPY_KIND_DTOD,
    };
    return (uint32_t)acl_kind < sizeof kinds / sizeof *kinds ? kinds[acl_kind]
                                                             : MSPTI_ACTIVITY_MEMCPY_KIND_UNKNOWN;
}

/* What a call does. The kind is invalid if it makes no record. */
struct effect {
    msptiActivityKind kind;
    uint32_t detail;
    uint64_t bytes;
    void *const *stream; /* Null unless it is asynchronous. */
    void *const *address;
};

static struct effect effect_of(enum call call, const union call_params *p)
{
    switch (call) {
    case CALL_aclrtMalloc:
    case CALL_aclrtMallocWithCfg:
    case CALL_aclrtMallocForTaskScheduler:
    case CALL_aclrtMallocCached:
    case CALL_aclrtReserveMemAddress:
        return (struct effect){MSPTI_ACTIVITY_KIND_MEMORY, MSPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION,
                               p->aclrtMalloc.size, .address = p->aclrtMalloc.devPtr};
    case CALL_aclrtFree:
    case CALL_aclrtReleaseMemAddress:
        return (struct effect){MSPTI_ACTIVITY_KIND_MEMORY, MSPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE,
                               .address = &p->aclrtFree.devPtr};
    case CALL_aclrtMemset:
    case CALL_aclrtMemsetAsync:
        return (struct effect){MSPTI_ACTIVITY_KIND_MEMSET, (uint32_t)p->aclrtMemset.value,
                               p->aclrtMemset.count,
                               .stream = call == CALL_aclrtMemset ? NULL : &p->aclrtMemsetAsync.stream};
    case CALL_aclrtMemcpy:
    case CALL_aclrtMemcpyAsync:
        return (struct effect){MSPTI_ACTIVITY_KIND_MEMCPY, memcpy_kind(p->aclrtMemcpy.kind),
                               p->aclrtMemcpy.count,
                               .stream = call == CALL_aclrtMemcpy ? NULL : &p->aclrtMemcpyAsync.stream};
    case CALL_aclrtMemcpy2d:
    case CALL_aclrtMemcpy2dAsync:
        return (struct effect){MSPTI_ACTIVITY_KIND_MEMCPY, memcpy_kind(p->aclrtMemcpy2d.kind),
                               p->aclrtMemcpy2d.width * p->aclrtMemcpy2d.height,
                               .stream = call == CALL_aclrtMemcpy2d ? NULL : &p->aclrtMemcpy2dAsync.stream};
    default:
        return (struct effect){MSPTI_ACTIVITY_KIND_INVALID};
    }
}

/* Asked of the runtime, since ACL would report these calls as the application's. */
static void find_place(struct memory_event *event, void *const *stream)
{
    static void *_Atomic kept[2];
    int32_t (*get_device)(int32_t *) = library_function(&kept[0], MSPTI_CB_DOMAIN_RUNTIME, "rtGetDevice");
    int32_t (*get_stream)(void *, int32_t *) =
        library_function(&kept[1], MSPTI_CB_DOMAIN_RUNTIME, "rtGetStreamId");
    int32_t id = 0;
    event->device = get_device && get_device(&id) == 0 ? (uint32_t)id : MSPTI_INVALID_DEVICE_ID;
    event->stream =
        stream && get_stream && get_stream(*stream, &id) == 0 ? (uint32_t)id : MSPTI_INVALID_STREAM_ID;
}

int32_t memory_record(enum call call, const union call_params *params, call_invoker *invoke,
                      uint64_t correlation)
{
    struct effect effect = effect_of(call, params);
    if (effect.kind == MSPTI_ACTIVITY_KIND_INVALID || !activity_is_on(effect.kind))
        return invoke(params);
    bool releases = effect.address && effect.detail == MSPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE;
    struct memory_event event = {
        .head = {EVENT_MEMORY, mark_thread()},
        .kind = effect.kind,
        .detail = effect.detail,
        .correlation = correlation,
        /* Before the call, after which another thread may be given the address. */
        .bytes = releases ? take_size((uintptr_t)*effect.address) : effect.bytes,
        .is_async = effect.stream,
    };
    event.start = host_clock_now();
    int32_t result = invoke(params);
    event.end = host_clock_now();
    bool is_held = effect.address && (releases ? result != 0 && event.bytes : result == 0);
    if (is_held)
        keep_size((uintptr_t)*effect.address, event.bytes);
    if (result != 0)
        return result;
    event.address = effect.address ? (uintptr_t)*effect.address : 0;
    find_place(&event, effect.stream);
    reader_put(&event, sizeof event);
    return result;
}

static void on_host(const struct ring_entry *entry, const void *record)
{
    const struct memory_event *e = record;
    if (entry->kind != RECORD_EVENT || e->head.type != EVENT_MEMORY)
        return;
    uint64_t start = reader_wall_ns(e->start), end = reader_wall_ns(e->end);
    if (e->kind == MSPTI_ACTIVITY_KIND_MEMORY)
        activity_emit(&(msptiActivityMemory){e->kind, e->detail, MSPTI_ACTIVITY_MEMORY_DEVICE, e->correlation,
                                             start, end, e->address, e->bytes, (uint32_t)getpid(), e->device,
                                             e->stream});
    else if (e->kind == MSPTI_ACTIVITY_KIND_MEMSET)
        activity_emit(&(msptiActivityMemset){e->kind, e->detail, e->bytes, start, end, e->device, e->stream,
                                             e->correlation, e->is_async});
    else
        activity_emit(&(msptiActivityMemcpy){e->kind, e->detail, e->bytes, start, end, e->device, e->stream,
                                             e->correlation, e->is_async});
}

static void on_fork(void)
{
    sizes = (struct id_map){0};
    pthread_mutex_init(&lock, NULL);
}

const struct listener memory_listener = {.on_host = on_host, .on_fork = on_fork};
