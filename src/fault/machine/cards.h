/* What the driver tells of each device. After a fault a call may never return, so each device is asked by a
 * process of its own, and what it has said by the deadline is kept. */
#pragma once

#include "fault/fault.h"
#include "fault/machine/machine.h"
#include "format/management_abi.h"

enum reading {
    READ_HEALTH,
    READ_DECIWATTS,
    READ_CELSIUS,
    READ_AI_CPUS,
    READ_AI_CPU_LOAD,
    READ_CONTROL_CPUS,
    READ_CONTROL_CPU_LOAD,
    READ_CONTROL_CPU_MHZ,
    READ_CONTROL_CPU_MV,
    READ_CORES,
    READ_VECTOR_CORES,
    READ_CORE_LOAD,
    READ_CORE_MHZ,
    READ_CORE_MV,
    READ_BUS_MV,
    READ_RING_MHZ,
    READ_CPU_MHZ,
    READ_MATA_MHZ,
    READ_L2_MHZ,
    READ_DDR_KIB,
    READ_DDR_USED_KIB,
    READ_DDR_LOAD,
    READ_DDR_MHZ,
    READ_HBM_KIB,
    READ_HBM_USED_KIB,
    READ_HBM_LOAD,
    READ_HBM_MHZ,
    READ_HBM_MV,
    READING_COUNT,
};

struct card {
    int id;
    bool is_asked, is_finished;
    int health_result, alarm_result; /* The driver's. */
    char chip[sizeof(struct chip_label) + 3];
    int64_t readings[READING_COUNT]; /* Or UNSAID. */
    int alarm_count;                 /* -1 if the driver did not say. */
    struct alarm {
        unsigned code;
        char text[ERROR_TEXT_SIZE + 1];
    } alarms[ERROR_CODE_LIMIT];
};

struct cards {
    char trouble[512]; /* Why there are none. */
    int count;
    struct card list[DEVICE_LIMIT];
};

enum { NO_DEVICE = -3, DRIVER_PATIENCE_S = 10 };

/* Lists the devices, and asks `device`, FIRST_DEVICE, ALL_DEVICES or NO_DEVICE. */
struct cards *cards_read(int device);
void cards_free(struct cards *cards);

/* The two that call the driver, in the process that may hang. */
void ask_for_devices(struct cards *cards);
void ask_device(struct card *card);
