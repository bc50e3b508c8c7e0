/* The management interface. CAIRN_SIM_HEALTH=DEVICE:LEVEL gives one device an alarm of level 1 to 3. */
#include "driver/card.h"
#include "driver/clock.h"
#include "driver/hardware.h"
#include "format/chip.h"
#include "format/management_abi.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The readings of an idle card. */
enum { DECIWATTS = 925, CELSIUS = 41, CENTIVOLTS = 85, CPU_MHZ = 2000, MEMORY_MHZ = 1600, USED_MIB = 256 };

static const unsigned alarm_code = 0x80E01801;

static bool is_absent(int device)
{
    return !card_has_device((uint32_t)device);
}

/* By its speed: the 310P has the channel for HBM, but DDR. */
static bool has_hbm(void)
{
    return cairn_sim_card()->memory_gb_per_s >= 1000;
}

static bool lacks_older_calls(void)
{
    return has_serials(cairn_sim_chip());
}

static unsigned health_of(int device)
{
    const char *setting = getenv("CAIRN_SIM_HEALTH");
    char *end = NULL;
    if (!setting || strtol(setting, &end, 10) != device || *end != ':')
        return HEALTH_GOOD;
    return (unsigned)strtoul(end + 1, NULL, 10);
}

int halGetChipInfo(unsigned device, struct chip_label *label)
{
    if (!card_has_device(device))
        return DRIVER_BAD_DEVICE;
    *label = (struct chip_label){.type = "Ascend", .version = "V1"};
    (void)snprintf(label->name, sizeof label->name, "%s", cairn_sim_card()->soc + strlen(label->type));
    return DRIVER_OK;
}

int dsmi_get_device_count(int *count)
{
    *count = (int)cairn_sim_card()->devices;
    return DRIVER_OK;
}

int dsmi_list_device(int *devices, int count)
{
    return drvGetDevIDs((uint32_t *)devices, (uint32_t)count);
}

int dsmi_get_device_health(int device, unsigned *health)
{
    *health = is_absent(device) ? UINT32_MAX : health_of(device);
    return DRIVER_OK;
}

int dsmi_get_device_errorcode(int device, int *count, unsigned *codes)
{
    *count = health_of(device) != HEALTH_GOOD;
    codes[0] = alarm_code;
    return is_absent(device) ? DRIVER_BAD_DEVICE : DRIVER_OK;
}

int dsmi_query_errorstring(int device, unsigned code, char *text, int size)
{
    if (is_absent(device) || code != alarm_code || size <= 0)
        return DRIVER_BAD_VALUE;
    (void)snprintf(text, (size_t)size, "simulated multi-bit ECC error");
    return DRIVER_OK;
}

int dsmi_get_device_power_info(int device, uint16_t *deciwatts)
{
    *deciwatts = DECIWATTS;
    return is_absent(device) ? DRIVER_BAD_DEVICE : DRIVER_OK;
}

int dsmi_get_device_temperature(int device, int *celsius)
{
    if (is_absent(device))
        return DRIVER_BAD_DEVICE;
    if (lacks_older_calls())
        return DRIVER_UNSUPPORTED;
    *celsius = CELSIUS;
    return DRIVER_OK;
}

int dsmi_get_soc_sensor_info(int device, int sensor, union sensor *value)
{
    *value = (union sensor){.celsius = CELSIUS};
    return is_absent(device) ? DRIVER_BAD_DEVICE : sensor == SENSOR_OF_SOC ? DRIVER_OK : DRIVER_UNSUPPORTED;
}

int dsmi_get_device_voltage(int device, unsigned *centivolts)
{
    *centivolts = CENTIVOLTS;
    return is_absent(device) ? DRIVER_BAD_DEVICE : DRIVER_OK;
}

int dsmi_get_device_frequency(int device, int clock, unsigned *mhz)
{
    if (is_absent(device))
        return DRIVER_BAD_DEVICE;
    *mhz = clock == CLOCK_OF_CORES                              ? cairn_sim_card()->core_mhz
           : clock == CLOCK_OF_CONTROL_CPU                      ? CPU_MHZ
           : clock == (has_hbm() ? CLOCK_OF_HBM : CLOCK_OF_DDR) ? MEMORY_MHZ
                                                                : 0;
    return *mhz ? DRIVER_OK : DRIVER_UNSUPPORTED;
}

int dsmi_get_device_utilization_rate(int device, int load, unsigned *percent)
{
    if (is_absent(device))
        return DRIVER_BAD_DEVICE;
    *percent = 0;
    return load == (has_hbm() ? LOAD_OF_DDR : LOAD_OF_HBM) ? DRIVER_UNSUPPORTED : DRIVER_OK;
}

int dsmi_get_memory_info(int device, struct ddr_state *state)
{
    if (is_absent(device))
        return DRIVER_BAD_DEVICE;
    if (has_hbm())
        return DRIVER_UNSUPPORTED;
    uint64_t size_kib = cairn_sim_card()->memory_bytes >> 10;
    *state =
        (struct ddr_state){size_kib, MEMORY_MHZ, (uint32_t)(((uint64_t)USED_MIB << 10) * 100 / size_kib)};
    return DRIVER_OK;
}

int dsmi_get_hbm_info(int device, struct hbm_state *state)
{
    if (is_absent(device))
        return DRIVER_BAD_DEVICE;
    if (!has_hbm() || lacks_older_calls())
        return DRIVER_UNSUPPORTED;
    *state = (struct hbm_state){cairn_sim_card()->memory_bytes >> 10, MEMORY_MHZ, USED_MIB << 10, CELSIUS, 0};
    return DRIVER_OK;
}

int dsmi_get_device_info(unsigned device, int subject, unsigned detail, void *answer, unsigned *size)
{
    if (!card_has_device(device))
        return DRIVER_BAD_DEVICE;
    if (subject != SUBJECT_MEMORY || detail != SUBJECT_MEMORY_HBM || !has_hbm())
        return DRIVER_UNSUPPORTED;
    struct hbm_use use = {(uint32_t)(cairn_sim_card()->memory_bytes >> 10), USED_MIB << 10, {0}};
    if (*size < sizeof use)
        return DRIVER_BAD_VALUE;
    *size = sizeof use;
    memcpy(answer, &use, sizeof use);
    return DRIVER_OK;
}
