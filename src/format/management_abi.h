/* The calls that tell a device's state: the management interface (libdrvdsmi_host.so, or libdrvdsmi.so on a
 * board) after pkg_inc/dsmi_common_interface.h of hicann/driver, and one of libascend_hal.so. Each returns
 * an enum driver_result. */
#pragma once

#include "format/driver_abi.h"

enum health { HEALTH_GOOD, HEALTH_WARNING, HEALTH_ALARM, HEALTH_CRITICAL };

enum { ERROR_CODE_LIMIT = 128, ERROR_TEXT_SIZE = 256 };

/* What a clock or a load is asked of. */
enum { CLOCK_OF_DDR = 1, CLOCK_OF_CONTROL_CPU = 2, CLOCK_OF_HBM = 6, CLOCK_OF_CORES = 7 };
enum { LOAD_OF_CORES = 2, LOAD_OF_AI_CPU = 3, LOAD_OF_CONTROL_CPU = 4, LOAD_OF_DDR = 5, LOAD_OF_HBM = 10 };

enum { SENSOR_OF_SOC = 11, SUBJECT_MEMORY = 9, SUBJECT_MEMORY_HBM = 35 };

struct chip_label {
    char type[32], name[32], version[32];
};

struct ddr_state {
    uint64_t size; /* In KiB, but in MiB on some chips. */
    uint32_t mhz, percent_used;
};

struct hbm_state {
    uint64_t size_kib;
    uint32_t mhz;
    uint64_t used_kib;
    int32_t celsius;
    uint32_t percent_busy;
};

/* What the 950 gives in place of hbm_state. */
struct hbm_use {
    uint32_t size_kib, used_kib;
    uint8_t reserved[38];
};

union sensor {
    int32_t celsius;
    uint32_t room[16];
};

#pragma GCC visibility push(default)

int halGetChipInfo(unsigned device, struct chip_label *label);

int dsmi_get_device_count(int *count);
int dsmi_list_device(int *devices, int count);
/* Succeeds with 0xFFFFFFFF for a device that does not exist. */
int dsmi_get_device_health(int device, unsigned *health);
/* `codes` has room for ERROR_CODE_LIMIT. */
int dsmi_get_device_errorcode(int device, int *count, unsigned *codes);
int dsmi_query_errorstring(int device, unsigned code, char *text, int size);
int dsmi_get_device_power_info(int device, uint16_t *deciwatts);
int dsmi_get_device_temperature(int device, int *celsius); /* Not on the 950. */
int dsmi_get_soc_sensor_info(int device, int sensor, union sensor *value);
int dsmi_get_device_voltage(int device, unsigned *centivolts);
int dsmi_get_device_frequency(int device, int clock, unsigned *mhz);
int dsmi_get_device_utilization_rate(int device, int load, unsigned *percent);
int dsmi_get_memory_info(int device, struct ddr_state *state);
int dsmi_get_hbm_info(int device, struct hbm_state *state);
int dsmi_get_device_info(unsigned device, int subject, unsigned detail, void *answer, unsigned *size);

#pragma GCC visibility pop
