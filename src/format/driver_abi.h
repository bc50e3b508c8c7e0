/* The part of libascend_hal.so that profiling uses: facts about a device, and its numbered byte streams
 * ("channels"). Defined by pkg_inc/ascend_hal_base.h of hicann/driver; the channels' settings are read by
 * firmware and follow ai_drv_prof_api.h of hicann/runtime. */
#pragma once

#include <assert.h>
#include <stdint.h>

enum driver_result {
    DRIVER_OK = 0,
    DRIVER_ERROR = -1,
    DRIVER_STOPPED = -4, /* The channel is closed; from a poll, all are. */
    DRIVER_BAD_DEVICE = 2,
    DRIVER_BAD_VALUE = 3,
    DRIVER_WRONG_STATE = 30, /* Started twice, or stopped while not open. */
    DRIVER_NO_MEMORY = 40,
    DRIVER_DATA_LOST = 0x916,
    DRIVER_UNSUPPORTED = 0xFFFE,
};

/* halGetDeviceInfo's second and third arguments. */
enum driver_module {
    DRIVER_SYSTEM = 0,
    DRIVER_AI_CPU = 1,
    DRIVER_CONTROL_CPU = 2,
    DRIVER_CUBE = 4,
    DRIVER_SCHEDULER_CPU = 5,
    DRIVER_VECTOR = 7,
};

enum driver_info {
    INFO_ENVIRONMENT = 0,
    INFO_VERSION = 1, /* Bits 8-15 are the chip id. */
    INFO_CORE_COUNT = 3,
    INFO_CORE_MHZ = 4,
    INFO_OCCUPIED_CORES = 8, /* A bit for each core. */
    INFO_ID = 9,
    INFO_LITTLE_ENDIAN = 11,
    INFO_COUNTER = 13,
    INFO_MONOTONIC_NS = 14,
    INFO_HOST_COUNTER_KHZ = 24,
    INFO_DEVICE_COUNTER_KHZ = 25,
};

/* From this halGetAPIVersion on, the two counter frequencies may be asked for. */
enum { DRIVER_API_WITH_FREQUENCIES = 0x071905 };

enum channel_id {
    CHANNEL_TS_TRACK = 44,
    CHANNEL_STARS_LOG = 50,
    CHANNEL_TASK_PMU = 53,
    CHANNEL_SAMPLED_PMU = 54,
    CHANNEL_CORE_CLOCK = 132,
    CHANNEL_AICPU = 143,
    CHANNEL_CUSTOM_AICPU = 144,
    CHANNEL_LIMIT = 160,
};

enum channel_owner { OWNER_SCHEDULER, OWNER_PERIPHERAL };

struct channel_list {
    uint32_t chip, count;
    struct channel_entry {
        char name[32];
        uint32_t type, id;
    } entries[CHANNEL_LIMIT];
};

struct channel_start {
    uint32_t owner; /* enum channel_owner */
    uint32_t period_ms;
    uint32_t real_time; /* Always 1. */
    void *config;
    uint32_t config_size; /* At most CHANNEL_CONFIG_LIMIT. */
};

enum { CHANNEL_CONFIG_LIMIT = 128 };

struct channel_ready {
    uint32_t device, channel;
};

/* In the settings below, a switch is 1 for on. */

enum { TS_TRACK_COPIES = 0x86000001 }; /* In `copies`: log memory copies and AI CPU tasks. */

struct ts_track_config {
    uint32_t period_ms;
    uint32_t task_track, cpu_usage, cube_status, timeline, vector_status;
    uint32_t keypoints, copies, block_counts;
};

struct stars_log_config {
    uint32_t tasks;
    uint32_t accelerator_pmu, cdqm, vpc, jpeg_decode, jpeg_encode;
    uint32_t contexts, blocks, sdma;
    uint32_t tag; /* 1 when collection starts in the middle of a run. */
    uint32_t shrink_blocks;
};

enum { PMU_CUBE = 1, PMU_VECTOR = 2 };                                           /* Bits of `cores`. */
enum { PMU_BY_TASK = 1, PMU_SAMPLED = 2, PMU_BY_BLOCK = 4, PMU_BY_CONTEXT = 8 }; /* Bits of `type`. */

struct pmu_config {
    uint32_t cores;
    struct pmu_core_config {
        uint32_t type, period_ms, core_mask, event_count;
        uint16_t events[8];
    } cube, vector;
    uint16_t tag;
    uint16_t scale; /* 0 counts every operator. */
};

struct core_clock_config {
    uint32_t period, version;
};

static_assert(sizeof(struct channel_list) == 6408, "channel_list_t");
static_assert(sizeof(struct channel_start) == 32, "prof_start_para");
static_assert(sizeof(struct ts_track_config) == 36, "channel 44");
static_assert(sizeof(struct stars_log_config) == 44, "channel 50");
static_assert(sizeof(struct pmu_config) == 72, "channels 53 and 54");

#pragma GCC visibility push(default)

int drvGetDevNum(uint32_t *count);
int drvGetDevIDs(uint32_t *devices, uint32_t capacity);
int halGetAPIVersion(int *version);
int halGetDeviceInfo(uint32_t device, int32_t module, int32_t info, int64_t *value);

int prof_drv_get_channels(unsigned device, struct channel_list *list);
int prof_drv_start(unsigned device, unsigned channel, struct channel_start *start);
/* Waits about a second for another thread to read what is left, then frees it. */
int prof_stop(unsigned device, unsigned channel);
/* Never blocks. Returns the byte count, 0 when empty; records may straddle reads. */
int prof_channel_read(unsigned device, unsigned channel, char *buffer, unsigned size);
/* Returns how many channels have new data. The process has one queue, and an entry is given once. */
int prof_channel_poll(struct channel_ready *ready, int capacity, int seconds);
/* Makes the device hand over what it holds; `pending` is what can then be read. */
int halProfDataFlush(unsigned device, unsigned channel, unsigned *pending);

/* Only the simulated driver has this: the name of the chip that it stands for. */
const char *cairn_simulated_chip(void);

#pragma GCC visibility pop
