#include "mspti/libraries.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The second of each is where CANN 9 has moved some of the functions. */
static const char *const libraries[MSPTI_CB_DOMAIN_SIZE][2] = {
    [MSPTI_CB_DOMAIN_RUNTIME] = {"libascendcl.so", "libacl_rt.so"},
    [MSPTI_CB_DOMAIN_HCCL] = {"libhccl.so", "libhcomm.so"},
};

void *cairn_mspti_find(msptiCallbackDomain domain, const char *name, bool may_load)
{
    void *function = NULL;
    for (int i = 0; i < 2 && !function; i++) {
        void *library = dlopen(libraries[domain][i], RTLD_LAZY | (may_load ? 0 : RTLD_NOLOAD));
        function = library ? dlsym(library, name) : NULL;
    }
    dlerror(); /* The application must not find our misses there. */
    return function;
}

void *library_function(void *_Atomic *kept, msptiCallbackDomain domain, const char *name)
{
    static char missing;
    void *function = atomic_load_explicit(kept, memory_order_acquire);
    if (!function) {
        function = cairn_mspti_find(domain, name, false);
        atomic_store_explicit(kept, function ? function : &missing, memory_order_release);
    }
    return function == &missing ? NULL : function;
}

bool wrappers_are_reached(void)
{
    /* Another tool's wrappers may come first, and pass on to ours. */
    const char *preloaded = getenv("LD_PRELOAD");
    if (preloaded && strstr(preloaded, "libmspti.so"))
        return true;
    /* The program's handle searches the global scope alone, where RTLD_DEFAULT would search ours too. */
    void *first = dlsym(dlopen(NULL, RTLD_LAZY), "aclrtSetDevice");
    dlerror();
    Dl_info place;
    return first && dladdr(first, &place) && strstr(place.dli_fname, "libmspti.so");
}
