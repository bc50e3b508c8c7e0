/* The entry points that begin and end collection. The library is preloaded into every child of the
 * application, shells included, so nothing happens until a runtime opens a device. */
#include "collect/abi/aclprof.h"
#include "collect/attach/on_demand.h"
#include "collect/collection.h"
#include "collect/modules.h"
#include "collect/reading.h"
#include "collect/remarks.h"
#include "collect/ways.h"
#include "format/control_abi.h"

static void start_if_asked(void)
{
    struct settings settings;
    struct refusal refusal;
    if (!collection_is_started() && !aclprof_is_in_charge() && ways_settings(&settings) &&
        !collection_start(settings, ALL_DEVICES, &refusal))
        fprintf(stderr, "msprof: the application runs unprofiled: %s\n", refusal.text);
}

/* The vendor's collector passes over a device that was announced before it had settings. The runtime obeys a
 * START for an open device at any time, so ours starts those devices here. */
int32_t MsprofInit(uint32_t source, void *data, uint32_t size)
{
    collection_lock();
    bool is_on_demand = on_demand_begin();
    bool is_sound = aclprof_is_in_charge() || ways_offer(source, data, size);
    if (is_sound && (source <= INIT_ACL_JSON || source == INIT_NOTHING))
        remarks_on_init(collection_open_devices());
    if (is_sound && collection_open_devices() && !ways_launcher() && !is_on_demand)
        start_if_asked();
    if (collection_ledger())
        remarks_note(collection_ledger());
    collection_unlock();
    return is_sound ? PROFILER_OK : PROFILER_BAD_SETTINGS;
}

int32_t MsprofFinalize(void)
{
    collection_lock();
    collection_stop(NULL);
    aclprof_forget();
    ways_forget();
    remarks_on_finalize();
    const struct second_reader *reader = reading_finalize();
    collection_unlock();
    if (reader)
        reader->on_finalize();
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
    collection_lock();
    if (is_open && !on_demand_begin())
        start_if_asked();
    collection_notice_device(device, is_open);
    collection_unlock();
    return PROFILER_OK;
}
