/* The card's driver, loaded on first need so that processes without a card are left alone. */
#pragma once

#include "format/chip.h"
#include "format/driver_abi.h"

#define DRIVER_LIBRARY "libascend_hal.so"

struct driver {
    __typeof__(drvGetDevNum) *count_devices;
    __typeof__(halGetDeviceInfo) *device_info;
    __typeof__(prof_drv_get_channels) *list_channels;
    __typeof__(prof_drv_start) *start;
    __typeof__(prof_stop) *stop;
    __typeof__(prof_channel_read) *read;
    __typeof__(halProfDataFlush) *flush;               /* Null in old drivers. */
    __typeof__(drvDeviceGetPhyIdByIndex) *physical_id; /* The same. */
    __typeof__(cairn_simulated_chip) *simulated_chip;  /* Null on a real card. */
    int api_version;
    bool is_board;
};

/* Null when it cannot be loaded; driver_fault() then says why. */
const struct driver *driver_get(void);
const char *driver_fault(void);

/* Whether this is Ascend RC, where the application runs on the device's own CPUs. */
bool driver_is_board(void);

/* One fact about a device, or `otherwise` if the driver does not give it. */
int64_t driver_info(uint32_t device, enum driver_module module, enum driver_info info, int64_t otherwise);

/* The device's chip id, or -1. */
int driver_platform(uint32_t device);
/* Null for a chip that we cannot collect from. */
const struct chip *driver_chip(uint32_t device);
uint32_t driver_physical_id(uint32_t device);
/* A bit for each device. */
uint64_t driver_devices(void);

/* One of the two counter frequencies, or 0. */
int64_t driver_counter_khz(uint32_t device, enum driver_info counter);
