#include "runtime/visible.h"

#include "runtime/rt.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static uint32_t devices[SIM_DEVICE_LIMIT], count;

/* As the real runtime: the list ends at the first item that is no device, and one that does not ascend leaves
 * none visible. */
static void read_list(void)
{
    const char *list = getenv("ASCEND_RT_VISIBLE_DEVICES");
    uint32_t present = cairn_sim_card()->devices;
    for (; !list && count < present; count++)
        devices[count] = count;
    while (list && count < present) {
        size_t length = strcspn(list, ",");
        unsigned long id = strtoul(list, NULL, 10);
        if (!length || strspn(list, "0123456789") != length || id >= present)
            return;
        if (count && id <= devices[count - 1]) {
            count = 0;
            return;
        }
        devices[count++] = (uint32_t)id;
        list = list[length] ? list + length + 1 : NULL;
    }
}

static uint32_t count_visible(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_list);
    return count;
}

bool visible_to_driver(int32_t logical, uint32_t *device)
{
    bool is_visible = logical >= 0 && (uint32_t)logical < count_visible();
    if (is_visible)
        *device = devices[logical];
    return is_visible;
}

int32_t visible_from_driver(uint32_t device)
{
    int32_t logical = (int32_t)count_visible() - 1;
    while (logical >= 0 && devices[logical] != device)
        logical--;
    return logical;
}

int32_t rtGetDeviceCount(int32_t *visible)
{
    if (!visible)
        return ACL_ERROR_RT_PARAM_INVALID;
    *visible = (int32_t)count_visible();
    return ACL_SUCCESS;
}

int32_t rtGetVisibleDeviceIdByLogicDeviceId(int32_t logical, int32_t *device)
{
    if (!device)
        return ACL_ERROR_RT_PARAM_INVALID;
    return visible_to_driver(logical, (uint32_t *)device) ? ACL_SUCCESS : ACL_ERROR_RT_INVALID_DEVICEID;
}
