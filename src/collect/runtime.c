#include "collect/runtime.h"

#include <dlfcn.h>
#include <stddef.h>

void *runtime_function(const char *name)
{
    void *runtime =
        dlopen("libruntime.so", RTLD_LAZY | RTLD_NOLOAD); /* Python keeps it out of global scope. */
    void *function = dlsym(runtime ? runtime : RTLD_DEFAULT, name);
    dlerror(); /* The application must not find our misses there. */
    return function;
}

uint32_t runtime_logical_id(uint32_t device)
{
    int32_t (*to_driver)(int32_t, int32_t *) = runtime_function("rtGetVisibleDeviceIdByLogicDeviceId");
    int32_t found = -1;
    /* The visible devices ascend, so the search ends before an id that the runtime would log as an error. */
    for (int32_t logical = 0; to_driver && found < (int32_t)device && to_driver(logical, &found) == 0;
         logical++)
        if (found == (int32_t)device)
            return (uint32_t)logical;
    return device;
}

void runtime_enter_device(uint32_t device)
{
    int32_t (*get_primary)(int32_t, void **) = runtime_function("rtGetPriCtxByDeviceId");
    int32_t (*set_current)(void *) = runtime_function("rtCtxSetCurrent");
    void *context = NULL;
    if (get_primary && set_current && get_primary((int32_t)runtime_logical_id(device), &context) == 0 &&
        context)
        set_current(context);
}
