#include "collect/driver.h"

#include "format/chip_sources.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

static struct driver driver;
static char fault[512];

static void *require(void *library, const char *name)
{
    void *symbol = dlsym(library, name);
    if (!symbol)
        snprintf(fault, sizeof fault, DRIVER_LIBRARY " lacks %s", name);
    return symbol;
}

static void load(void)
{
    void *library = dlopen(DRIVER_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    if (!library) {
        snprintf(fault, sizeof fault, "%s", dlerror());
        library = dlopen(DRIVER_DIRECTORY DRIVER_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
        if (!library)
            return;
        fault[0] = '\0';
    }
    driver = (struct driver){
        .count_devices = require(library, "drvGetDevNum"),
        .device_info = require(library, "halGetDeviceInfo"),
        .list_channels = require(library, "prof_drv_get_channels"),
        .start = require(library, "prof_drv_start"),
        .stop = require(library, "prof_stop"),
        .read = require(library, "prof_channel_read"),
        .flush = dlsym(library, "halProfDataFlush"),
        .physical_id = dlsym(library, "drvDeviceGetPhyIdByIndex"),
        .simulated_chip = dlsym(library, "cairn_simulated_chip"),
    };
    __typeof__(halGetAPIVersion) *get_version = dlsym(library, "halGetAPIVersion");
    if (!get_version || get_version(&driver.api_version) != DRIVER_OK)
        driver.api_version = 0;
    __typeof__(drvGetPlatformInfo) *get_side = dlsym(library, "drvGetPlatformInfo");
    uint32_t side = SIDE_HOST;
    driver.is_board = get_side && get_side(&side) == DRIVER_OK && side == SIDE_DEVICE;
    dlerror(); /* The application must not find our misses there. */
}

const struct driver *driver_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return fault[0] ? NULL : &driver;
}

const char *driver_fault(void)
{
    return fault;
}

bool driver_is_board(void)
{
    return driver_get() && driver.is_board;
}

int64_t driver_info(uint32_t device, enum driver_module module, enum driver_info info, int64_t otherwise)
{
    int64_t value = 0;
    return driver_get() && driver.device_info(device, module, info, &value) == DRIVER_OK ? value : otherwise;
}

int driver_platform(uint32_t device)
{
    int64_t version = driver_info(device, DRIVER_SYSTEM, INFO_VERSION, -1);
    return version < 0 ? -1 : (int)(version >> 8 & 0xFF);
}

const struct chip *driver_chip(uint32_t device)
{
    const struct chip *chip = chip_find(driver_platform(device));
    return chip && chip_sources(chip) ? chip : NULL;
}

uint32_t driver_physical_id(uint32_t device)
{
    uint32_t id = 0;
    return driver_get() && driver.physical_id && driver.physical_id(device, &id) == DRIVER_OK ? id : device;
}

uint64_t driver_devices(void)
{
    uint32_t count = 0;
    if (!driver_get() || driver.count_devices(&count) != DRIVER_OK)
        return 0;
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

int64_t driver_counter_khz(uint32_t device, enum driver_info counter)
{
    if (!driver_get() || driver.api_version < DRIVER_API_WITH_FREQUENCIES)
        return 0;
    int64_t khz = driver_info(device, DRIVER_SYSTEM, counter, 0);
    return khz > 0 ? khz : 0;
}
