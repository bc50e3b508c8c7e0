/* The rarer memory calls: other allocators, copies of rectangles, and virtual memory. */
#include "acl/calls.h"
#include "runtime/rt.h"

#include <acl/acl_rt.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

aclError aclrtMallocWithCfg(void **memory, size_t size, aclrtMemMallocPolicy policy,
                            aclrtMallocConfig *config)
{
    (void)config;
    API_SPAN(CALL_aclrtMallocWithCfg);
    return rtMalloc(memory, size, policy, MODULE_ACL);
}

aclError aclrtMallocForTaskScheduler(void **memory, size_t size, aclrtMemMallocPolicy policy,
                                     aclrtMallocConfig *config)
{
    (void)config;
    API_SPAN(CALL_aclrtMallocForTaskScheduler);
    return rtMalloc(memory, size, policy, MODULE_ACL);
}

aclError aclrtMallocCached(void **memory, size_t size, aclrtMemMallocPolicy policy)
{
    API_SPAN(CALL_aclrtMallocCached);
    return rtMalloc(memory, size, policy, MODULE_ACL);
}

aclError aclrtMemFlush(void *memory, size_t size)
{
    API_SPAN(CALL_aclrtMemFlush);
    return memory && size ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

aclError aclrtMemInvalidate(void *memory, size_t size)
{
    API_SPAN(CALL_aclrtMemInvalidate);
    return memory && size ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

/* Row by row, on `*stream` if there is one. */
static aclError copy_rows(char *to, size_t to_pitch, const char *from, size_t from_pitch, size_t width,
                          size_t height, aclrtMemcpyKind kind, const aclrtStream *stream)
{
    aclError result =
        to && from && width <= to_pitch && width <= from_pitch ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
    for (size_t row = 0; row < height && result == ACL_SUCCESS; row++, to += to_pitch, from += from_pitch)
        result = stream ? rtMemcpyAsync(to, width, from, width, (int32_t)kind, *stream)
                        : rtMemcpy(to, width, from, width, (int32_t)kind);
    return result;
}

aclError aclrtMemcpy2d(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                       size_t height, aclrtMemcpyKind kind)
{
    API_SPAN(CALL_aclrtMemcpy2d);
    return copy_rows(to, to_pitch, from, from_pitch, width, height, kind, NULL);
}

aclError aclrtMemcpy2dAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                            size_t height, aclrtMemcpyKind kind, aclrtStream stream)
{
    API_SPAN(CALL_aclrtMemcpy2dAsync);
    return copy_rows(to, to_pitch, from, from_pitch, width, height, kind, &stream);
}

/* Reserved addresses, or physical memory, whose handle is its address. */
struct region {
    struct region *next;
    void *address;
    size_t size;
    bool is_physical;
    uint32_t holders;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct region *regions;

static void give_back(const struct region *region)
{
    if (region->is_physical)
        rtFree(region->address);
    else
        munmap(region->address, region->size);
}

static aclError add_region(struct region made, void **address)
{
    struct region *region = malloc(sizeof *region);
    if (!region) {
        give_back(&made);
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    }
    pthread_mutex_lock(&lock);
    *region = (struct region){regions, made.address, made.size, made.is_physical, 1};
    regions = region;
    pthread_mutex_unlock(&lock);
    *address = made.address;
    return ACL_SUCCESS;
}

/* Changes the number of a region's holders. With none, it goes. */
static aclError hold(const void *address, bool is_physical, int change)
{
    pthread_mutex_lock(&lock);
    struct region **link = &regions;
    while (*link && ((*link)->address != address || (*link)->is_physical != is_physical))
        link = &(*link)->next;
    struct region *region = *link;
    aclError result = region ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
    if (region && (region->holders += (uint32_t)change) == 0) {
        *link = region->next;
        give_back(region);
        free(region);
    }
    pthread_mutex_unlock(&lock);
    return result;
}

aclError aclrtReserveMemAddress(void **address, size_t size, size_t alignment, void *wanted, uint64_t flags)
{
    (void)alignment, (void)flags;
    API_SPAN(CALL_aclrtReserveMemAddress);
    if (!address || !size)
        return ACL_ERROR_INVALID_PARAM;
    void *reserved = mmap(wanted, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (reserved == MAP_FAILED)
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    return add_region((struct region){.address = reserved, .size = size}, address);
}

aclError aclrtReleaseMemAddress(void *address)
{
    API_SPAN(CALL_aclrtReleaseMemAddress);
    return hold(address, false, -1);
}

aclError aclrtMallocPhysical(aclrtDrvMemHandle *handle, size_t size, const aclrtPhysicalMemProp *properties,
                             uint64_t flags)
{
    (void)flags;
    API_SPAN(CALL_aclrtMallocPhysical);
    struct region region = {.is_physical = true};
    aclError result =
        handle && properties ? rtMalloc(&region.address, size, 0, MODULE_ACL) : ACL_ERROR_INVALID_PARAM;
    return result == ACL_SUCCESS ? add_region(region, handle) : result;
}

aclError aclrtFreePhysical(aclrtDrvMemHandle handle)
{
    API_SPAN(CALL_aclrtFreePhysical);
    return hold(handle, true, -1);
}

aclError aclrtMemExportToShareableHandle(aclrtDrvMemHandle handle, aclrtMemHandleType type, uint64_t flags,
                                         uint64_t *shared)
{
    (void)type, (void)flags;
    API_SPAN(CALL_aclrtMemExportToShareableHandle);
    if (!shared || hold(handle, true, 0) != ACL_SUCCESS)
        return ACL_ERROR_INVALID_PARAM;
    *shared = (uintptr_t)handle;
    return ACL_SUCCESS;
}

aclError aclrtMemImportFromShareableHandle(uint64_t shared, int32_t device, aclrtDrvMemHandle *handle)
{
    (void)device;
    API_SPAN(CALL_aclrtMemImportFromShareableHandle);
    if (!handle || hold((void *)(uintptr_t)shared, true, 1) != ACL_SUCCESS)
        return ACL_ERROR_INVALID_PARAM;
    *handle = (void *)(uintptr_t)shared;
    return ACL_SUCCESS;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the real signature. */
aclError aclrtMemSetPidToShareableHandle(uint64_t shared, int32_t *pids, size_t count)
{
    API_SPAN(CALL_aclrtMemSetPidToShareableHandle);
    return pids && count ? hold((void *)(uintptr_t)shared, true, 0) : ACL_ERROR_INVALID_PARAM;
}
