/* libms_tools_ext.so. On first use it hands its function pointers to a profiler, to fill in. */
#include "format/mark_abi.h"

#include <dlfcn.h>
#include <mstx/ms_tools_ext.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static mstx_function core[MSTX_CORE_SLOTS], domains[MSTX_DOMAIN_SLOTS];
static atomic_bool is_ready;

static int get_table(int module, mstx_function ***table, unsigned *size)
{
    static mstx_function *core_slots[MSTX_CORE_SLOTS + 1], *domain_slots[MSTX_DOMAIN_SLOTS + 1];
    if ((module != MSTX_CORE && module != MSTX_DOMAINS) || !table || !size)
        return MSTX_FAIL;
    *table = module == MSTX_CORE ? core_slots : domain_slots;
    *size = module == MSTX_CORE ? MSTX_CORE_SLOTS : MSTX_DOMAIN_SLOTS;
    for (unsigned slot = 1; slot < *size; slot++)
        (*table)[slot] = module == MSTX_CORE ? &core[slot] : &domains[slot];
    return MSTX_SUCCESS;
}

static void find_profiler(void)
{
    const char *path = secure_getenv("MSTX_INJECTION_PATH");
    void *library = path ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : NULL;
    __typeof__(InitInjectionMstx) *inject = dlsym(library ? library : RTLD_DEFAULT, "InitInjectionMstx");
    dlerror();
    if (inject && inject(get_table) != MSTX_SUCCESS) {
        memset(core, 0, sizeof core);
        memset(domains, 0, sizeof domains);
    }
    is_ready = true;
}

static mstx_function filled(const mstx_function *slot)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!atomic_load_explicit(&is_ready, memory_order_acquire))
        pthread_once(&once, find_profiler);
    return *slot;
}

#define FORWARD(function, slot, otherwise, ...) \
    (filled(&(slot)) ? ((__typeof__(&(function)))(slot))(__VA_ARGS__) : (otherwise))

void mstxMarkA(const char *message, aclrtStream stream)
{
    FORWARD(mstxMarkA, core[MSTX_MARK], (void)0, message, stream);
}

mstxRangeId mstxRangeStartA(const char *message, aclrtStream stream)
{
    return FORWARD(mstxRangeStartA, core[MSTX_START], 0, message, stream);
}

void mstxRangeEnd(mstxRangeId id)
{
    FORWARD(mstxRangeEnd, core[MSTX_END], (void)0, id);
}

void mstxGetToolId(uint64_t *id)
{
    if (id)
        *id = MSTX_TOOL_INVALID_ID;
    FORWARD(mstxGetToolId, core[MSTX_TOOL_ID], (void)0, id);
}

mstxDomainHandle_t mstxDomainCreateA(const char *name)
{
    return FORWARD(mstxDomainCreateA, domains[MSTX_CREATE], NULL, name);
}

void mstxDomainDestroy(mstxDomainHandle_t domain)
{
    FORWARD(mstxDomainDestroy, domains[MSTX_DESTROY], (void)0, domain);
}

void mstxDomainMarkA(mstxDomainHandle_t domain, const char *message, aclrtStream stream)
{
    FORWARD(mstxDomainMarkA, domains[MSTX_DOMAIN_MARK], (void)0, domain, message, stream);
}

mstxRangeId mstxDomainRangeStartA(mstxDomainHandle_t domain, const char *message, aclrtStream stream)
{
    return FORWARD(mstxDomainRangeStartA, domains[MSTX_DOMAIN_START], 0, domain, message, stream);
}

void mstxDomainRangeEnd(mstxDomainHandle_t domain, mstxRangeId id)
{
    FORWARD(mstxDomainRangeEnd, domains[MSTX_DOMAIN_END], (void)0, domain, id);
}
