/* The part of libascend_hal.so that profiling uses: facts about a device, and its numbered byte streams
 * ("channels"). Defined by pkg_inc/ascend_hal_base.h of hicann/driver; the channels' settings are read by
 * firmware and follow ai_drv_prof_api.h of hicann/runtime. */
#pragma once

#include <assert.h>
#include <stdint.h>

/* Where its libraries usually lie. */
#define DRIVER_DIRECTORY "/usr/local/Ascend/driver/lib64/driver/"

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
    CHANNEL_HBM = 1,
    CHANNEL_PCIE = 3,
    CHANNEL_NIC = 4,
    CHANNEL_DVPP = 6,
    CHANNEL_DDR = 7,
    CHANNEL_LLC = 8,
    CHANNEL_HCCS = 9,
    CHANNEL_SCHEDULER_CPU = 10,
    CHANNEL_INSTRUCTIONS = 11, /* The first of 75, which go around the others. */
    CHANNEL_AICORE = 43,
    CHANNEL_TS_TRACK = 44,
    CHANNEL_HWTS_LOG = 45,
    CHANNEL_L2_CACHE = 47,
    CHANNEL_VECTOR_HWTS_LOG = 48,
    CHANNEL_STARS_LOG = 50,
    CHANNEL_SOC_PROFILE = 52,
    CHANNEL_TASK_PMU = 53,
    CHANNEL_SAMPLED_PMU = 54,
    CHANNEL_VECTOR_CORE = 85,
    CHANNEL_ROCE = 129,
    CHANNEL_APP_MEMORY = 130,
    CHANNEL_DEVICE_MEMORY = 131,
    CHANNEL_CORE_CLOCK = 132,
    CHANNEL_SOC_PMU = 134,
    CHANNEL_DVPP_ENGINES = 135, /* The first of seven. */
    CHANNEL_MODULE_MEMORY = 142,
    CHANNEL_AICPU = 143,
    CHANNEL_CUSTOM_AICPU = 144,
    CHANNEL_DEVICE_FILES = 145,
    CHANNEL_UNIFIED_BUS = 146,
    CHANNEL_CCU0 = 147,
    CHANNEL_CCU1 = 149,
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

/* On chips with ten counters. */
struct wide_pmu_config {
    uint32_t cores;
    struct wide_pmu_core_config {
        uint32_t type, period_ms, core_mask, event_count;
        uint16_t events[10];
    } cube, vector;
    uint32_t tag, shrink_blocks, scale;
};

enum { AICORE_SAMPLE_THRESHOLD = 26214 }; /* Four fifths of the device's buffer. */

struct aicore_config {
    uint32_t is_sampled, threshold, period_ms, core_mask, event_count;
    uint32_t events[8];
    uint32_t tag;
};

/* Ends after `event_count` events. */
struct l2_cache_config {
    uint32_t event_count, events[8];
};

enum { SOC_PMU_L2 = 1, SOC_PMU_SMMU = 2 };

struct soc_pmu_config {
    uint16_t zero, size; /* Of the whole. */
    struct soc_pmu_item {
        uint16_t unit, size; /* Of the rest of the item. */
        uint32_t event_count;
        uint16_t events[8];
    } items[2];
};

/* Chips that sample rather than trace take only the first two fields. */
struct instruction_config {
    uint32_t cycles, samples_pc;
    uint32_t core, group; /* Core 0 is a group's cube core. */
};

/* Only chips with fast sampling take `qos`, and their periods but the first are in microseconds. */
struct soc_profile_config {
    struct soc_sampler {
        uint32_t is_on, period;
    } accelerators, on_chip, between_dies, between_chips, power, scheduler, unified_bus;
    struct qos_config {
        uint32_t period;
        uint16_t stream_count, reserved;
        uint8_t streams[20];
    } qos;
};

enum { BANDWIDTH_READS = 0, BANDWIDTH_WRITES = 1 };

/* Of HBM and DDR. */
struct bandwidth_config {
    uint32_t period_ms, master, event_count, events[2];
};

enum { LLC_KIND_READ = 1, LLC_KIND_WRITE = 2 };

struct llc_config {
    uint32_t period_ms, kind;
};

struct memory_use_config {
    uint32_t period_ms, host_counter, whole_device, reserved;
};

struct scheduler_cpu_config {
    uint32_t period_ms, event_count, events[2];
};

struct core_clock_config {
    uint32_t period, version;
};

static_assert(sizeof(struct channel_list) == 6408, "channel_list_t");
static_assert(sizeof(struct channel_start) == 32, "prof_start_para");
static_assert(sizeof(struct ts_track_config) == 36, "channel 44");
static_assert(sizeof(struct stars_log_config) == 44, "channel 50");
static_assert(sizeof(struct pmu_config) == 72, "channels 53 and 54");
static_assert(sizeof(struct wide_pmu_config) == 88, "channels 53 and 54");
static_assert(sizeof(struct aicore_config) == 56, "channels 43 and 85");
static_assert(sizeof(struct soc_profile_config) == 84, "channel 52");

#pragma GCC visibility push(default)

enum driver_side { SIDE_DEVICE, SIDE_HOST }; /* Where the caller runs. */
int drvGetPlatformInfo(uint32_t *side);
int drvGetDevNum(uint32_t *count);
int drvGetDevIDs(uint32_t *devices, uint32_t capacity);
int drvDeviceGetPhyIdByIndex(uint32_t device, uint32_t *physical);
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
