/* Device memory is the process's own, and costs nothing until it is written. Copies happen when they are
 * queued, which a program that synchronises properly cannot tell from later. */
#include "format/memory_records.h"
#include "runtime/context.h"
#include "runtime/copy.h"
#include "runtime/report.h"
#include "runtime/rt.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HOST = SIM_DEVICE_LIMIT };

struct allocation {
    uintptr_t begin, end;
    uint32_t owner; /* A device, or HOST. */
    uint64_t op;    /* The name of the operator that it is reported for, or 0. */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *allocations;
static uint64_t used[HOST + 1], used_by_operators[HOST];

/* Ranges that overlap are equal, so any address finds the allocation that holds it. */
static int compare(const void *left, const void *right)
{
    const struct allocation *a = left;
    const struct allocation *b = right;
    return (a->begin >= b->end) - (b->begin >= a->end);
}

static struct allocation *find(const void *address)
{
    struct allocation key = {.begin = (uintptr_t)address, .end = (uintptr_t)address + 1};
    struct allocation **found = tfind(&key, &allocations, compare);
    return found ? *found : NULL;
}

bool device_holds(const void *address, uint64_t size)
{
    pthread_mutex_lock(&lock);
    const struct allocation *allocation = find(address);
    bool on_device = allocation && allocation->owner != HOST && size <= allocation->end - (uintptr_t)address;
    pthread_mutex_unlock(&lock);
    return on_device;
}

static void count_use(uint32_t owner, int64_t change)
{
    used[owner] += (uint64_t)change;
    if (owner != HOST)
        cairn_sim_set_allocated(owner, used[owner]);
}

static void report_use(const struct allocation *allocation, int64_t change)
{
    uint32_t device = allocation->owner;
    used_by_operators[device] += (uint64_t)change;
    struct op_memory_record record = {
        .info = {host_head(LEVEL_NODE, NODE_TYPE_TASK_MEMORY),
                 offsetof(struct op_memory_record, unused) - sizeof record.info, MsprofSysCycleTime()},
        .address = allocation->begin,
        .size = change,
        .name = allocation->op,
        .allocated = used_by_operators[device],
        .reserved = used[device],
        .device = device,
    };
    if (module_switches(device) & SWITCH_TASK_MEMORY)
        MsprofReportAdditionalInfo(true, &record, sizeof record);
}

void cairn_sim_claim(const void *output, const char *op)
{
    pthread_mutex_lock(&lock);
    struct allocation *allocation = find(output);
    if (allocation && allocation->owner != HOST && !allocation->op) {
        allocation->op = text_id(op);
        report_use(allocation, (int64_t)(allocation->end - allocation->begin));
    }
    pthread_mutex_unlock(&lock);
}

static bool remember(const void *memory, uint64_t size, uint32_t owner)
{
    struct allocation *allocation = malloc(sizeof *allocation);
    if (!allocation)
        return false;
    *allocation = (struct allocation){(uintptr_t)memory, (uintptr_t)memory + size, owner, 0};
    pthread_mutex_lock(&lock);
    bool fits = owner == HOST || size <= cairn_sim_card()->memory_bytes - used[owner];
    bool added = fits && tsearch(allocation, &allocations, compare);
    if (added)
        count_use(owner, (int64_t)size);
    else
        free(allocation);
    pthread_mutex_unlock(&lock);
    return added;
}

static int32_t allocate(void **result, uint64_t size, uint32_t owner)
{
    if (!result || size == 0)
        return ACL_ERROR_RT_PARAM_INVALID;
    /* Not reserved, since a card may have more memory than this machine. */
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    if (!remember(memory, size, owner)) {
        munmap(memory, size);
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    }
    *result = memory;
    return ACL_SUCCESS;
}

static int32_t release(void *memory, bool on_host)
{
    pthread_mutex_lock(&lock);
    struct allocation *allocation = find(memory);
    bool valid =
        allocation && allocation->begin == (uintptr_t)memory && (allocation->owner == HOST) == on_host;
    if (valid) {
        size_t size = allocation->end - allocation->begin;
        count_use(allocation->owner, -(int64_t)size);
        if (allocation->op)
            report_use(allocation, -(int64_t)size);
        tdelete(allocation, &allocations, compare);
        free(allocation);
        munmap(memory, size);
    }
    pthread_mutex_unlock(&lock);
    return valid ? ACL_SUCCESS : ACL_ERROR_RT_PARAM_INVALID;
}

int32_t rtMalloc(void **memory, uint64_t size, uint32_t type, uint16_t module)
{
    (void)type;
    (void)module;
    API_SPAN(CALL_DevMalloc);
    int32_t device = 0;
    int32_t result = cairn_sim_current_device(&device);
    return result == ACL_SUCCESS ? allocate(memory, size, (uint32_t)device) : result;
}

int32_t rtFree(void *memory)
{
    API_SPAN(CALL_DevFree);
    return release(memory, false);
}

int32_t rtMallocHost(void **memory, uint64_t size, uint16_t module)
{
    (void)module;
    API_SPAN(CALL_HostMalloc);
    return allocate(memory, size, HOST);
}

int32_t rtFreeHost(void *memory)
{
    API_SPAN(CALL_HostFree);
    return release(memory, true);
}

int32_t rtMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    int32_t device = 0;
    int32_t result =
        free_bytes && total_bytes ? cairn_sim_current_device(&device) : ACL_ERROR_RT_PARAM_INVALID;
    if (result != ACL_SUCCESS)
        return result;
    *total_bytes = cairn_sim_card()->memory_bytes;
    pthread_mutex_lock(&lock);
    *free_bytes = *total_bytes - used[device];
    pthread_mutex_unlock(&lock);
    return ACL_SUCCESS;
}

static int32_t copy(void *to, uint64_t capacity, const void *from, uint64_t size)
{
    if (!to || !from || size > capacity)
        return ACL_ERROR_RT_PARAM_INVALID;
    memmove(to, from, size);
    return ACL_SUCCESS;
}

/* The addresses tell a copy's direction. */
int32_t rtMemcpy(void *to, uint64_t capacity, const void *from, uint64_t size, int32_t kind)
{
    (void)kind;
    API_SPAN(CALL_MemCopySync);
    return copy(to, capacity, from, size);
}

int32_t rtMemcpyAsync(void *to, uint64_t capacity, const void *from, uint64_t size, int32_t kind,
                      void *stream_handle)
{
    (void)kind;
    API_SPAN(CALL_MemcpyAsync);
    struct stream *stream = NULL;
    int32_t result = context_stream(stream_handle, &stream);
    if (result == ACL_SUCCESS)
        result = copy(to, capacity, from, size);
    if (result == ACL_SUCCESS)
        queue_copy(stream, size, device_holds(from, 0), device_holds(to, 0));
    return result;
}

int32_t rtMemset(void *to, uint64_t capacity, uint32_t value, uint64_t size)
{
    if (!to || size > capacity)
        return ACL_ERROR_RT_PARAM_INVALID;
    memset(to, (uint8_t)value, size);
    return ACL_SUCCESS;
}

int32_t rtMemsetAsync(void *to, uint64_t capacity, uint32_t value, uint64_t size, void *stream_handle)
{
    struct stream *stream = NULL;
    int32_t result = context_stream(stream_handle, &stream);
    if (result == ACL_SUCCESS)
        result = rtMemset(to, capacity, value, size);
    if (result == ACL_SUCCESS)
        queue_copy(stream, size, device_holds(to, 0), device_holds(to, 0));
    return result;
}
