/* The entry points that begin and end collection. The library is preloaded into every child of the
 * application, shells included, so nothing happens until a runtime opens a device. */
#include "collect/attach/on_demand.h"
#include "collect/collection.h"
#include "collect/modules.h"

/* msprof's settings beat those of every other source, and they are read when a device opens. So a program
 * that opens its device before aclInit is profiled like any other. */
int32_t MsprofInit(uint32_t source, void *data, uint32_t size)
{
    (void)source, (void)data, (void)size;
    on_demand_begin();
    return PROFILER_OK;
}

int32_t MsprofFinalize(void)
{
    collection_stop(NULL);
    return PROFILER_OK;
}

int32_t MsprofRegisterCallback(uint32_t module, module_callback callback)
{
    return callback && modules_register(module, callback) ? PROFILER_OK : PROFILER_FAILED;
}

int32_t MsprofNotifySetDevice(uint32_t chip, uint32_t device, bool is_open)
{
    (void)chip;
    if (device >= DEVICE_LIMIT) /* The runtime also announces ids that are not devices, with bit 31 set. */
        return PROFILER_OK;
    struct settings settings;
    struct refusal refusal;
    collection_lock();
    if (is_open && !on_demand_begin() && !collection_is_started() && settings_from_environment(&settings) &&
        !collection_start(settings, ALL_DEVICES, &refusal))
        fprintf(stderr, "msprof: the application runs unprofiled: %s\n", refusal.text);
    collection_notice_device(device, is_open);
    collection_unlock();
    return PROFILER_OK;
}
